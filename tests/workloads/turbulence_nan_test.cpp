// A NaN in a field reaches the outputs that depend on it, and no others.

#include <bit>

#include "tests/support/devices.hpp"
#include "tests/workloads/turbulence_harness.hpp"

namespace crosskern::test {
namespace {

using Case = TurbulenceCase;
using Field = std::vector<float> Case::*;

constexpr GridSize small_size{8, 5, 5};

std::vector<Named<Field>> every_field() {
  std::vector fields(case_inputs.begin(), case_inputs.end());
  fields.push_back({"tke_tendency", &Case::tke_tendency});
  fields.push_back({"coefficient", &Case::coefficient});
  return fields;
}

/// Every routine in each of its forms, and the steps.
std::vector<Case> every_form(Random& random) {
  auto cases = every_kind(random, small_size);
  for (const auto& variant : all_variants())
    cases.push_back(random_case(random, variant, small_size));
  for (const int level : {0, 1, 2, 3}) {
    cases.push_back(random_case(random, Routine::bruvais,
                                {Closure::mellor_yamada, Buoyancy::moist, level}, small_size));
  }
  for (const bool grounded : {false, true}) {
    cases.push_back(random_case(random, Routine::tkemy, {}, small_size));
    cases.back().settings.grounded = grounded;
    std::ranges::fill(cases.back().lowest_level, 2);
    for (std::size_t cell = 0; cell < cases.back().cells(); cell += 3) cases.back().tke[cell] = 0;
  }
  auto& bounded = cases.emplace_back(random_case(random, Routine::step, {}, small_size));
  bounded.klbnd = true;
  bounded.settings.boundaries = {.west = false, .south = false};
  bounded.settings.fill = -7.F;
  return cases;
}

bool same(float a, float b) {
  return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

Case with(Case problem, Field field, std::size_t cell, float value) {
  (problem.*field)[cell] = value;
  return problem;
}

/// `found` must be NaN just where `expected` is, and elsewhere have the bits of `clean`. So no cell
/// in which `moved` differs from `clean` may be spared.
testing::AssertionResult spreads_as(const Results& found, const Results& expected,
                                    const Results& clean, const Results& moved) {
  for (std::size_t output = 0; output < found.size(); ++output) {
    for (std::size_t cell = 0; cell < found[output].size(); ++cell) {
      const float value = found[output][cell];
      const float before = clean[output][cell];
      const bool depends = std::isnan(expected[output][cell]);
      if (depends ? std::isnan(value) : same(value, before) && same(moved[output][cell], before)) {
        continue;
      }
      return testing::AssertionFailure()
             << step_outputs[output].name << ", cell " << cell << " is " << value << ", and "
             << expected[output][cell] << " is expected; it was " << before << ", and "
             << moved[output][cell] << " with another number";
    }
  }
  return testing::AssertionSuccess();
}

std::size_t count_nan(const Results& results) {
  std::size_t count = 0;
  for (const auto& field : results) {
    count += std::ranges::count_if(field, [](float value) { return std::isnan(value); });
  }
  return count;
}

class TurbulenceNan : public DeviceTest {
 protected:
  /// At each level of each field, in the middle column, which is active, and in one more.
  void check(Context& own, const Case& problem) {
    const auto clean = run(own, problem);
    std::size_t reached = 0;
    for (const auto& [name, field] : every_field()) {
      for (std::size_t trial = 0; trial < 2 * problem.nz && !(problem.*field).empty(); ++trial) {
        const auto& active = problem.active;
        const auto middle = (active.first_y + active.last_y - 2) / 2 * problem.nx +
                            (active.first_x + active.last_x - 2) / 2;
        const auto column =
            trial % 2 == 0 ? middle : random.integer(0, problem.nx * problem.ny - 1);
        const auto cell = column * problem.nz + trial / 2;
        const auto spoilt = with(problem, field, cell, random.flip() ? NAN : -NAN);
        const float other = (problem.*field)[cell] * (random.flip() ? 0.8F : 1.25F) + 1e-5F;
        const auto found = run(own, spoilt);
        ASSERT_TRUE(spreads_as(found, reference_results(spoilt), clean,
                               run(own, with(problem, field, cell, other))))
            << "NaN in " << name << ", cell " << cell << ": " << describe(problem);
        reached += count_nan(found);
      }
    }
    EXPECT_GT(reached, 0U) << describe(problem);
  }

  Random random{17};
};

TEST_P(TurbulenceNan, ReachesWhatDependsOnItAndNothingElse) {
  for (const auto& problem : every_form(random)) check(context(), problem);
}

TEST_P(TurbulenceNan, DoesSoInTheOtherMathModes) {
  if (device().dialect == Dialect::host) GTEST_SKIP() << "the CPU backend has one mode";
  auto cases = every_form(random);
  std::vector modes{Math::fast, Math::strict};
  if (device().type == DeviceType::cpu) {
    // Each kernel takes seconds to compile there, and the rest hold every formula.
    modes.pop_back();
    std::erase_if(cases, [](const Case& each) { return each.strain && each.settings.ice; });
  }
  for (const auto math : modes) {
    auto own = open({.math = math});
    SCOPED_TRACE(own.compiler_flags());
    for (const auto& problem : cases) check(own, problem);
  }
}

TEST_P(TurbulenceNan, InThetaTakesAllMixingOfItsCellAndOfThoseBesideIt) {
  for (const auto closure : {Closure::anisotropic, Closure::isotropic}) {
    auto problem = random_case(random, Routine::step, {closure}, small_size);
    std::ranges::fill(problem.lowest_level, 2);
    constexpr std::size_t cell = 12 * small_size.nz + 4;
    problem.potential_temperature[cell] = NAN;
    for (const auto& results : {run(context(), problem), run_routines(context(), problem)}) {
      for (const auto output : {Output::vertical_momentum, Output::vertical_scalar,
                                Output::richardson, Output::buoyancy}) {
        for (std::size_t at = 0; at < problem.cells(); ++at) {
          EXPECT_EQ(std::isnan(results[output][at]), at + 1 >= cell && at <= cell + 1) << at;
        }
      }
    }
  }
}

TEST_P(TurbulenceNan, UnderTheIceLeavesCloudsUnknownUpToTheFirstFrozenLevel) {
  auto problem = random_case(random, Routine::bruvais, icy, {12, 3, 3});
  problem.active = {2, 2, 2, 2};
  std::ranges::fill(problem.lowest_level, 2);
  std::ranges::fill(problem.exner_perturbation, 0.F);
  std::ranges::fill(problem.base_exner, 1004.F);
  std::ranges::fill(problem.cloud_water, 1e-4F);
  constexpr std::size_t column = 4 * 12;
  for (std::size_t k = 0; k < 12; ++k)
    problem.potential_temperature[column + k] = k == 8 ? 250 : 270;
  problem.exner_perturbation[column + 3] = NAN;
  problem.cloud_water[column + 6] = 0;
  const auto buoyancy = run(context(), problem)[Output::buoyancy];
  std::string unknown;
  for (std::size_t k = 0; k < 12; ++k) unknown += std::isnan(buoyancy[column + k]) ? 'x' : '.';
  EXPECT_EQ(unknown, "..xxxx.x....");
}

TEST_P(TurbulenceNan, SpreadsAlikeInTheKernelsMadeForALargeGrid) {
  if (device().type == DeviceType::cpu) GTEST_SKIP() << "this compares a GPU with the CPU backend";
  Context cpu{"cpu"};
  for (const auto& physics : {icy, Physics{Closure::anisotropic}, Physics{Closure::isotropic}}) {
    const auto problem = random_case(random, Routine::step, physics, {45, 160, 150});
    auto spoilt = problem;
    for (const auto& each : every_field()) {
      auto& values = spoilt.*each.member;
      for (int count = 0; count < 100 && !values.empty(); ++count) {
        values[random.integer(0, values.size() - 1)] = NAN;
      }
    }
    const auto clean = run(context(), problem);
    EXPECT_TRUE(spreads_as(run(context(), spoilt), run(cpu, spoilt), clean, clean));
  }
}

CROSSKERN_TEST_ON(TurbulenceNan, devices());

}  // namespace
}  // namespace crosskern::test
