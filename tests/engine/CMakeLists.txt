crosskern_tests(engine
  SOURCES load_test.cpp memory_test.cpp ratios_test.cpp rows_test.cpp sampling_test.cpp
  LIBRARIES crosskern_compare)

# It has a main of its own, which serves the workers.
crosskern_tests(workers SOURCES workers_test.cpp LIBRARIES crosskern_compare)
foreach(target engine-tests workers-tests)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
