cmake_minimum_required(VERSION 3.22)

# The version is not given to project(), which would pass it on to a parent that has none.
project(larder LANGUAGES CXX DESCRIPTION "A memory layer for compute kernels")
file(STRINGS include/larder/core/version.hpp larder_VERSION REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" larder_VERSION "${larder_VERSION}")

find_package(Threads REQUIRED)

add_library(larder INTERFACE)
add_library(larder::larder ALIAS larder)
target_include_directories(larder INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(larder INTERFACE cxx_std_20)
target_link_libraries(larder INTERFACE Threads::Threads)

option(LARDER_INSTALL "Have cmake --install install Larder" ${PROJECT_IS_TOP_LEVEL})

# A project that depends on Larder gets the target above and nothing else.
if(PROJECT_IS_TOP_LEVEL)
  option(LARDER_BUILD_TOOL "Build the larder command" ON)
  option(LARDER_BUILD_TESTS "Build the tests" ON)
  option(LARDER_BUILD_EXAMPLES "With the tests, build and run the examples" ON)

  if(LARDER_BUILD_TOOL OR LARDER_BUILD_TESTS)
    include(cmake/Flags.cmake)
    include(cmake/Backends.cmake)
    include(cmake/Mpi.cmake)
  endif()
  if(LARDER_BUILD_TOOL)
    add_subdirectory(tool)
  endif()
  if(LARDER_BUILD_TESTS)
    enable_testing()
    include(cmake/Testing.cmake)
    add_subdirectory(tests)
    if(LARDER_BUILD_EXAMPLES)
      add_subdirectory(examples)
    endif()
  endif()
endif()

if(LARDER_INSTALL)
  include(cmake/Install.cmake)
endif()
