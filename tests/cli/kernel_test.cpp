// `crosskern kernel` as a user runs it. Kernels that crash or hang run on processors alone.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/cli/kernel_command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class KernelCommand : public DeviceTest {
 protected:
  static Outcome run(const std::string& spec, std::vector<std::string> more = {"--json"}) {
    more.insert(more.begin(), {"kernel", spec, "--device", device().id, "--seconds", "0"});
    return run_crosskern(more);
  }

  /// A sweep of `body` over CASE = 0, 1 and so on, where y = 2 x is right.
  std::string sweep(const std::string& body, int cases,
                    const std::string& expect = "expect = \"2 * x[i]\"",
                    const std::string& parameters = "GLOBAL float* x, GLOBAL float* y, int n") {
    write_file(folder / "k.ck",
               "KERNEL k(" + parameters + ") {\n  const int i = GLOBAL_ID(0);\n" + body + "\n}\n");
    std::string list;
    for (int at = 0; at < cases; ++at) list += std::to_string(at) + ",";
    write_file(folder / "k.toml", R"(kernel = "k"
      portable = "k.ck"
      defines.CASE = [)" + list + R"(]
      launch = {items = 100, group = 32}
      argument = [{name = "x", type = "float", role = "in", length = 100, random = [1, 2]},
                  {name = "y", type = "float", role = "out", length = 100)" +
                                      (expect.empty() ? "" : ", " + expect) + R"(},
                  {name = "n", type = "int", value = 100}])");
    return folder / "k.toml";
  }

  static void expect_rows(const Outcome& outcome,
                          const std::vector<std::pair<std::string, std::string>>& rows) {
    const auto results = outcome.json().at("results");
    ASSERT_EQ(results.size(), rows.size()) << outcome.out;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      EXPECT_EQ(results[at].at("status"), rows[at].first) << results[at];
      EXPECT_THAT(results[at].value("reason", ""), testing::ContainsRegex(rows[at].second));
    }
  }

  TemporaryFolder folder;
};

