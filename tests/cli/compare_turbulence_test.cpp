#include <gmock/gmock.h>

#include "tests/cli/compare.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::test {
namespace {

TEST(CompareTurbulence, RunsEveryScenarioOnAllCoresAndOnOne) {
  const auto rows = results({"turbulence", "--size", "12x9x8", "--device", "cpu"});
  ASSERT_EQ(rows.size(), 10U);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto& row = rows[index];
    EXPECT_EQ(row.at("status"), "ok") << row;
    EXPECT_EQ(row.at("contender"), index % 2 == 0 ? "cpu" : "cpu 1 core");
    EXPECT_EQ(row.at("bytes"), 48 * 12 * 9 * 8);
    EXPECT_FALSE(row.contains("overlapped"));
  }
  EXPECT_EQ(rows[1].at("parameters").at("threads"), 1);
  EXPECT_EQ(rows[1].at("ratios").at(0).at("contrast"), "threads");
}

TEST(CompareTurbulence, TakesAnotherClosureForMxdefmAlone) {
  const auto rows = results(
      {"mxdefm", "--size", "5x4x4", "--idiffk", "1", "--device", "cpu", "--scenario", "warm"});
  EXPECT_EQ(rows.at(0).at("bytes"), 12 * 5 * 4 * 4);
}

TEST(CompareTurbulence, TakesAnotherClosureIntoChildProcesses) {
  const auto rows = results(
      {"turbulence", "--size", "4x3x3", "--idiffk", "3", "--device", "cpu", "--scenario", "cold"});
  EXPECT_EQ(rows.at(0).at("parameters").at("routine"), "option 3");
  EXPECT_EQ(rows.at(0).at("bytes"), 40 * 4 * 3 * 3);
}

TEST(CompareTurbulence, KnowsAWholeStepByItsFolder) {
  const CaseCopy copy{"chain_idiffk3"};
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "klbnd"], "ibcon": 15)");
  const auto rows = results({"--input", copy.path(), "--device", "cpu", "--scenario", "resident"});
  EXPECT_EQ(rows.at(0).at("experiment"), "turbulence");
}

TEST(CompareTurbulence, RefusesWhatItCannotRun) {
  const auto cases = data_folder() / "brams";
  expect_failure(compare({"turbulence", "--input", cases / "tkemy"}), 2, {"not a whole step"});
  expect_failure(compare({"mxdefm", "--input", cases / "chain_idiffk2"}), 2,
                 {"compare turbulence"});
  expect_failure(compare({"--input", cases / "klbnd"}), 2, {"crosskern turbulence"});
  expect_failure(compare({"turbulence", "--size", "9x2x9"}), 2, {"9x2x9"});
  expect_failure(compare({"turbulence", "--size", "100000"}), 2, {"the host has"});
  expect_failure(compare({"turbulence", "--precision", "double"}), 2, {"single precision"});
  expect_failure(compare({"turbulence", "--idiffk", "7"}), 2, {"--idiffk"});
  expect_failure(compare({"mxdefm", "--idiffk", "2"}), 2, {"--idiffk"});
}

using CompareTurbulenceOn = DeviceTest;

TEST_P(CompareTurbulenceOn, WarmRowsOverlapAndEveryRowMeetsTheCpu) {
  for (const auto& row :
       results({"turbulence", "--size", "12x9x8", "--device", device().id, "--device", "cpu",
                "--scenario", "warm", "--scenario", "resident"})) {
    if (row.at("device") == "cpu") continue;
    const bool overlaps = row.at("scenario") == "warm" && !device().addresses_host_memory;
    EXPECT_EQ(row.value("overlapped", false), overlaps) << row;
    EXPECT_EQ(row.contains("other_ms"), !overlaps) << row;
    EXPECT_EQ(row.at("phases_ms").at("copy") > 0, overlaps) << row;
    EXPECT_GT(row.at("phases_ms").at("execute"), 0) << row;
    EXPECT_EQ(row.at("offload").at(1).at("against"), "cpu 1 core");
  }
}

CROSSKERN_TEST_ON(CompareTurbulenceOn, compiling_devices());

}  // namespace
}  // namespace crosskern::test
