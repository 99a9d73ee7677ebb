// On a made-up machine whose every step is a latency plus bytes over a rate.
#include "bench/advice/advice.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "bench/micro/experiments.hpp"
#include "tests/micro/fakes.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::advice {
namespace {

using micro::mib;
using testing::Contains;
using testing::HasSubstr;

constexpr double latency = 0.01;

double made_up_ms(const Benchmark& benchmark, const std::string& scenario,
                  const std::string& variant) {
  const double megabytes = static_cast<double>(micro::size_of(benchmark.parameters)) / 1e6;
  if (benchmark.name == "launch") return latency;
  if (benchmark.name == "bandwidth") return 2 * megabytes / 1000;
  if (benchmark.name == "alloc") return variant == "pinned" ? 5 : 0.25;
  if (benchmark.name == "context") return variant == "no-cache" ? 500 : 100;
  if (benchmark.name == "compile") {
    return std::map<std::string, double>{{"no-cache", 150}, {"driver-cache", 4}, {"our-cache", 1}}
        .at(variant);
  }
  if (scenario == "both") return latency + 2 * megabytes / 80;
  if (variant == "pinned") return latency + megabytes / 50;
  return latency + megabytes / (scenario == "up" ? 10 : 20);
}

/// Under the names that `bench` really gives its rows.
std::vector<Record> made_up(const std::vector<DeviceInfo>& devices) {
  std::vector<Record> records;
  for (const auto& benchmark : cost_benchmarks(devices, Extent::all)) {
    for (const auto& scenario : benchmark.steps) {
      for (const auto& device : devices) {
        for (const auto& variant : benchmark.variants(device, benchmark.scenarios.at(0))) {
          auto& record = records.emplace_back(
              Record{benchmark.name, scenario, device.id, "", benchmark.parameters});
          record.parameters["variant"] = variant.label;
          record.wall_ms.value = made_up_ms(benchmark, scenario, variant.label);
          for (std::size_t process = 0; process < 8; ++process) {
            record.samples.push_back({process, {record.wall_ms.value}});
          }
        }
      }
    }
  }
  return records;
}

class AdviceModel : public testing::Test {
 protected:
  [[nodiscard]] Prediction on(Use use, std::size_t device = 0) const {
    return predict(routine, use, devices[device], {records, devices[device].id});
  }
  [[nodiscard]] double call(Use use, std::size_t device = 0) const {
    return on(use, device).call.ms().value_or(-1);
  }
  [[nodiscard]] double once(Use use) const { return on(use).once.ms().value_or(-1); }
  [[nodiscard]] Payoff payoff(Use use) const {
    return payoff_of(routine, on(use)).value_or(Payoff{});
  }
  [[nodiscard]] report::Cell cell(const char* use, const char* key) const {
    const auto rows = advise(routine, devices, records).table.where("scenario", use);
    return rows.at(rows.rows.at(0), key);
  }
  [[nodiscard]] double number(const char* use, const char* key) const {
    return std::get<double>(cell(use, key));
  }
  [[nodiscard]] std::string words() const {
    return testing::PrintToString(advise(routine, devices, records).findings);
  }

