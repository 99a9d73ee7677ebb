#include "compare/engine/statistics.hpp"

#include <gtest/gtest.h>

#include "tests/verdicts/noise.hpp"

namespace crosskern::engine {
namespace {

using test::processes;
using test::Shape;

constexpr int trials = 1000;

/// Two rows of one run.
struct Contest {
  double ratio = 1;
  std::size_t processes = 8;
  double spread = 0.1;  ///< Between the processes of each row
  double shared = 0;    ///< The spread of what a process does to both rows
  Shape shape = Shape::normal;
};

/// The share of the trials in which `holds` is true of the ratio's estimate.
template <class Condition>
double share_where(const Contest& contest, Condition holds) {
  test::Noise noise{7};
  int count = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto shared = noise.offsets(Shape::normal, contest.shared, contest.processes);
    const auto row = [&](double ms) {
      auto offsets = shared;
      for (auto& offset : offsets) offset += noise.offset(contest.shape, contest.spread);
      return noise.samples(ms, offsets, 0.01);
    };
    const auto times = row(contest.ratio);
    count += holds(estimate_ratio(times, row(1))) ? 1 : 0;
  }
  return static_cast<double>(count) / trials;
}

double share_of(Verdict wanted, const Contest& contest) {
  return share_where(contest, [&](const Estimate& ratio) { return verdict(ratio) == wanted; });
}

bool covers(const Estimate& estimate, double truth) {
  return estimate.interval->low <= truth && truth <= estimate.interval->high;
}

/// Times whose logarithms are given.
Samples from_logs(std::vector<double> logs) {
  for (auto& value : logs) value = std::exp(value);
  return processes(logs);
}

void expect_logs(const Estimate& estimate, double low, double high) {
  EXPECT_NEAR(std::log(estimate.interval.value().low), low, 1e-5);
  EXPECT_NEAR(std::log(estimate.interval.value().high), high, 1e-5);
}

TEST(Median, IsTheMiddleValueOrTheMeanOfTwo) {
  EXPECT_EQ(median({4}), 4);
  EXPECT_EQ(median({9, 1, 1000}), 9);
  EXPECT_EQ(median({7, 1, 1000, 2}), 4.5);
  EXPECT_EQ(estimate_median({{0, {1, 2, 3}}, {1, {100, 200}}}).value, 3);
  EXPECT_EQ(estimate_ratio({{0, {1, 2, 3}}, {1, {100, 200}}}, processes({2, 6, 7})).value, 0.5);
}

// The values are SciPy's: t.interval, Welch's ttest_ind, ttest_rel, and ttest_ind with trim=0.2.
TEST(Interval, AgreesWithSciPy) {
  expect_logs(estimate_median(from_logs({0.1, 0.2, 0.4})), -0.146125, 0.612792);
  expect_logs(estimate_ratio(from_logs({1.1, 1.2, 1.4}), from_logs({0, 0.05})), 0.859896, 1.556771);
  expect_logs(estimate_ratio(from_logs({1.1, 1.2, 1.4, 1.5}), from_logs({0, 0.2, 0.3, 0.6})),
              0.872652, 1.177348);
  expect_logs(estimate_change({1, 1.1, 1.3, 1.35, 3}, {0, 0.1, 0.15, 0.2, 0.4, 0.5})->around(3),
              0.680037, 1.394963);
}

TEST(Interval, NeedsTwoTurnsHoweverManySamples) {
  Samples samples{{0, std::vector<double>(100, 2.0)}};
  const auto baseline = processes({1, 1, 1});
  EXPECT_FALSE(estimate_median(samples).interval);
  EXPECT_FALSE(spread(estimate_median(samples)));
  EXPECT_EQ(verdict(estimate_ratio(samples, baseline)), Verdict::unclear);
  samples.push_back({0, {2}});
  EXPECT_NEAR(spread(estimate_median(samples)).value(), 0, 1e-12);
  EXPECT_EQ(verdict(estimate_ratio(samples, baseline)), Verdict::slower);
}

TEST(Interval, GainsNothingFromMoreTurnsInTheSameProcesses) {
  const auto few = processes({1, 1.1, 1.3});
  Samples many;
  for (int round = 0; round < 20; ++round) many.insert(many.end(), few.begin(), few.end());
  EXPECT_EQ(spread(estimate_median(many)), spread(estimate_median(few)));
}

TEST(Interval, ContainsTheValueWhenOneProcessHasMostSamples) {
  auto samples = processes({1, 1, 1, 1, 1, 1, 1, 5});
  samples.back().ms.resize(50, 5);
  EXPECT_TRUE(covers(estimate_median(samples), 5));
  EXPECT_TRUE(covers(estimate_ratio(samples, processes(std::vector<double>(8, 1))), 5));
}

TEST(Interval, PairsTheTurnsOfASingleProcess) {
  Samples baseline;
  for (const double ms : {1.0, 2.0, 1.5, 3.0, 1.2, 2.5}) baseline.push_back({0, {ms}});
  EXPECT_EQ(verdict(estimate_ratio(test::scaled(baseline, 1.05), baseline)), Verdict::slower);
}

TEST(Interval, StaysFiniteWhenACoarseClockReadsZero) {
  const std::vector<Samples> rows{processes({0, 0, 0}), processes({0, 1}), processes({0, 1, 1}),
                                  processes({1, 1, 1, 1, 0})};
  for (const auto& times : rows) {
    EXPECT_TRUE(std::isfinite(spread(estimate_median(times)).value_or(0)));
    for (const auto& baseline : rows) {
      const auto ratio = estimate_ratio(times, baseline);
      EXPECT_TRUE(std::isfinite(ratio.value + spread(ratio).value_or(0)));
      EXPECT_TRUE(verdict(ratio) == Verdict::unclear || verdict(ratio) == Verdict::same);
    }
  }
}

TEST(Interval, CoversTheTrueMedianAtEveryCount) {
  test::Noise noise{2};
  for (std::size_t count = 2; count <= 8; ++count) {
    int covered = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const auto samples = noise.samples(3, noise.offsets(Shape::normal, 0.1, count), 0.01);
      covered += covers(estimate_median(samples), 3) ? 1 : 0;
    }
    EXPECT_NEAR(covered, 950, 25) << count;
  }
}

