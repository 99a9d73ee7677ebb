crosskern_tests(formats
  SOURCES grid_choice_test.cpp grid_conventions_test.cpp grid_output_test.cpp
          grid_test.cpp grid_formats_test.cpp npy_test.cpp numbers_test.cpp output_file_test.cpp
          text_file_test.cpp turbulence_case_test.cpp
          turbulence_chain_test.cpp turbulence_missing_test.cpp
  ALONE turbulence_chain_test.cpp turbulence_missing_test.cpp
  LIBRARIES crosskern_formats Boost::iostreams ${CMAKE_DL_LIBS})
add_dependencies(formats-tests crosskern_data)
target_compile_definitions(formats-tests PRIVATE
  CROSSKERN_GRIDS="${PROJECT_SOURCE_DIR}/tests/data/grids" CROSSKERN_NETCDF="${CROSSKERN_NETCDF}")
target_compile_options(formats-tests PRIVATE -O0)
