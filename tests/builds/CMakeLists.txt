# The plain and -rdc=true builds, with all the cases in one unit. run.sh has the other builds.
file(GLOB every_case CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cu)

foreach(build plain rdc)
  if(NOT cuda IN_LIST LARDER_BACKENDS)
    larder_skipped_test(builds.${build} "there is no nvcc")
    continue()
  endif()

  set(sources ${every_case})
  add_executable(builds_${build} main.cpp)
  if(build STREQUAL rdc)
    set_target_properties(builds_${build} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  else()
    list(REMOVE_ITEM sources nested.cu)
  endif()
  larder_add_kernels(builds_${build} cuda SOURCES ${sources})

  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME builds.${build}.${name} COMMAND builds_${build} ${name})
    set_tests_properties(builds.${build}.${name} PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

add_test(NAME builds.register_names COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/register_names.sh)

if(cuda IN_LIST LARDER_BACKENDS)
  add_test(NAME builds.straight_steps
           COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/straight_steps.sh ${CMAKE_CUDA_COMPILER})
  add_test(NAME builds.registers
           COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/registers.sh ${CMAKE_CUDA_COMPILER})
  add_test(NAME builds.launch_bounds
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=sm_90 -rdc=true -cubin -o launch_bounds.cubin
                   -I${PROJECT_SOURCE_DIR}/include -x cu ${CMAKE_CURRENT_SOURCE_DIR}/launch_bounds.cpp)
else()
  larder_skipped_test(builds.registers "there is no nvcc")
  larder_skipped_test(builds.launch_bounds "there is no nvcc")
  larder_skipped_test(builds.straight_steps "there is no nvcc")
endif()
