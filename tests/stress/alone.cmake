# ctest reads this once it has listed the cases. Opening a GPU's contexts one after another crawls
# while other tests use that GPU.
foreach(case IN LISTS stress-tests_TESTS)
  if(case MATCHES "^Soak\\.OfContexts")
    set_tests_properties(${case} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
