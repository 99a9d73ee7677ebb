// `crosskern bench`, and the same rows in crosskern-speed.
#include <gmock/gmock.h>

#include <csignal>
#include <map>
#include <set>

#include "tests/cli/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// With one turn for each row.
Outcome bench(Words arguments) {
  arguments.insert(arguments.begin(), {"bench", "--seconds", "0"});
  return run_crosskern(std::move(arguments));
}

std::set<std::string> values(const json& rows, const char* key) {
  std::set<std::string> found;
  for (const auto& row : rows) found.insert(row.at(key).get<std::string>());
  return found;
}

void expect_contract(const json& row) {
  EXPECT_TRUE(row.at("parameters").at("variant").is_string());
  std::vector<double> samples = row.at("samples_ms");
  if (row.at("status") == "unsupported") {
    EXPECT_NE(row.at("reason"), "");
    EXPECT_TRUE(row.at("wall_ms").is_null() && samples.empty()) << row;
    return;
  }
  ASSERT_EQ(row.at("status"), "ok") << row;
  EXPECT_LT(row.at("max_error"), 1e-5);
  std::sort(samples.begin(), samples.end());
  EXPECT_DOUBLE_EQ(row.at("wall_ms"),
                   (samples.at((samples.size() - 1) / 2) + samples[samples.size() / 2]) / 2);
}

TEST(Bench, RunsEveryExperimentByDefault) {
  const EnvironmentGuard variable{"CROSSKERN_DEVICE", "cpu"};
  const auto outcome = bench({"--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  const auto document = outcome.json();
  EXPECT_TRUE(document.at("schema").is_number_integer());
  EXPECT_EQ(document.at("system").at("devices").size(), 1);
  EXPECT_EQ(document.at("interrupted"), false);
  EXPECT_THAT(values(document.at("results"), "experiment"),
              ElementsAre("alloc", "bandwidth", "compile", "context", "fft", "launch", "transfer"));
  EXPECT_THAT(values(document.at("results"), "device"), ElementsAre("cpu"));
  for (const auto& row : document.at("results")) expect_contract(row);
  ASSERT_FALSE(document.at("fits").empty());
  for (const auto* key : {"latency_ms", "gb_s", "half_peak_bytes", "error"}) {
    EXPECT_GT(document.at("fits").at(0).at(key), 0);
  }
}

TEST(Bench, PrintsAllDevicesWithinAHundredColumns) {
  Words arguments{"transfer", "--scenario", "up", "--size", "1000004", "--size", "4", "--details"};
  for (const auto& device : devices()) arguments.insert(arguments.end(), {"--device", device.id});
  const auto outcome = bench(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LE(width(outcome.out), 100) << outcome.out;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("staged +1000004 B +[0-9.]+ [um]s"));
  for (const auto& device : devices()) {
    EXPECT_THAT(outcome.out, testing::ContainsRegex("\nup [^\n]*" + device.id));
  }
}

TEST(Bench, RunsOnlyWhatIsAskedForAndEachThingOnce) {
  const auto rows = bench({"alloc", "--json", "--device", "cpu", "--device", "cpu", "--size",
                           "4096", "--size", "4K", "--scenario", "free", "--variant", "pooled"})
                        .json()
                        .at("results");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].at("scenario"), "free");
  EXPECT_EQ(rows[0].at("parameters"), (json{{"size", 4096}, {"variant", "pooled"}}));
}

class BenchOn : public DeviceTest {
 protected:
  /// The status of each row, by its scenario and variant.
  static std::map<std::string, std::string> statuses(const char* experiment) {
    std::map<std::string, std::string> found;
    const auto document = bench({experiment, "--device", device().id, "--json"}).json();
    for (const auto& row : document.at("results")) {
      expect_contract(row);
      found[row.at("scenario").get<std::string>() + " " +
            row.at("parameters").at("variant").get<std::string>()] = row.at("status");
    }
    return found;
  }
};

TEST_P(BenchOn, StartsTheDriverAloneAndWhereItDiffersWithAllOthers) {
  std::map<std::string, std::string> expected;
  for (const std::string step : {"driver-start", "create"}) {
    expected[step + " driver-cache"] = expected[step + " no-cache"] = "ok";
    if (device().backend == "opencl") expected[step + " all-drivers"] = "ok";
  }
  EXPECT_EQ(statuses("context"), expected);
}

TEST_P(BenchOn, CompilesInEachStateOfTheCaches) {
  std::map<std::string, std::string> expected;
  for (const std::string step : {"build ", "first-launch "}) {
    for (const char* variant : {"no-cache", "driver-cache", "our-cache"}) {
      expected[step + variant] = device().backend == "cpu" ? "unsupported" : "ok";
    }
  }
  EXPECT_EQ(statuses("compile"), expected);
}

CROSSKERN_TEST_ON(BenchOn, devices());

