// Backends that nothing in the product names get labelled rows, verdicts and a report.
#include <gmock/gmock.h>

#include "tests/cli/compare.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class OpenCatalog : public testing::Test {
 protected:
  static std::string folder_of(const char* backend) {
    return executable_folder().parent_path() / "lib/test-backends" / backend;
  }

  /// The row's ratio to `against`.
  static json ratio(const json& row, const std::string& against) {
    for (const auto& each : row.at("ratios")) {
      if (each.at("against") == against) return each;
    }
    return {};
  }

  EnvironmentGuard path{"CROSSKERN_BACKEND_PATH", folder_of("third") + ':' + folder_of("fourth")};
  TemporaryFolder folder;
};

TEST_F(OpenCatalog, TwoNewBackendsOnOneCardGetAVerdictOnTheirApis) {
  // Far longer than a call takes without it, even on a busy machine.
  const EnvironmentGuard slow{"FOURTH_LAUNCH_US", "20000"};
  const auto run =
      run_crosskern({"compare", "mxdefm", "--scenario", "warm", "--device", "third", "--device",
                     "fourth", "--seconds", "4", "--save", folder / "a.json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("Pretend GPU"), HasSubstr("Third"), HasSubstr("Fourth")));
  EXPECT_THAT(run.out, AllOf(Not(HasSubstr("CUDA")), Not(HasSubstr("OpenCL"))));

  const auto document = json::parse(read_file(folder / "a.json"));
  const auto between = ratio(document.at("results").at(1), "third:0");
  EXPECT_EQ(between.at("contrast"), "api");
  EXPECT_EQ(between.at("verdict"), "slower");
  const std::vector<std::string> findings = document.at("findings");
  EXPECT_THAT(findings, Contains(AllOf(HasSubstr("Fourth"), HasSubstr("longer"))));

  ASSERT_EQ(run_crosskern({"report", folder / "a.json", "--output", folder / "a.html"}).status, 0);
  EXPECT_THAT(read_file(folder / "a.html"), HasSubstr("Fourth"));
  EXPECT_EQ(run_crosskern({"show", folder / "a.json"}).out, run.out);
}

TEST_F(OpenCatalog, ANewBackendRunsEveryScenarioWithItsLibrarysLabel) {
  const auto rows = results({"hartree", "--size", "8", "--device", "third"});
  ASSERT_EQ(rows.size(), 5);
  for (const auto& row : rows) {
    EXPECT_EQ(row.at("status"), "ok");
    EXPECT_EQ(row.at("contender"), "third:0 FFTW");
  }
}

TEST_F(OpenCatalog, TwoDriversOfOneApiGiveNoVerdictOnTheApis) {
  const EnvironmentGuard two{"THIRD_DEVICES", "2"};
  const auto rows =
      results({"mxdefm", "--scenario", "warm", "--device", "third:0", "--device", "third:1"});
  EXPECT_EQ(ratio(rows.at(1), "third:0").at("contrast"), "driver");
}

TEST_F(OpenCatalog, ADriverThatStallsInAWorkerCostsItsRowsAndNoMore) {
  const EnvironmentGuard stall{"THIRD_STALL", "open"};
  const EnvironmentGuard in_workers{"THIRD_WORKERS_ONLY", "1"};
  for (Words words : {Words{"compare", "mxdefm"}, Words{"bench", "context"}}) {
    words.insert(words.end(), {"--device", "third", "--device", "cpu", "--seconds", "0",
                               "--time-limit", "3", "--json"});
    const auto outcome = run_crosskern(words);
    EXPECT_EQ(outcome.status, 3) << outcome.err;
    const auto rows = outcome.json().at("results");
    for (const auto& row : rows) {
      if (row.at("device") == "cpu") {
        EXPECT_EQ(row.at("status"), "ok") << row;
      } else {
        EXPECT_THAT(row.at("reason").get<std::string>(), HasSubstr("time limit"));
      }
    }
  }
}

}  // namespace
}  // namespace crosskern::test
