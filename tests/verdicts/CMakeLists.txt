crosskern_tests(verdicts
  SOURCES gate_test.cpp sizes_test.cpp statistics_test.cpp
  LIBRARIES crosskern_compare crosskern_formats)
