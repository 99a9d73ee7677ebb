// Finding a molecule's vacuum: whether it has one, and whether the molecule wraps round the faces.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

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
  // Oclgrind runs this test, and reports a race in VkFFT's transforms in place.
  const HartreeOptions options{.cell = {{{3.5, 0, 0}, {0.4, 3, 0}, {0, 0, 4}}},
                               .mesh = mesh,
                               .layout = Layout::padded,
                               .fft = device().dialect == Dialect::host ? "auto" : "fused",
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
    for (const double bond : {0.0, 1.4, 2.8, 4.0, 5.0}) {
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

/// A hydrogen atom's density in a cube of `edge` Bohr, at `place` of each edge. A crystal has its
/// images too. Without them the far faces are planes of the mesh, as in PySCF's boxes.
Field atom_in(const Mesh& mesh, double edge, double electrons, bool is_crystal,
              double place = 0.5) {
  const Mesh cells{3, 3, 3};
  Field density(points(mesh));
  for (std::size_t at = 0; at < density.size(); ++at) {
    const auto j = coordinates(mesh, at);
    for (std::size_t image = is_crystal ? 0 : 13; image < (is_crystal ? 27 : 14); ++image) {
      const auto x = [&](std::size_t axis) {
        const auto steps = static_cast<double>(mesh[axis] - (is_crystal ? 0 : 1));
        const auto cell = static_cast<double>(coordinates(cells, image)[axis] - 1);
        return mesh[axis] == 1 ? 0 : edge * (static_cast<double>(j[axis]) / steps - place - cell);
      };
      density[at] += electrons / std::numbers::pi * std::exp(-2 * std::hypot(x(0), x(1), x(2)));
    }
  }
  return density;
}

using enum hartree::Surroundings;
using hartree::surroundings_of;

TEST(Vacuum, SurroundsAnAtomWithThreeBohrOfMarginOrInALargeCell) {
  for (const Mesh mesh : {Mesh{16, 16, 16}, {24, 30, 41}}) {
    EXPECT_EQ(surroundings_of(mesh, atom_in(mesh, 6, 1, false)), vacuum);
    EXPECT_EQ(surroundings_of(mesh, atom_in(mesh, 6, 20, false)), vacuum);
    EXPECT_EQ(surroundings_of(mesh, rolled(mesh, atom_in(mesh, 6, 1, false), {8, 9, 0})), vacuum);
    EXPECT_EQ(surroundings_of(mesh, atom_in(mesh, 16, -1000, true)), vacuum);
    EXPECT_EQ(surroundings_of(mesh, atom_in(mesh, 12, 1, true, 0.05)), vacuum);
  }
}

TEST(Vacuum, IsInNoCrystalWhereverItsOriginLiesNorAroundAWireOrASlab) {
  for (const Mesh mesh : {Mesh{16, 16, 16}, {24, 30, 41}}) {
    for (const double place : {0.0, 0.25, 0.47, 0.5}) {
      EXPECT_EQ(surroundings_of(mesh, atom_in(mesh, 5, 1, true, place)), matter) << place;
      EXPECT_NE(surroundings_of(mesh, atom_in(mesh, 6, 10, true, place)), vacuum) << place;
      EXPECT_EQ(surroundings_of(mesh, atom_in(mesh, 8, 1, true, place)), thin_gap) << place;
    }
    EXPECT_EQ(surroundings_of(mesh, Field(points(mesh))), matter);
  }
  for (const Mesh repeating : {Mesh{24, 24, 1}, {1, 24, 1}}) {
    EXPECT_EQ(surroundings_of(repeating, atom_in(repeating, 14, 1, false)), matter);
  }
}

}  // namespace
}  // namespace crosskern::test