TEST_P(KernelCommand, RunsWhatInitWritesInEveryScenario) {
  const auto inside = "cd " + folder.path().string();
  EXPECT_EQ(run_crosskern_after(inside + "; ulimit -f 0", {"kernel", "--init"}).status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  ASSERT_EQ(run_crosskern_after(inside, {"kernel", "--init"}).status, 0);
  const auto outcome =
      run(folder / "saxpy.toml", {"--set", "n=1000", "--save", folder / "saved.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  EXPECT_LE(width(outcome.out), 100U);
  std::vector<std::string> scenarios;
  for (const auto& row :
       json::parse(read_file(folder / "saved.json")).at("results").get<std::vector<json>>()) {
    scenarios.push_back(row.at("scenario"));
    EXPECT_EQ(row.at("experiment"), "kernel");
    EXPECT_EQ(row.at("status"), "ok");
    EXPECT_EQ(row.at("bytes"), 12000);
    EXPECT_LT(row.at("max_error"), 2e-7);
    EXPECT_GT(row.at("phases_ms").at("execute"), 0);
    EXPECT_EQ(row.at("phases_ms").at("copy") > 0, scenarios.back() != "resident");
  }
  EXPECT_THAT(scenarios, testing::ElementsAre("cold", "cached", "per-call", "warm", "resident"));

  write_file(folder / "saxpy.cl", "mine");
  std::filesystem::remove(folder / "saxpy.toml");
  expect_failure(run_crosskern_after(inside, {"kernel", "--init"}), 2, {"saxpy.cu exists"});
  EXPECT_EQ(read_file(folder / "saxpy.cl"), "mine");
  EXPECT_FALSE(std::filesystem::exists(folder / "saxpy.toml"));
}

TEST_P(KernelCommand, PassesTheReductionAndNamesTheBestTile) {
  expect_rows(run(example("reduction/reduction.toml"), {"--scenario", "warm", "--json"}),
              {{"ok", ""}});
  const auto outcome =
      run(example("matmul/matmul.toml"), {"--set", "n=50", "--set", "TILE=4,16,72", "--json"});
  const auto document = outcome.json();
  const auto& rows = document.at("results");
  expect_rows(outcome, {{"ok", ""}, {"ok", ""}, {"unsupported", "72 x 72"}});
  EXPECT_EQ(outcome.status, 0);
  ASSERT_EQ(document.at("best").size(), 1U);
  EXPECT_EQ(document["best"][0].at("parameters"),
            rows[rows[0].at("wall_ms") <= rows[1].at("wall_ms") ? 0 : 1].at("parameters"));
}

TEST_P(KernelCommand, RunsASpecOfEachVersion) {
  expect_rows(run(CROSSKERN_SPECS "/version-1.toml"), {4, {"ok", ""}});
}

TEST_P(KernelCommand, TracesItsWorkersAndSavesWhatOtherCommandsRead) {
  const std::string saved = folder / "saved.json";
  ASSERT_EQ(run(example("saxpy/saxpy.toml"), {"--set", "n=1000", "--scenario", "warm", "--save",
                                              saved, "--trace", folder / "trace.json"})
                .status,
            0);
  EXPECT_THAT(read_file(folder / "trace.json"), HasSubstr(R"("name":"saxpy")"));
  EXPECT_EQ(run_crosskern({"report", saved, "--output", folder / "page.html"}).status, 0);
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("saxpy"));
  const auto outcome = run_crosskern({"diff", saved, saved});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_P(KernelCommand, CatchesAFloatKeptInAnInt) {
  const auto outcome = run(example("float_in_int/mixing.toml"), {"--scenario", "warm", "--json"});
  const bool is_faulty = device().dialect == Dialect::opencl;
  EXPECT_EQ(outcome.status, is_faulty ? 1 : 0);
  expect_rows(outcome, {is_faulty ? std::pair{"wrong", "is 7, and the spec expects 7.9"}
                                  : std::pair{"ok", ""}});
}

// Each of these stays within the guard zones, which are ours.
TEST_P(KernelCommand, GivesEachFaultOneRowAndGoesOn) {
  const auto outcome = run(sweep(R"(
      #if CASE == 0
      nonsense here;
      #endif
      if (i < n + (CASE == 1) - (CASE == 2)) y[i] = 2 * x[i + (CASE == 3)];
      if (CASE == 4 && i == 0) y[-3] = 0;
      if (CASE == 5 && i == 7) x[i] = 0;)",
                                 7));
  expect_rows(outcome, {{"error", "k\\.ck[:(]5[:)]"},
                        {"wrong", "writes y\\[100\\], outside"},
                        {"wrong", "never writes y\\[99\\]"},
                        {"wrong", "y\\[99\\] is NaN"},
                        {"wrong", "writes y\\[-3\\]"},
                        {"wrong", "writes to x"},
                        {"ok", ""}});
  EXPECT_EQ(outcome.status, 1);
}

TEST_P(KernelCommand, ChecksTheSignature) {
  const auto refusal = [&](const std::string& parameters, const std::string& words) {
    const auto outcome = run(sweep("", 1, "", parameters));
    expect_rows(outcome, {{"error", words}});
    EXPECT_EQ(outcome.status, 2);
  };
  refusal("GLOBAL float* x, GLOBAL float* y", "takes 2 arguments");
  refusal("GLOBAL float* x, GLOBAL float* y, float n", "k.toml:7: 'n' is a scalar of int32");
  // CUDA's compiler keeps no type for a pointer.
  if (device().dialect != Dialect::opencl) return;
  refusal("GLOBAL int4* x, GLOBAL float* y, int n", "'x' is a buffer of float32.* is int4\\*");
  refusal("GLOBAL float* x, local float* y, int n",
          "a local pointer takes an argument with the role .local.");
}

TEST_P(KernelCommand, SaysWhenNothingConfirmsAnOutput) {
  const auto outcome = run(sweep("if (i < n) y[i] = x[i];", 2, ""), {});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("Best on " + device().id + ": CASE="));
  EXPECT_THAT(outcome.out, HasSubstr("no expected values"));
}

TEST_P(KernelCommand, KeepsItsSpecAndSourceWhenTheyAreEditedDuringTheRun) {
  const auto spec = sweep("if (i < n) y[i] = 2 * x[i];", 1);
  const auto outcome = run_crosskern_after("cd " + folder.path().string() + R"(; export TMPDIR=$PWD
      { while kill -0 $$ && [ ! -e crosskern-*/kernel/spec ]; do sleep 0.01; done
        echo edited > k.toml; rm k.ck; } &
      true)",
                                           {"kernel", spec, "--device", device().id, "--seconds",
                                            "0", "--scenario", "cold", "--scenario", "cached"});
  EXPECT_EQ(read_file(spec), "edited\n");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
}

TEST_P(KernelCommand, GivesEachSizeItsPhasesWhereThereIsNothingToRank) {
  const auto outcome =
      run(example("saxpy/saxpy.toml"), {"--set", "n=100,200", "--scenario", "warm"});
  EXPECT_THAT(outcome.out, testing::ContainsRegex("n=100 .*copy.*n=200 .*copy"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("Best on")));
}

TEST_P(KernelCommand, GivesASettingWithBadOrTooLargeDataOneRow) {
  const auto spec = sweep("if (i < n) y[i] = 2 * x[i];", 3);
  auto text = read_file(spec);
  const std::string input = "length = 100, random = [1, 2]";
  write_file(spec, text.replace(text.find(input), input.size(),
                                "length = '100 + (CASE == 0) * 1e14', values = '1 / (CASE - 1)'"));
  const auto outcome = run(spec);
  expect_rows(outcome, {{"unsupported", "GiB"}, {"error", "'x' would get inf"}, {"ok", ""}});
  EXPECT_EQ(outcome.status, 2);
}

