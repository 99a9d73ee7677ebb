// The parts of `compare turbulence`: its data, its check and its rows.
#include <gmock/gmock.h>

#include <numeric>

#include "compare/engine/memory.hpp"
#include "compare/results/text/offload.hpp"
#include "bench/compare/step_check.hpp"
#include "compare/engine/trial.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"
#include "crosskern/error.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::bench {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

/// A synthetic step under option 1, with the CPU backend's results.
struct Step {
  Step(std::size_t nz, std::size_t nx, std::size_t ny)
      : input{synthetic_step(nz, nx, ny, Closure::mellor_yamada)} {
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

  formats::TurbulenceCase input;
  StepOutputs outputs;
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
  ASSERT_TRUE(check_step(step.input, step.outputs).right);
  const auto spoilt = [&](reference::Output output, std::size_t cell, float value) {
    auto outputs = step.outputs;
    outputs.at(output)[cell] = value;
    return check_step(step.input, outputs);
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
  EXPECT_THROW(check_step(step.input, step.outputs), InputError);
}

TEST(StepCheck, FindsANanInAColumnThatTheReferenceSkips) {
  Step step{45, 71, 70};
  ASSERT_EQ(column_stride(step.input), 2U);
  step.outputs[reference::vertical_tke][45 * 73 + 5] = NAN;
  EXPECT_FALSE(check_step(step.input, step.outputs).right);
}

TEST(StepCheck, TakesColumnsOfEveryRowAndOtherOnesInTheNext) {
  formats::TurbulenceCase input;
  for (const std::size_t nx : {3, 30, 1024, 1360}) {
    input.set_grid({.nz = 45, .nx = nx, .ny = 1480});
    EXPECT_LE(3 * column_stride(input), nx);
    EXPECT_EQ(std::gcd(column_stride(input), nx), 1U);
  }
}

std::vector<Contender> rows_beside_the_cpu(Scenario scenario) {
  auto card = find_device("cpu");
  card.id = "opencl:0";
  card.type = DeviceType::gpu;
  card.dialect = Dialect::opencl;
  return contenders_for({Workload::turbulence}, scenario, {card, find_device("cpu")});
}

TEST(StepRows, AreSetAgainstAllCoresAndOne) {
  const auto contenders = rows_beside_the_cpu(Scenario::warm);
  ASSERT_EQ(contenders.size(), 4U);
  std::vector<Record> records;
  for (const double time : {8, 2, 4, 32}) {
    records.push_back({"", "", "", contenders[records.size()].label(), {}});
    records.back().samples_ms.assign(8, {time});
  }
  add_offload(contenders, records);
  EXPECT_THAT(offload_table(records),
              ElementsAre("speed-up over     cpu verdict cpu 1 core verdict",
                          "opencl:0        0.500  slower      4.000  faster",
                          "opencl:0 pinned 2.000  faster      16.00  faster"));
  EXPECT_EQ(contrast(contenders[1], contenders[0]), Contrast::memory);
  EXPECT_EQ(options_for({}, contenders[3], Scenario::warm).cpu_threads, 1U);
  EXPECT_EQ(rows_beside_the_cpu(Scenario::resident).size(), 3U);
}

TEST(StepRows, PinnedArraysNeedTheHostsMemoryAgain) {
  const auto refusals = admit(rows_beside_the_cpu(Scenario::warm), {.host = 6}, Scenario::warm, 10);
  EXPECT_FALSE(refusals[0].has_value());
  EXPECT_THAT(refusals[1], testing::Optional(HasSubstr("pinned")));
}

using StepTrial = test::DeviceTest;

TEST_P(StepTrial, IsRightOnPinnedArraysAndAddsNoWaitWhereItCopies) {
  const Task task{.workload = Workload::turbulence, .size = {12, 9, 8}};
  const auto problem = make_problem(task);
  const auto trial =
      make_trial(*problem, {.device = device(), .pinned = true}, Scenario::warm, open({}));
  trial->warm_up();
  EXPECT_GT(trial->max_error(), 0);
  EXPECT_EQ(trial->own_timing(), device().addresses_host_memory ? Timing::host : Timing::off);
}

CROSSKERN_TEST_ON(StepTrial, test::devices());

}  // namespace
}  // namespace crosskern::bench
