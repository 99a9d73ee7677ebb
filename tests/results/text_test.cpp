// Which tables a run prints.
#include "compare/results/text/text.hpp"

#include <gmock/gmock.h>

#include "compare/results/result_file.hpp"
#include "tests/results/made_up.hpp"
#include "tests/support/files.hpp"

namespace crosskern::report {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

void add_table(Results& results, const std::string& workload, std::size_t edge,
               const std::string& scenario, double ms) {
  const std::vector<std::string> contenders =
      workload == "mxdefm" ? Key{"cuda:0 NVRTC", "cuda:0 nvcc", "opencl:0", "opencl:1", "cpu"}
                           : Key{"cuda:0 NVRTC fused", "cuda:0 NVRTC VkFFT", "cuda:0 nvcc VkFFT",
                                 "cuda:0 nvcc cuFFT",  "opencl:0 VkFFT",     "opencl:1 fused",
                                 "opencl:1 VkFFT",     "opencl:1 clFFT",     "cpu FFTW"};
  const auto first = results.records.size();
  for (const auto& contender : contenders) {
    auto row = phased_row(workload, scenario, contender, ms *= 1.17,
                          {{"size", std::vector<std::size_t>(3, edge)}, {"math", "matched"}});
    row.description = "made-up data";
    row.bytes = 16 * edge * edge * edge;
    row.profile.emplace().kernels["step"] = Milliseconds{ms / 2};
    const bool is_twin = row.device == "opencl:1" && !contender.ends_with("clFFT");
    if (results.records.size() > first) {
      hold_against(row, results.records[first + (is_twin && contender.ends_with("VkFFT") ? 1 : 0)],
                   is_twin ? Contrast::api : Contrast::device);
    }
    results.records.push_back(row);
  }
}

/// As `compare` on a GPU: each workload in five scenarios, and a large size in two.
Report default_run() {
  auto results = gpu_machine();
  for (const char* workload : {"hartree", "mxdefm"}) {
    double ms = 2000;
    for (const auto& scenario : scenario_meanings)
      add_table(results, workload, 48, scenario.name, ms /= 9);
    add_table(results, workload, 256, "warm", 20);
    add_table(results, workload, 256, "resident", 1);
  }
  results.other_load = 0.5;
  results.findings = findings_of(results);
  return {results, {"compare"}};
}

void expect_short(const std::string& text) {
  EXPECT_LE(lines_of(text).size(), 70) << text;
  for (const auto& line : lines_of(text)) EXPECT_LE(line.size(), 100) << line;
  EXPECT_THAT(text, HasSubstr("--details"));
}

TEST(Text, OfADefaultRunIsShortAndOpensWithItsFindings) {
  const auto report = default_run();
  const auto text = to_text(report, false);
  expect_short(text);
  EXPECT_THAT(text, StartsWith(findings_text(report.results.findings)));
  EXPECT_THAT(
      text,
      ContainsRegex("hartree 48x48x48, ms +context +alloc +copy +compile +execute +read +free"));
  for (const auto* words :
       {"\n  cold ", "\n  cached ", "\n  per-call ", "mxdefm 256x256x256, ms"}) {
    EXPECT_THAT(text, HasSubstr(words));
  }
}

TEST(Text, WithDetailsHasEveryRow) {
  const auto report = default_run();
  const auto lines = lines_of(to_text(report, true));
  const auto is_row = testing::Matches(ContainsRegex("% +(1|[0-9.]+ +slower)$"));
  EXPECT_EQ(std::ranges::count_if(lines, is_row), report.results.records.size());
  for (const auto& line : lines) EXPECT_LE(line.size(), 100) << line;
}

TEST(Text, ShowsWhatWasAskedFor) {
  auto report = default_run();
  EXPECT_THAT(to_text(report, false), Not(HasSubstr("device time")));
  report.command.emplace_back("--kernels");
  EXPECT_THAT(to_text(report, false), HasSubstr("device time"));

  report.command.pop_back();
  std::erase_if(report.results.records,
                [](const Record& row) { return row.experiment != "hartree" || !is_steady(row); });
  const auto text = to_text(report, false);
  EXPECT_THAT(text, HasSubstr("== hartree: made-up data, 256x256x256, matched math"));
  EXPECT_THAT(text, HasSubstr("APIs: opencl:1 VkFFT takes"));
}

TEST(Text, SaysMatchedMathOnlyWhereItIsMatched) {
  auto report = default_run();
  const auto doubt = HasSubstr("The math is not matched on opencl:0,");
  EXPECT_THAT(findings_of(report.results), Not(testing::Contains(doubt)));
  report.results.devices.at(1).rounds_correctly = false;
  EXPECT_THAT(findings_of(report.results), testing::Contains(doubt));
  EXPECT_THAT(to_text(report, true), Not(HasSubstr("matched math")));
  EXPECT_THAT(to_text(report, true), HasSubstr("inexact division and roots on opencl:0"));

  report.results.devices.at(1).rounds_correctly = true;
  for (auto& row : report.results.records) {
    if (row.device == "opencl:1") row.parameters["flags"] = "own math";
  }
  EXPECT_THAT(to_text(report, true), Not(HasSubstr("matched math")));
}

TEST(Text, OfTheReleasesDefaultRunsIsShort) {
  for (const char* name : {"compare", "bench"}) {
    expect_short(to_text(
        read_results(fmt::format("{}/tests/data/release/h100-{}.json.gz", CROSSKERN_SOURCE, name))
            .report,
        false));
  }
}

TEST(Text, KeepsLargeRepeatedCallsWhereAGpusFindingsLeaveLittleRoom) {
  const auto text =
      to_text(read_results(CROSSKERN_SOURCE "/docs/h200/compare.json.gz").report, false);
  expect_short(text);
  const auto table = text.find("\nhartree 256x256x256, ms");
  ASSERT_NE(table, std::string::npos) << text;
  EXPECT_THAT(text.substr(table), HasSubstr("\n  warm     cuda:0"));
  EXPECT_THAT(text.substr(table), HasSubstr("\n  resident cuda:0"));
}

TEST(Text, OfTheReleasesMeteredRunHasItsEnergy) {
  const auto file = read_results(CROSSKERN_SOURCE "/tests/data/release/h100-energy.json.gz");
  const auto text = to_text(file.report, false);
  EXPECT_THAT(text, HasSubstr("123.9          124.1   647.3   666.7   136.1"));
  EXPECT_THAT(text, HasSubstr("est. 12.84"));
}

TEST(Text, RanksASweepAndPrintsEachLogOnce) {
  auto results = gpu_machine();
  for (const std::string setting : {"TILE=8", "TILE=16", "TILE=0", "TILE=1"}) {
    auto& row = results.records.emplace_back(phased_row(
        "kernel", "resident", "cuda:0", setting == "TILE=8" ? 3 : 2, {{"setting", setting}}));
    if (setting == "TILE=8" || setting == "TILE=16") continue;
    row.outcome = Outcome::error;
    row.reason = "it did not compile:\na.cu(3): bad\x1B[2J\n   ^";
  }
  const auto text = to_string(results);
  EXPECT_THAT(text, ContainsRegex("TILE=8 +cuda:0 +3.000 .* 1.50"));
  EXPECT_THAT(text, HasSubstr("Best on cuda:0: TILE=16, 2.000 ms."));
  EXPECT_THAT(lines_of(text), testing::Contains("a.cu(3): bad [2J").Times(1));
}

TEST(Text, IsTheSameFromASavedFile) {
  const test::TemporaryFolder folder;
  auto report = default_run();
  auto& rows = report.results.records;
  rows[0] = {"hartree",
             "cold",
             "cuda:0",
             rows[0].contender,
             rows[0].parameters,
             "made-up data",
             Outcome::wrong,
             "a NaN \xFF",
             false,
             std::numeric_limits<double>::infinity()};
  rows[1].serial = std::exchange(rows[1].median, {});
  rows[2].median->wall *= 1.01;
  report.results.unavailable = {{"metal", "this is no Mac"}};
  report.results.findings = findings_of(report.results);
  report.extras["system"] = R"({"crosskern": "0", "devices": )" + [&] {
    Table devices{{"id", "name", "type", "driver"}};
    for (const auto& each : report.results.devices) {
      devices.rows.push_back(
          {each.id, each.name, each.type == DeviceType::gpu ? "gpu" : "cpu", each.driver});
    }
    return to_json(devices);
  }() + '}';
  const auto read = read_results(save(report, folder / "a.json")).report;
  for (const bool details : {false, true})
    EXPECT_EQ(to_text(read, details), to_text(report, details));
  EXPECT_EQ(to_markdown(read), to_markdown(report));
  EXPECT_EQ(to_csv(read.results), to_csv(report.results));
  EXPECT_EQ(to_csv(rows_of_document(to_json(report))), to_csv(report.results));
}

}  // namespace
}  // namespace crosskern::report