CROSSKERN_TEST_ON(KernelCommand, compiling_devices());

using KernelOnAProcessor = KernelCommand;

TEST_P(KernelOnAProcessor, SurvivesACrashAndAHang) {
  const auto outcome = run(sweep(R"(
      if (CASE == 0) y[(long)n << 40] = 1;
      while (CASE == 1 && ((volatile GLOBAL float*)x)[0] > 0) {}
      if (i < n) y[i] = 2 * x[i];)",
                                 3),
                           {"--time-limit", "12", "--json"});
  expect_rows(outcome, {{"error", "signal"}, {"error", "time limit of 12 s"}, {"ok", ""}});
  EXPECT_EQ(outcome.status, 3);
}

// The first setting's files are removed before the second starts its sum of many minutes.
TEST_P(KernelOnAProcessor, StopsWithinALongSumAndPrintsTheRowsSoFar) {
  const auto spec = sweep("if (i < n) y[i] = 0;", 2, R"(expect = "0", terms = "1 + 6e8 * CASE")");
  const auto outcome =
      run_crosskern_after("export TMPDIR=" + folder.path().string() + R"(
      has() { [ -e $TMPDIR/crosskern-*/kernel/data-0 ]; }
      { while kill -0 $$ && ! has; do sleep 0.01; done; while has; do sleep 0.01; done; kill $$; } &
      true)",
                          {"kernel", spec, "--device", device().id, "--seconds", "0", "--json"});
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  expect_rows(outcome, {{"ok", ""}});
  EXPECT_EQ(outcome.json().at("interrupted"), true);
}

TEST_P(KernelOnAProcessor, DoesNotCallAnOutputRightThatNothingConfirms) {
  const auto outcome =
      run_crosskern({"kernel", sweep("if (i < n) y[i] = x[i];", 1, ""), "--device", GetParam().id,
                     "--scenario", "resident", "--seconds", "0", "--details"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("nothing confirms 'y'"), HasSubstr("unconfirmed")));
}

TEST_P(KernelOnAProcessor, SetsDevicesAgainstEachOtherWhereNothingIsExpected) {
  // PoCL's serial driver is a second device. An address differs from one process to the next.
  const auto spec =
      sweep("if (i < n) y[i] = CASE == 0 ? x[i] : (float)((ulong)x >> 12 & 0xFFFFFF);", 2, "");
  write_file(spec, "changes_result = 'CASE'\n" + read_file(spec));
  const auto outcome = run_crosskern_after(
      "export POCL_DEVICES='basic pthread'",
      {"kernel", spec, "--device", "opencl:0", "--device", "opencl:1", "--seconds", "0", "--json"});
  const auto rows = outcome.json().at("results");
  ASSERT_EQ(rows.size(), 4U);
  for (const int at : {0, 1}) {
    EXPECT_EQ(rows[at].at("status"), "ok");
    EXPECT_FALSE(rows[at].contains("warning"));
  }
  EXPECT_EQ(rows[3].at("status"), "wrong");
  EXPECT_THAT(rows[3].value("reason", ""), HasSubstr("first run gave"));
}

TEST_P(KernelOnAProcessor, EstimatesEnergyInItsWorker) {
  const auto outcome =
      run(example("saxpy/saxpy.toml"),
          {"--scenario", "warm", "--set", "n=1000", "--energy", "--host-watts", "50", "--json"});
  const auto energy = outcome.json().at("results").at(0).at("energy");
  EXPECT_GT(energy.at("calls"), 1) << energy;
  EXPECT_GT(energy.at("host_joules"), 0) << energy;
}

CROSSKERN_TEST_ON(KernelOnAProcessor, opencl_processors());

TEST(KernelUsage, IsRefusedByName) {
  const auto spec = example("saxpy/saxpy.toml");
  expect_failure(run_crosskern({"kernel"}), 2, {"--init"});
  expect_failure(run_crosskern({"kernel", spec + "l"}), 2, {"saxpy.tomll"});
  expect_failure(run_crosskern({"kernel", spec, "--device", "cpu"}), 2, {"CUDA or OpenCL"});
  expect_failure(run_crosskern({"kernel", spec, "--save", example("saxpy/saxpy.cl")}), 2,
                 {"saxpy.cl"});
  expect_failure(run_crosskern({"kernel", spec, "--set", "n=1,024"}), 2, {"leading zero"});
  expect_failure(run_crosskern({"kernel", spec, "--set", "group=64"}), 2, {"'group'; it has n"});
  expect_failure(run_crosskern({"kernel", example("saxpy/saxpy.cl")}), 2, {"source", "--init"});
  expect_failure(run_crosskern({"kernel", spec, "--time-limit", "0"}), 2, {"--time-limit"});
}

}  // namespace
}  // namespace crosskern::test
