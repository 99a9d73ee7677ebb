# This program links only the shared library, as a user's does, and is its own worker.
add_executable(library-tests compare_test.cpp main.cpp)
target_include_directories(library-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(library-tests PRIVATE crosskern GTest::gmock GTest::gtest)
target_compile_options(library-tests PRIVATE -O0)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  target_sources(library-tests PRIVATE google_benchmark_test.cpp)
  target_link_libraries(library-tests PRIVATE benchmark::benchmark)
endif()

gtest_discover_tests(library-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
