if(NOT TOML_INCLUDE_DIR)
  return()
endif()

crosskern_tests(kernel-spec
  SOURCES spec_test.cpp sweep_test.cpp tolerance_test.cpp
  LIBRARIES crosskern_user)
target_compile_options(kernel-spec-tests PRIVATE -O0)
