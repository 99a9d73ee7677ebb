#include <gmock/gmock.h>

#include "compare/results/text/tables.hpp"
#include "tests/results/made_up.hpp"

namespace crosskern::report {
namespace {

using testing::ElementsAre;

Record row(const std::string& contender, Phase phase, double phase_ms, double wall_ms) {
  Record record{"hartree", "warm", "", contender, {}};
  record.samples = {{0, {wall_ms}}};
  record.wall_ms = {wall_ms};
  record.median.emplace().wall = Milliseconds{wall_ms};
  record.median->phases.host[phase] = Milliseconds{phase_ms};
  return record;
}

Record failed(const std::string& contender, Outcome outcome, const std::string& reason) {
  return {"hartree", "warm", "", contender, {}, "", outcome, reason};
}

std::vector<std::string> phase_lines(const std::vector<Record>& records) {
  return lines_of(to_text(phase_table(rows_in(records))));
}

std::vector<std::string> remarks(const std::vector<Record>& records) {
  return phase_remarks(rows_in(records));
}

TEST(PhaseTable, AlignsNumbersAndNamesFailures) {
  auto second = row("opencl:1", Phase::execute, 20, 25);
  second.wall_ms.interval = {24.5, 26};
  second.ratios = {ratio_to("cuda:0", Contrast::api, {12.5, Interval{12, 13}})};
  EXPECT_THAT(
      phase_lines({row("cuda:0", Phase::copy, 1.5, 2), second,
                   failed("cpu", Outcome::unsupported, "too large")}),
      ElementsAre(
          "ms       context alloc  copy compile execute read free other  wall   +- ratio verdict",
          "cuda:0         -     - 1.500       -       -    -    - 0.500 2.000  n=1     1",
          "opencl:1       -     -     -       -   20.00    -    - 5.000 25.00 4.0% 12.50  slower",
          "cpu      not run"));
}

TEST(PhaseTable, FitsAHundredColumnsAtItsWidest) {
  auto record = row("cuda:10 NVRTC VkFFT", Phase::copy, 0, 99999);
  for (const auto phase : all_phases) record.median->phases.host[phase] = Milliseconds{11111};
  record.wall_ms.interval = {1, 1e12};
  record.ratios = {ratio_to("cpu", Contrast::device, {1e-5})};
  for (const auto& line : phase_lines({record})) EXPECT_LE(line.size(), 100) << line;
}

TEST(Remarks, NameTheDominantPhaseOfEachRow) {
  auto starting = row("d", Phase::compile, 1, 10);
  starting.median->phases.context = Milliseconds{8};
  EXPECT_THAT(remarks({row("a", Phase::compile, 6, 10), row("b", Phase::compile, 9, 10),
                       row("c", Phase::compile, 7, 10), starting}),
              ElementsAre("Of the wall time, compile dominates 3 of the 4 rows (60 to 90%); "
                          "context dominates d (80%)."));
}

TEST(Remarks, JudgeTheApisOnlyWhereNothingElseDiffers) {
  auto peer = row("opencl:1", Phase::copy, 3, 3);
  peer.ratios = {ratio_to("cuda:0", Contrast::api, {1.5, Interval{1.4, 1.6}})};
  auto host = row("cpu", Phase::copy, 8, 8);
  host.ratios = {ratio_to("cuda:0", Contrast::device, {4, Interval{3.9, 4.1}})};
  EXPECT_THAT(
      remarks({row("cuda:0", Phase::copy, 2, 2), peer, host, failed("x", Outcome::error, "lost")}),
      ElementsAre("x: error: lost", "Of the wall time, copy dominates every row (100%).",
                  "APIs: opencl:1 takes 1.500 of the time of cuda:0 (1.400 to 1.600): slower."));
}

TEST(Remarks, SayWherePhasesOverlapInsteadOfAddingThemUp) {
  auto streamed = row("a", Phase::copy, 0, 5);
  streamed.serial = row("", Phase::copy, 7, 9).median;
  EXPECT_THAT(phase_lines({streamed}).at(1), testing::ContainsRegex("7.000[ -]+overlap 5.000"));
  EXPECT_THAT(remarks({streamed, row("b", Phase::execute, 3, 3)}),
              ElementsAre(testing::EndsWith("That call takes 9.000 ms for a."),
                          "Of the wall time, execute dominates b (100%)."));
}

TEST(ErrorTable, KeepsEachContendersWorstScenario) {
  std::vector records{row("a", Phase::copy, 1, 1), failed("b", Outcome::wrong, ""),
                      row("a", Phase::copy, 1, 1), row("b", Phase::copy, 1, 1)};
  records[0].max_error = 1e-7;
  records[1].max_error = 2e-5;
  records[2].max_error = 3e-7;
  records[3].max_error = 4e-4;
  EXPECT_THAT(lines_of(error_table(rows_in(records))),
              ElementsAre("a 3.0e-07 right", "b 2.0e-05 WRONG"));
}

}  // namespace
}  // namespace crosskern::report
