# MPI is linked privately: a program that uses this library is built with its MPI anyway, and the
# installed package then needs no particular language enabled.
add_library(crosskern_mpi SHARED c_api.cpp communicator.cpp cuda_memory.cpp mpi.cpp)
target_include_directories(crosskern_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(crosskern_mpi
  PUBLIC crosskern PRIVATE crosskern_internal MPI::MPI_CXX ${CMAKE_DL_LIBS})
crosskern_public_library(crosskern_mpi)
add_library(crosskern::mpi ALIAS crosskern_mpi)

set(folder ${PROJECT_BINARY_DIR}/include/crosskern/fortran)
configure_file(crosskern_mpi.f90 ${folder}/crosskern_mpi.f90 COPYONLY)
if(TARGET crosskern_fortran)
  add_library(crosskern_mpi_fortran STATIC crosskern_mpi.f90)
  add_library(crosskern::mpi_fortran ALIAS crosskern_mpi_fortran)
  target_link_libraries(crosskern_mpi_fortran PUBLIC crosskern_fortran crosskern_mpi)
  set_target_properties(crosskern_mpi_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${folder})
endif()
