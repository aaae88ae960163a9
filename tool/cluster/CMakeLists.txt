# liblarder_mpi.so, which the tool loads under an MPI launcher.

add_library(larder_mpi MODULE mpi_module.cpp)
target_include_directories(larder_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(larder_mpi PRIVATE MPI::MPI_CXX Threads::Threads)
set_target_properties(larder_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
larder_strict(larder_mpi)

add_dependencies(larder_tool larder_mpi)
set_property(TARGET larder_tool APPEND PROPERTY BUILD_RPATH $ORIGIN)
