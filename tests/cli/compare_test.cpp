#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>

#include "tests/cli/compare.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

Words column(const json& rows, const char* key) {
  Words words;
  for (const auto& row : rows) words.push_back(row.at(key));
  return words;
}

double phase(const json& row, const char* name) { return row.at("phases_ms").at(name); }

TEST(CompareInput, TakesACellAndAUnitAsHartreeDoesEvenInAChild) {
  const TemporaryFolder folder;
  write_file(folder / "a.npy", npy_file("<f8", "(1, 1, 4)", packed<double>({1, 2, 4, 3})));
  const auto rows = results({"--input", folder / "a.npy", "--cell", "4,1,1", "--device", "cpu",
                             "--scenario", "cached", "--scenario", "warm"});
  EXPECT_THAT(column(rows, "status"), ElementsAre("ok", "ok"));

  // Single precision holds the square of these values only once they are scaled.
  write_file(folder / "a.cube", "\n\n0 0 0 0\n4 1 0 0\n1 0 1 0\n1 0 0 1\n2e19 0 -2e19 0\n");
  Words cube{"--input", folder / "a.cube", "--precision", "single", "--device",
             "cpu",     "--scenario",      "cached"};
  EXPECT_EQ(compare(cube).status, 2);
  cube.insert(cube.end(), {"--density-unit", "angstrom"});
  EXPECT_THAT(column(results(cube), "status"), ElementsAre("ok"));

  // The header suggests one point, and only the values show that the end planes are no copies.
  const std::string grid =
      "BEGIN_DATAGRID_3D\n2 2 2\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 2 3 4 5 6 7 9.5\nEND_\n";
  write_file(folder / "a.xsf", grid + grid);
  const auto outcome = compare({"--input", folder / "a.xsf", "--grid", "2", "--device", "cpu",
                                "--scenario", "cached", "--scenario", "warm", "--json"});
  EXPECT_THAT(outcome.err, testing::ContainsRegex("^[^\n]*kept the end planes[^\n]*\n$"));
  const auto chosen = outcome.json().at("results");
  EXPECT_THAT(column(chosen, "status"), ElementsAre("ok", "ok"));
  EXPECT_EQ(chosen.at(0).at("parameters").at("size"), json({2, 2, 2}));

  const auto refused = compare({"--size", "8", "--cell", "4"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--input"));
}

void expect_contract(const json& row) {
  ASSERT_EQ(row.at("status"), "ok") << row;
  EXPECT_TRUE(row.at("parameters").is_object());
  EXPECT_LT(row.at("max_error"), 1e-5);
  EXPECT_GT(row.at("bytes"), 0);

  std::vector<double> samples = row.at("samples_ms");
  std::sort(samples.begin(), samples.end());
  const double wall = row.at("wall_ms");
  EXPECT_DOUBLE_EQ(wall, (samples.at((samples.size() - 1) / 2) + samples[samples.size() / 2]) / 2);

  double parts = row.at("context_ms");
  for (const auto* name : {"alloc", "copy", "compile", "execute", "read", "free"}) {
    parts += phase(row, name);
  }
  EXPECT_GT(phase(row, "execute"), 0);
  EXPECT_LE(parts, wall);
  EXPECT_NEAR(parts + row.at("other_ms").get<double>(), wall, 1e-9);
}

TEST(Compare, RunsBothWorkloadsInEveryScenarioByDefault) {
  const auto outcome = compare({"--device", "cpu", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto document = outcome.json();
  EXPECT_TRUE(document.at("schema").is_number_integer());
  EXPECT_EQ(document.at("system").at("devices").at(0).at("id"), "cpu");

  const auto& rows = document.at("results");
  EXPECT_THAT(column(rows, "scenario"),
              ElementsAre("cold", "cached", "per-call", "warm", "resident", "cold", "cached",
                          "per-call", "warm", "resident"));
  for (const auto& row : rows) expect_contract(row);
  EXPECT_EQ(rows[0].at("experiment"), "hartree");
  EXPECT_EQ(rows[0].at("parameters").at("size"), json({48, 48, 16}));
  EXPECT_EQ(rows[0].at("bytes"), 2 * 48 * 48 * 16 * 8);
  EXPECT_EQ(rows[9].at("experiment"), "mxdefm");
}

TEST(Compare, PrintsTablesThatFitAHundredColumns) {
  const auto outcome = compare({"--device", "cpu", "--size", "9x8x7", "--details"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LE(width(outcome.out), 100);
  for (const auto* words : {"9x8x7 points", "9x8x7 cells", "\nper-call: ", " dominates ",
                            "device time", "Largest error", "no verdict"}) {
    EXPECT_THAT(outcome.out, HasSubstr(words));
  }
}

TEST(Compare, OpensWithItsFindingsAndKeepsThePhasesWithinSeventyLines) {
  const TemporaryFolder folder;
  const auto outcome = compare({"--device", "cpu", "--save", folder / "a.json"});
  EXPECT_LE(std::ranges::count(outcome.out, '\n'), 70);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("alloc +copy +compile +execute +read +free"));
  const std::string first = json::parse(read_file(folder / "a.json")).at("findings").at(0);
  EXPECT_THAT(outcome.out, testing::StartsWith(first.substr(0, first.find(':'))));
  EXPECT_EQ(run_crosskern({"show", folder / "a.json"}).out, outcome.out);
}

TEST(Compare, SaysWhyABackendIsAbsent) {
  const EnvironmentGuard hidden{"CUDA_VISIBLE_DEVICES", ""};
  const auto outcome = compare({"mxdefm", "--scenario", "warm"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("cuda +absent: [a-zA-Z]"));
}

TEST(Compare, TakesTheUsersCaseFromAnAwkwardPathIntoChildProcesses) {
  const TemporaryFolder folder;
  const auto path = folder / "a $b; \xE9t\xC3\xA9";
  std::filesystem::copy(data_folder() / "brams/mxdefm_tracer", path);
  const auto rows = results({"--input", path, "--device", "cpu", "--scenario", "cold"});
  ASSERT_EQ(rows.size(), 1);
  expect_contract(rows[0]);
  EXPECT_EQ(rows[0].at("parameters").at("routine"), "tracer");
}

class CompareOn : public DeviceTest {};

TEST_P(CompareOn, EachScenarioPaysOnlyForWhatDoesNotPersist) {
  const TemporaryCache users_cache;
  const TemporaryFolder temporary;
  const EnvironmentGuard variable{"TMPDIR", temporary.path().string()};
  for (const auto& row : results({"mxdefm", "--device", device().id})) {
    expect_contract(row);
    const std::string scenario = row.at("scenario");
    const bool repeated = scenario == "warm" || scenario == "resident";
    EXPECT_EQ(row.at("context_ms") > 0, scenario == "cold" || scenario == "cached") << row;
    EXPECT_EQ(phase(row, "compile") > 0, !repeated) << row;
    EXPECT_EQ(row.contains("kernels_ms"), repeated) << row;
    if (!device().addresses_host_memory) {
      EXPECT_EQ(phase(row, "copy") > 0, scenario != "resident") << row;
      EXPECT_EQ(phase(row, "read") > 0, scenario != "resident") << row;
    }
  }
  EXPECT_TRUE(std::filesystem::is_empty(users_cache.path()));
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST_P(CompareOn, TheReductionIsTimedBesideSilvasScheme) {
  const auto rows = results(
      {"hartree-reduction", "--size", "12x9x10", "--precision", "single", "--device", device().id});
  for (const auto& row : rows) {
    expect_contract(row);
    EXPECT_FALSE(row.at("kernels_ms").empty());
  }
  const bool has_silva = device().dialect != Dialect::host;
  EXPECT_EQ(rows.back().at("parameters").at("scheme"), has_silva ? "interleaved" : "streaming");
  if (has_silva) {
    EXPECT_EQ(rows.back().at("ratios").back().at("contrast"), "scheme");
  }
}

CROSSKERN_TEST_ON(CompareOn, devices());

TEST(Compare, GivesABrokenDeviceOneRowAndItsExitStatus) {
  const auto pocl = std::find_if(devices().begin(), devices().end(), [](const auto& device) {
    return device.driver.starts_with("Portable Computing Language");
  });
  if (pocl == devices().end()) GTEST_SKIP() << "only PoCL takes compiler flags from outside";
  const auto expect = [&](const char* flags, const char* row_status, int exit_status) {
    const EnvironmentGuard variable{"POCL_EXTRA_BUILD_FLAGS", flags};
    const auto outcome = compare(
        {"mxdefm", "--scenario", "cold", "--device", pocl->id, "--device", "cpu", "--json"});
    EXPECT_EQ(outcome.status, exit_status);
    const auto rows = outcome.json().at("results");
    EXPECT_THAT(column(rows, "status"), ElementsAre(row_status, "ok"));
    EXPECT_TRUE(rows[0].at("wall_ms").is_null());
    EXPECT_NE(rows[0].at("reason"), "");
  };
  expect("-Dget_global_id=get_local_id", "wrong", 1);
  expect("-Dfloat=no_such_type", "error", 3);
}

TEST(Compare, ShowsLargeResidentWorkAgainstTheDevicesCopy) {
  const Words large{"mxdefm", "--size", "50x100x120", "--device", "cpu"};
  auto both = large;
  both.insert(both.end(), {"--scenario", "warm", "--scenario", "resident"});
  const auto rows = results(both);
  EXPECT_FALSE(rows.at(0).contains("ceiling_gb_s"));
  const auto& resident = rows.at(1);
  EXPECT_DOUBLE_EQ(resident.at("gb_s"), 32 * 0.6 / resident.at("wall_ms").get<double>());
  EXPECT_GT(resident.at("ceiling_gb_s"), 0);

  auto text = large;
  text.insert(text.end(), {"--scenario", "resident"});
  EXPECT_THAT(compare(text).out, HasSubstr("device copy"));
}

TEST(Compare, BlamesAResultPastFloatsRangeOnTheInput) {
  const CaseCopy copy{"mxdefm_idiffk1"};
  copy.set("in_dxt.npy", 5 * 13 + 4, 1e-15);
  copy.set("in_dn0.npy", CaseCopy::cell(5, 4, 10), 3e8);
  copy.set("in_def_h.npy", CaseCopy::cell(5, 4, 10), 3e8);
  for (const auto* scenario : {"cold", "warm"}) {
    expect_failure(compare({"--input", copy.path(), "--device", "cpu", "--scenario", scenario}), 2,
                   {"[5, 4, 10]", "float"});
  }
}

TEST(Compare, RefusesANanInAFileBeforeAnyTable) {
  const TemporaryFolder folder;
  SiestaSample sample;
  sample.values[7] = NAN;
  write_file(folder / "nan.RHO", sample.binary());
  expect_failure(compare({"--input", folder / "nan.RHO", "--device", "cpu"}), 2, {"nan.RHO"});
}

TEST(Compare, RefusesBadArgumentsByName) {
  const std::map<Words, std::string> refusals{
      {{"poisson"}, "poisson"},
      {{"--scenario", "hot"}, "hot"},
      {{"--device", "abacus"}, "abacus"},
      {{"--math", "exact"}, "exact"},
      {{"--size", "8", "--input", "x"}, "--input"},
      {{"--input", "/no/such.RHO"}, "such.RHO"},
      {{"mxdefm", "--size", "2x9x9"}, "2x9x9"},
      {{"mxdefm", "--precision", "double"}, "single precision"},
      {{"hartree-reduction", "--scenario", "warm"}, "resident"}};
  for (const auto& [arguments, word] : refusals) expect_failure(compare(arguments), 2, {word});
  for (const auto* size : {"", "0", "8x8", "8x8x", "8x8x8x8", "1e-3", "1,024", "8x-8x8", "8 8 8",
                           "99999999999999999999"}) {
    expect_failure(compare({"--size", size}), 2, {"--size"});
  }
  expect_failure(run_crosskern({"compare", "--seconds", "nan"}), 2, {"--seconds"});
}

TEST(Compare, RefusesASizeThatNothingCanHold) {
  for (const auto* workload : {"hartree", "hartree-reduction", "mxdefm"}) {
    // The last is 2^64 points, which a 64-bit count takes for none.
    for (const auto* size : {"100000", "4194304x4194304x1048576"}) {
      expect_failure(compare({workload, "--size", size}), 2, {"the host has", "smaller"});
    }
  }
}

TEST(Compare, RefusesASideThatIsTooLongBeforeMakingData) {
  expect_failure(compare({"hartree", "--size", "1x16777217x1"}), 2, {"at most 16777216 points"});
  expect_failure(compare({"mxdefm", "--size", "65537x3x3"}), 2, {"at most 65536 levels"});
  expect_failure(compare({"turbulence", "--size", "1025x3x3"}), 2, {"at most 1024 levels"});
}

// PoCL ends the process if it starts with so little address space.
TEST(Compare, RefusesASizeBeforeItStartsADriver) {
  for (const auto& [words, cause] : std::map<Words, std::string>{
           {{"compare", "hartree", "--size", "100000"}, "the host has"},
           {{"compare", "turbulence", "--size", "2000x10x10"}, "1024 levels"},
           {{"reproduce", "hartree", "--size", "100000"}, "the host has"},
           {{"reproduce", "mxdefm", "--size", "70000x10x10"}, "65536 levels"}}) {
    expect_failure(run_crosskern_after("ulimit -v 262144", words), 2, {cause});
  }
}

TEST(Compare, SavesNeitherOverItsDefaultInputNorUnderAGzipName) {
  const TemporaryFolder folder;
  // A copy of the program finds its data beside it, so a failure here harms no other test.
  const auto root = executable_folder().parent_path();
  const auto input = folder / "share/crosskern/siesta/cnt_3_3/cnt_3_3.DRHO";
  std::filesystem::create_directories(input.parent_path());
  std::filesystem::create_directory(folder / "bin");
  std::filesystem::create_directory_symlink(root / "lib", folder / "lib");
  std::filesystem::copy(crosskern_program(), folder / "bin/crosskern");
  std::filesystem::copy(data_folder() / "siesta/cnt_3_3/cnt_3_3.DRHO", input);
  expect_failure(run_program({folder / "bin/crosskern", "compare", "hartree", "--save", input}), 2,
                 {"would replace the input"});
  expect_failure(compare({"--save", folder / "run.json.GZ"}), 2, {"not compressed"});
}

TEST(Compare, RemovesItsFolderWhenItIsStopped) {
  const TemporaryFolder temporary;
  const EnvironmentGuard variable{"TMPDIR", temporary.path().string()};
  const auto outcome = run_program({"/bin/sh", "-c",
                                    R"sh("$0" compare --device cpu --seconds 600 &
            while kill -0 $! && [ -z "$(ls "$TMPDIR")" ]; do sleep 0.01; done; kill $!; wait $!)sh",
                                    crosskern_program()});
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

}  // namespace
}  // namespace crosskern::test
