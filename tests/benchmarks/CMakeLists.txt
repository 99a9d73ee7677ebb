crosskern_tests(benchmarks
  SOURCES check_test.cpp reproduce_test.cpp rows_test.cpp step_test.cpp
  LIBRARIES crosskern_workload_commands)
add_dependencies(benchmarks-tests crosskern_data crosskern_modules)
target_compile_options(benchmarks-tests PRIVATE -O0)
