if(NOT TOML_INCLUDE_DIR)
  return()
endif()

crosskern_tests(kernel-spec
  SOURCES sources_test.cpp spec_test.cpp sweep_test.cpp tolerance_test.cpp
  LIBRARIES crosskern_user)
add_dependencies(kernel-spec-tests crosskern_data crosskern_modules)
target_compile_options(kernel-spec-tests PRIVATE -O0)
if(CROSSKERN_CUDA)
  target_link_libraries(kernel-spec-tests PRIVATE crosskern_nvrtc)
  set_source_files_properties(sources_test.cpp PROPERTIES COMPILE_DEFINITIONS CROSSKERN_HAS_NVRTC)
endif()
