// Arrays whose third axis is the fastest. The harness takes and gives fields with the first axis
// fastest, and lays the solver's arrays out in the order that the options name.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/workloads/hartree_harness.hpp"

namespace crosskern::test {
namespace {

/// The third vector is normal to the other two, which are oblique. No vector lies along an axis.
constexpr Matrix3 turned_slab_cell{{{2, 3, 6}, {4, -4.5, 5}, {12, 4, -6}}};

/// In memory this is `small_mesh`, whose plans other tests have made.
constexpr Mesh reversed_small_mesh{16, 12, 12};

HartreeOptions in_xyz(HartreeOptions options) {
  options.axis_order = AxisOrder::xyz;
  return options;
}

/// Noise within `reach` planes of `centre` along each axis, wrapped round, and zeros beyond.
Field patch_of_noise(const Mesh& mesh, const Index3& centre, const Index3& reach) {
  auto values = Random{23}.reals<double>(points(mesh), 0.5, 1);
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto point = coordinates(mesh, at);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const long distance = std::abs(point[axis] - centre[axis]);
      if (std::min(distance, static_cast<long>(mesh[axis]) - distance) > reach[axis])
        values[at] = 0;
    }
  }
  return values;
}

/// Two layers of opposite charge, the first of which wraps round the cell's faces.
Field opposite_layers(const Mesh& mesh) {
  constexpr long all = 1000;
  auto values = patch_of_noise(mesh, {0, 0, 0}, {all, all, 1});
  const auto upper = values;
  const std::size_t shift = 3 * mesh[0] * mesh[1];
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[(at + shift) % values.size()] -= upper[at];
  }
  return values;
}

class HartreeOrder : public DeviceTest {
 protected:
  static void expect_plain_sums(const HartreeOptions& options) {
    const auto density = Random{24}.reals<double>(points(options.mesh), -0.4, 0.6);
    const auto expected = direct_solution(options, density);
    for (const auto precision : precisions(device())) {
      AnySolver solver{context(), in_xyz(options), precision};
      EXPECT_TRUE(matches(solver.solve(density), expected, bound(precision)))
          << precision << ", " << testing::PrintToString(options.mesh) << ", boundary "
          << static_cast<int>(options.boundary) << ", " << solver.fft();
    }
  }

  /// Compares with the CPU backend in the default order, which other tests hold to closed forms,
  /// and gives that result.
  static HartreeResult expect_default_order(const HartreeOptions& options, const Field& density) {
    Context cpu{"cpu"};
    auto expected = AnySolver{cpu, options, Precision::binary64}.solve(density);
    for (const double value : density) {
      expected.charge_scale +=
          std::abs(value) * volume(options.cell) / static_cast<double>(density.size());
    }
    for (const auto precision : precisions(device())) {
      AnySolver solver{context(), in_xyz(options), precision};
      for (const Placement placement : {Placement{}, Placement{Place::shifted_device, {}}}) {
        const auto found = solver.solve(density, placement);
        EXPECT_TRUE(matches(found, expected, bound(precision))) << precision;
        EXPECT_EQ(found.result.corner, expected.result.corner);
        EXPECT_EQ(found.result.warnings, expected.result.warnings);
        const auto dipole = found.result.dipole.value_or(Dipole{});
        const auto expected_dipole = expected.result.dipole.value_or(Dipole{});
        EXPECT_TRUE(near({dipole.moment}, {expected_dipole.moment}, bound(precision)));
        EXPECT_EQ(dipole.jump, expected_dipole.jump);
      }
    }
    return expected.result;
  }
};

TEST_P(HartreeOrder, APeriodicCellMatchesThePlainSums) {
  expect_plain_sums({.cell = triclinic_cell, .mesh = reversed_small_mesh, .cutoff = false});
}

TEST_P(HartreeOrder, TheDipoleCorrectionRisesAlongTheRows) {
  const auto result = expect_default_order({.cell = triclinic_cell,
                                            .mesh = reversed_small_mesh,
                                            .cutoff = false,
                                            .dipole_correction = true},
                                           opposite_layers(reversed_small_mesh));
  EXPECT_LT(result.dipole.value_or(Dipole{}).moment, -1);
}

CROSSKERN_TEST_ON(HartreeOrder, devices());

class HartreeOrderSweep : public HartreeOrder {};

TEST_P(HartreeOrderSweep, EveryBoundaryAndLayoutMatchesThePlainSums) {
  for (const auto layout : {Layout::dense, Layout::padded}) {
    for (const bool cutoff : {true, false}) {
      HartreeOptions options{
          .cell = turned_slab_cell, .mesh = {4, 3, 5}, .layout = layout, .cutoff = cutoff};
      for (const auto boundary : {Boundary::periodic, Boundary::slab, Boundary::isolated}) {
        options.boundary = boundary;
        expect_plain_sums(options);
      }
    }
  }
}

