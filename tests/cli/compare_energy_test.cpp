// `compare --energy` on whatever meters this machine has.
#include <gmock/gmock.h>

#include "tests/cli/compare.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

void expect_measured_or_explained(const json& row) {
  ASSERT_EQ(row.at("status"), "ok") << row;
  const auto& energy = row.at("energy");
  if (row.at("joules").is_null()) {
    EXPECT_TRUE(energy.at("reason").is_string()) << energy;
    EXPECT_TRUE(energy.at("mean_watts").is_null()) << energy;
    return;
  }
  const double joules = row.at("joules");
  const double watts = energy.at("mean_watts");
  EXPECT_GT(joules, 0);
  EXPECT_NEAR(watts * energy.at("call_ms").get<double>() / 1000, joules, 1e-9 * joules);
}

class EnergyOn : public DeviceTest {};

TEST_P(EnergyOn, ASteadyLoadIsMeasuredOrTheRowSaysWhyNot) {
  const bool nvidia = device().type == DeviceType::gpu && device().name.starts_with("NVIDIA");
  const auto rows = results({"mxdefm", "--size", nvidia ? "45x500x500" : "9", "--scenario",
                             "resident", "--device", device().id, "--energy"});
  ASSERT_FALSE(rows.empty());
  for (const auto& row : rows) {
    expect_measured_or_explained(row);
    if (!nvidia) continue;
    const auto& energy = row.at("energy");
    ASSERT_TRUE(row.at("joules").is_number()) << energy;
    EXPECT_THAT(energy.at("meter").get<std::string>(), HasSubstr("NVML"));
    // Only the board that does the work draws more than at rest.
    EXPECT_GT(energy.at("mean_watts"), energy.at("idle_watts")) << energy;
    EXPECT_GT(energy.at("idle_watts"), 0) << energy;
    if (energy.at("counter_joules").is_null()) continue;
    const double counted = energy.at("counter_joules");
    EXPECT_NEAR(energy.at("integrated_joules"), counted, 0.1 * counted) << energy;
  }
}

CROSSKERN_TEST_ON(EnergyOn, devices());

TEST(CompareEnergy, IsAbsentUnlessAskedFor) {
  const auto row = results({"mxdefm", "--device", "cpu", "--scenario", "warm"}).at(0);
  EXPECT_FALSE(row.contains("joules") || row.contains("energy"));
}

TEST(CompareEnergy, StatedWattsServeOnlyWhereTheCpuHasNoMeter) {
  const auto rows = results({"mxdefm", "--device", "cpu", "--scenario", "cold", "--scenario",
                             "per-call", "--energy", "--host-watts", "250"});
  ASSERT_EQ(rows.size(), 2);
  for (const auto& row : rows) expect_measured_or_explained(row);
  EXPECT_THAT(rows[0].at("energy").at("reason").get<std::string>(), HasSubstr("new process"));
  EXPECT_TRUE(rows[0].at("energy").at("host_joules").is_null());

  const auto& energy = rows[1].at("energy");
  const auto& joules = rows[1].at("joules");
  EXPECT_EQ(energy.at("host_estimate"), joules.is_null());
  const double expected =
      joules.is_null() ? 0.25 * energy.at("call_ms").get<double>() : joules.get<double>();
  EXPECT_NEAR(energy.at("host_joules"), expected, 1e-9 * expected);
}

TEST(CompareEnergy, PrintsATableThatFitsAndExplainsAnEstimate) {
  const auto outcome = compare(
      {"mxdefm", "--device", "cpu", "--scenario", "warm", "--energy", "--host-watts", "250"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LE(width(outcome.out), 100);
  EXPECT_THAT(outcome.out, HasSubstr("energy of a call"));
  EXPECT_THAT(outcome.out,
              testing::AnyOf(HasSubstr("Meter of cpu: RAPL"), HasSubstr("est. marks an estimate")));
}

TEST(CompareEnergy, RefusesWattsThatNoHostDraws) {
  expect_failure(compare({"--host-watts", "250"}), 2, {"--host-watts", "--energy"});
  for (const auto* watts : {"", "0", "-5", "nan", "inf", "1e300", "250W"}) {
    expect_failure(compare({"--energy", "--host-watts", watts}), 2, {"--host-watts"});
  }
}

}  // namespace
}  // namespace crosskern::test
