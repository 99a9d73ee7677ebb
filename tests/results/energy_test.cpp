// Silva et al.'s ratios, in the records and in the text.
#include "compare/results/energy.hpp"

#include <gmock/gmock.h>

#include "compare/results/text/tables.hpp"
#include "tests/results/made_up.hpp"

namespace crosskern::report {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

Record row(const char* device, double wall_ms, Energy energy) {
  Record record{"hartree", "warm", device, device, {}};
  record.wall_ms.value = wall_ms;
  record.energy = std::move(energy);
  return record;
}

Record gpu(std::optional<double> host_joules = {}, bool estimate = false) {
  return row("cuda:0", 4,
             {.meter = "a board",
              .joules = 1.2,
              .integrated_joules = 1.25,
              .mean_watts = 300,
              .peak_watts = 320,
              .idle_watts = 70,
              .call = Milliseconds{4},
              .host_joules = host_joules,
              .host_estimate = estimate});
}

Record cpu(const char* device, double wall_ms, double joules) {
  return row(device, wall_ms, {.on_cpu = true, .joules = joules, .host_joules = joules});
}

std::vector<Record> with_gains(std::vector<Record> records) {
  add_gains(records);
  return records;
}

using Records = std::vector<Record>;

Gain gain_of(const Record& record) { return record.energy->gain.value(); }
Key gain_lines(const Records& records) { return lines_of(gain_table(rows_in(records))); }
Key energy_lines(const Records& records) { return lines_of(energy_table(rows_in(records))); }
Key remarks(const Records& records) { return energy_remarks(rows_in(records)); }

TEST(EnergyReport, RatiosAreTheFastestRightCpuRowOverTheGpu) {
  auto wrong = cpu("opencl:2", 1, 1);
  wrong.outcome = Outcome::wrong;
  const auto records = with_gains({cpu("opencl:0", 300, 9), gpu(0.3), cpu("cpu", 100, 18), wrong});
  const auto gain = gain_of(records[1]);
  EXPECT_EQ(gain.against, "cpu");
  EXPECT_DOUBLE_EQ(gain.speedup.value(), 25);
  EXPECT_DOUBLE_EQ(gain.efficiency.value(), 15);
  EXPECT_DOUBLE_EQ(gain.efficiency_with_host.value(), 12);
  EXPECT_EQ(gain.estimate, false);
  EXPECT_FALSE(records[0].energy->gain);
  EXPECT_THAT(gain_lines(records),
              ElementsAre(HasSubstr("against cpu"), ContainsRegex("cuda:0 +25.00 +15.00 +12.00")));
  EXPECT_THAT(energy_lines(records),
              Contains(ContainsRegex("cuda:0 +4.000 +1200 +1250 +300.0 +320.0 +70.00")));
}

TEST(EnergyReport, ACpuWithoutAMeterGivesASpeedUpAndNoEfficiency) {
  const auto records = with_gains({gpu(), row("cpu", 100, {.on_cpu = true, .reason = "no RAPL"})});
  const auto gain = gain_of(records[0]);
  EXPECT_DOUBLE_EQ(gain.speedup.value(), 25);
  EXPECT_FALSE(gain.efficiency);
  EXPECT_THAT(gain_lines(records).at(1), ContainsRegex("25.00 +not measured +not measured"));
  EXPECT_THAT(energy_lines(records).at(2), ContainsRegex("cpu +- +not measured$"));
  EXPECT_THAT(remarks(records), Contains("Energy not measured on cpu: no RAPL."));
  EXPECT_THAT(remarks(records), Contains(HasSubstr("--host-watts")));
}

TEST(EnergyReport, WhatRestsOnStatedWattsIsMarked) {
  const auto records =
      with_gains({gpu(0.8, true),
                  row("cpu", 100, {.on_cpu = true, .host_joules = 24, .host_estimate = true})});
  EXPECT_EQ(gain_of(records[0]).estimate, true);
  EXPECT_THAT(gain_lines(records).at(1), ContainsRegex("0 +25.00 +est. 20.00 +est. 12.00"));
  EXPECT_THAT(energy_lines(records),
              ElementsAre(testing::_, testing::Not(HasSubstr("est.")), HasSubstr("est. 24000")));
}

TEST(EnergyReport, TheHostsEnergyNeverStandsInForTheGpus) {
  const auto records =
      with_gains({row("cuda:0", 4, {.reason = "lost", .call = Milliseconds{4}, .host_joules = 1}),
                  cpu("cpu", 100, 18)});
  EXPECT_FALSE(gain_of(records[0]).efficiency);
  EXPECT_THAT(energy_lines(records).at(1), HasSubstr("not measured"));
}

TEST(EnergyReport, WithoutACpuRowThereIsNoRatio) {
  const auto records = with_gains({gpu()});
  EXPECT_FALSE(gain_of(records[0]).speedup);
  EXPECT_THAT(gain_lines(records), testing::IsEmpty());
  EXPECT_THAT(remarks(records), Contains(HasSubstr("--device cpu")));
}

TEST(EnergyReport, IsAFindingThatMarksAnEstimate) {
  auto results = gpu_machine();
  results.records =
      with_gains({gpu(0.8, true),
                  row("cpu", 100, {.on_cpu = true, .host_joules = 24, .host_estimate = true})});
  EXPECT_THAT(findings_of(results),
              Contains("Energy: For hartree in warm, cuda:0 takes the least energy of the metered "
                       "rows, 1200 mJ a call; cpu takes an estimated 20 times as much."));
}

TEST(EnergyReport, WarnsOfThrottlingAndOfReadingsThatDisagree) {
  EXPECT_THAT(remarks({gpu()}), ElementsAre("Meter of cuda:0: a board."));
  for (const double integrated : {0.89, 1.11}) {
    const auto findings = remarks({row(
        "cuda:0", 4, {.joules = 1, .integrated_joules = integrated, .throttling = {"power cap"}})});
    EXPECT_THAT(findings, Contains(HasSubstr("more than 10%")));
    EXPECT_THAT(findings, Contains("Clocks throttled on cuda:0: power cap."));
  }
}

}  // namespace
}  // namespace crosskern::report
