add_library(fake-nvml MODULE fake_nvml.cpp)
set_target_properties(fake-nvml PROPERTIES CXX_VISIBILITY_PRESET default PREFIX "")

crosskern_tests(energy
  SOURCES gauge_test.cpp loop_test.cpp meters_test.cpp
  LIBRARIES crosskern_compare)
add_dependencies(energy-tests fake-nvml crosskern_modules)
target_compile_options(energy-tests PRIVATE -O0)
