find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Declares the test program bin/<name>-tests. Its cases are listed when the tests run, since they
# depend on the devices found. The sources are compiled in batches. ALONE names those among them that
# must stay out of a batch, because a private name of theirs clashes with one in another source.
function(crosskern_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;ALONE;LIBRARIES;PROPERTIES")
  add_executable(${name}-tests ${ARG_SOURCES})
  set_target_properties(${name}-tests PROPERTIES UNITY_BUILD "${crosskern_batches}")
  set_property(SOURCE ${ARG_ALONE} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(${name}-tests PRIVATE crosskern_test_support ${ARG_LIBRARIES})
  gtest_discover_tests(${name}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES
                       PROPERTIES ${ARG_PROPERTIES})
endfunction()

foreach(folder support third_backend layer workloads kernels formats engine verdicts results inspection library benchmarks
               kernel_spec micro profile energy cli c stress fuzz manual scripts)
  add_subdirectory(${folder})
endforeach()
if(CROSSKERN_CUDA)
  add_subdirectory(cuda)
endif()
if(TARGET crosskern_fortran)
  add_subdirectory(fortran)
endif()
if(TARGET crosskern_mpi)
  add_subdirectory(mpi)
endif()
