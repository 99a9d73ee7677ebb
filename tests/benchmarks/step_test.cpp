// The parts of `compare turbulence`: its data, its check and its job.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/devices.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"
#include "workloads/turbulence/benchmark/data.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::bench {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::Lt;

/// A synthetic step under option 1, with the CPU backend's results.
struct Step : ColumnData {
  Step(std::size_t nz, std::size_t nx, std::size_t ny)
      : ColumnData{synthetic_step(nz, nx, ny, Closure::mellor_yamada)} {
    routines = reference::Routines::of_step(input.settings);
    const auto out = [&](reference::Output output) -> Array<float> {
      return outputs.at(output) = input.tke_tendency;
    };
    auto fields = input.step_inputs();
    fields.vertical_momentum = out(reference::vertical_momentum);
    fields.vertical_tke = out(reference::vertical_tke);
    fields.tke_tendency = out(reference::tke_tendency);
    fields.vertical_deformation = out(reference::vertical_deformation);
    fields.buoyancy = out(reference::buoyancy);
    Context context{"cpu"};
    TurbulenceStep{context, input.grid(), input.settings, input.base()}.run(fields);
  }

  /// Of the active cells.
  template <class Holds>
  [[nodiscard]] double share(Holds holds) const {
    double active = 0;
    double holding = 0;
    for (std::size_t cell = 0; cell < input.cells(); ++cell) {
      if (outputs[reference::vertical_tke][cell] < 0) continue;
      ++active;
      holding += holds(cell) ? 1 : 0;
    }
    return holding / active;
  }

  /// E0 > E, with the mixing length taken from the TKE's coefficient.
  [[nodiscard]] bool grows(std::size_t cell) const {
    const double energy = 2.0 * input.tke[cell];
    const double length =
        outputs[reference::vertical_tke][cell] / (0.2 * std::sqrt(energy) * input.density[cell]);
    const double shear = outputs[reference::vertical_deformation][cell];
    const double buoyancy = outputs[reference::buoyancy][cell];
    const double r = std::min(buoyancy / shear, 0.19);
    const double flux =
        std::min(0.6588 * (r + 0.1776 - std::sqrt(r * (r - 0.3221) + 0.03156)), 0.16);
    const double heat = 2.583 * (flux - 0.1912) / (flux - 1);
    const double momentum = 0.759 * (flux - 0.2341) / (flux - 0.2231) * heat;
    return 16.6 * length * length * (momentum * shear - heat * buoyancy) > energy;
  }
};

TEST(SyntheticStep, TakesEachBranchOftenAtAnyHeight) {
  for (const std::size_t nz : {19, 45, 300}) {
    const Step step{nz, 20, 16};
    const auto& buoyancy = step.outputs[reference::buoyancy];
    EXPECT_THAT(step.share([&](auto cell) { return buoyancy[cell] < 0; }),
                AllOf(Gt(0.05), Lt(0.5)));
    EXPECT_THAT(step.share([&](auto cell) { return step.grows(cell); }), AllOf(Gt(0.25), Lt(0.75)));
  }
}

TEST(StepCheck, FindsOneSpoiltCell) {
  Step step{19, 7, 6};
  ASSERT_TRUE(step.check().right);
  const auto spoilt = [&](reference::Output output, std::size_t cell, float value) {
    auto copy = step;
    copy.outputs.at(output)[cell] = value;
    return copy.check();
  };
  constexpr std::size_t inner = 19 * (7 * 2 + 3) + 2;
  const float right = step.outputs[reference::vertical_momentum][inner];
  EXPECT_FALSE(spoilt(reference::vertical_momentum, inner, right * 1.01F).right);
  EXPECT_FALSE(spoilt(reference::tke_tendency, inner, step.input.tke_tendency[inner]).right);
  EXPECT_FALSE(spoilt(reference::tke_tendency, 0, -9999).right);
  const auto overwritten = spoilt(reference::vertical_momentum, 0, 0);
  EXPECT_FALSE(overwritten.right);
  EXPECT_GT(overwritten.error, 1);

  step.input.density[inner] = 3e38F;
  EXPECT_THROW(std::ignore = step.check(), InputError);
}

TEST(StepCheck, FindsANanInAColumnThatTheReferenceSkips) {
  Step step{45, 71, 70};
  ASSERT_EQ(step.column_stride(), 2U);
  step.outputs[reference::vertical_tke][45 * 73 + 5] = NAN;
  EXPECT_FALSE(step.check().right);
}

TEST(StepCheck, TakesColumnsOfEveryRowAndOtherOnesInTheNext) {
  ColumnData data{.routines = {.strain = true}};
  for (const std::size_t nx : {3, 30, 1024, 1360}) {
    data.input.set_grid({.nz = 45, .nx = nx, .ny = 1480});
    EXPECT_LE(3 * data.column_stride(), nx);
    EXPECT_EQ(std::gcd(data.column_stride(), nx), 1U);
  }
}

using StepJob = test::DeviceTest;

TEST_P(StepJob, IsRightOnPinnedArraysAndAddsNoWaitWhereItCopies) {
  const auto benchmark = step_benchmark({.size = {12, 9, 8}});
  benchmark.prepare(device());
  auto as_gpu = device();
  as_gpu.type = DeviceType::gpu;
  const auto row = benchmark.variants(as_gpu, Scenario::warm).back();
  ASSERT_TRUE(row.pinned);
  const auto job = row.setup(context(), Scenario::warm);
  job.poison();
  EXPECT_FALSE(job.check().right);
  job.run();
  const auto check = job.check();
  EXPECT_TRUE(check.right);
  EXPECT_GT(check.error, 0);
  EXPECT_EQ(job.overlaps, !device().addresses_host_memory);
}

CROSSKERN_TEST_ON(StepJob, test::devices());

}  // namespace
}  // namespace crosskern::bench
