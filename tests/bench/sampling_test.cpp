#include "compare/engine/sampling.hpp"

#include <gmock/gmock.h>

#include <set>
#include <stdexcept>
#include <utility>

#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::bench {
namespace {

/// Time passes only in the contenders' calls.
class Sampling : public testing::Test {
 protected:
  void SetUp() override {
    rule.now = [this] { return clock; };
    rule.before_turn = [this](std::size_t contender) { turns.push_back(contender); };
  }

  std::function<Sample()> taking(const std::function<double()>& milliseconds) {
    return [this, milliseconds] {
      const Milliseconds time{milliseconds()};
      clock += time;
      return Sample{time};
    };
  }
  std::function<Sample()> steady(double milliseconds) {
    return taking([=] { return milliseconds; });
  }
  std::function<Sample()> noisy(double milliseconds) {
    return taking([this, milliseconds] { return milliseconds * (1 + noise(calls++) / 2); });
  }

  Milliseconds clock{};
  std::size_t calls = 0;
  std::vector<std::size_t> turns;
  SamplingRule rule{.budget = Milliseconds{1e6}};
};

// The analyser loses track of the std::function objects in these tests.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
TEST_F(Sampling, GivesEachATurnInEveryRoundInChangingOrder) {
  interleave({steady(1), steady(2), steady(3)}, rule);
  ASSERT_EQ(turns.size(), 30);
  std::set<std::vector<std::size_t>> orders;
  for (auto round = turns.begin(); round != turns.end(); round += 3) {
    EXPECT_THAT(*orders.emplace(round, round + 3).first, testing::UnorderedElementsAre(0, 1, 2));
  }
  EXPECT_GT(orders.size(), 2);
}

TEST_F(Sampling, KeepsATightContenderGoingBesideANoisyOne) {
  rule.most_turns = 40;
  const auto series = interleave({steady(100), noisy(200)}, rule);
  EXPECT_EQ(series[0].turns.size(), 40);
  EXPECT_EQ(series[1].turns.size(), 40);
}

TEST_F(Sampling, SharesTheBudgetAndRunsASlowContenderOnce) {
  rule.budget = Milliseconds{1000};
  const auto series = interleave({steady(100), steady(5000)}, rule);
  EXPECT_EQ(series[0].wall_ms(), Blocks(5, {100.0}));
  EXPECT_EQ(series[1].wall_ms(), Blocks(1, {5000.0}));
  EXPECT_EQ(clock.count(), 5500);
}

TEST_F(Sampling, DoesNotChargeOneContenderForTheSwitchFromAnother) {
  int last = -1;
  const auto switching = [&](int self) {
    return taking([&last, self] { return std::exchange(last, self) == self ? 1 : 8; });
  };
  for (const auto& series : interleave({switching(0), switching(1)}, rule)) {
    EXPECT_EQ(series.wall_ms(), Blocks(10, std::vector(10, 1.0)));
  }
}

TEST_F(Sampling, DropsOnlyTheContenderThatThrows) {
  const auto failing = taking([&] { return ++calls < 3 ? 100 : throw std::logic_error{"lost"}; });
  const auto series = interleave({failing, steady(100)}, rule);
  EXPECT_THROW(std::rethrow_exception(series[0].failure), std::logic_error);
  EXPECT_EQ(calls, 3);
  EXPECT_FALSE(series[1].failure);
  EXPECT_EQ(series[1].turns.size(), 10);
}

TEST_F(Sampling, EndsWhenTheObserverThrows) {
  rule.before_turn = [](std::size_t) { throw std::logic_error{"stop"}; };
  EXPECT_THROW(interleave({steady(1)}, rule), std::logic_error);
  EXPECT_EQ(clock.count(), 0);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

Sample sample_of(double copy, double execute) {
  Sample sample{Milliseconds{copy + execute + 1}};
  sample.phases.host[Phase::copy] = Milliseconds{copy};
  sample.phases.host[Phase::execute] = Milliseconds{execute};
  return sample;
}

TEST(MedianSample, KeepsThePhasesOfOneCallTogether) {
  Series series{{{sample_of(50, 2), sample_of(1, 9)}, {sample_of(2, 2)}}, nullptr};
  EXPECT_EQ(series.median_sample().phases.host[Phase::copy].count(), 1);
  EXPECT_EQ(series.median_sample().phases.host[Phase::execute].count(), 9);

  series.turns.push_back({sample_of(3, 17)});
  EXPECT_EQ(series.median_sample().wall.count(), 16);
  EXPECT_EQ(series.median_sample().phases.host[Phase::execute].count(), 13);
  EXPECT_EQ(series.median_sample().other().count(), 1);
}

}  // namespace
}  // namespace crosskern::bench
