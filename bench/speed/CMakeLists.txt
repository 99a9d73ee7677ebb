find_package(benchmark QUIET)
add_feature_info(Benchmarks benchmark_FOUND "the program crosskern-speed (libbenchmark-dev)")
if(benchmark_FOUND)
  add_executable(crosskern-speed accuracy.cpp advice.cpp case.cpp contest.cpp fused.cpp harness.cpp
    cpu_busy.cpp cpu_hartree.cpp hartree.cpp launch.cpp main.cpp micro.cpp mxdefm.cpp
    peers.cpp transfer_engine.cpp turbulence.cpp verdicts.cpp)
  target_link_libraries(crosskern-speed PRIVATE crosskern_advice crosskern_benchmarks benchmark::benchmark)
  set_target_properties(crosskern-speed PROPERTIES UNITY_BUILD "${crosskern_batches}")
  add_dependencies(crosskern-speed crosskern_cli crosskern_native_fft)
endif()

find_program(GFORTRAN gfortran)
add_feature_info(Fortran GFORTRAN "the loops that crosskern-speed sets against the CPU backend (gfortran)")
if(benchmark_FOUND AND GFORTRAN)
  # Compiled by hand: the project's flags must not reach it, nor may -ffast-math reach the link,
  # where it would flush denormals for the whole program. It needs no Fortran library, and
  # takes its vector power from glibc.
  add_custom_command(OUTPUT fortran_loops.o
    COMMAND ${GFORTRAN} -O3 -march=native -ffast-math -fPIE -c
            ${CMAKE_CURRENT_SOURCE_DIR}/fortran_loops.f90 -o fortran_loops.o
    DEPENDS fortran_loops.f90
    VERBATIM)
  target_sources(crosskern-speed PRIVATE cpu_turbulence.cpp ${CMAKE_CURRENT_BINARY_DIR}/fortran_loops.o)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS CROSSKERN_FORTRAN)
endif()

add_executable(crosskern-calls calls.cpp)
target_link_libraries(crosskern-calls PRIVATE crosskern)
