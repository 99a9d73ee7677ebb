#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>

#include "tests/energy/simulation.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::energy {
namespace {

using test::MeterKind;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Optional;

class MeteredLoop : public testing::Test {
 protected:
  Loop run(MeterKind kind, const std::function<void()>& call) {
    test::SimulatedMeter meter{machine, machine.board, std::move(kind)};
    return meter_loop({&meter}, call, {}, machine);
  }

  Draw steady(MeterKind kind) {
    return run(std::move(kind), [&] { machine.spend(3, 300); }).draws.at(0);
  }

  double now() { return machine.now().count(); }

  test::Machine machine;
};

TEST_F(MeteredLoop, FindsThePeriodAndCountsFromTickToTick) {
  // Read at the loop's ends instead, a period of 700 ms would be off by up to a third.
  for (const int period : {20, 100, 700}) {
    const auto draw = steady({.period = period});
    EXPECT_THAT(draw.counter_watts, Optional(DoubleNear(300, 1e-6))) << period;
    EXPECT_THAT(draw.integrated_watts, Optional(DoubleNear(300, 1e-6))) << period;
    EXPECT_EQ(draw.period, Milliseconds{period});
  }
}

TEST_F(MeteredLoop, IsWithinOnePercentWhereTicksDriftAgainstTheReadings) {
  for (const int period : {1, 7, 33, 97, 253}) {
    EXPECT_NEAR(steady({.period = period}).watts(), 300, 3) << period;
  }
}

TEST_F(MeteredLoop, LastsForTenTicksOfASlowCounter) {
  const auto loop = run({.period = 1000}, [&] { machine.spend(5, 300); });
  EXPECT_EQ(loop.call.count(), 5);
  EXPECT_GE(loop.calls * 5, 9000);
}

TEST_F(MeteredLoop, GivesTheEnergyOfUnevenCallsShortOrLong) {
  for (const int third : {1, 11, 130, 2500}) {
    const auto loop = run({}, [&] {
      machine.spend(third, 500);
      machine.spend(2 * third, 200);
    });
    const auto& draw = loop.draws.at(0);
    EXPECT_EQ(loop.call.count(), 3 * third);
    // Ticks miss a whole number of calls by under one tick, or one burst if that is shorter, and
    // meanwhile the power is at most 200 W off its mean.
    const double bound =
        200.0 * std::min(100, third) / (static_cast<double>(loop.calls) * 3 * third);
    EXPECT_NEAR(draw.watts(), 300, bound) << third;
    EXPECT_THAT(draw.integrated_watts, Optional(DoubleNear(300, std::max(bound, 3.0)))) << third;
    EXPECT_EQ(draw.peak_watts, 500) << third;
  }
}

TEST_F(MeteredLoop, LeavesOutTheTimeInWhichPowerRisesOrTheMeterLags) {
  for (const double lag : {0, 1000}) {
    const auto risen = now() + 400 + lag;
    const auto loop = run({.counter = false, .lag = Milliseconds{lag}},
                          [&] { now() < risen ? machine.spend(9, 600) : machine.spend(2, 300); });
    EXPECT_EQ(loop.call.count(), 2);
    EXPECT_NEAR(loop.draws.at(0).peak_watts, 300, 1e-6);
  }
}

TEST_F(MeteredLoop, ACounterAloneGivesAPeak) {
  const auto draw = run({.power = false, .period = 1}, [&] {
                      machine.spend(250, 500);
                      machine.spend(250, 100);
                    }).draws.at(0);
  EXPECT_FALSE(draw.integrated_watts);
  EXPECT_NEAR(draw.watts(), 300, 3);
  EXPECT_NEAR(draw.peak_watts, 500, 1e-6);
}

TEST_F(MeteredLoop, PowerIsIntegratedWhereNoCounterMoves) {
  for (const auto& draw :
       {steady({.counter = false}), steady({.fault = [](auto& reading) { reading.joules = 5; }})}) {
    EXPECT_EQ(draw.failure, "");
    EXPECT_FALSE(draw.counter_watts);
    EXPECT_NEAR(draw.watts(), 300, 1e-6);
  }
}

TEST_F(MeteredLoop, ADeadMeterIsAFailureAndNotZero) {
  EXPECT_THAT(steady({.power = false, .fault = [](auto& reading) { reading.joules = 0; }}).failure,
              HasSubstr("stands still"));
  EXPECT_THAT(steady({.counter = false, .fault = [](auto& reading) { reading.watts = 0; }}).failure,
              HasSubstr("no power"));
}

TEST_F(MeteredLoop, ACounterThatStopsOrIsResetHalfWayIsAFailure) {
  const auto jumping_to = [&](double joules) {
    const auto fault = [this, joules, from = now() + 1500](auto& reading) {
      if (now() > from) reading.joules = joules;
    };
    return steady({.power = false, .fault = fault}).failure;
  };
  EXPECT_THAT(jumping_to(2e6), HasSubstr("stands still"));
  EXPECT_THAT(jumping_to(0), HasSubstr("backwards"));
}

TEST_F(MeteredLoop, AFailingMeterSpoilsOnlyItsOwnDraw) {
  const auto fault = [&](auto&) {
    if (now() > 1500) throw DeviceError{"lost"};
  };
  test::SimulatedMeter board{machine, machine.board, {.fault = fault}};
  test::SimulatedMeter host{machine, machine.host};
  const auto call = [&] { machine.spend(1, 300, 90); };
  const auto loop = meter_loop({&board, &host}, call, {}, machine);
  EXPECT_EQ(loop.draws.at(0).failure, "lost");
  EXPECT_NEAR(loop.draws.at(1).watts(), 90, 1e-6);
}

TEST_F(MeteredLoop, NotesThrottlingInTheCountedSpanOnly) {
  const auto draw = steady({.fault = [&](auto& reading) {
    if (now() == 100) reading.throttling = {"early"};
    if (now() == 1500) reading.throttling = {"power cap"};
  }});
  EXPECT_THAT(draw.throttling, testing::ElementsAre("power cap"));
}

class ConstantMeter final : public seam::Meter {
 public:
  [[nodiscard]] std::string name() const override { return "constant"; }
  seam::Reading read() override {
    ++readings;
    return {.watts = 42};
  }
  std::atomic<int> readings = 0;
};

TEST(RealClock, ReadsTheMeterDuringACallAndPassesOnItsError) {
  Clock clock;
  ConstantMeter meter;
  const LoopRule rule{.settling{}, .duration{}, .pause = Milliseconds{1}};
  const auto call = [&] {
    for (const int before = meter.readings; meter.readings < before + 2;) clock.sleep(rule.pause);
  };
  EXPECT_NEAR(meter_loop({&meter}, call, rule, clock).draws.at(0).watts(), 42, 1e-6);
  const auto failing = [] { throw DeviceError{"lost"}; };
  EXPECT_TRUE(test::throws<DeviceError>([&] { meter_loop({&meter}, failing, rule, clock); }));
}

}  // namespace
}  // namespace crosskern::energy
