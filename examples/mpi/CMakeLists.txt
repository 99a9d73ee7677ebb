find_package(MPI QUIET COMPONENTS C CXX)
if(NOT MPI_FOUND)
  return()
endif()

# Runs a command on so many ranks of this machine. Open MPI needs leave to start as root and with
# more ranks than cores; other MPIs ignore these variables. docs/mpi.md explains hwloc's.
function(crosskern_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
    HWLOC_COMPONENTS=-opencl OMP_NUM_THREADS=1 POCL_MAX_PTHREAD_COUNT=1
    CROSSKERN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache CROSSKERN_DEVICE=)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

foreach(name hartree sharing turbulence)
  add_executable(example-mpi-${name} ${name}.cpp)
  target_link_libraries(example-mpi-${name} PRIVATE crosskern::mpi MPI::MPI_CXX)
endforeach()
crosskern_mpi_test(Example.mpi.hartree 3 $<TARGET_FILE:example-mpi-hartree>)
crosskern_mpi_test(Example.mpi.turbulence 6 $<TARGET_FILE:example-mpi-turbulence>)
foreach(ranks 1 4 8)
  crosskern_mpi_test(Example.mpi.sharing_${ranks} ${ranks} $<TARGET_FILE:example-mpi-sharing> cpu 16)
endforeach()

if(TARGET crosskern::mpi_fortran)
  find_package(MPI QUIET COMPONENTS Fortran)
  if(MPI_Fortran_HAVE_F08_MODULE)
    add_executable(example-mpi-poisson poisson.f90)
    target_link_libraries(example-mpi-poisson PRIVATE crosskern::mpi_fortran MPI::MPI_Fortran)
    crosskern_mpi_test(Example.mpi.poisson 3 $<TARGET_FILE:example-mpi-poisson>)

    # SIESTA's pencils on four ranks, beside one that stays out.
    foreach(grid DP SP)
      string(TOLOWER example-mpi-siesta-${grid} name)
      add_executable(${name} ../fortran/siesta.F90 ../fortran/poison.F90 ../fortran/mpi_siesta.f90)
      target_compile_definitions(${name} PRIVATE MPI GRID_${grid})
      target_link_libraries(${name} PRIVATE
        example-fortran-ports crosskern::mpi_fortran MPI::MPI_Fortran)
      set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${grid})
      crosskern_mpi_test(Example.mpi.siesta_${grid} 5 $<TARGET_FILE:${name}>
        ${crosskern_DATA_DIR}/siesta/si_fcc ${crosskern_DATA_DIR}/siesta/o2_spin)
    endforeach()
  endif()
endif()
