#include <gtest/gtest.h>

#include <random>

#include "workloads/dialect.h"

namespace {

TEST(Division, IsExactOnBothSidesOfEveryMultipleWithinItsRange) {
  std::mt19937_64 random{7};
  for (int trial = 0; trial < 100000; ++trial) {
    const Unsigned64 divisor = 1 + (random() >> (40U + random() % 24));
    const Unsigned64 quotient = 1 + (random() >> (25U + random() % 39)) / divisor;
    const Unsigned64 reciprocal = ~Unsigned64{0} / divisor;
    ASSERT_EQ(divide(quotient * divisor, reciprocal), quotient) << divisor;
    ASSERT_EQ(divide(quotient * divisor - 1, reciprocal), quotient - 1) << divisor;
  }
}

}  // namespace
