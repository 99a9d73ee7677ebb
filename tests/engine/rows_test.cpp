// What becomes of a row in this process when its job goes wrong, and what a timed call holds.
#include <gmock/gmock.h>

#include <thread>
#include <utility>

#include "compare/engine/trial.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::engine {
namespace {

using testing::HasSubstr;

/// `script` hears which call of the first row this is, and says whether it writes its output. The
/// second row always works.
Record first_row(const std::function<bool(int)>& script, Scenario scenario = Scenario::warm) {
  bool is_written = true;
  int calls = 0;
  const auto variant = [&](const char* label, bool is_scripted) {
    const Job job{.run = [&, is_scripted] { is_written |= !is_scripted || script(calls++); },
                  .check =
                      [&] {
                        return Check{is_written, is_written ? 1e-9 : 0.5};
                      },
                  .poison = [&] { is_written = false; }};
    return Variant{.label = label, .setup = [job](Context&, Scenario) { return Job{job}; }};
  };
  const Benchmark benchmark{.name = "script", .variants = [&](const DeviceInfo&, Scenario) {
                              return std::vector{variant("first", true), variant("second", false)};
                            }};
  const auto results =
      compare(benchmark, {.devices = {"cpu"}, .scenarios = {scenario}, .seconds = 0});
  EXPECT_TRUE(results.records.at(1).ok()) << results.records.at(1).reason;
  return results.records.at(0);
}

TEST(Rows, AJobThatWritesNothingIsWrongAndHasNoTime) {
  for (const auto scenario : {Scenario::per_call, Scenario::warm, Scenario::resident}) {
    const auto record = first_row([](int) { return false; }, scenario);
    EXPECT_EQ(record.outcome, Outcome::wrong);
    EXPECT_EQ(record.max_error, 0.5);
    EXPECT_TRUE(record.samples.empty());
  }
}

TEST(Rows, AJobThatWorksOnlyOnceIsWrong) {
  EXPECT_EQ(first_row([](int call) { return call == 0; }).outcome, Outcome::wrong);
}

TEST(Rows, AFailureAtAnyCallIsOneRow) {
  for (const int failing : {0, 1, 5}) {
    const auto record =
        first_row([=](int call) { return call != failing ? true : throw DeviceError{"lost"}; });
    EXPECT_EQ(record.outcome, Outcome::error);
    EXPECT_EQ(record.reason, "lost");
  }
  EXPECT_EQ(first_row([](int) -> bool { throw OutOfMemory{""}; }).outcome, Outcome::unsupported);
  EXPECT_EQ(first_row([](int) -> bool { throw Unsupported{""}; }).outcome, Outcome::unsupported);
  EXPECT_TRUE(first_row([](int) -> bool { throw InputError{"singular"}; }).is_input_at_fault);
  EXPECT_EQ(first_row([](int) -> bool { throw 7; }).outcome, Outcome::error);
}

TEST(Rows, ARefusalAfterSomeSamplesTakesTheirTimesBack) {
  bool is_poisoned = false;
  int checked_calls = 0;
  const Job job{.run =
                    [&] {
                      if (std::exchange(is_poisoned, false) && ++checked_calls > 1)
                        throw Unsupported{"no"};
                    },
                .poison = [&] { is_poisoned = true; }};
  const Benchmark late{.name = "late", .setup = [&](Context&, Scenario) { return Job{job}; }};
  const auto results =
      compare(late, {.devices = {"cpu"}, .scenarios = {Scenario::warm}, .seconds = 0});
  EXPECT_EQ(results.records.at(0).outcome, Outcome::unsupported);
}

TEST(Rows, AStopKeepsTheRowsThatHaveSamples) {
  const Benchmark idle{.name = "idle",
                       .setup = [](Context&, Scenario) { return Job{.run = [] {}}; }};
  const auto until_resident = [](const std::string& step) {
    return step.find("resident") == std::string::npos;
  };
  const auto results = compare(idle, {.devices = {"cpu"},
                                      .scenarios = {Scenario::warm, Scenario::resident},
                                      .progress = until_resident});
  EXPECT_TRUE(results.interrupted);
  ASSERT_EQ(results.records.size(), 1);
  EXPECT_TRUE(results.records[0].ok());
  EXPECT_THAT(results.records[0].warning, HasSubstr("no check"));
}

using TimedCalls = test::DeviceTest;

TEST_P(TimedCalls, OfAWholeLifeAllocateEachTimeAndLeaveTheirCheckOffTheClock) {
  constexpr Milliseconds pause{200};
  const Variant variant{.setup = [&](Context& gpu, Scenario) {
    const auto buffer = std::make_shared<Buffer<int>>(gpu, 1);
    const auto check = [&gpu, buffer, pause] {
      std::array<int, 1> found{};
      gpu.queue().download(*buffer, found);
      std::this_thread::sleep_for(pause);
      return found[0] == 7;
    };
    return Job{.run = [&gpu, buffer] { gpu.queue().upload(std::array{7}, *buffer); },
               .check = check};
  }};
  const auto own = open(options_for(variant, Scenario::per_call, Math::matched));
  Trial trial{variant, Scenario::per_call, own};
  trial.call(Checking::none);

  const auto before = own.counters();
  const auto began = std::chrono::steady_clock::now();
  const auto call = trial.call(Checking::poisoned).front();
  EXPECT_LE(call.wall + pause, std::chrono::steady_clock::now() - began);
  EXPECT_GT(call.phases.host[Phase::alloc].count(), 0);
  EXPECT_GT(call.phases.host[Phase::copy].count(), 0);
  EXPECT_EQ(call.phases.host[Phase::read].count(), 0);
  EXPECT_EQ(own.counters().device_allocations, before.device_allocations + 1);
  EXPECT_EQ(own.counters().device_bytes, 0U);
  EXPECT_EQ(own.counters().pinned_allocations, before.pinned_allocations);
}

CROSSKERN_TEST_ON(TimedCalls, test::devices());

}  // namespace
}  // namespace crosskern::engine
