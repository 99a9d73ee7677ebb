crosskern_tests(micro
  SOURCES advice_test.cpp command_test.cpp experiments_test.cpp topology_test.cpp ../cli/process.cpp
  LIBRARIES crosskern_advice nlohmann_json::nlohmann_json)
add_dependencies(micro-tests crosskern_cli)
target_compile_options(micro-tests PRIVATE -O0)
if(CROSSKERN_CUDA)
  target_link_libraries(micro-tests PRIVATE crosskern_nvrtc)
  target_compile_definitions(micro-tests PRIVATE CROSSKERN_HAS_NVRTC)
endif()