  std::vector<DeviceInfo> devices{micro::fake_card("cuda"), micro::fake_card("opencl")};
  std::vector<Record> records = made_up(devices);
  Routine routine{{40e6, 2}, {20e6, 1}, 10, 0.5, 0, 1000, 0.5};
};

TEST_F(AdviceModel, AddsUpEachScenario) {
  const double execute = latency + 0.5;
  const double copies = 2 * (latency + 2) + (latency + 1);
  const double buffers = 3 * 0.5;
  EXPECT_NEAR(call(Use::resident), execute, 1e-9);
  EXPECT_NEAR(call(Use::warm), execute + copies, 1e-9);
  EXPECT_NEAR(call(Use::pinned), execute + 3 * (latency + 0.4), 1e-9);
  EXPECT_NEAR(call(Use::per_call), execute + copies + buffers + 2, 1e-9);
  EXPECT_NEAR(call(Use::per_call, 1), execute + copies + buffers + 8, 1e-9);
  EXPECT_NEAR(call(Use::cached), execute + copies + buffers + 202, 1e-9);
  EXPECT_NEAR(call(Use::cold), execute + copies + buffers + 1300, 1e-9);
  EXPECT_EQ(once(Use::cold), 0);
  EXPECT_NEAR(once(Use::per_call), 200, 1e-9);
  EXPECT_NEAR(once(Use::warm), 202 + buffers, 1e-9);
  EXPECT_NEAR(once(Use::pinned), 202 + buffers + 30, 1e-9);
  EXPECT_NEAR(once(Use::resident), 202 + buffers + copies, 1e-9);

  // 20 MB go each way at once, and 20 more go up alone.
  const double link = (latency + 0.5) + (latency + 0.4);
  EXPECT_NEAR(call(Use::overlap), link + (call(Use::pinned) - link) / 16, 1e-9);
  routine.device_ms.reset();
  routine.touched_bytes = 3e9;
  EXPECT_NEAR(call(Use::resident), latency + 3, 1e-9);
}

TEST_F(AdviceModel, SmallArraysShareTheHostsCaches) {
  for (auto& record : records) {
    if (record.experiment == "transfer" && micro::size_of(record.parameters) <= mib)
      record.wall_ms.value /= 9;
  }
  routine.up = {64.0 * mib, 64};
  routine.down = {};
  EXPECT_NEAR(on(Use::warm).call.phases[Phase::copy].count(), latency + 64 * mib / 1e7, 1e-9);
  EXPECT_EQ(on(Use::warm).call.phases[Phase::read].count(), 0);
}

TEST_F(AdviceModel, GivesTheBottleneckAndAmdahlsGain) {
  const auto warm = payoff(Use::warm);
  EXPECT_NEAR(warm.total_ms, 203.5 + 5540, 1e-6);
  EXPECT_EQ(warm.break_even, 46U);  // 203.5 / (10 - 5.54) is 45.6.
  EXPECT_NEAR(warm.whole_run_gain.value_or(0), 20000 / (10000 + 5743.5), 1e-9);
  EXPECT_EQ(warm.bottleneck, "copy");
  EXPECT_NEAR(warm.bottleneck_share, 4020 / 5743.5, 1e-9);
  EXPECT_EQ(payoff(Use::resident).bottleneck, "execute");
  EXPECT_EQ(payoff(Use::cached).bottleneck, "context");
  EXPECT_FALSE(payoff(Use::cached).break_even);
}

TEST_F(AdviceModel, BreaksEvenAtTheFirstCallThatWins) {
  std::mt19937 random{1};
  const auto up_to = [&](double most) {
    return std::pow(most, static_cast<double>(random()) / 0x1p32);
  };
  int winners = 0;
  for (int trial = 0; trial < 100; ++trial) {
    routine = {{up_to(1e10), 1 + random() % 9}, {up_to(1e10), 1 + random() % 9}, up_to(1e4), 1};
    EXPECT_LE(call(Use::overlap), call(Use::pinned));
    EXPECT_GE(call(Use::overlap), call(Use::resident));
    const auto calls = payoff(Use::warm).break_even;
    ASSERT_EQ(calls.has_value(), call(Use::warm) < routine.cpu_ms);
    if (!calls) continue;
    ++winners;
    routine.calls = *calls;
    EXPECT_GT(payoff(Use::warm).speedup, 1);
    routine.calls = *calls - 1;
    EXPECT_LE(payoff(Use::warm).speedup, 1);
  }
  EXPECT_GT(winners, 20);
}

TEST_F(AdviceModel, RangesHoldTheModelsErrorWhereProcessesAgree) {
  const double copies = 2 * (latency + 2) + (latency + 1);
  EXPECT_NEAR(number("warm", "call_low_ms"), copies / 1.22 + (latency + 0.5) / 1.1, 1e-9);
  EXPECT_NEAR(number("warm", "call_high_ms"), copies * 1.22 + (latency + 0.5) * 1.1, 1e-9);
  const double once = 200 * 1.1 + 2 * 5 + 1.5 * 1.25;
  EXPECT_NEAR(number("warm", "total_high_ms"), once + 1000 * number("warm", "call_high_ms"), 1e-6);
  for (const char* use : use_names) {
    EXPECT_LT(number(use, "call_low_ms"), number(use, "call_ms")) << use;
    EXPECT_GT(number(use, "call_high_ms"), number(use, "call_ms")) << use;
  }
  EXPECT_THAT(words(), testing::Not(HasSubstr("how processes differ")));

  // Kernels are seldom quicker than a copy, and often slower.
  routine.device_ms.reset();
  routine.touched_bytes = 3e9;
  EXPECT_NEAR(number("resident", "call_low_ms"), latency / 1.1 + 3 / 1.05, 1e-9);
  EXPECT_NEAR(number("resident", "call_high_ms"), latency * 1.1 + 3 * 1.7, 1e-9);
}

TEST_F(AdviceModel, RangesAssumeASpreadWhereOneProcessTookAllSamples) {
  const double measured = number("warm", "call_high_ms");
  for (auto& record : records) {
    for (auto& turn : record.samples) turn.process = 0;
  }
  EXPECT_GT(number("warm", "call_high_ms"), measured);
  EXPECT_THAT(words(), HasSubstr("the ranges assume 15%"));
}

// Each process copies at a rate of its own. The routine's rate is off by up to 15% on top of that.
TEST_F(AdviceModel, RangesHoldNineFurtherProcessesInTen) {
  std::mt19937 random{7};
  routine = {{40e6, 2}, {}, 10, 1e-6};
  std::erase_if(records, [](const auto& record) {
    return record.experiment != "launch" &&
           (record.scenario != "up" || micro::size_of(record.parameters) < 16 * mib);
  });
  const auto steady = records;
  const double truth = call(Use::warm);
  for (const double deviation : {0.03, 0.1, 0.3}) {
    std::lognormal_distribution<> of_process{0, deviation};
    constexpr int trials = 2000;
    int held = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::vector<double> factors(8);
      for (auto& factor : factors) factor = of_process(random);
      std::ranges::sort(factors);
      for (std::size_t at = 0; at < records.size(); ++at) {
        const double ms = steady[at].wall_ms.value;
        for (auto& turn : records[at].samples) turn.ms[0] = ms * factors[turn.process];
        records[at].wall_ms.value = ms * (factors[3] + factors[4]) / 2;
      }
      const Costs costs{records, devices[0].id};
      const auto at = [&](Bound bound) {
        return predict(routine, Use::warm, devices[0], costs, bound).call.ms().value_or(0);
      };
      const double further =
          truth * of_process(random) * std::uniform_real_distribution<>{0.85, 1.15}(random);
      held += static_cast<int>(at(Bound::low) <= further && further <= at(Bound::high));
    }
    EXPECT_GE(held, trials * 9 / 10) << deviation;
  }
}

