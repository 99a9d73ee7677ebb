crosskern_tests(bench
  SOURCES check_test.cpp
          comparison_test.cpp
          contender_test.cpp
          load_test.cpp
          reproduce_test.cpp
          result_file_test.cpp
          sampling_test.cpp
          sheet_test.cpp
          statistics_test.cpp
          step_test.cpp
          text_test.cpp
  LIBRARIES crosskern_bench Boost::iostreams)
add_dependencies(bench-tests crosskern_data crosskern_modules)
set_source_files_properties(result_file_test.cpp PROPERTIES
  COMPILE_DEFINITIONS CROSSKERN_RESULTS="${PROJECT_SOURCE_DIR}/tests/data/results")
target_compile_options(bench-tests PRIVATE -O0)

if(TOML_INCLUDE_DIR)
  target_sources(bench-tests PRIVATE
    kernel_results_test.cpp kernel_sources_test.cpp kernel_spec_test.cpp)
  target_link_libraries(bench-tests PRIVATE crosskern_user)
  if(CROSSKERN_CUDA)
    target_link_libraries(bench-tests PRIVATE crosskern_nvrtc)
    set_source_files_properties(kernel_sources_test.cpp PROPERTIES
      COMPILE_DEFINITIONS CROSSKERN_HAS_NVRTC)
  endif()
endif()
