// Silva et al.'s ratios, in the document and in the text.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "compare/results/record.hpp"

namespace crosskern::bench {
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

nlohmann::ordered_json gain_of(const Record& record) {
  return to_json(record).at("energy").at("gain");
}

TEST(EnergyReport, RatiosAreTheFastestRightCpuRowOverTheGpu) {
  auto wrong = cpu("opencl:2", 1, 1);
  wrong.outcome = Outcome::wrong;
  const auto records = with_gains({cpu("opencl:0", 300, 9), gpu(0.3), cpu("cpu", 100, 18), wrong});
  const auto gain = gain_of(records[1]);
  EXPECT_EQ(gain.at("against"), "cpu");
  EXPECT_DOUBLE_EQ(gain.at("speedup"), 25);
  EXPECT_DOUBLE_EQ(gain.at("efficiency"), 15);
  EXPECT_DOUBLE_EQ(gain.at("efficiency_with_host"), 12);
  EXPECT_EQ(gain.at("estimate"), false);
  EXPECT_FALSE(to_json(records[0]).at("energy").contains("gain"));
  EXPECT_THAT(gain_table(records),
              ElementsAre(HasSubstr("against cpu"), ContainsRegex("cuda:0 +25.00 +15.00 +12.00")));
  EXPECT_THAT(energy_table(records),
              Contains(ContainsRegex("cuda:0 +4.000 +1200 +1250 +300.0 +320.0 +70.00")));
}

TEST(EnergyReport, ACpuWithoutAMeterGivesASpeedUpAndNoEfficiency) {
  const auto records = with_gains({gpu(), row("cpu", 100, {.on_cpu = true, .reason = "no RAPL"})});
  const auto gain = gain_of(records[0]);
  EXPECT_DOUBLE_EQ(gain.at("speedup"), 25);
  EXPECT_TRUE(gain.at("efficiency").is_null());
  EXPECT_TRUE(to_json(records[1]).at("joules").is_null());
  EXPECT_THAT(gain_table(records).at(1), ContainsRegex("25.00 +not measured +not measured"));
  EXPECT_THAT(energy_table(records).at(2), ContainsRegex("cpu +- +not measured$"));
  EXPECT_THAT(energy_findings(records), Contains("Energy not measured on cpu: no RAPL."));
  EXPECT_THAT(energy_findings(records), Contains(HasSubstr("--host-watts")));
}

TEST(EnergyReport, WhatRestsOnStatedWattsIsMarked) {
  const auto records =
      with_gains({gpu(0.8, true),
                  row("cpu", 100, {.on_cpu = true, .host_joules = 24, .host_estimate = true})});
  EXPECT_EQ(gain_of(records[0]).at("estimate"), true);
  EXPECT_TRUE(to_json(records[1]).at("joules").is_null());
  EXPECT_THAT(gain_table(records).at(1), ContainsRegex("0 +25.00 +est. 20.00 +est. 12.00"));
  EXPECT_THAT(energy_table(records),
              ElementsAre(testing::_, testing::Not(HasSubstr("est.")), HasSubstr("est. 24000")));
}

TEST(EnergyReport, TheHostsEnergyNeverStandsInForTheGpus) {
  const auto records =
      with_gains({row("cuda:0", 4, {.reason = "lost", .call = Milliseconds{4}, .host_joules = 1}),
                  cpu("cpu", 100, 18)});
  EXPECT_TRUE(gain_of(records[0]).at("efficiency").is_null());
  EXPECT_THAT(energy_table(records).at(1), HasSubstr("not measured"));
}

TEST(EnergyReport, WithoutACpuRowThereIsNoRatio) {
  const auto records = with_gains({gpu()});
  EXPECT_TRUE(gain_of(records[0]).at("speedup").is_null());
  EXPECT_THAT(gain_table(records), testing::IsEmpty());
  EXPECT_THAT(energy_findings(records), Contains(HasSubstr("--device cpu")));
}

TEST(EnergyReport, WarnsOfThrottlingAndOfReadingsThatDisagree) {
  EXPECT_THAT(energy_findings({gpu()}), ElementsAre("Meter of cuda:0: a board."));
  for (const double integrated : {0.89, 1.11}) {
    const auto findings = energy_findings({row(
        "cuda:0", 4, {.joules = 1, .integrated_joules = integrated, .throttling = {"power cap"}})});
    EXPECT_THAT(findings, Contains(HasSubstr("more than 10%")));
    EXPECT_THAT(findings, Contains("Clocks throttled on cuda:0: power cap."));
  }
}

}  // namespace
}  // namespace crosskern::bench