TEST_F(AdviceModel, NamesTheLeastRemedyThatSurelyPays) {
  EXPECT_THAT(words(), HasSubstr("pays with ordinary host arrays, from about call 46 on"));
  EXPECT_THAT(words(), HasSubstr("together take 88%"));  // 5030 of 5743.5 ms.
  EXPECT_EQ(cell("warm", "offloading"), report::Cell{"pays"});
  routine.cpu_ms = 3;
  EXPECT_THAT(words(), HasSubstr("pays only with pinned arrays"));
  EXPECT_EQ(cell("warm", "offloading"), report::Cell{"does not pay"});
  routine.cpu_ms = 0.85;
  EXPECT_THAT(words(), HasSubstr("only if the data stay on the device"));
  for (auto& device : devices) device.memory_bytes = 50'000'000;
  EXPECT_THAT(words(), testing::Not(HasSubstr("offloading pays")));
  EXPECT_THAT(words(), HasSubstr("cannot be resident"));
  for (auto& device : devices) device.memory_bytes = 0;
  routine.calls = 10;
  // At best 188.14 ms once, and each call saves 0.3864.
  EXPECT_THAT(words(), HasSubstr("does not pay before call 487"));
  routine.cpu_ms = 0.45;
  EXPECT_THAT(words(), HasSubstr("does not pay for any number of calls"));
}

TEST_F(AdviceModel, CallsNothingAgainstTheCpuWithinItsRange) {
  for (const double cpu_ms : {5.2, 6.3}) {  // On either side of warm's 5.74 ms.
    routine.cpu_ms = cpu_ms;
    EXPECT_EQ(cell("warm", "offloading"), report::Cell{"too close to call"});
    EXPECT_THAT(words(), HasSubstr("pays with pinned arrays"));
    EXPECT_THAT(words(), HasSubstr("It is too close to call with ordinary host arrays"));
  }
  routine.cpu_ms = 0.72;
  EXPECT_THAT(words(), HasSubstr("offloading is too close to call if the data stay on the device"));
}

TEST_F(AdviceModel, CallsAnApiQuickerOnlyBeyondBothRanges) {
  const auto slow_down_cuda = [&](double factor) {
    for (auto& record : records) record.wall_ms.value *= record.device == "cuda:0" ? factor : 1;
  };
  slow_down_cuda(1.3);
  EXPECT_THAT(words(), HasSubstr("): too close to call."));
  slow_down_cuda(1.5);
  EXPECT_THAT(words(), HasSubstr("opencl:0 is quicker"));
  const auto steady = records;
  for (auto& record : records) record.samples.at(0).ms[0] *= 2;
  EXPECT_THAT(words(), HasSubstr("): too close to call."));
  records = steady;
  devices[1].uuid = "another";
  EXPECT_THAT(words(), testing::Not(HasSubstr("APIs:")));
}

TEST_F(AdviceModel, GuessesNothingThatWasNotMeasured) {
  for (auto& record : records) {
    if (record.experiment == "context") record.outcome = Outcome::wrong;
  }
  EXPECT_NEAR(number("warm", "call_ms"), 5.54, 1e-9);
  EXPECT_EQ(cell("warm", "speedup"), report::Cell{});
  EXPECT_EQ(cell("warm", "total_high_ms"), report::Cell{});
  EXPECT_EQ(cell("warm", "lacking"), report::Cell{"context"});

  std::erase_if(records,
                [](const auto& record) { return micro::size_of(record.parameters) > mib; });
  EXPECT_THAT(on(Use::warm).call.lacking, Contains("transfer"));
  for (auto& record : records) record.parameters = {{"size", "odd"}, {"variant", std::size_t{3}}};
  EXPECT_TRUE(test::throws<InputError>([&] { advise(routine, devices, records); }, {"too few"}));
}

}  // namespace
}  // namespace crosskern::advice
