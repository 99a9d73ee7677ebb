#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "bench/micro/lab.hpp"
#include "crosskern/error.hpp"
#include "tests/micro/fakes.hpp"
#include "tests/support/random.hpp"

namespace crosskern::micro {
namespace {

using bench::Contrast;
using bench::Outcome;
using bench::Verdict;
using testing::ElementsAre;

Entry entry(const char* variant, const Probe& probe, const char* baseline = "") {
  return {fake_device("cuda:0", "A"), variant, [probe] { return probe; }, baseline};
}

Round round_of(std::vector<Entry> entries) {
  return {.experiment = "transfer", .scenarios = {"up"}, .entries = std::move(entries)};
}

TEST(Round, GivesATimeOnlyToThoseThatRanAndWereRight) {
  auto absent = entry("absent", {});
  absent.open = []() -> Probe { throw Unsupported{"no such call"}; };
  auto wrong = claiming(slow_ms);
  wrong.check = [] { return require(false); };
  auto lost = claiming(slow_ms);
  lost.sample = [calls = 0]() mutable {
    return ++calls < 4 ? Times{Milliseconds{slow_ms}} : throw DeviceError{"the device is lost"};
  };
  const auto records = run(round_of({absent, entry("wrong", wrong), entry("lost", lost),
                                     entry("right", claiming(slow_ms), "wrong")}));
  std::vector<Outcome> outcomes;
  for (const auto& record : records) {
    outcomes.push_back(record.outcome);
    EXPECT_EQ(record.samples_ms.empty(), !record.ok());
    EXPECT_TRUE(record.ratios.empty());
  }
  ASSERT_THAT(outcomes,
              ElementsAre(Outcome::unsupported, Outcome::wrong, Outcome::error, Outcome::ok));
  EXPECT_EQ(records[0].reason, "no such call");
  EXPECT_EQ(records[2].reason, "the device is lost");
  EXPECT_EQ(records[3].wall_ms.value, slow_ms);
}

TEST(Round, SetsApisAgainstEachOtherOnlyOnOneCardAndByOneMethod) {
  auto round =
      round_of({entry("x", claiming(100)), entry("y", claiming(50), "x"), entry("x", claiming(300)),
                entry("y", claiming(50)), entry("x", claiming(400))});
  round.entries[2].device = round.entries[3].device = fake_device("opencl:0", "A");
  round.entries[3].alike_across_apis = false;
  round.entries[4].device = fake_device("opencl:1", "B");
  std::vector<std::tuple<std::string, std::string, Contrast, double>> ratios;
  for (const auto& record : run(round)) {
    for (const auto& ratio : record.ratios) {
      ratios.emplace_back(record.contender, ratio.against, ratio.contrast, ratio.estimate.value);
    }
  }
  EXPECT_THAT(ratios,
              ElementsAre(testing::FieldsAre("cuda:0 y", "cuda:0 x", Contrast::scheme, 0.5),
                          testing::FieldsAre("opencl:0 x", "cuda:0 x", Contrast::api, 3),
                          testing::FieldsAre("opencl:0 y", "cuda:0 y", Contrast::mixed, 1)));
}

TEST(Round, FlagsARateThatTheLinkCannotCarry) {
  auto round = round_of({entry("honest", claiming(200)), entry("host-copy", claiming(100))});
  round.bytes = 10'000'000'000;
  for (auto& each : round.entries) each.most_gb_s = 63;
  const auto records = run(round);
  EXPECT_EQ(records.at(0).gb_s, 50);
  EXPECT_EQ(records.at(0).warning, "");
  EXPECT_THAT(records.at(1).warning, testing::HasSubstr("63.0 GB/s"));
}

TEST(Round, ReportsEachStepOfACallByItself) {
  auto probe = claiming(0);
  probe.sample = [] { return Times{Milliseconds{60}, Milliseconds{70}, Milliseconds{80}}; };
  auto round = round_of({entry("raw", probe)});
  round.scenarios = {"create", "", "free"};
  const auto records = run(round);
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].wall_ms.value, 60);
  EXPECT_EQ(records[1].scenario, "free");
  EXPECT_EQ(records[1].wall_ms.value, 80);
}

// Ctrl-C reaches the child process of a sample too.
TEST(Round, KeepsAndChecksItsSamplesWhenItIsStopped) {
  int calls = 0;
  int checks = 0;
  const Probe probe{.sample =
                        [&] {
                          return ++calls < 6 ? Times{Milliseconds{slow_ms}}
                                             : throw DeviceError{"signal 2"};
                        },
                    .check = [&] { return 0.0 * ++checks; },
                    .warms_up = false};
  const auto round = round_of({entry("a", probe), entry("b", probe)});
  const auto records = run(round, usual_share, [&] { return calls < 6; });
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].samples_ms.size() + records[1].samples_ms.size(), 5);
  EXPECT_EQ(checks, 2);

  calls = 0;
  EXPECT_EQ(run(round, usual_share, [&] { return calls < 1; }).size(), 1);
  EXPECT_TRUE(run(round, usual_share, [] { return false; }).empty());
}

/// The command's sampling and statistics, 100 times, on a simulated 1 ms kernel. Its clock drifts
/// by 2% over seconds, calls jitter by 1%, one in 20 is delayed, and a change of contender is slow.
std::map<Verdict, int> simulated_verdicts(double slowdown) {
  test::Random random{11};
  Milliseconds clock{};
  int last = 0;
  const auto kernel = [&](int self, double ms) {
    return [&, self, ms] {
      double time = ms * (1 + 0.02 * std::sin(clock.count() / 500)) * random.real(0.99, 1.01);
      if (random.integer(1, 20) == 1) time *= random.real(1, 3);
      if (std::exchange(last, self) != self) time += 0.3;
      clock += Milliseconds{time};
      return bench::Sample{Milliseconds{time}};
    };
  };
  auto rule = sampling_rule(usual_share, 2);
  rule.now = [&] { return clock; };
  std::map<Verdict, int> counts;
  for (int trial = 0; trial < 100; ++trial) {
    const auto series = bench::interleave({kernel(0, 1), kernel(1, slowdown)}, rule);
    ++counts[verdict(bench::estimate_ratio(series[1].wall_ms(), series[0].wall_ms()))];
  }
  return counts;
}

TEST(Trials, SeldomTellADeviceFromItself) {
  auto counts = simulated_verdicts(1);
  EXPECT_LE(counts[Verdict::faster] + counts[Verdict::slower], 2);
  EXPECT_GE(counts[Verdict::same], 90);
}

TEST(Trials, FindAPlantedSlowdown) { EXPECT_GE(simulated_verdicts(1.05)[Verdict::slower], 90); }

}  // namespace
}  // namespace crosskern::micro
