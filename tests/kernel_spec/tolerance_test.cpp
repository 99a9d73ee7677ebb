// When an output of a user's kernel is close enough to its reference.
#include "bench/kernel/tolerance.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace crosskern::user {
namespace {

template <class T>
bool passes(const std::vector<T>& found, const std::vector<T>& expected, double tolerance = 1e-5,
            const Sensitivity& sensitivity = {}, std::optional<double> typical = {}) {
  const ArgumentSpec argument{.name = "y",
                              .origin = {},
                              .type = std::is_integral_v<T> ? Element::int32 : Element::float32,
                              .expected = Content{},
                              .tolerance = tolerance,
                              .typical = typical};
  return !judge(argument, std::as_bytes(std::span{found}), std::as_bytes(std::span{expected}),
                [&]() -> const Sensitivity& { return sensitivity; })
              .mismatch;
}

TEST(Tolerance, IsOfAnElementAndTheMedianAndNeverAboveTheLargest) {
  EXPECT_TRUE(passes<float>({1e6F, 1, 1, 9e-6F, 1}, {1e6F, 1, 1, 0, 1}));
  EXPECT_FALSE(passes<float>({1e6F, 1, 1, 2e-5F, 1}, {1e6F, 1, 1, 0, 1}));
  EXPECT_TRUE(passes<float>({1e6F + 5, 1, 1}, {1e6F, 1, 1}));
  EXPECT_FALSE(passes<float>({1.000015F, 1, 1}, {1, 1, 1}));
  EXPECT_FALSE(passes<float>({NAN, 1}, {1, 1}));
  EXPECT_FALSE(passes<float>({INFINITY, 1, 2}, {INFINITY, 1, 1}));
  EXPECT_FALSE(passes<float>({1, 1}, {INFINITY, 1}));
}

TEST(Tolerance, OfASparseOutputFollowsItsValuesUnlessTheZerosAreMissed) {
  EXPECT_TRUE(passes<float>({0, 0, 0, 0, 0, 1e-7F, 1, 2}, {0, 0, 0, 0, 0, 0, 1, 2}));
  EXPECT_FALSE(passes<float>({1, 1, 1, 1e30F}, {0, 0, 0, 1e30F}));
  EXPECT_FALSE(passes<float>({0, 0, 0, 0, 1e30F}, {0, 0, 0, 1, 1e30F}));
  EXPECT_FALSE(passes<float>({0, 1e-20F}, {0, 0}));
  EXPECT_TRUE(passes<float>({0, 1e-20F}, {0, 0}, 1e-5, {}, 1));
}

TEST(Tolerance, AllowsForRoundingWhereTermsCancel) {
  const std::vector<float> expected{1e-6F, 1e-6F, 1};
  EXPECT_FALSE(passes<float>({1.1e-6F, 1e-6F, 1}, expected));
  EXPECT_TRUE(passes<float>({1.1e-6F, 1e-6F, 1}, expected, 1e-5, {1, 1, 1}));
  EXPECT_FALSE(passes<float>({1e-3F, 1e-6F, 1}, expected, 1e-5, {1e9, 1, 1}));
}

TEST(Tolerance, OfIntegersIsNoneOrAtLeastOne) {
  EXPECT_FALSE(passes<int>({1, 1'000'000'001}, {1, 1'000'000'000}, 0));
  EXPECT_TRUE(passes<int>({2, 1, 255}, {1, 1, 255}, 0.005));
  EXPECT_FALSE(passes<int>({0, 0, 1'000'000}, {5, 5, 1'000'000}, 0.005));
}

}  // namespace
}  // namespace crosskern::user
