#include "compare/results/text/phases.hpp"

#include <gmock/gmock.h>

#include "compare/results/table.hpp"

namespace crosskern::bench {
namespace {

using testing::ElementsAre;

Record row(const std::string& contender, Phase phase, double phase_ms, double wall_ms) {
  Record record{"hartree", "warm", "", contender, {}};
  record.samples_ms = {{wall_ms}};
  record.wall_ms = {wall_ms};
  record.median.wall = Milliseconds{wall_ms};
  record.median.phases.host[phase] = Milliseconds{phase_ms};
  return record;
}

Record failed(const std::string& contender, Outcome outcome, const std::string& reason) {
  return {"hartree", "warm", "", contender, {}, outcome, reason};
}

TEST(Figures, KeepToFiveCharactersAcrossARounding) {
  EXPECT_EQ(five_figures(0), "-");
  EXPECT_EQ(five_figures(0.0123), "0.012");
  EXPECT_EQ(five_figures(9.9996), "10.00");
  EXPECT_EQ(five_figures(999.96), "1000");
  EXPECT_EQ(five_figures(54321.2), "54321");
}

TEST(PhaseTable, AlignsNumbersAndNamesFailures) {
  auto second = row("opencl:1", Phase::execute, 20, 25);
  second.wall_ms.interval = {24.5, 26};
  second.ratios = {{"cuda:0", Contrast::api, {12.5, Interval{12, 13}}}};
  EXPECT_THAT(
      phase_table({row("cuda:0", Phase::copy, 1.5, 2), second,
                   failed("cpu", Outcome::unsupported, "too large")}),
      ElementsAre(
          "ms       context alloc  copy compile execute read free other  wall   +- ratio verdict",
          "cuda:0         -     - 1.500       -       -    -    - 0.500 2.000  n=1     1",
          "opencl:1       -     -     -       -   20.00    -    - 5.000 25.00 4.0% 12.50  slower",
          "cpu      unsupported"));
}

TEST(PhaseTable, FitsAHundredColumnsAtItsWidest) {
  auto record = row("cuda:10 NVRTC VkFFT", Phase::copy, 0, 99999);
  for (const auto phase : all_phases) record.median.phases.host[phase] = Milliseconds{11111};
  record.wall_ms.interval = {1, 1e12};
  record.ratios = {{"cpu", Contrast::device, {1e-5}}};
  for (const auto& line : phase_table({record})) EXPECT_LE(line.size(), 100) << line;
}

TEST(Findings, NameTheDominantPhaseOfEachRow) {
  auto starting = row("d", Phase::compile, 1, 10);
  starting.median.phases.context = Milliseconds{8};
  EXPECT_THAT(findings({row("a", Phase::compile, 6, 10), row("b", Phase::compile, 9, 10),
                        row("c", Phase::compile, 7, 10), starting}),
              ElementsAre("Of the wall time, compile dominates 3 of the 4 rows (60 to 90%); "
                          "context dominates d (80%)."));
}

TEST(Findings, JudgeTheApisOnlyWhereNothingElseDiffers) {
  auto peer = row("opencl:1", Phase::copy, 3, 3);
  peer.ratios = {{"cuda:0", Contrast::api, {1.5, Interval{1.4, 1.6}}}};
  auto host = row("cpu", Phase::copy, 8, 8);
  host.ratios = {{"cuda:0", Contrast::device, {4, Interval{3.9, 4.1}}}};
  EXPECT_THAT(
      findings({row("cuda:0", Phase::copy, 2, 2), peer, host, failed("x", Outcome::error, "lost")}),
      ElementsAre("x: lost", "Of the wall time, copy dominates every row (100%).",
                  "APIs: opencl:1 takes 1.500 of the time of cuda:0 (1.400 to 1.600): slower."));
}

TEST(Findings, SayWherePhasesOverlapInsteadOfAddingThemUp) {
  auto streamed = row("a", Phase::copy, 0, 5);
  streamed.serial = row("", Phase::copy, 7, 9).median;
  EXPECT_THAT(phase_table({streamed}).at(1), testing::ContainsRegex("7.000[ -]+overlap 5.000"));
  EXPECT_THAT(findings({streamed, row("b", Phase::execute, 3, 3)}),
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
  EXPECT_THAT(error_table(records), ElementsAre("a 3.0e-07 right", "b 2.0e-05 WRONG"));
}

}  // namespace
}  // namespace crosskern::bench
