crosskern_tests(micro
  SOURCES advice_test.cpp command_test.cpp experiments_test.cpp topology_test.cpp ../cli/process.cpp
  LIBRARIES crosskern_advice nlohmann_json::nlohmann_json)
add_dependencies(micro-tests crosskern_cli)
target_compile_options(micro-tests PRIVATE -O0)
if(CROSSKERN_CUDA)
  target_link_libraries(micro-tests PRIVATE crosskern_nvrtc)
  set_source_files_properties(experiments_test.cpp PROPERTIES COMPILE_DEFINITIONS CROSSKERN_HAS_NVRTC)
endif()
