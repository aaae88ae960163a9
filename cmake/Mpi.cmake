# MPI is optional. With it, `larder bench` and the particle code run on several ranks.

option(LARDER_MPI "Use MPI if it is found" ON)

# MPI libraries leak by design, and hide their synchronisation from a sanitizer.
if(LARDER_MPI AND NOT LARDER_SANITIZE)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Use only MPI's C interface" FORCE)
  find_package(MPI 3 QUIET COMPONENTS CXX)
  message(STATUS "Larder uses MPI: ${MPI_FOUND}")
endif()
