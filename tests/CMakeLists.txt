find_package(GTest REQUIRED)
include(GoogleTest)

# Host code only; nvcc optimises kernels regardless. The tests build far sooner.
string(REPLACE -O3 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O3 -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC GTest::gtest)

# Public data that some tests read if it is there.
set(LARDER_GRAPHS ${PROJECT_SOURCE_DIR}/../shared/graphs CACHE PATH "The folder of sample graphs")

function(larder_register_tests program prefix filter variable)
  # The first test compiles the SYCL kernels for all of them; one beside it would do that again.
  set(lock "")
  if(program MATCHES _sycl$)
    set(lock RESOURCE_LOCK ${prefix})
  endif()
  gtest_discover_tests(${program} TEST_PREFIX ${prefix}. TEST_FILTER ${filter}
                       DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 ENVIRONMENT ${variable} ${lock})
endfunction()

function(larder_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main larder::larder)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  larder_register_tests(${name} ${name} * LARDER_GRAPHS=${LARDER_GRAPHS})
endfunction()

# larder_conformance(<name> SOURCES <file>... [DEFINES <name>...]): <name>_<backend> for each back end.
function(larder_conformance name)
  foreach(backend IN LISTS LARDER_BACKENDS)
    larder_test_program(${name}_${backend})
    larder_add_kernels(${name}_${backend} ${backend} ${ARGN})
  endforeach()
endfunction()

larder_conformance(core SOURCES
  runtime/buffer_test.cpp
  runtime/cpu_limits_test.cpp
  runtime/cpu_threads_test.cpp
  runtime/host_bytes_test.cpp
  runtime/queue_test.cpp
  heap/arrays_test.cpp
  heap/cache_test.cpp
  heap/capacity_test.cpp
  heap/capture_test.cpp
  heap/compaction_test.cpp
  heap/concurrency_test.cpp
  heap/containers_test.cpp
  heap/growth_test.cpp
  heap/guests_test.cpp
  heap/history_test.cpp
  heap/interface_test.cpp
  heap/model_test.cpp
  heap/own_kernel_test.cpp
  heap/owner_test.cpp
  heap/queries_test.cpp
  heap/remake_test.cpp
  heap/resize_test.cpp
  heap/shared_block_test.cpp
  heap/snapshot_test.cpp
  heap/usage_test.cpp
  heap/waste_test.cpp)
larder_conformance(parts SOURCES
  bench/lifelike_test.cpp
  compat/queue_test.cpp
  graph/kernels_test.cpp
  mallocmc/allocator_test.cpp
  pointer/atomic_ref_test.cpp
  pointer/mdspan_test.cpp
  pointer/ptr_test.cpp
  scratch/cpu_stack_test.cpp
  scratch/cpu_test.cpp
  scratch/cuda_test.cpp
  scratch/lease_test.cpp
  scratch/plan_test.cpp
  scratch/pool_test.cpp
  scratch/scan_test.cpp
  scratch/team_test.cpp)
larder_conformance(checked DEFINES LARDER_CHECKED=1 SOURCES
  compat/checked_test.cpp
  heap/checked_test.cpp
  pointer/checked_test.cpp
  scratch/checked_test.cpp)

# Teams change stacks here as they do under a shadow stack, and on CPUs other than x86-64.
if(NOT LARDER_SANITIZE)
  target_compile_definitions(checked_cpu PRIVATE LARDER_DETAIL_UCONTEXT)
endif()

find_path(LARDER_LIBCUDACXX cuda/std/mdspan HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
          PATH_SUFFIXES cccl DOC "libcu++, to test its mdspan on the CPU")
if(LARDER_LIBCUDACXX)
  target_include_directories(parts_cpu SYSTEM PRIVATE ${LARDER_LIBCUDACXX})
endif()

# The heap's tests again, through the calls that a whole sub-group makes.
if(sycl IN_LIST LARDER_BACKENDS)
  # Each width takes the CPU's runtime a minute to compile, so it gets the two extremes.
  set(widths 8 64)
  if(LARDER_SYCL_FLAGS MATCHES "targets")
    list(APPEND widths 32)
  endif()
  foreach(lanes IN LISTS widths)
    larder_register_tests(core_sycl core_sycl_${lanes}_lanes
                          Capacity.*:Concurrency.*:Heap.*:History.*:Model.*
                          LARDER_TEST_SUB_GROUP=${lanes})
  endforeach()
endif()

# Needs CUDA's headers, and must not link its runtime.
if(cuda IN_LIST LARDER_BACKENDS)
  larder_test_program(fake_cuda runtime/fake_cuda.cpp runtime/fake_cuda_test.cpp)
  target_include_directories(fake_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
else()
  larder_skipped_test(fake_cuda "no CUDA headers")
endif()

larder_test_program(internals)
larder_add_kernels(internals cpu SOURCES heap/internals_test.cpp heap/simulated_test.cpp heap/grouping_test.cpp
                   heap/sanitizer_test.cpp heap/workloads_test.cpp soak/soak_test.cpp
                   heap/simulator_test.cpp heap/advice_test.cpp heap/stale_advice_test.cpp)

add_subdirectory(c)

if(LARDER_BUILD_TOOL)
  larder_test_program(tool)
  add_subdirectory(tool tool_tests) # In the build, tests/tool is the program.
  add_subdirectory(fuzz)
  add_subdirectory(soak)
endif()

# Tests that run a compiler, or that are about names, have nothing to gain from a sanitizer.
if(NOT LARDER_SANITIZE)
  add_subdirectory(builds)
  add_subdirectory(compat)
  add_subdirectory(docs)
  add_subdirectory(nvrtc)
  add_subdirectory(override)
  add_subdirectory(package)
  add_subdirectory(pointer)
  larder_script_test(mallocmc.mistakes mallocmc/mistakes.sh ${CMAKE_CXX_COMPILER})
  add_subdirectory(python)
endif()

add_subdirectory(layout)