TEST_P(HartreeOrderSweep, ASlabMayHaveAxesOfOnePoint) {
  for (const Mesh mesh : {Mesh{1, 1, 6}, Mesh{4, 3, 1}}) {
    expect_plain_sums(
        {.cell = turned_slab_cell, .mesh = mesh, .boundary = Boundary::slab, .cutoff = false});
  }
}

// The mesh has more rows than two passes of column sums take, and no whole number of blocks.
TEST_P(HartreeOrderSweep, ASlabsVacuumIsFoundAlongTheRows) {
  constexpr Mesh mesh{66, 63, 15};
  for (const auto layout : {Layout::dense, Layout::padded}) {
    HartreeOptions options{.cell = turned_slab_cell,
                           .mesh = mesh,
                           .layout = layout,
                           .cutoff = false,
                           .dipole_correction = true};
    expect_default_order(options, opposite_layers(mesh));
    options.dipole_correction = false;
    options.boundary = Boundary::slab;
    // The planes from 5 to 13 are empty.
    EXPECT_EQ(expect_default_order(options, opposite_layers(mesh)).corner, (Mesh{0, 0, 9}));
  }
}

TEST_P(HartreeOrderSweep, AVacuumAlongTheFirstVectorIsNoSlabsVacuum) {
  constexpr Mesh mesh{10, 10, 10};
  const auto result =
      expect_default_order({.cell = turned_slab_cell, .mesh = mesh, .boundary = Boundary::slab},
                           patch_of_noise(mesh, {4, 0, 0}, {1, 10, 10}));
  EXPECT_THAT(result.warnings,
              testing::ElementsAre(testing::HasSubstr("no vacuum along the third")));
}

TEST_P(HartreeOrderSweep, ARecentredBoxGivesItsCornerAlongTheCellsVectors) {
  constexpr Mesh mesh{12, 10, 14};
  HartreeOptions options{.cell = triclinic_cell, .mesh = mesh, .boundary = Boundary::isolated};
  const auto density = patch_of_noise(mesh, {0, 5, 13}, {2, 2, 2});
  EXPECT_THAT(expect_default_order(options, density).warnings, testing::SizeIs(1));
  options.recentre = true;
  EXPECT_EQ(expect_default_order(options, density).corner, (Mesh{6, 0, 6}));
}

TEST_P(HartreeOrderSweep, ANewCellIsInTheSameAxes) {
  const auto density = Random{25}.reals<double>(60, -0.4, 0.6);
  const auto precision = precisions(device()).front();
  for (const auto boundary : {Boundary::periodic, Boundary::slab, Boundary::isolated}) {
    HartreeOptions options{.cell = hexagonal_cell, .mesh = {4, 3, 5}, .boundary = boundary};
    AnySolver solver{context(), in_xyz(options), precision};
    solver.set_cell(options.cell = turned_slab_cell);
    EXPECT_TRUE(
        matches(solver.solve(density), direct_solution(options, density), bound(precision)));
  }
}

CROSSKERN_TEST_ON(HartreeOrderSweep, quick_devices());

TEST(HartreeOrderErrors, NameTheCellsVectors) {
  Context cpu{"cpu"};
  const auto refuses = [&](const HartreeOptions& options, const std::vector<std::string>& words) {
    return throws<Error>([&] { HartreeSolver<double>(cpu, in_xyz(options)); }, words);
  };
  EXPECT_TRUE(refuses(
      {.cell = {{{5, 0, 0}, {0, 5, 0}, {1, 0, 5}}}, .mesh = {4, 3, 5}, .boundary = Boundary::slab},
      {"third cell vector", "vector 1"}));
  EXPECT_TRUE(refuses({.cell = hexagonal_cell, .mesh = {0, 3, 5}}, {"0 x 3 x 5"}));
  EXPECT_TRUE(
      refuses({.cell = hexagonal_cell, .mesh = {8000, 7000, 6000}}, {"8000 x 7000 x 6000"}));
}

TEST(HartreeOrderErrors, ALibrarysRefusalAlsoGivesTheCallersMesh) {
  for (const auto& device : devices()) {
    if (device.backend != "opencl") continue;
    const auto options = in_xyz({.cell = hexagonal_cell, .mesh = {17, 4, 6}, .fft = "clfft"});
    EXPECT_TRUE(throws<Unsupported>([&] { HartreeSolver<float>(shared_context(device), options); },
                                    {"clfft", "along the cell's vectors the mesh is 17 x 4 x 6"}));
  }
}

}  // namespace
}  // namespace crosskern::test
