#include <gmock/gmock.h>

#include <crosskern/google_benchmark.hpp>
#include <map>

#include "tests/library/served.hpp"

namespace crosskern::test {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::StartsWith;
using CaseRun = benchmark::BenchmarkReporter::Run;
using CaseRuns = std::map<std::string, CaseRun>;

class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& reports) override {
    for (const auto& run : reports) runs.emplace(run.run_name.function_name, run);
  }

  CaseRuns runs;
};

CaseRuns run_cases(const std::string& filter = ".") {
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, filter);
  benchmark::ClearRegisteredBenchmarks();
  return collector.runs;
}

/// Version 1.8 renamed the member.
std::string skip_message(const auto& run) {
  if constexpr (requires { run.skip_message; }) {
    return run.skip_message;
  } else {
    return run.error_message;
  }
}

CompareOptions quick() { return {.devices = {"cpu"}, .seconds = 0}; }

/// Its rows state their times, and `set_up` lists the variants that were set up.
Benchmark stated_times(std::vector<std::string>& set_up) {
  const auto variant = [&](const std::string& label, double ms) {
    const auto time_steps = [ms] {
      Call up{Milliseconds{ms}};
      up.phases.host[Phase::copy] = Milliseconds{ms / 4};
      return std::vector<Call>{up, {}, {Milliseconds{2 * ms}}};
    };
    return Variant{label, [&set_up, label, time_steps](Context&, Scenario) {
                     set_up.push_back(label);
                     return Job{.time_steps = time_steps};
                   }};
  };
  return {.name = "copy",
          .parameters = {{"size", std::vector<std::size_t>{4, 3}}, {"type", "int"}},
          .bytes = 8000,
          .scenarios = {Scenario::warm},
          .variants = [all = std::vector{variant("quick", 4), variant("slow", 8)}](
                          const DeviceInfo&, Scenario) { return all; },
          .steps = {"up", "", "down"}};
}

TEST(GoogleBenchmark, HasACaseForEachScenarioWhosePhasesAddUp) {
  register_cases(round_trip(), quick());
  const auto runs = run_cases();
  EXPECT_THAT(runs, ElementsAre(Key("round-trip/cached/cpu"), Key("round-trip/cold/cpu"),
                                Key("round-trip/per-call/cpu"), Key("round-trip/resident/cpu"),
                                Key("round-trip/warm/cpu")));
  for (const auto& [title, run] : runs) {
    ASSERT_EQ(skip_message(run), "") << title;
    double sum = 0;
    for (const std::string part :
         {"context", "alloc", "copy", "compile", "execute", "read", "free", "other"}) {
      sum += run.counters.at(part + "_ms");
    }
    EXPECT_NEAR(sum / (1000 * run.real_accumulated_time), 1, 1e-9) << title;
  }
}

TEST(GoogleBenchmark, ReportsEachStepOfEachVariant) {
  std::vector<std::string> set_up;
  register_cases(stated_times(set_up), quick());
  std::map<std::string, double> microseconds;
  const auto runs = run_cases();
  for (const auto& [title, run] : runs) microseconds[title] = std::round(run.GetAdjustedRealTime());
  const std::map<std::string, double> expected{{"copy/up/quick/size:4x3/type:int/cpu", 4000},
                                               {"copy/down/quick/size:4x3/type:int/cpu", 8000},
                                               {"copy/up/slow/size:4x3/type:int/cpu", 8000},
                                               {"copy/down/slow/size:4x3/type:int/cpu", 16000}};
  ASSERT_EQ(microseconds, expected);
  const auto& counters = runs.at("copy/up/slow/size:4x3/type:int/cpu").counters;
  EXPECT_DOUBLE_EQ(counters.at("copy_ms"), 2);
  EXPECT_DOUBLE_EQ(counters.at("other_ms"), 6);
  EXPECT_DOUBLE_EQ(counters.at("bytes_per_second"), 1e6);
}

TEST(GoogleBenchmark, SetsUpOnlyTheRowsThatRun) {
  std::vector<std::string> set_up;
  register_cases(stated_times(set_up), quick(),
                 [](const CaseRow& row) { return row.variant + ' ' + row.scenario; });
  EXPECT_THAT(set_up, ElementsAre());
  EXPECT_THAT(run_cases("slow up"), ElementsAre(Key("slow up")));
  EXPECT_THAT(set_up, ElementsAre("slow"));
}

TEST(GoogleBenchmark, SkipsARowThatHasNoTimeWithItsReason) {
  register_cases(outcomes(), quick());
  const auto runs = run_cases();
  EXPECT_EQ(skip_message(runs.at("outcomes/warm/right/cpu")), "");
  EXPECT_THAT(skip_message(runs.at("outcomes/warm/wrong/cpu")), StartsWith("wrong: "));
  EXPECT_EQ(skip_message(runs.at("outcomes/warm/unsupported/cpu")), "unsupported: no halves here");
  EXPECT_EQ(skip_message(runs.at("outcomes/warm/throws/cpu")), "error: a slip");
}

TEST(GoogleBenchmark, TakesTheChosenScenariosAndEachDeviceOnce) {
  register_cases(
      round_trip(), {.devices = {"cpu", "cpu"}, .scenarios = {Scenario::warm}, .seconds = 0},
      [count = 0](const CaseRow& row) mutable { return row.scenario + std::to_string(++count); });
  EXPECT_THAT(run_cases(), ElementsAre(Key("warm1")));
  EXPECT_THROW(register_cases(round_trip(), {.devices = {"abacus"}}), InputError);
}

TEST(GoogleBenchmark, SaysWhyABackendIsMissing) {
  const auto missing = discover().unavailable;
  if (missing.empty()) GTEST_SKIP() << "this machine has every backend";
  register_cases(round_trip(), {.devices = {missing[0].backend}});
  const auto message = skip_message(run_cases().at("round-trip/unavailable/" + missing[0].backend));
  EXPECT_THAT(message, StartsWith("unsupported: "));
  EXPECT_THAT(message, testing::HasSubstr(missing[0].reason));
}

}  // namespace
}  // namespace crosskern::test
