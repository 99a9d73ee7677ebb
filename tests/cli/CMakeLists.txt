crosskern_tests(cli
  SOURCES advise_test.cpp
          compare_energy_test.cpp
          compare_test.cpp
          compare_turbulence_test.cpp
          diff_test.cpp
          ending_test.cpp
          hartree_defaults_test.cpp
          hartree_input_test.cpp
          hartree_test.cpp
          open_catalog_test.cpp
          output_test.cpp
          process.cpp
          program_test.cpp
          report_test.cpp
          reproduce_test.cpp
          trace_test.cpp
          turbulence_chain_test.cpp
          turbulence_test.cpp
  ALONE hartree_defaults_test.cpp hartree_driver_test.cpp turbulence_chain_test.cpp
  LIBRARIES crosskern_formats nlohmann_json::nlohmann_json)
add_library(end-at-write MODULE end_at_write.cpp)
target_link_libraries(end-at-write PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cli-tests crosskern_cli example-hartree end-at-write third_backend)
target_compile_options(cli-tests PRIVATE -O0)
get_filename_component(shared ${PROJECT_SOURCE_DIR}/../shared ABSOLUTE)
target_compile_definitions(cli-tests PRIVATE
  CROSSKERN_GRIDS="${PROJECT_SOURCE_DIR}/tests/data/grids" CROSSKERN_SHARED="${shared}"
  CROSSKERN_SPECS="${PROJECT_SOURCE_DIR}/tests/data/specs" CROSSKERN_TESTS="${PROJECT_SOURCE_DIR}/tests")

set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_SOURCE_DIR}/tests/alone.cmake)

add_test(NAME Scripts.Run COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.sh)

if(TOML_INCLUDE_DIR)
  target_sources(cli-tests PRIVATE
    kernel_compile_test.cpp kernel_real_test.cpp kernel_test.cpp kernel_verdict_test.cpp)
endif()

if(CROSSKERN_OPENCL)
  add_library(miscompiling-driver MODULE miscompiling_driver.cpp)
  target_link_libraries(miscompiling-driver PRIVATE crosskern_opencl_loader ${CMAKE_DL_LIBS})
  target_link_options(miscompiling-driver PRIVATE LINKER:--no-as-needed)
  set_target_properties(miscompiling-driver PROPERTIES CXX_VISIBILITY_PRESET default)
  target_sources(cli-tests PRIVATE check_test.cpp hartree_driver_test.cpp)
  add_dependencies(cli-tests lesser-device miscompiling-driver)
endif()