class ShapedNoise : public testing::TestWithParam<Shape> {};
INSTANTIATE_TEST_SUITE_P(Each, ShapedNoise, testing::ValuesIn(test::shapes),
                         testing::PrintToStringParamName());

// 1000 trials find a share of 95% to within 2 points, at three standard errors.
TEST_P(ShapedNoise, CoversTheTrueRatioAndSeldomTellsEqualRowsApart) {
  for (std::size_t count = 2; count <= 8; ++count) {
    const Contest contest{.processes = count, .shared = 0.03, .shape = GetParam()};
    EXPECT_GE(share_where(contest, [](const auto& ratio) { return covers(ratio, 1); }), 0.93)
        << count;
    EXPECT_LE(share_of(Verdict::faster, contest) + share_of(Verdict::slower, contest), 0.05)
        << count;
  }
}

TEST_P(ShapedNoise, FindsFivePercent) {
  const Contest contest{.ratio = 1.05, .spread = 0.01, .shared = 0.03, .shape = GetParam()};
  EXPECT_GE(share_of(Verdict::slower, contest), 0.9);
}

TEST(Verdict, FindsFivePercentThoughProcessesDifferByTen) {
  EXPECT_GE(share_of(Verdict::slower, {.ratio = 1.05, .spread = 0.01, .shared = 0.1}), 0.9);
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

TEST(Verdict, FindsEquality) { EXPECT_GE(share_of(Verdict::same, {.spread = 0.003}), 0.9); }

TEST(Verdict, SettlesALargeRatioFromFewProcesses) {
  EXPECT_GE(share_of(Verdict::slower, {.ratio = 13, .processes = 2}), 0.99);
  EXPECT_GE(share_of(Verdict::slower, {.ratio = 1.5, .processes = 3, .spread = 0.05}), 0.99);
  EXPECT_GE(share_of(Verdict::slower, {.ratio = 1.5, .processes = 3}), 0.8);
  EXPECT_GE(share_of(Verdict::slower, {.ratio = 1.5, .processes = 4}), 0.9);
}

TEST(Verdict, OutlastsOneDisturbedProcess) {
  const auto times = processes({1.2, 1.21, 1.19, 1.2, 1.22});
  EXPECT_EQ(verdict(estimate_ratio(times, processes({1, 1.01, 9, 0.99, 1}))), Verdict::slower);
  EXPECT_EQ(verdict(estimate_ratio(processes({13, 14, 13}), processes({1, 3, 1}))),
            Verdict::slower);
}

}  // namespace
}  // namespace crosskern::engine
