#include <gmock/gmock.h>

#include "compare/results/text/tables.hpp"
#include "tests/results/made_up.hpp"

namespace crosskern::report {
namespace {

using testing::Contains;
using testing::ContainsRegex;

/// With the longest name, and on each device in turn twice as slow. `twins` names the earlier id of
/// the same card.
Results transfers(const std::vector<std::string>& devices,
                  const std::map<std::string, std::string>& twins,
                  Contrast contrast = Contrast::api) {
  Results results;
  auto& rows = results.records;
  double ms = 100;
  for (const auto& device : devices) {
    for (const std::string variant : {"native-pinned", "pinned", "mapped"}) {
      auto row = timed_row("transfer", "up", fmt::format("{} {}", device, variant),
                           variant == "pinned" ? 2 * ms : ms,
                           {{"variant", variant}, {"size", std::size_t{256} << 20U}});
      row.gb_s = 6000 / row.wall_ms.value;
      if (row.gb_s > 55) row.warning = "above the link's rate";
      if (variant == "pinned") hold_against(row, rows.back(), Contrast::scheme);
      for (const auto& earlier : rows) {
        if (variant_of(earlier) != variant) continue;
        const bool is_twin = twins.contains(device) && twins.at(device) == earlier.device;
        hold_against(row, earlier, is_twin ? contrast : Contrast::device);
      }
      if (variant == "mapped") {
        row = {"transfer",           "up",    device, row.contender, row.parameters, "",
               Outcome::unsupported, "no map"};
      }
      rows.push_back(row);
    }
    ms *= 2;
  }
  return results;
}

std::vector<std::string> tables_of(const Results& results) {
  return lines_of(step_tables(experiments_of(results).at(0)));
}

TEST(StepTables, ShowTwoApisSideBySide) {
  const auto results = transfers({"cuda:0", "opencl:1"}, {{"opencl:1", "cuda:0"}});
  const auto lines = tables_of(results);
  EXPECT_THAT(lines, Contains(ContainsRegex("^up +cuda:0 +GB/s ratio +opencl:1 +GB/s ratio +API")));
  EXPECT_THAT(lines, Contains(ContainsRegex("native-pinned 256 MiB +100.0 ms !60.00 +200.0 ms")));
  EXPECT_THAT(lines,
              Contains(ContainsRegex(
                  " pinned .* 30.00 2.00 slower +400.0 ms 15.00 2.00 slower +2.00 slower$")));
  EXPECT_THAT(lines, Contains(ContainsRegex("mapped +unsupported +unsupported$")));
  EXPECT_THAT(step_notes(rows_of(results)),
              testing::ElementsAre("pinned: the ratio is to native-pinned",
                                   "cuda:0 native-pinned: ! is above the link's rate",
                                   "cuda:0 mapped, opencl:1 mapped: no map"));
}

TEST(StepTables, CallNoOtherRatioAVerdictOnTheApis) {
  const auto drivers =
      tables_of(transfers({"opencl:0", "opencl:1"}, {{"opencl:1", "opencl:0"}}, Contrast::driver));
  EXPECT_THAT(drivers.at(1), testing::EndsWith("driver ratio"));
  const auto methods =
      tables_of(transfers({"cuda:0", "opencl:1"}, {{"opencl:1", "cuda:0"}}, Contrast::mixed));
  EXPECT_THAT(methods.at(2), testing::EndsWith("2.00 unlike"));
  EXPECT_THAT(tables_of(transfers({"opencl:0", "cpu"}, {})).at(1),
              testing::Not(ContainsRegex("API")));
}

TEST(StepTables, KeepACardsApisTogetherWithinAHundredColumns) {
  const auto lines =
      tables_of(transfers({"cuda:0", "cuda:1", "opencl:0", "opencl:1", "opencl:2", "cpu"},
                          {{"opencl:2", "cuda:0"}, {"opencl:1", "cuda:1"}}));
  for (const auto& line : lines) EXPECT_LE(line.size(), 100) << line;
  for (const auto* pair : {"cuda:0 .* opencl:2", "cuda:1 .* opencl:1", "opencl:0 .* cpu"}) {
    EXPECT_THAT(lines, Contains(ContainsRegex(pair)));
  }
}

}  // namespace
}  // namespace crosskern::report
