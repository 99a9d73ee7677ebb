// The step's coefficient for chemical tracers, against a plain loop in double precision.

#include <cmath>
#include <utility>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/workloads/turbulence_harness.hpp"
#include "workloads/turbulence/chain_kernels.hpp"

namespace crosskern::test {
namespace {

constexpr float kept = -5;

struct TracerResults {
  Results others;
  std::vector<float> tracer;
};

TracerResults run_step(Context& context, const TurbulenceCase& problem, TracerAdvection advection,
                       Place place, const OutputSet& others = ~OutputSet{}) {
  FieldSet set{context, problem, {{place}, others}};
  GuardedArray tracer{context, std::vector(problem.cells(), kept), place};
  auto fields = set.step();
  fields.horizontal_tracer = tracer.array();
  TurbulenceStep{context, problem.grid(), problem.settings, set.base(), advection}.run(fields);
  return {set.results(), tracer.values()};
}

/// Takes the step's own deformation, which agrees() judges against the reference.
testing::AssertionResult follows_formula(const TurbulenceCase& problem, TracerAdvection advection,
                                         const TracerResults& results) {
  const auto& settings = problem.settings;
  const auto& active = problem.active;
  const double strength =
      (advection == TracerAdvection::monotonic ? 0.01 : 0.1) * std::abs(settings.floor_strength);
  std::size_t on_floor = 0;
  std::size_t above_floor = 0;
  for (std::size_t cell = 0; cell < problem.cells(); ++cell) {
    const std::size_t column = cell / problem.nz;
    const std::size_t k = cell % problem.nz + 1;
    const std::size_t i = column % problem.nx + 1;
    const std::size_t j = column / problem.nx + 1;
    double expected = settings.fill.value_or(kept);
    if (i >= active.first_x && i <= active.last_x && j >= active.first_y && j <= active.last_y &&
        std::cmp_greater_equal(k, problem.lowest_level[column]) && k < problem.nz) {
      const double area = std::pow(problem.inverse_spacing_x[column], -2);
      const double floor = strength * 0.075 * std::pow(area, 0.666667);
      const double sheared = std::pow(settings.horizontal_constant, 2) * area *
                             std::sqrt(results.others[Output::horizontal_deformation][cell]);
      ++(sheared > floor ? above_floor : on_floor);
      expected = problem.density[cell] * std::max(floor, sheared);
    }
    if (std::abs(results.tracer[cell] - expected) <= 3e-6 * std::abs(expected)) continue;
    return testing::AssertionFailure()
           << "(" << k << ", " << i << ", " << j << ") is " << results.tracer[cell] << ", not "
           << expected << ": " << describe(problem);
  }
  return testing::AssertionResult{on_floor > 0 && above_floor > 0} << "a branch was not reached";
}

class TurbulenceTracer : public DeviceTest {
 protected:
  void TearDown() override { turbulence::forced_strips.reset(); }

  /// The floor has a map, which the tracers must not take.
  TurbulenceCase draw(const Physics& physics, const GridSize& size) {
    auto problem = random_case(random, Routine::step, physics, size);
    problem.settings.floor_strength = -1.2F;
    return problem;
  }

  /// With each advection, from the device and in slabs, with kept cells and with a fill.
  static void check(Context& on, TurbulenceCase problem, std::optional<float> second_fill = -7.F) {
    const auto whole = run_step(on, problem, TracerAdvection::standard, Place::device);
    EXPECT_TRUE(agrees(problem, whole.others));
    EXPECT_TRUE(follows_formula(problem, TracerAdvection::standard, whole));

    problem.settings.fill = second_fill;
    problem.settings.slab_rows = 2;
    const auto slabs = run_step(on, problem, TracerAdvection::monotonic, Place::shifted_host);
    EXPECT_TRUE(agrees(problem, slabs.others));
    EXPECT_TRUE(follows_formula(problem, TracerAdvection::monotonic, slabs));
  }

  static std::vector<Physics> some_physics() {
    return is_pocl(device()) ? std::vector<Physics>{{}} : main_physics();
  }

  static constexpr GridSize small{19, 11, 9};
  Random random{23};
};

TEST_P(TurbulenceTracer, FollowsTheFormulaUnderEachClosure) {
  for (const auto& physics : some_physics()) check(context(), draw(physics, small));
}

TEST_P(TurbulenceTracer, ComesFromPrebuiltKernels) {
  if (device().dialect != Dialect::cuda) GTEST_SKIP() << "only CUDA has them";
  auto own = open({.prebuilt = true});
  for (const auto& physics : main_physics()) check(own, draw(physics, small));
}

TEST_P(TurbulenceTracer, ComesFromStrips) {
  if (device().dialect == Dialect::host) GTEST_SKIP() << "the CPU backend has no strips";
  auto timed = open({.timing = Timing::device});
  turbulence::forced_strips = {.rows = 3};
  check(timed, draw({}, {19, 41, 9}), std::nullopt);
  if (device().type == DeviceType::gpu) {
    check(timed, draw({Closure::isotropic, Buoyancy::moist, 3, true}, {45, 23, 12}));
    turbulence::forced_strips = {.rows = 5, .is_portable = true};
    check(timed, draw({Closure::anisotropic}, {45, 23, 12}), std::nullopt);
  }
  EXPECT_EQ(timed.phases().kernels.count("chain"), 0U);
}

// These columns are too tall for strips, and so take tiles that are made for the grid.
TEST_P(TurbulenceTracer, ComesFromTheTilesOfALargeGrid) {
  if (device().type != DeviceType::gpu) GTEST_SKIP() << "this compiles a kernel of its own";
  const auto problem = draw({}, {600, 43, 41});
  const auto results = run_step(context(), problem, TracerAdvection::standard, Place::device);
  EXPECT_TRUE(follows_formula(problem, TracerAdvection::standard, results));
}

TEST_P(TurbulenceTracer, NeedsNoOtherOutputAndGetsItsBoundaries) {
  auto problem = draw({}, small);
  auto apart = run_step(context(), problem, TracerAdvection::standard, Place::host).tracer;
  problem.settings.boundaries = DomainEdges{.east = false};
  Klbnd{context(), problem.grid(), problem.settings}.run(apart, problem.density);
  const auto together = run_step(context(), problem, TracerAdvection::standard, Place::host, {});
  EXPECT_TRUE(same_bits(together.tracer, apart));
}

TEST_P(TurbulenceTracer, ReadsTheGridInActiveColumnsOnly) {
  auto problem = draw({}, small);
  problem.inverse_spacing_x.front() = 0;
  const auto results = run_step(context(), problem, TracerAdvection::standard, Place::host);
  EXPECT_TRUE(follows_formula(problem, TracerAdvection::standard, results));
}

TEST_P(TurbulenceTracer, IsRefusedByAStepWithoutAnAdvection) {
  const auto problem = draw({}, small);
  std::vector<float> tracer(problem.cells());
  auto fields = problem.step_inputs();
  fields.horizontal_tracer = tracer;
  TurbulenceStep step{context(), problem.grid(), problem.settings, problem.base()};
  EXPECT_TRUE(throws<InputError>([&] { step.run(fields); }, {"horizontal_tracer needs"}));
}

CROSSKERN_TEST_ON(TurbulenceTracer, devices());

}  // namespace
}  // namespace crosskern::test
