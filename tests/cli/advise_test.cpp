#include <gmock/gmock.h>

#include "tests/cli/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

using testing::HasSubstr;

/// A launch of 0.01 ms, and copies at 10 GB/s.
class Advise : public testing::Test {
 protected:
  Advise() {
    auto document = R"({"schema": 1, "system": {"devices": [
        {"id": "cuda:0", "name": "=Card\u001b", "type": "gpu"}]}})"_json;
    const auto add = [&](const char* experiment, const char* scenario, const char* variant,
                         std::size_t size, double ms) {
      document["results"].push_back({{"experiment", experiment},
                                     {"scenario", scenario},
                                     {"device", "cuda:0"},
                                     {"parameters", {{"variant", variant}, {"size", size}}},
                                     {"status", "ok"},
                                     {"wall_ms", ms},
                                     {"samples_ms", {ms}}});
    };
    add("launch", "round-trip", "queue", 0, 0.01);
    for (const char* way : {"up", "down"}) {
      add("transfer", way, "staged", 1000, 1e-4);
      add("transfer", way, "staged", 100'000'000, 10);
    }
    write_file(file, document.dump());
  }

  /// `changes` replace the usual options of their names, or with an empty value remove them.
  [[nodiscard]] Outcome run(std::map<std::string, std::string> changes,
                            const std::string& flag = {}) const {
    changes.insert({{"--up", "1.5MB"},
                    {"--down", "2MiB"},
                    {"--cpu-ms", "3"},
                    {"--device-ms", "0.2"},
                    {"--calls", "10"},
                    {"--results", file}});
    std::vector<std::string> words{"advise"};
    for (const auto& [option, value] : changes) {
      if (!value.empty()) words.insert(words.end(), {option, value});
    }
    if (!flag.empty()) words.push_back(flag);
    return run_crosskern(words);
  }

  TemporaryFolder folder;
  std::filesystem::path file = folder / "machine.json";
};

TEST_F(Advise, PredictsFromASavedFileAndFromItsOwn) {
  const auto text = run({{"--save", folder / "own.json"}});
  ASSERT_EQ(text.status, 0) << text.err;
  EXPECT_THAT(text.out, HasSubstr("Some figures for cuda:0 cannot be predicted"));
  EXPECT_THAT(text.out, testing::Not(HasSubstr("\x1b")));
  const auto warm = run({{"--results", folder / "own.json"}}, "--json").json().at("advice").at(3);
  EXPECT_EQ(warm.at("scenario"), "warm");
  EXPECT_NEAR(warm.at("call_ms").get<double>(), 0.15 + 0.2097152 + 0.01 + 0.2, 1e-9);
  EXPECT_LT(warm.at("call_low_ms"), warm.at("call_ms"));
  EXPECT_GT(warm.at("call_high_ms"), warm.at("call_ms"));
  EXPECT_EQ(run_crosskern({"show", folder / "own.json"}).out, text.out);
  EXPECT_EQ(run({{"--calls", "1e6"}}, "--json").json().at("routine").at("calls"), 1'000'000);
  EXPECT_THAT(run({}, "--markdown").out,
              testing::ContainsRegex(
                  "^- [^\n]*Some figures for cuda:0 cannot be predicted.*\n\n\\| device"));
  EXPECT_THAT(run({}, "--csv").out, HasSubstr("'=Card"));
}

TEST_F(Advise, ShowsAFileThatHasNoRanges) {
  auto document = run({}, "--json").json();
  for (auto& row : document.at("advice")) {
    for (const char* key :
         {"call_low_ms", "call_high_ms", "total_low_ms", "total_high_ms", "offloading"}) {
      row.erase(key);
    }
  }
  document["findings"] = {"On cuda:0, offloading pays."};
  write_file(file, document.dump());
  const auto shown = run_crosskern({"show", file});
  EXPECT_EQ(shown.status, 0) << shown.err;
  EXPECT_THAT(shown.out, HasSubstr("On cuda:0, offloading pays."));
  EXPECT_THAT(shown.out, HasSubstr("Predictions for 10 calls, which take 30.00 ms"));
  EXPECT_THAT(shown.out, testing::ContainsRegex("\nwarm +0\\.570"));
  EXPECT_THAT(shown.out, testing::Not(HasSubstr("range")));
}

TEST_F(Advise, MeasuresWhatItNeeds) {
  if (compiling_devices().empty()) GTEST_SKIP() << "there is no device to offload to";
  const auto outcome = run({{"--results", ""},
                            {"--device", compiling_devices().back().id},
                            {"--seconds", "0"},
                            {"--share", "0.3"},
                            {"--save", folder / "own.json"}});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LE(width(outcome.out), 100) << outcome.out;
  const auto advice = run({{"--results", folder / "own.json"}}, "--json").json().at("advice");
  ASSERT_EQ(advice.size(), 7);
  for (const auto& row : advice) {
    EXPECT_LT(row.at("total_low_ms"), row.at("total_ms")) << row;
    EXPECT_GT(row.at("total_high_ms"), row.at("total_ms")) << row;
  }
}

TEST_F(Advise, RefusesBadArguments) {
  for (const auto& [option, value] : {std::pair{"--up", "-1"},
                                      {"--up", "3 parsecs"},
                                      {"--up", ""},
                                      {"--down", "1e99"},
                                      {"--cpu-ms", "nan"},
                                      {"--cpu-ms", "0"},
                                      {"--calls", "0"},
                                      {"--calls", "2.5"},
                                      {"--share", "4"},
                                      {"--up-arrays", "-1"},
                                      {"--touched", "1GB"},
                                      {"--device-ms", ""}}) {
    expect_failure(run({{option, value}}), 2, {option});
  }
  expect_failure(run({{"--device", "opencl"}}), 2, {"machine.json", "no device 'opencl'"});
  expect_failure(run({{"--device", "cpu"}, {"--results", ""}}), 2, {"no CUDA or OpenCL device"});
  const EnvironmentGuard variable{"CROSSKERN_DEVICE", "cpu"};
  expect_failure(run({{"--results", ""}}), 2, {"no CUDA or OpenCL device"});
  expect_failure(run({{"--save", file}}), 2, {"would replace the input"});
  expect_failure(run({{"--device-ms", ""}, {"--touched", "1GB"}}), 2, {"machine.json", "too few"});
}

}  // namespace
}  // namespace crosskern::test
