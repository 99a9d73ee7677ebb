# It runs against the shared libraries, so of the support library it takes only the helpers.
set(tests devices_test.cpp failure_test.cpp solver_test.cpp traffic_test.cpp transport_test.cpp)
add_executable(mpi-tests ${tests} main.cpp ../workloads/hartree_reference.cpp)
target_link_libraries(mpi-tests PRIVATE
  crosskern_mpi $<TARGET_FILE:crosskern_test_support> crosskern_formats crosskern MPI::MPI_CXX
  GTest::gtest)
add_dependencies(mpi-tests crosskern_test_support crosskern_data)
set_source_files_properties(${tests} PROPERTIES COMPILE_OPTIONS -O0)

crosskern_mpi_test(Mpi.OnFourRanks 4 $<TARGET_FILE:mpi-tests>)
crosskern_mpi_test(Mpi.OnThreeDevices 4 $<TARGET_FILE:mpi-tests> --gtest_filter=Mpi.RanksTakeDevices*)
set_property(TEST Mpi.OnThreeDevices APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread pthread")

add_executable(mpi-c-test c_test.c)
set_target_properties(mpi-c-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(mpi-c-test PRIVATE -pedantic-errors -Wstrict-prototypes)
target_include_directories(mpi-c-test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mpi-c-test PRIVATE crosskern_mpi MPI::MPI_C m)
crosskern_mpi_test(Mpi.FromC 3 $<TARGET_FILE:mpi-c-test>)

if(TARGET example-mpi-poisson)
  find_package(MPI QUIET COMPONENTS Fortran)
  add_executable(mpi-fortran-test module_test.f90)
  target_link_libraries(mpi-fortran-test PRIVATE crosskern_mpi_fortran MPI::MPI_Fortran)
  target_compile_options(mpi-fortran-test PRIVATE "$<$<Fortran_COMPILER_ID:GNU>:-O0;-fcheck=bounds>")
  crosskern_mpi_test(Mpi.FromFortran 3 $<TARGET_FILE:mpi-fortran-test>)
endif()
