// What `hartree` decides for a density when no option says, against closed forms.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "tests/cli/process.hpp"
#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using std::numbers::pi;
using testing::HasSubstr;
using Density = std::function<double(double x, double y, double z)>;

/// A Gaussian of one electron, and its energy alone in space.
constexpr double width = 0.8;
constexpr double self_energy = 0.705236979435;

Density gaussian(double centre, double period = 1e9) {
  return [=](double x, double y, double z) {
    const auto from = [&](double at) { return std::remainder(at - centre, period); };
    return std::exp(-std::pow(std::hypot(from(x), from(y), from(z)) / width, 2) / 2) /
           std::pow(2 * pi * width * width, 1.5);
  };
}

class HartreeDefaults : public testing::Test {
 protected:
  /// A cube file of `count` points along each edge of an upright box.
  std::string cube(std::array<double, 3> edges, int count, const Density& density) {
    const auto [dx, dy, dz] = std::array{edges[0] / count, edges[1] / count, edges[2] / count};
    auto text =
        fmt::format("\n\n0 0 0 0\n{0} {1} 0 0\n{0} 0 {2} 0\n{0} 0 0 {3}\n", count, dx, dy, dz);
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < count; ++j) {
        for (int k = 0; k < count; ++k)
          text += fmt::format("{}\n", density(i * dx, j * dy, k * dz));
      }
    }
    write_file(folder / "rho.cube", text);
    return folder / "rho.cube";
  }

  json solve(const std::string& file, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"hartree", file, "--device", "cpu", "--json"});
    const auto outcome = run_crosskern(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    said = outcome.err;
    return outcome.json();
  }

  TemporaryFolder folder;
  std::string said;
};

TEST_F(HartreeDefaults, AMeshOfOnePlaneKeepsItsWaves) {
  std::vector<double> density(64UL * 64);
  for (std::size_t at = 0; at < density.size(); ++at) {
    density[at] = std::cos(2 * pi * static_cast<double>(at % 64) / 64);
  }
  write_file(folder / "wire.npy", npy_file("<f8", "(1, 64, 64)", packed<double>(density)));
  const auto document = solve(folder / "wire.npy", {"--cell", "12,12,8"});
  EXPECT_EQ(document.at("cutoff"), false);
  EXPECT_NEAR(document.at("energy_ry"), 2 * pi * 1152 / std::pow(2 * pi / 12, 2), 1e-8);
  const auto stated = solve(folder / "wire.npy", {"--cell", "12,12,8", "--cutoff"});
  EXPECT_EQ(stated.at("cutoff"), true);
  EXPECT_EQ(stated.at("energy_ry"), 0);
}

TEST_F(HartreeDefaults, ASiestaFileHasTheSphereOnAnyMesh) {
  const SiestaSample sample{
      .cell = {4, 0, 0, 0, 4, 0, 0, 0, 40}, .sizes = {4, 1, 1, 1}, .values = {1, 0, -1, 0}};
  write_file(folder / "a.RHO", sample.text());
  EXPECT_EQ(solve(folder / "a.RHO").at("cutoff"), true);
  EXPECT_NEAR(solve(folder / "a.RHO", {"--no-cutoff"}).at("energy_ry"),
              2 * pi * 640 / (pi * pi / 4), 1e-9);
}

TEST_F(HartreeDefaults, ACubeWithVacuumAllRoundIsAMoleculeUnlessABoundaryIsStated) {
  const auto file = cube({12, 12, 12}, 36, gaussian(6));
  const auto document = solve(file);
  EXPECT_EQ(document.at("boundary"), "isolated");
  EXPECT_NEAR(document.at("energy_ry"), self_energy, 1e-10);
  EXPECT_THAT(said, HasSubstr("isolated molecule"));
  EXPECT_EQ(document.at("notes").size(), 1U);
  EXPECT_EQ(document.at("warnings").size(), 0U);

  // Ewald's sum for a simple cubic lattice.
  EXPECT_NEAR(solve(file, {"--boundary", "periodic"}).at("energy_ry"), 0.473449734150, 1e-10);
  EXPECT_EQ(said, "");
}

TEST_F(HartreeDefaults, ACubeWithVacuumAlongTwoAxesStaysPeriodic) {
  const auto wire = [](double x, double y, double) { return gaussian(6)(x, y, 6); };
  EXPECT_EQ(solve(cube({12, 12, 12}, 24, wire)).at("boundary"), "periodic");
}

TEST_F(HartreeDefaults, AMoleculeThatWrapsIsRecentred) {
  const auto file = cube({12, 12, 12}, 36, gaussian(1, 12));
  for (const auto& options : {std::vector<std::string>{}, {"--boundary", "isolated"}}) {
    const auto document = solve(file, options);
    EXPECT_NEAR(document.at("energy_ry"), self_energy, 1e-10);
    EXPECT_EQ(document.at("corner"), json({21, 21, 21}));
    EXPECT_EQ(document.at("warnings").size(), 0U);
    EXPECT_THAT(said, HasSubstr("recentred"));
  }
  EXPECT_LT(solve(file, {"--no-recentre"}).at("energy_ry"), 0.9 * self_energy);
  EXPECT_THAT(said, HasSubstr("touches the box"));
}

// A 1s shell of charge Z has the energy 5 Z / 8.
TEST_F(HartreeDefaults, ACuspThatTheMeshMissesIsNamedWithTheSizeOfTheError) {
  const auto shell = [&](double charge) {
    const double energy = solve(cube({8, 8, 8}, 40, [=](double x, double y, double z) {
                            const double r = std::hypot(x - 3.9, y - 3.9, z - 3.9);
                            return std::pow(charge, 3) / pi * std::exp(-2 * charge * r);
                          })).at("energy_ry");
    return std::abs(energy / (5 * charge / 8) - 1);
  };
  EXPECT_LT(shell(1.5), 0.002);
  EXPECT_THAT(said, testing::Not(HasSubstr("Nyquist")));
  for (const double charge : {4.0, 6.0, 8.0}) {
    const double percent = 100 * shell(charge);
    const std::string before = "off by about ";
    ASSERT_THAT(said, HasSubstr(before));
    const double estimate = std::stod(said.substr(said.find(before) + before.size()));
    EXPECT_GT(estimate, percent / 3) << charge;
    EXPECT_LT(estimate, percent * 3) << charge;
  }
}

}  // namespace
}  // namespace crosskern::test
