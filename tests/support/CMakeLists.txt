add_library(crosskern_test_support STATIC devices.cpp environment.cpp files.cpp main.cpp)
target_link_libraries(crosskern_test_support PUBLIC crosskern_workloads GTest::gmock GTest::gtest)