TEST(Bench, RefusesBadArgumentsByName) {
  const std::map<Words, std::string> refusals{
      {{"latency"}, "latency"},
      {{"launch", "alloc"}, "alloc"},
      {{"--device", "abacus"}, "abacus"},
      {{"--size", "4"}, "experiment"},
      {{"launch", "--size", "4"}, "no sizes"},
      {{"transfer", "--size", "1TiB"}, "up to 16 GiB"},
      {{"bandwidth", "--size", "4K"}, "multiple of 64 KiB"},
      {{"fft", "--size", "64M"}, "edge"},
      {{"fft", "--size", "4096"}, "2048"},
      {{"transfer", "--scenario", "sideways"}, "up, down, both, device"},
      {{"alloc", "--variant", "staged"}, "pooled"},
      {{"fft", "--variant", "cufft", "--device", "cpu"}, "no row"}};
  for (const auto& [arguments, word] : refusals) expect_failure(bench(arguments), 2, {word});
  for (const auto* seconds : {"nan", "-1", "soon"}) {
    expect_failure(run_crosskern({"bench", "--seconds", seconds}), 2, {"--seconds"});
  }
}

TEST(Bench, FailsWhereNoRowCanRun) {
  const auto outcome = bench({"launch", "--variant", "graph", "--device", "cpu", "--json"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(values(outcome.json().at("results"), "status"), ElementsAre("unsupported"));
}

/// Presses Ctrl-C once the command has started `workers` processes. They come one after another, so
/// all but the last have ended by then.
Outcome interrupted(int workers, const Words& arguments) {
  const TemporaryFolder temporary;
  const TemporaryFolder notes;
  const auto seen = "'" + (notes / "children").string() + "'";
  // The loop is a child too.
  auto outcome = run_crosskern_after(
      "export TMPDIR='" + temporary.path().string() + "'; { while kill -0 $$; do " +
          "for child in $(cat /proc/$$/task/*/children); do echo $child; done >> " + seen +
          "; [ $(sort -u " + seen + " | wc -l) -gt " + std::to_string(workers) +
          " ] && break; sleep 0.01; done; kill -INT $$; } 2>/dev/null & true",
      arguments);
  EXPECT_EQ(outcome.status, 128 + SIGINT) << outcome.err;
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
  return outcome;
}

TEST(Bench, PrintsTheTablesSoFarOnCtrlC) {
  const auto outcome =
      interrupted(2, {"bench", "launch", "--device", "cpu", "--seconds", "8", "--details"});
  EXPECT_THAT(outcome.out, HasSubstr("round-trip"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("[Ii]nterrupted"));
}

TEST(Bench, GivesAWholeDocumentWithTheSamplesSoFarOnCtrlC) {
  const auto document =
      interrupted(4, {"bench", "context", "--device", "cpu", "--seconds", "600", "--json"}).json();
  EXPECT_EQ(document.at("interrupted"), true);
  EXPECT_THAT(values(document.at("results"), "status"), ElementsAre("ok"));
  for (const auto& row : document.at("results")) expect_contract(row);
}

// A terminal sends Ctrl-C to the command's whole process group. PoCL starts a linker, whose death
// would read as a kernel that does not compile.
TEST(Bench, KeepsCtrlCFromTheProgramsThatADriverStarts) {
  if (compiling_devices().empty()) GTEST_SKIP() << "no device compiles";
  const auto outcome = run_crosskern_after(
      R"sh(group() { cut -d' ' -f5 /proc/$1/stat; }
           children() { cat /proc/$1/task/*/children; }
           { read self rest < /proc/self/stat
             while kill -0 $$; do
               for worker in $(children $$); do
                 [ $worker = $self ] && continue
                 for program in $(children $worker); do
                   [ "$(group $program)" = "$(group $$)" ] && kill -INT $program
                 done
               done
             done; } 2>/dev/null & true)sh",
      {"bench", "launch", "--scenario", "enqueue", "--seconds", "0", "--device",
       compiling_devices().back().id});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Speed, RunsTheCommandsRowsUnderGoogleBenchmark) {
  const auto program = executable_folder() / "crosskern-speed";
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "crosskern-speed was not built";
  const EnvironmentGuard variable{"CROSSKERN_DEVICE", "cpu"};
  std::map<std::string, bool> expected;
  for (const auto& row : json(bench({"launch", "--json"}).json().at("results"))) {
    expected["bench/launch/" + row.at("scenario").get<std::string>() + "/" +
             row.at("parameters").at("variant").get<std::string>()] = row.at("status") == "ok";
  }
  expected["bench/context/create/no-cache"] = true;

  const auto outcome =
      run_program({program, "--benchmark_filter=^bench/(launch|context/create/no-cache)",
                   "--benchmark_format=json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::map<std::string, bool> found;
  for (const auto& row : json(outcome.json().at("benchmarks"))) {
    const std::string name = row.at("name");
    found[name.substr(0, name.find("/cpu"))] = !row.contains("error_occurred");
  }
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace crosskern::test
