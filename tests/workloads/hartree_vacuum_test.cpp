// Finding a molecule's vacuum: whether it has one, and whether the molecule wraps round the faces.
#include <gmock/gmock.h>

#include <cmath>

#include "crosskern/error.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/workloads/hartree_harness.hpp"
#include "workloads/hartree/inspection.hpp"
#include "workloads/hartree/vacuum.hpp"

namespace crosskern::test {
namespace {

Field rolled(const Mesh& mesh, const Field& values, const Mesh& by) {
  Field result(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto j = coordinates(mesh, at);
    const auto to = [&](std::size_t axis) { return (j[axis] + by[axis]) % mesh[axis]; };
    result[to(0) + mesh[0] * (to(1) + mesh[1] * to(2))] = values[at];
  }
  return result;
}

using HartreeRecentring = DeviceTest;

TEST_P(HartreeRecentring, JoinsAMoleculeThatWrapsRoundAnyFaces) {
  const Mesh mesh{7, 6, 8};
  Random random{7};
  Field density(points(mesh));
  for (std::size_t at = 0; at < density.size(); ++at) {
    const auto j = coordinates(mesh, at);
    const bool inside = j[0] % 6 != 0 && j[1] % 5 != 0 && j[2] % 7 != 0;
    density[at] = inside ? random.real(-1.02, -0.98) : 0;
  }
  const HartreeOptions options{.cell = {{{3.5, 0, 0}, {0.4, 3, 0}, {0, 0, 4}}},
                               .mesh = mesh,
                               .layout = Layout::padded,
                               .boundary = Boundary::isolated,
                               .recentre = true};
  const auto centred = direct_solution(options, density);
  const auto precision = precisions(device()).front();
  AnySolver solver{context(), options, precision};
  for (const Mesh by : {Mesh{0, 0, 0}, {3, 0, 0}, {0, 2, 5}, {4, 3, 2}}) {
    auto expected = centred;
    expected.potential = rolled(mesh, centred.potential, by);
    const auto solution = solver.solve(rolled(mesh, density, by), {Place::device, {}});
    EXPECT_EQ(solution.result.corner, by);
    EXPECT_THAT(solution.result.warnings, testing::IsEmpty());
    EXPECT_TRUE(matches(solution, expected, bound(precision)));
  }
}

CROSSKERN_TEST_ON(HartreeRecentring, devices());

TEST(HartreeRecentre, NeedsAnIsolatedBoundary) {
  Context cpu{"cpu"};
  const HartreeOptions options{.cell = hexagonal_cell, .mesh = small_mesh, .recentre = true};
  EXPECT_TRUE(throws<InputError>([&] { HartreeSolver<float>(cpu, options); }, {"isolated"}));
}

/// Of atoms at `places` on an axis of `length` Bohr, and of their images if it `repeats`. Their
/// sums over planes are those of Gaussians, or else of hydrogen atoms.
hartree::PlaneSums planes_of(const std::vector<double>& places, double length, double step,
                             bool repeats, bool gaussian) {
  hartree::PlaneSums planes(std::lround(length / step));
  for (std::size_t j = 0; j < planes.size(); ++j) {
    for (const double place : places) {
      for (const double image : {-length, 0.0, length}) {
        if (image != 0 && !repeats) continue;
        const double x = std::abs(static_cast<double>(j) * step - place - image);
        planes[j] += gaussian ? std::exp(-x * x / 1.28) : (1 + 2 * x) * std::exp(-2 * x);
      }
    }
  }
  return planes;
}

TEST(MoleculeStart, IsInTheVacuumWhereverTheFacesCutAMolecule) {
  for (const bool gaussian : {true, false}) {
    for (const double bond : {0.0, 1.4, 2.8, 4.0}) {
      for (int at = -20; at <= 20; ++at) {
        const double centre = 0.13 * at;
        const auto planes =
            planes_of({centre - bond / 2, centre + bond / 2}, 20, 0.25, true, gaussian);
        const double start = 0.25 * static_cast<double>(hartree::molecule_start(planes));
        EXPECT_NEAR(start, centre + 10, 0.3) << gaussian << ' ' << bond << ' ' << centre;
      }
    }
  }
}

TEST(MoleculeStart, StaysForADimerWithTightMarginsAndForAMoleculeThatIsCutOff) {
  for (const bool gaussian : {true, false}) {
    for (const double step : {0.125, 0.25, 0.4}) {
      for (const double margin : {1.8, 2.0, 2.5, 3.0}) {
        // Its far face is a plane of the mesh, as in PySCF's boxes, or else one step beyond.
        for (const double end : {20 - step, 20.0}) {
          const auto planes = planes_of({margin, end - margin}, 20, step, false, gaussian);
          EXPECT_EQ(hartree::molecule_start(planes), 0U)
              << gaussian << ' ' << step << ' ' << margin;
        }
        EXPECT_EQ(hartree::molecule_start(planes_of({margin - 1}, 20, step, false, gaussian)), 0U);
        EXPECT_EQ(hartree::molecule_start(planes_of({1, 17}, 20, step, false, gaussian)), 0U);
      }
    }
  }
}

/// A hydrogen atom in the middle of a cube of `edge` Bohr, on an even background.
Field atom_in(const Mesh& mesh, double edge, double electrons, double background) {
  Field density(points(mesh));
  for (std::size_t at = 0; at < density.size(); ++at) {
    const auto j = coordinates(mesh, at);
    const auto x = [&](std::size_t axis) {
      return mesh[axis] == 1
                 ? 0
                 : edge *
                       (static_cast<double>(j[axis]) / static_cast<double>(mesh[axis] - 1) - 0.5);
    };
    density[at] = background + electrons / 3.14159 * std::exp(-2 * std::hypot(x(0), x(1), x(2)));
  }
  return density;
}

TEST(Vacuum, SurroundsAnAtomWithThreeBohrOfMarginButNoCrystalWireOrSlab) {
  const Mesh mesh{24, 24, 24};
  const auto is_molecule = hartree::is_surrounded_by_vacuum;
  EXPECT_TRUE(is_molecule(mesh, atom_in(mesh, 6, 1, 0)));
  EXPECT_TRUE(is_molecule(mesh, atom_in(mesh, 14, -1000, 0)));
  EXPECT_TRUE(is_molecule(mesh, rolled(mesh, atom_in(mesh, 12, 1, 0), {12, 9, 0})));
  EXPECT_FALSE(is_molecule(mesh, atom_in(mesh, 3, 1, 0)));
  EXPECT_FALSE(is_molecule(mesh, atom_in(mesh, 6, 30, 0.02)));
  // As thin between its atoms as caesium is.
  EXPECT_FALSE(is_molecule(mesh, rolled(mesh, atom_in(mesh, 9, 55, 1.3e-3), {12, 12, 12})));
  EXPECT_FALSE(is_molecule(mesh, Field(points(mesh))));
  for (const Mesh repeating : {Mesh{24, 24, 1}, {1, 24, 1}}) {
    EXPECT_FALSE(is_molecule(repeating, atom_in(repeating, 14, 1, 0)));
  }
}

}  // namespace
}  // namespace crosskern::test
