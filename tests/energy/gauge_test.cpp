#include <gmock/gmock.h>

#include "compare/energy/gauge.hpp"
#include "crosskern/error.hpp"
#include "tests/energy/simulation.hpp"

namespace crosskern::energy {
namespace {

using test::MeterKind;
using testing::HasSubstr;

auto near(double value) { return testing::Optional(testing::DoubleNear(value, value / 100)); }

DeviceInfo device(DeviceType type, std::string id, std::string uuid = "") {
  DeviceInfo info;
  info.type = type;
  info.id = std::move(id);
  info.uuid = std::move(uuid);
  return info;
}

class Gauge : public testing::Test {
 protected:
  EnergyGauge gauge(std::optional<double> host_watts = {}) {
    const auto open = [this](const DeviceInfo& wanted) {
      const bool is_cpu = wanted.type == DeviceType::cpu;
      const auto& kind = is_cpu ? host_meter : board_meter;
      if (!kind) throw Unsupported{"no meter here"};
      ++opened;
      return std::make_unique<test::SimulatedMeter>(*machine,
                                                    is_cpu ? machine->host : machine->board, *kind);
    };
    return EnergyGauge{{.host_watts = host_watts, .clock = machine, .open = open}};
  }

  [[nodiscard]] std::function<void()> spending(int milliseconds, double board_watts,
                                               double host_watts = 100) const {
    return [=, this] { machine->spend(milliseconds, board_watts, host_watts); };
  }

  std::shared_ptr<test::Machine> machine = std::make_shared<test::Machine>();
  std::optional<MeterKind> board_meter = MeterKind{};
  std::optional<MeterKind> host_meter = MeterKind{.power = false, .period = 1};
  int opened = 0;
  DeviceInfo gpu = device(DeviceType::gpu, "cuda:0", "board");
  DeviceInfo cpu = device(DeviceType::cpu, "cpu");
};

TEST_F(Gauge, GivesACallsJoulesOnTheBoardAndOnTheHost) {
  const auto energy = gauge().measure(gpu, {spending(4, 300, 90)});
  EXPECT_THAT(energy.joules, near(1.2));
  EXPECT_THAT(energy.counter_joules, near(1.2));
  EXPECT_THAT(energy.integrated_joules, near(1.2));
  EXPECT_THAT(energy.mean_watts, near(300));
  EXPECT_THAT(energy.peak_watts, near(300));
  EXPECT_THAT(energy.idle_watts, near(70));
  EXPECT_THAT(energy.host_joules, near(0.36));
  EXPECT_EQ(energy.call, Milliseconds{4});
  EXPECT_EQ(energy.calls, 500);
  EXPECT_FALSE(energy.on_cpu);
}

TEST_F(Gauge, OpensOneMeterForEachPieceOfHardware) {
  auto shared = gauge();
  for (const auto& each : {gpu, device(DeviceType::gpu, "opencl:1", "board"), cpu,
                           device(DeviceType::cpu, "opencl:0")}) {
    EXPECT_TRUE(shared.measure(each, {spending(4, 300)}).joules);
  }
  EXPECT_EQ(opened, 2);
  shared.measure(device(DeviceType::gpu, "cuda:1", "another"), {spending(4, 300)});
  EXPECT_EQ(opened, 3);
}

TEST_F(Gauge, AMeasuredHostOverrulesStatedWatts) {
  const auto energy = gauge(999).measure(cpu, {spending(50, 70, 180)});
  EXPECT_THAT(energy.joules, near(9));
  EXPECT_EQ(energy.host_joules, energy.joules);
  EXPECT_THAT(energy.idle_watts, near(40));
  EXPECT_FALSE(energy.host_estimate);
  EXPECT_TRUE(energy.on_cpu);
}

TEST_F(Gauge, RunsNothingWhereNothingCanBeMeasured) {
  board_meter = host_meter = std::nullopt;
  for (const auto& energy :
       {gauge().measure(cpu, {spending(4, 300)}), gauge(200).measure(gpu, {spending(4, 300)})}) {
    EXPECT_EQ(energy.reason, "no meter here");
    EXPECT_FALSE(energy.joules || energy.host_joules || energy.mean_watts || energy.idle_watts);
  }
  EXPECT_EQ(machine->now().count(), 0);
}

TEST_F(Gauge, StatedWattsGiveAnEstimateAndNeverJoules) {
  const MeterKind dead{.power = false, .fault = [](auto& reading) { reading.joules = 0; }};
  for (const auto& kind : {std::optional<MeterKind>{}, std::optional{dead}}) {
    host_meter = kind;
    const auto on_cpu = gauge(200).measure(cpu, {spending(50, 70)});
    EXPECT_FALSE(on_cpu.joules || on_cpu.mean_watts);
    EXPECT_NE(on_cpu.reason, "");
    EXPECT_THAT(on_cpu.host_joules, near(10));
    const auto on_gpu = gauge(200).measure(gpu, {spending(4, 300)});
    EXPECT_THAT(on_gpu.joules, near(1.2));
    EXPECT_THAT(on_gpu.host_joules, near(0.8));
    EXPECT_TRUE(on_cpu.host_estimate && on_gpu.host_estimate);
  }
}

TEST_F(Gauge, TakesOutTheRestoringOfAnInput) {
  const auto energy = gauge().measure(gpu, {spending(4, 300), spending(3, 500)});
  EXPECT_THAT(energy.joules, near(1.2));
  EXPECT_THAT(energy.mean_watts, near(300));
  EXPECT_EQ(energy.call, Milliseconds{4});
  EXPECT_FALSE(energy.peak_watts);

  const auto drowned = gauge().measure(gpu, {spending(1, 300), spending(30, 500)});
  EXPECT_FALSE(drowned.joules);
  EXPECT_THAT(drowned.reason, HasSubstr("resetting the input"));
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it misses the list's destructors

TEST_F(Gauge, AMeterThatFailsUnderLoadLeavesItsReason) {
  board_meter = MeterKind{.fault = [&](auto&) {
    if (machine->board.watts > 200) throw DeviceError{"lost"};
  }};
  const auto energy = gauge().measure(gpu, {spending(4, 300)});
  EXPECT_FALSE(energy.joules || energy.peak_watts);
  EXPECT_EQ(energy.reason, "lost");
}

}  // namespace
}  // namespace crosskern::energy
