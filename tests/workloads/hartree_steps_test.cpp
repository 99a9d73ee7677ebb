// What the solver makes of a mesh's steps, unless the cutoff is stated: uneven ones and sheared
// ones.
#include <cmath>
#include <numeric>

#include "crosskern/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/workloads/engines.hpp"
#include "tests/workloads/hartree_harness.hpp"

namespace crosskern::test {
namespace {

Matrix3 box(double a, double b, double c) { return {{{a, 0, 0}, {0, b, 0}, {0, 0, c}}}; }

/// A field on a mesh, whose cell can be sheared with no change to its points.
struct Sampled {
  Matrix3 cell;
  Mesh mesh;
  Field values;

  /// Adds `count` steps of the axis `by` to the step of `axis`.
  [[nodiscard]] Sampled sheared(std::size_t axis, std::size_t by, long count) const {
    Sampled result = *this;
    const double vectors = static_cast<double>(count) * static_cast<double>(mesh[axis]) /
                           static_cast<double>(mesh[by]);
    EXPECT_EQ(vectors, std::round(vectors));
    for (std::size_t c = 0; c < 3; ++c) result.cell[axis][c] += vectors * cell[by][c];
    const auto length = static_cast<long>(mesh[by]);
    for (std::size_t at = 0; at < values.size(); ++at) {
      auto j = coordinates(mesh, at);
      j[by] = ((j[by] + count * j[axis]) % length + length) % length;
      result.values[at] = values[j[0] + mesh[0] * (j[1] + mesh[1] * j[2])];
    }
    return result;
  }
};

using HartreeSteps = EngineTest;

TEST_P(HartreeSteps, ThatAreUnevenKeepEveryWave) {
  const auto cell = box(3, 3, 40);
  const std::vector<Wave> waves{{{1, 0, 0}}, {{5, -4, 1}, 2, 0.3}};
  for (const auto precision : precisions(device())) {
    const auto solution = solve_once(context(), {.cell = cell, .mesh = small_mesh, .fft = fft()},
                                     precision, density_of(small_mesh, waves));
    EXPECT_FALSE(solution.result.cutoff);
    EXPECT_TRUE(matches(solution, solution_of(cell, small_mesh, waves), bound(precision)));
  }
}

// Noise has weight on the Nyquist planes, which must be those of the reduced basis too.
TEST_P(HartreeSteps, ThatAreShearedGiveTheReducedBasissResult) {
  const Matrix3 oblique{{{5, 0, 0}, {1.1, 5.2, 0}, {-0.9, 1.3, 7}}};
  const auto shear = [](const Sampled& field) { return field.sheared(1, 0, 9).sheared(2, 1, -3); };
  const auto noise = Random{3}.reals<double>(points(small_mesh), -0.4, 0.6);
  for (const bool cutoff : {true, false}) {
    auto expected = direct_solution({.cell = oblique, .mesh = small_mesh, .cutoff = cutoff}, noise);
    expected.potential = shear({oblique, small_mesh, expected.potential}).values;
    const auto density = shear({oblique, small_mesh, noise});
    HartreeOptions options{.cell = density.cell, .mesh = small_mesh, .fft = fft()};
    if (!cutoff) options.cutoff = false;
    for (const auto precision : precisions(device())) {
      const auto solution = solve_once(context(), options, precision, density.values);
      EXPECT_EQ(solution.result.cutoff, cutoff);
      EXPECT_TRUE(matches(solution, expected, bound(precision))) << precision << ' ' << cutoff;
    }
  }
}

CROSSKERN_TEST_ON_ENGINES(HartreeSteps);

// The rest is the host's work, and plans many meshes.

Solution on_cpu(const HartreeOptions& options, const Field& density) {
  Context cpu{"cpu"};
  return solve_once(cpu, options, Precision::binary64, density);
}

TEST(HartreeCutoff, AppliesUpToStepsOfOneAndAHalfTimesAndWhereStated) {
  const auto applies = [](double height, std::optional<bool> stated = {}) {
    return on_cpu({.cell = box(4, 4, height), .mesh = {4, 4, 4}, .cutoff = stated}, Field(64))
        .result.cutoff;
  };
  EXPECT_TRUE(applies(6));
  EXPECT_TRUE(applies(2.7));
  EXPECT_FALSE(applies(6.01));
  EXPECT_FALSE(applies(2.6));
  EXPECT_TRUE(applies(60, true));
  EXPECT_FALSE(applies(4, false));
}

TEST(HartreeCutoff, FollowsANewCell) {
  Context cpu{"cpu"};
  const Mesh mesh{8, 8, 8};
  const auto density = Random{4}.reals<double>(points(mesh), 0, 1);
  HartreeSolver<double> solver{cpu, {.cell = box(4, 4, 4), .mesh = mesh}};
  Field potential(density.size());
  for (const double height : {20.0, 5.0, 9.0}) {
    solver.set_cell(box(4, 4, height));
    const auto expected =
        direct_solution({.cell = box(4, 4, height), .mesh = mesh, .cutoff = height < 6}, density);
    EXPECT_TRUE(matches({solver.solve(density, potential), potential}, expected, 1e-12));
  }
}

// With sizes that share no factor, the points are no mesh of any reduced basis.
TEST(HartreeShear, LeavesLongWavesTheirClosedFormOnAnyMesh) {
  Random random{5};
  for (int trial = 0; trial < 60; ++trial) {
    const Mesh mesh{random.integer(11, 20), random.integer(11, 20), trial % 4 == 0 ? 1UL : 13UL};
    const auto first = static_cast<long>(random.integer(3, 12)) * (random.flip() ? 1 : -1);
    const long second = trial % 4 == 1 ? 5 : 0;
    auto cell = box(0.4 * static_cast<double>(mesh[0]), 0.4 * static_cast<double>(mesh[1]), 5.2);
    cell[2][1] += static_cast<double>(second) * cell[1][1];
    cell[1][0] += static_cast<double>(first) * cell[0][0];
    // In the upright box, these frequencies are (2, -1, 0) and (1, 2, 0).
    const std::vector<Wave> waves{{{2, 2 * first - 1, -second}, 1, 0.4},
                                  {{1, first + 2, 2 * second}, 0.7}};
    EXPECT_TRUE(matches(on_cpu({.cell = cell, .mesh = mesh}, density_of(mesh, waves)),
                        solution_of(cell, mesh, waves), 1e-12))
        << testing::PrintToString(std::tuple{mesh, first, second});
  }
}

TEST(HartreeShear, HoldsForASlab) {
  const Sampled upright{
      {{{5, 0, 0}, {1.1, 5.2, 0}, {0, 0, 4}}}, {6, 6, 5}, Random{6}.reals<double>(180, 0.5, 1)};
  auto expected = direct_solution(
      {.cell = upright.cell, .mesh = upright.mesh, .boundary = Boundary::slab}, upright.values);
  expected.potential =
      Sampled{upright.cell, upright.mesh, expected.potential}.sheared(0, 1, 7).values;
  const auto [cell, mesh, density] = upright.sheared(0, 1, 7);
  EXPECT_TRUE(matches(on_cpu({.cell = cell, .mesh = mesh, .boundary = Boundary::slab}, density),
                      expected, 1e-12));
}

TEST(HartreeShear, IsRefusedByNameBeyondTheFrequenciesThatFit) {
  const HartreeOptions options{.cell = {{{1, 0, 0}, {1e7, 1, 0}, {0, 0, 1}}}, .mesh = {4, 4, 4}};
  EXPECT_TRUE(throws<Unsupported>([&] { on_cpu(options, Field(64)); }, {"sheared"}));
}

}  // namespace
}  // namespace crosskern::test
