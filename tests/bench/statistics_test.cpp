#include "compare/engine/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace crosskern::bench {
namespace {

/// Log-normal times round `centre`. Each block shares an offset, as samples taken together do.
Blocks draw(std::mt19937_64& random, double centre, double between_blocks, double within_block) {
  std::normal_distribution<double> normal;
  Blocks blocks(20, std::vector<double>(5));
  for (auto& block : blocks) {
    const double offset = between_blocks * normal(random);
    for (auto& time : block) time = centre * std::exp(offset + within_block * normal(random));
  }
  return blocks;
}

int count_verdicts(Verdict wanted, double centre, double between_blocks) {
  std::mt19937_64 random{7};
  int count = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const auto times = draw(random, centre, between_blocks, 0.01);
    count += verdict(estimate_ratio(times, draw(random, 1, between_blocks, 0.01))) == wanted;
  }
  return count;
}

TEST(Median, IsTheMiddleValueOrTheMeanOfTwo) {
  EXPECT_EQ(median({4}), 4);
  EXPECT_EQ(median({9, 1, 1000}), 9);
  EXPECT_EQ(median({7, 1, 1000, 2}), 4.5);
  EXPECT_EQ(estimate_median({{1, 2, 3}, {100, 200}}).value, 3);
}

TEST(Interval, NeedsSixBlocksHoweverManySamples) {
  Blocks blocks(5, std::vector<double>(100, 2.0));
  EXPECT_FALSE(estimate_median(blocks).interval);
  EXPECT_EQ(verdict(estimate_ratio(blocks, Blocks(50, {1.0}))), Verdict::unclear);
  blocks.push_back({2});
  EXPECT_EQ(estimate_median(blocks).spread(), 0);
  EXPECT_EQ(verdict(estimate_ratio(blocks, Blocks(50, {1.0}))), Verdict::slower);
}

TEST(Interval, RepeatsExactly) {
  std::mt19937_64 random{1};
  const auto blocks = draw(random, 3, 0.1, 0.1);
  const auto first = estimate_median(blocks).interval.value();
  const auto second = estimate_median(blocks).interval.value();
  EXPECT_LT(first.low, first.high);
  EXPECT_EQ(first.low, second.low);
  EXPECT_EQ(first.high, second.high);
}

// Resampling single values would cover the truth in about 60% of these trials.
TEST(Interval, CoversTheTrueMedianOfCorrelatedSamples) {
  std::mt19937_64 random{2};
  int covered = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto interval = estimate_median(draw(random, 3, 0.1, 0.01)).interval.value();
    covered += interval.low <= 3 && 3 <= interval.high;
  }
  EXPECT_GE(covered, 180);
  EXPECT_LE(covered, 198);
}

TEST(Verdict, FollowsTheIntervalAndNotTheValue) {
  const auto of = [](double low, double high) { return verdict({1, Interval{low, high}}); };
  EXPECT_EQ(of(0.5, 0.979), Verdict::faster);
  EXPECT_EQ(of(1.021, 3), Verdict::slower);
  EXPECT_EQ(of(0.981, 1.019), Verdict::same);
  EXPECT_EQ(of(1.005, 1.015), Verdict::same);
  EXPECT_EQ(of(0.97, 1.01), Verdict::unclear);
  EXPECT_EQ(of(1.01, 1.5), Verdict::unclear);
}

TEST(Verdict, SeldomTellsEqualNoisyContendersApart) {
  EXPECT_LE(count_verdicts(Verdict::faster, 1, 0.05) + count_verdicts(Verdict::slower, 1, 0.05), 2);
}

TEST(Verdict, FindsFivePercentAndFindsEquality) {
  EXPECT_GE(count_verdicts(Verdict::slower, 1.05, 0.01), 90);
  EXPECT_GE(count_verdicts(Verdict::same, 1, 0.005), 90);
}

}  // namespace
}  // namespace crosskern::bench
