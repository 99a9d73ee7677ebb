crosskern_tests(results
  SOURCES energy_test.cpp
          findings_test.cpp
          fit_test.cpp
          gaps_test.cpp
          phases_test.cpp
          result_file_test.cpp
          steps_test.cpp
          table_test.cpp
          text_test.cpp
  ALONE phases_test.cpp
  LIBRARIES crosskern_compare nlohmann_json::nlohmann_json Boost::iostreams)
add_dependencies(results-tests crosskern_modules)
target_compile_definitions(results-tests PRIVATE CROSSKERN_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(results-tests PRIVATE -O0)
