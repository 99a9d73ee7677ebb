# ctest reads this once it has listed the cases. A meter sees the whole board, so other tests' work
# would pass for its power at rest.
foreach(case IN LISTS cli-tests_TESTS)
  if(case MATCHES "^EnergyOn\\.")
    set_tests_properties(${case} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
