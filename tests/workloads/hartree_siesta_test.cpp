// Against what SIESTA's own routine returned; see data/README.md.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "formats/grid.hpp"
#include "tests/support/files.hpp"
#include "tests/workloads/engines.hpp"
#include "tests/workloads/hartree_harness.hpp"

namespace crosskern::test {
namespace {

class SiestaCase {
 public:
  explicit SiestaCase(std::string name)
      : name_{std::move(name)},
        folder_{data_folder() / "siesta" / name_},
        expected_(nlohmann::json::parse(read_file(folder_ / "expected.json"))) {}

  [[nodiscard]] Matrix3 cell() const { return expected_.at("cell_bohr").get<Matrix3>(); }
  [[nodiscard]] Mesh mesh() const { return expected_.at("mesh").get<Mesh>(); }
  [[nodiscard]] double cutoff() const { return expected_.at("cutoff_g2"); }

  [[nodiscard]] Field density(const std::string& input) const {
    if (input != "noise") return grid(input == "drho" ? ".DRHO" : ".RHO");
    Field noise(points(mesh()));
    for (std::size_t i = 0; i < noise.size(); ++i) {
      noise[i] = static_cast<double>((7919 * i * i + 104729 * i) % 10007) / 10007 - 0.5;
    }
    return noise;
  }

  void check(const std::string& input, const Solution& solution, double limit) const {
    SCOPED_TRACE(name_ + ", " + input);
    const auto& expected = expected_.at(input);
    const auto number = [&](const char* key) { return expected.at(key).get<double>(); };
    const auto& [result, potential, unused] = solution;

    double magnitude = 0;
    for (const double value : density(input)) magnitude += std::abs(value);
    magnitude *= volume(cell()) / static_cast<double>(points(mesh()));
    EXPECT_TRUE(near({result.charge}, {number("charge")}, limit, magnitude));
    EXPECT_TRUE(near({result.energy}, {number("energy_ry")}, limit));
    EXPECT_TRUE(near(flatten(result.stress), flatten(expected.at("stress_ry_bohr3").get<Matrix3>()),
                     limit));

    const auto [lowest, highest] = std::minmax_element(potential.begin(), potential.end());
    Field samples{*lowest, *highest};
    Field expected_samples{number("potential_min_ry"), number("potential_max_ry")};
    for (const auto& sample : expected.at("potential_samples").items()) {
      samples.push_back(potential.at(std::stoul(sample.key())));
      expected_samples.push_back(sample.value());
    }
    EXPECT_TRUE(near(samples, expected_samples, limit));
    if (input != "drho") return;

    const auto bytes = read_file(folder_ / "potential.f64");
    Field whole(bytes.size() / sizeof(double));
    std::memcpy(whole.data(), bytes.data(), whole.size() * sizeof(double));
    EXPECT_TRUE(near(potential, whole, limit));
  }

  /// What the self-consistent run itself printed and saved, in single precision.
  void check_against_the_run(const Solution& solution) const {
    const double printed = expected_.at("drho").at("DUscf_printed_ry");
    EXPECT_TRUE(near({solution.result.energy}, {printed}, 1e-6));
    auto difference = grid(".VH");
    const auto neutral_atoms = grid(".VNA");
    for (std::size_t i = 0; i < difference.size(); ++i) difference[i] -= neutral_atoms.at(i);
    EXPECT_TRUE(near(solution.potential, difference, 2e-6, 1));
  }

 private:
  [[nodiscard]] Field grid(const std::string& suffix) const {
    return formats::read_grid(folder_ / (name_ + suffix)).values;
  }

  std::string name_;
  std::filesystem::path folder_;
  nlohmann::json expected_;
};

class HartreeSiesta : public EngineTest {
 protected:
  static void check(const std::string& name) {
    const SiestaCase siesta{name};
    for (const auto precision : precisions(device())) {
      SCOPED_TRACE(precision);
      AnySolver solver{
          context(), {.cell = siesta.cell(), .mesh = siesta.mesh(), .fft = fft()}, precision};
      EXPECT_EQ(solver.fft(), fft());
      for (const std::string input : {"drho", "rho", "noise"}) {
        const auto solution = solver.solve(siesta.density(input));
        siesta.check(input, solution, bound(precision));
        if (input == "drho" && precision == Precision::binary64) {
          siesta.check_against_the_run(solution);
        }
      }
    }
  }
};

TEST_P(HartreeSiesta, Water) { check("h2o"); }
TEST_P(HartreeSiesta, Silicon) { check("si_fcc"); }
TEST_P(HartreeSiesta, Nanotube) { check("cnt_3_3"); }
TEST_P(HartreeSiesta, OxygenWithSpin) { check("o2_spin"); }

CROSSKERN_TEST_ON_ENGINES(HartreeSiesta);

TEST(HartreeReference, AgreesWithSiesta) {
  for (const auto* name : {"h2o", "si_fcc", "cnt_3_3", "o2_spin"}) {
    const SiestaCase siesta{name};
    EXPECT_TRUE(near({cutoff_squared(siesta.cell(), siesta.mesh())}, {siesta.cutoff()}, 1e-13));
    siesta.check("noise", direct_solution(siesta.cell(), siesta.mesh(), siesta.density("noise")),
                 1e-13);
  }
}

}  // namespace
}  // namespace crosskern::test
