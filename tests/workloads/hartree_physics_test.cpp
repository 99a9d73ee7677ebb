// Beyond SIESTA's solver: no cutoff, isolated systems, slabs and the dipole correction.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random.hpp"
#include "tests/workloads/hartree_harness.hpp"

namespace crosskern::test {
namespace {

using std::numbers::pi;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Its base is oblique, and it is turned so that no vector lies along an axis.
constexpr Matrix3 upright_cell{{{2, 3, 6}, {4, -4.5, 5}, {6, 2, -3}}};

/// Its third vector leans, and its height is 40.
constexpr Matrix3 leaning_cell{{{5, 0, 0}, {-2, 4, 0}, {3, -1, 40}}};
constexpr Matrix3 tall_cell{{{5, 0, 0}, {-2, 4, 0}, {0, 0, 40}}};
constexpr Mesh tall_mesh{3, 4, 160};  // Its sphere would cut into a sheet's waves
constexpr double base_area = 20;

Field noise(const Mesh& mesh) { return Random{12}.reals<double>(points(mesh), -0.4, 0.6); }

template <class Function>
Field sampled(const Mesh& mesh, Function at_fractions) {
  Field values(points(mesh));
  auto* value = values.data();
  const auto part = [&](std::size_t j, std::size_t axis) {
    return static_cast<double>(j) / static_cast<double>(mesh[axis]);
  };
  for (std::size_t k = 0; k < mesh[2]; ++k) {
    for (std::size_t j = 0; j < mesh[1]; ++j) {
      for (std::size_t i = 0; i < mesh[0]; ++i) {
        *value++ = at_fractions(part(i, 0), part(j, 1), part(k, 2));
      }
    }
  }
  return values;
}

/// A Gaussian sheet in a cell of height 40.
struct Sheet {
  static constexpr double width = 0.8;
  double charge;
  double z;

  [[nodiscard]] double offset(double fraction) const {
    return std::remainder(40 * fraction - z, 40);
  }
  [[nodiscard]] double density(double fraction) const {
    return charge / base_area * std::exp(-std::pow(offset(fraction) / width, 2) / 2) /
           (width * std::sqrt(2 * pi));
  }
  /// With no images, at the distance `d`.
  [[nodiscard]] double potential(double d, double spread = width) const {
    const double t = d / (spread * std::numbers::sqrt2);
    return -4 * pi * charge / base_area *
           (d * std::erf(t) + spread * std::sqrt(2 / pi) * std::exp(-t * t));
  }
};

Field layered(const std::vector<Sheet>& sheets) {
  return sampled(tall_mesh, [&](double, double, double z) {
    double sum = 0;
    for (const auto& sheet : sheets) sum += sheet.density(z);
    return sum;
  });
}

class HartreePhysics : public DeviceTest {
 protected:
  /// Calls `check(solver, bound)` in each precision.
  template <class Check>
  static void in_each_precision(const HartreeOptions& options, Check check) {
    for (const auto precision : precisions(device())) {
      SCOPED_TRACE(precision);
      AnySolver solver{context(), options, precision};
      check(solver, bound(precision));
    }
  }

  static void expect_reference(const HartreeOptions& options) {
    const auto density = noise(options.mesh);
    const auto expected = direct_solution(options, density);
    in_each_precision(options, [&](AnySolver& solver, double limit) {
      EXPECT_TRUE(matches(solver.solve(density), expected, limit))
          << testing::PrintToString(options.cell)
          << (options.cutoff == false ? " with no cutoff" : "");
    });
  }

