// The power in the CPU backend's moist BRUVAIS, against the C library's in double precision.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "tests/support/random.hpp"
#include "workloads/turbulence/cpu/power.hpp"

namespace crosskern::test {
namespace {

constexpr float exponent = 1004.0F / 287.0F;

float power_of(float x) { return cpu_kernels::power_near_seven_halves(x, exponent); }

TEST(HostPower, IsWithinThreePlacesWhereverTheResultIsNormal) {
  Random random{4};
  for (int round = 0; round < 100'000; ++round) {
    const float x = round % 2 == 0 ? random.decades(-1, 0.1) : random.decades(-10.8, 11);
    const double truth = std::pow(double{x}, double{exponent});
    ASSERT_NEAR(power_of(x), truth, 3 * 0x1p-23 * truth) << x;  // Six roundings
  }
}

TEST(HostPower, TakesTheEndsOfItsRangeAsTheLibraryDoes) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float x : {0.0F, 1e-40F, 1e-20F, 1.0F, 1e20F, infinity}) {
    EXPECT_EQ(power_of(x), std::pow(x, exponent)) << x;
  }
  for (const float x : {-1.0F, -1e-20F, NAN}) EXPECT_TRUE(std::isnan(power_of(x))) << x;
}

}  // namespace
}  // namespace crosskern::test