  static AnySolver widest(const HartreeOptions& options) {
    return {context(), options, precisions(device()).front()};
  }
};

TEST_P(HartreePhysics, WithNoCutoffAWaveInTheCornerCounts) {
  const std::vector<Wave> wave{{{5, -5, 7}, 0.7, 0.4}};
  in_each_precision({.cell = triclinic_cell, .mesh = small_mesh, .cutoff = false},
                    [&](AnySolver& solver, double limit) {
                      EXPECT_TRUE(matches(solver.solve(density_of(small_mesh, wave)),
                                          solution_of(triclinic_cell, small_mesh, wave), limit));
                    });
}

TEST_P(HartreePhysics, WithNoCutoffBothSlotsOfANyquistPairCount) {
  // The slots (6, -3, 0) and (6, 3, 0) have G^2 = (12 pi / 5)^2 and 7/3 of that.
  const double kernel = 4 * pi / std::pow(12 * pi / 5, 2) * (1 + 3.0 / 7);
  in_each_precision(
      {.cell = hexagonal_cell, .mesh = small_mesh, .cutoff = false},
      [&](AnySolver& solver, double limit) {
        const auto solution = solver.solve(density_of(small_mesh, {Wave{{6, -3, 0}}}));
        EXPECT_TRUE(
            near(solution.potential, density_of(small_mesh, {Wave{{6, -3, 0}, kernel}}), limit));
        EXPECT_TRUE(near({solution.result.energy}, {kernel * volume(hexagonal_cell) / 4}, limit));
      });
}

TEST_P(HartreePhysics, NoiseInSkewedCellsMatchesThePlainSums) {
  expect_reference({.cell = triclinic_cell, .mesh = small_mesh, .cutoff = false});
  auto nearly_upright = hexagonal_cell;
  nearly_upright[2][0] = 4e-5;
  for (const bool cutoff : {true, false}) {
    for (const auto& cell : {upright_cell, nearly_upright}) {
      expect_reference(
          {.cell = cell, .mesh = small_mesh, .boundary = Boundary::slab, .cutoff = cutoff});
    }
    expect_reference({.cell = triclinic_cell,
                      .mesh = {4, 3, 5},
                      .boundary = Boundary::isolated,
                      .cutoff = cutoff});
  }
}

// With a base 10^4 times as wide as the cell is high, 1 - exp(-x) would keep three digits.
TEST_P(HartreePhysics, AWideSlabKeepsItsLongWavesInSinglePrecision) {
  expect_reference({.cell = {{{5e4, 0, 0}, {-2e4, 4e4, 0}, {0, 0, 5}}},
                    .mesh = small_mesh,
                    .boundary = Boundary::slab,
                    .cutoff = false});
}

using HartreeMolecule = HartreePhysics;

TEST_P(HartreeMolecule, AnIsolatedGaussianHasItsSelfEnergyAndACoulombTail) {
  constexpr double width = 0.8;
  const Matrix3 cell{{{13, 0, 0}, {-2, 12.5, 0}, {1, 1.5, -12}}};
  const Mesh mesh{40, 39, 38};
  const auto radius = sampled(mesh, [&](double u, double v, double w) {
    const auto part = [&](std::size_t c) {
      return (u - 0.49) * cell[0][c] + (v - 0.5) * cell[1][c] + (w - 0.5) * cell[2][c];
    };
    return std::hypot(part(0), part(1), part(2));
  });
  Field density;
  Solution expected{{.charge = 1, .energy = 1 / (width * std::sqrt(pi))}, {}, 1};
  for (const double r : radius) {
    density.push_back(std::exp(-r * r / (2 * width * width)) /
                      std::pow(2 * pi * width * width, 1.5));
    expected.potential.push_back(2 * std::erf(r / (width * std::numbers::sqrt2)) / r);
  }
  ASSERT_NEAR(expected.result.energy, 0.705236979435, 1e-12);
  in_each_precision({.cell = cell, .mesh = mesh, .boundary = Boundary::isolated},
                    [&](AnySolver& solver, double limit) {
                      const auto solution = solver.solve(density);
                      // The box and the sphere each cut off about 1e-12 of the Gaussian.
                      EXPECT_TRUE(matches(solution, expected, std::max(limit, 1e-11)));
                      EXPECT_THAT(solution.result.warnings, IsEmpty());
                    });
}

TEST_P(HartreePhysics, ASheetHasItsClosedFormWhereverItLies) {
  in_each_precision(
      {.cell = tall_cell, .mesh = tall_mesh, .boundary = Boundary::slab, .cutoff = false},
      [&](AnySolver& solver, double limit) {
        for (const Sheet sheet : {Sheet{3, 20}, Sheet{3, 0.3}, Sheet{3, 33.1}}) {
          const auto solution = solver.solve(layered({sheet}));
          EXPECT_THAT(solution.result.warnings, IsEmpty());
          const auto potential = sampled(tall_mesh, [&](double, double, double z) {
            // The plane that lies opposite the sheet may count as either side.
            const double first = static_cast<double>(solution.result.corner[2]) / 4;
            const auto in_box = [&](double at) { return std::fmod(at - first + 80.125, 40); };
            EXPECT_NEAR(in_box(sheet.z), 20, 0.5);
            return sheet.potential(in_box(40 * z) - in_box(sheet.z));
          });
          const double energy = -4 * std::sqrt(pi) * Sheet::width * 9 / base_area;
          EXPECT_TRUE(matches(solution, {{.charge = 3, .energy = energy}, potential, 3}, limit));
        }
      });
}

// With their tails, the sheets are thicker than half the cell.
TEST_P(HartreePhysics, ASlabsPotentialIsFlatThroughoutItsVacuum) {
  in_each_precision(
      {.cell = tall_cell, .mesh = tall_mesh, .boundary = Boundary::slab, .cutoff = false},
      [&](AnySolver& solver, double limit) {
        for (const double middle : {20.0, 3.0, 31.5}) {
          SCOPED_TRACE(middle);
          const Sheet upper{2, middle + 8};
          const Sheet lower{-2, middle - 8};
          const auto solution = solver.solve(layered({upper, lower}));
          const auto alone = sampled(tall_mesh, [&](double, double, double z) {
            const double d = std::remainder(40 * z - middle + 1e-6, 40) - 1e-6;
            return upper.potential(d - 8) + lower.potential(d + 8);
          });
          EXPECT_TRUE(near(solution.potential, alone, limit));
          EXPECT_EQ(solution.result.corner, (Mesh{0, 0, std::lround(4 * middle + 80) % 160UL}));
        }
      });
}

TEST_P(HartreePhysics, TheDipoleCorrectionLeavesTwoSheetsAsIfAlone) {
  in_each_precision(
      {.cell = leaning_cell, .mesh = tall_mesh, .cutoff = false, .dipole_correction = true},
      [&](AnySolver& solver, double limit) {
        for (const double middle : {20.0, 0.5, 31.0}) {
          SCOPED_TRACE(middle);
          const Sheet upper{2, middle + 6};  // With an empty gap between the two
          const Sheet lower{-2, middle - 6};
          const auto [result, potential, scale] = solver.solve(layered({upper, lower}));
          EXPECT_THAT(result.warnings, IsEmpty());
          const auto dipole = result.dipole.value_or(Dipole{});
          EXPECT_TRUE(near({dipole.moment}, {24}, limit));
          EXPECT_NEAR(std::remainder(40 * dipole.jump - middle - 20, 40), 0, 0.25);

          const double spread = Sheet::width * std::numbers::sqrt2;
          const double energy = 2 * (upper.potential(0, spread) - upper.potential(12, spread));
          EXPECT_TRUE(near({result.energy}, {energy}, limit));
          const double centre = 40 * dipole.jump + 20;
          auto alone = sampled(tall_mesh, [&](double, double, double z) {
            const double d =
                std::remainder(40 * z - centre, 40) + std::remainder(centre - middle, 40);
            return upper.potential(d - 6) + lower.potential(d + 6);
          });
          double mean = 0;
          for (const double value : alone) mean += value / static_cast<double>(alone.size());
          for (double& value : alone) value -= mean;
          EXPECT_TRUE(near(potential, alone, limit));
        }
      });
}

TEST_P(HartreePhysics, TheCorrectedStressIsTheCorrectedEnergysDerivative) {
  if (!device().has_double) GTEST_SKIP() << "a difference quotient needs double precision";
  auto density = layered({{2, 22}, {-2, 19}});
  const auto ripple = density_of(tall_mesh, {Wave{{1, 1, 3}, 0.5}});
  for (std::size_t at = 0; at < density.size(); ++at) density[at] *= 1 + ripple[at];
  auto solver = widest(
      {.cell = triclinic_cell, .mesh = tall_mesh, .cutoff = false, .dipole_correction = true});
  const auto stress = solver.solve(density).result.stress;
  constexpr double h = 1e-5;
  Field derivative;
  for (std::size_t i = 0; i < 9; ++i) {
    const auto energy = [&](double step) {
      auto cell = triclinic_cell;
      for (std::size_t row = 0; row < 3; ++row) {
        cell[row][i / 3] += step / 2 * triclinic_cell[row][i % 3];
        cell[row][i % 3] += step / 2 * triclinic_cell[row][i / 3];
      }
      solver.set_cell(cell);
      return solver.solve(density).result.energy;
    };
    derivative.push_back((energy(h) - energy(-h)) / (2 * h * volume(triclinic_cell)));
  }
  EXPECT_TRUE(near(flatten(stress), derivative, 10 * h * h));
}

TEST_P(HartreePhysics, ArraysMayBeAnywhereAndASecondSolveRepeatsAtNoCost) {
  const std::vector<HartreeOptions> choices{
      {.cell = triclinic_cell, .mesh = {4, 3, 5}, .boundary = Boundary::isolated},
      {.cell = upright_cell, .mesh = small_mesh, .boundary = Boundary::slab},
      {.cell = triclinic_cell, .mesh = small_mesh, .dipole_correction = true}};
  for (auto options : choices) {
    auto density = noise(options.mesh);
    for (std::size_t at = 0; at < density.size() / 2; ++at) {
      density[density.size() - 1 - at] = -density[at];
    }
    auto expected = widest(options).solve(density);
    expected.charge_scale = volume(options.cell) / 4;
    for (const auto layout : {Layout::dense, Layout::padded}) {
      options.layout = layout;
      AnySolver solver{context(), options, Precision::binary32};
      for (const Placement placement : {Placement{Place::host, Place::host},
                                        {Place::host, Place::device},
                                        {Place::device, Place::host},
                                        {Place::device, Place::device},
                                        {Place::device, {}},
                                        {Place::shifted_host, {}},
                                        {Place::shifted_device, Place::shifted_device}}) {
        const auto first = solver.solve(density, placement);
        EXPECT_TRUE(matches(first, expected, bound(Precision::binary32)));
        EXPECT_EQ(first.result.warnings, expected.result.warnings);
        const auto counters = context().counters();
        solver.set_cell(options.cell);
        EXPECT_TRUE(matches(solver.solve(density, placement), first, 0)) << "a repeat differs";
        EXPECT_EQ(context().counters(), counters);
      }
    }
  }
}

TEST_P(HartreePhysics, WarnsOfChargeOnEachFaceOfAnIsolatedBox) {
  const Mesh mesh{4, 3, 5};
  auto solver = widest({.cell = triclinic_cell, .mesh = mesh, .boundary = Boundary::isolated});
  EXPECT_THAT(solver.solve(Field(points(mesh))).result.warnings, IsEmpty());
  for (std::size_t at = 0; at < points(mesh); ++at) {
    Field density(points(mesh));
    density[at] = -1;
    const auto [i, j, k] = coordinates(mesh, at);
    EXPECT_EQ(solver.solve(density).result.warnings.empty(), i % 3 != 0 && j == 1 && k % 4 != 0);
  }
}

TEST_P(HartreePhysics, WarnsOfASlabThatHasNoVacuum) {
  // Oclgrind runs this test, and reports a race in VkFFT's transforms in place.
  const std::string fft = device().dialect == Dialect::host ? "auto" : "fused";
  auto slab =
      widest({.cell = tall_cell, .mesh = tall_mesh, .fft = fft, .boundary = Boundary::slab});
  EXPECT_THAT(slab.solve(layered({{1, 31}, {-1, 9}})).result.warnings, IsEmpty());
  EXPECT_THAT(slab.solve(density_of(tall_mesh, {Wave{{1, 0, 1}}})).result.warnings,
              ElementsAre(HasSubstr("no vacuum")));
  auto corrected = widest({.cell = tall_cell, .mesh = tall_mesh, .dipole_correction = true});
  EXPECT_THAT(corrected.solve(density_of(tall_mesh, {Wave{{1, 0, 1}}})).result.warnings,
              ElementsAre(HasSubstr("no vacuum")));
}

TEST_P(HartreePhysics, RefusesADensityThatItCannotSolveAndLeavesThePotential) {
  HartreeSolver<float> corrected{
      context(), {.cell = tall_cell, .mesh = small_mesh, .dipole_correction = true}};
  std::vector<float> values(corrected.size(), 1);
  EXPECT_TRUE(throws<InputError>([&] { corrected.solve(values, values); }, {"neutral", "800"}));
  EXPECT_THAT(values, testing::Each(1));

  HartreeSolver<float> isolated{
      context(), {.cell = triclinic_cell, .mesh = {4, 3, 5}, .boundary = Boundary::isolated}};
  for (auto* solver : {&corrected, &isolated}) {
    std::vector<float> density(solver->size());
    density.back() = NAN;
    values.resize(solver->size(), 1);
    EXPECT_TRUE(throws<InputError>([&] { solver->solve(density, values); }, {"not finite"}));
    EXPECT_THAT(values, testing::Each(1));
  }

  // Its magnitudes have a sum, but its energy overflows.
  std::vector<float> huge(isolated.size(), 1e30F);
  EXPECT_TRUE(throws<InputError>([&] { isolated.solve(huge, huge); }, {"not finite"}));
  EXPECT_THAT(huge, testing::Each(1e30F));
}

CROSSKERN_TEST_ON(HartreePhysics, devices());

CROSSKERN_TEST_ON(HartreeMolecule, quick_devices());

// The rest is the host's work, and plans many meshes.

TEST(HartreeBoundaries, OddAndFlatMeshesMatchThePlainSums) {
  Context cpu{"cpu"};
  for (const Mesh mesh : {Mesh{1, 1, 1}, {1, 1, 6}, {1, 4, 5}, {5, 1, 2}, {2, 3, 1}, {7, 2, 3}}) {
    for (const auto boundary : {Boundary::periodic, Boundary::slab, Boundary::isolated}) {
      for (const bool cutoff : {true, false}) {
        const HartreeOptions options{
            .cell = upright_cell, .mesh = mesh, .boundary = boundary, .cutoff = cutoff};
        EXPECT_TRUE(matches(AnySolver{cpu, options, Precision::binary64}.solve(noise(mesh)),
                            direct_solution(options, noise(mesh)), 1e-12))
            << testing::PrintToString(std::tuple{mesh, boundary, cutoff});
      }
    }
  }
}

TEST(HartreeBoundaries, ANewCellGivesWhatANewSolverWouldAndARefusedOneChangesNothing) {
  Context cpu{"cpu"};
  const Mesh mesh{4, 3, 5};
  for (const auto boundary : {Boundary::slab, Boundary::isolated}) {
    const auto fresh = [&](const Matrix3& cell) {
      return AnySolver{
          cpu, {.cell = cell, .mesh = mesh, .boundary = boundary}, Precision::binary64};
    };
    auto solver = fresh(hexagonal_cell);
    auto larger = upright_cell;
    for (auto& row : larger) row = {1.5 * row[0], 1.5 * row[1], 1.5 * row[2]};
    for (const auto& cell : {tall_cell, upright_cell, larger}) {
      solver.set_cell(cell);
      EXPECT_TRUE(throws<InputError>(
          [&] {
            solver.set_cell({{{1, 0, 0}, {0, 1, 0}, {1, 0, 1e-9}}});
          },
          {boundary == Boundary::slab ? "normal" : "padded"}));
      EXPECT_TRUE(matches(solver.solve(noise(mesh)), fresh(cell).solve(noise(mesh)), 0));
    }
  }
}

TEST(HartreeBoundaries, RefusesOptionsThatMakeNoSense) {
  Context cpu{"cpu"};
  const auto refuses = [&](const HartreeOptions& options, const std::vector<std::string>& words) {
    return throws<InputError>([&] { HartreeSolver<float>(cpu, options); }, words);
  };
  for (const auto boundary : {Boundary::slab, Boundary::isolated}) {
    EXPECT_TRUE(refuses(
        {.cell = tall_cell, .mesh = small_mesh, .boundary = boundary, .dipole_correction = true},
        {"dipole", "periodic"}));
    EXPECT_TRUE(refuses({.mesh = small_mesh, .boundary = boundary}, {"singular"}));
  }
  EXPECT_TRUE(refuses({.cell = {{{5, 0, 0}, {0, 5, 0}, {0, 1e-4, 5}}},
                       .mesh = small_mesh,
                       .boundary = Boundary::slab},
                      {"normal", "vector 2"}));
  EXPECT_TRUE(
      refuses({.cell = hexagonal_cell, .mesh = {2000, 2000, 2000}, .boundary = Boundary::isolated},
              {"padded", "too large"}));
}

}  // namespace
}  // namespace crosskern::test
