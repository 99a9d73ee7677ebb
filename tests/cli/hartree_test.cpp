#include <gmock/gmock.h>

#include <cmath>
#include <iterator>
#include <numbers>
#include <sstream>

#include "formats/grid.hpp"
#include "tests/cli/process.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::vector<double> flat(const json& matrix) {
  std::vector<double> values;
  for (const auto& row : matrix) values.insert(values.end(), row.begin(), row.end());
  return values;
}

/// The largest difference, relative to the largest expected value.
double error(const std::vector<double>& actual, const std::vector<double>& expected) {
  EXPECT_EQ(actual.size(), expected.size());
  double largest = 0;
  double difference = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!std::isfinite(actual.at(i))) return INFINITY;
    largest = std::max(largest, std::abs(expected[i]));
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
  }
  return difference / largest;
}

class SiestaCase {
 public:
  explicit SiestaCase(const std::string& name)
      : folder_{data_folder() / "siesta" / name},
        expected_(json::parse(read_file(folder_ / "expected.json"))) {}

  [[nodiscard]] const json& expected() const { return expected_; }
  [[nodiscard]] std::vector<double> potential() const {
    return unpacked<double>(read_file(folder_ / "potential.f64"));
  }

  [[nodiscard]] std::string file(const std::string& input) const {
    if (input != "noise") return folder_ / expected_.at(input).at("input").get<std::string>();
    SiestaSample noise{
        .cell = flat(expected_["cell_bohr"]), .sizes = expected_["mesh"], .values = {}};
    const auto points = static_cast<std::int64_t>(noise.sizes[0] * noise.sizes[1] * noise.sizes[2]);
    for (std::int64_t i = 0; i < points; ++i) {
      noise.values.push_back(static_cast<double>((7919 * i * i + 104729 * i) % 10007) / 10007 -
                             0.5);
    }
    noise.sizes.push_back(1);
    write_file(scratch_ / "noise.RHO", noise.text());
    return scratch_ / "noise.RHO";
  }

  void expect_agreement(const std::string& input, const std::string& device, bool single) const {
    SCOPED_TRACE(input + (single ? " in single precision" : ""));
    const auto output = scratch_ / "o potencial é.npy";
    std::vector<std::string> arguments{"hartree",  file(input), "--device", device,
                                       "--output", output,      "--json"};
    if (single) arguments.insert(arguments.end(), {"--precision", "single"});
    const auto outcome = run_crosskern(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err, "");

    const auto document = outcome.json();
    const auto& wanted = expected_.at(input);
    const double bound = single ? 1e-5 : 1e-12;
    EXPECT_EQ(document.at("device"), device);
    EXPECT_EQ(document.at("mesh"), expected_["mesh"]);
    EXPECT_EQ(document.at("cell_bohr"), expected_["cell_bohr"]);
    EXPECT_LE(error({document.at("energy_ry").get<double>()}, {wanted["energy_ry"].get<double>()}),
              bound);
    EXPECT_LE(error(flat(document.at("stress_ry_bohr3")), flat(wanted["stress_ry_bohr3"])), bound);
    if (input == "rho") {
      EXPECT_LE(error({document.at("charge").get<double>()}, {wanted["charge"].get<double>()}),
                bound);
    }
    expect_potential(read_file(output), input, single, bound);
  }

 private:
  void expect_potential(const std::string& bytes, const std::string& input, bool single,
                        double bound) const {
    const std::vector<int> mesh = expected_["mesh"];
    EXPECT_EQ(bytes.substr(0, npy_header_bytes),
              potential_npy_file(single ? "<f4" : "<f8",
                                 fmt::format("({}, {}, {})", mesh[2], mesh[1], mesh[0]), ""));
    const auto data = bytes.substr(npy_header_bytes);
    const auto values = single ? unpacked<float>(data) : unpacked<double>(data);
    const auto& wanted = expected_.at(input);
    const double largest = std::max(-wanted["potential_min_ry"].get<double>(),
                                    wanted["potential_max_ry"].get<double>());
    for (const auto& sample : wanted["potential_samples"].items()) {
      EXPECT_NEAR(values.at(std::stoul(sample.key())), sample.value().get<double>(),
                  bound * largest);
    }
    if (input == "drho") {
      EXPECT_LE(error(values, potential()), bound);
    }
  }

  std::filesystem::path folder_;
  json expected_;
  TemporaryFolder scratch_;
};

class HartreeCommand : public testing::TestWithParam<std::string> {};

TEST_P(HartreeCommand, AgreesWithSiesta) {
  const SiestaCase reference{GetParam()};
  for (const char* input : {"drho", "rho", "noise"}) {
    for (const bool single : {false, true}) reference.expect_agreement(input, "cpu", single);
  }
}

INSTANTIATE_TEST_SUITE_P(, HartreeCommand, testing::Values("h2o", "si_fcc", "cnt_3_3", "o2_spin"),
                         [](const auto& each) { return each.param; });

class HartreeCommandOn : public DeviceTest {};

TEST_P(HartreeCommandOn, AgreesWithSiesta) {
  SiestaCase{"si_fcc"}.expect_agreement("drho", device().id, !device().has_double);
}

TEST_P(HartreeCommandOn, NamesTheFusedPathWhereItRan) {
  const TemporaryCache cache;
  const SiestaCase reference{"si_fcc"};
  const auto solve = [&] {
    return run_crosskern({"hartree", reference.file("drho"), "--device", device().id, "--fft",
                          "fused", "--precision", "single", "--json"})
        .json();
  };
  const auto first = solve();
  const auto solved = solve();
  EXPECT_GT(first.at("compiles"), 0);
  EXPECT_EQ(solved.at("compiles"), 0) << "a new process finds every program in the cache";
  EXPECT_EQ(solved.at("binary_loads"),
            first.at("compiles").get<int>() + first.at("binary_loads").get<int>());
  EXPECT_GT(solved.at("planning_ms"), 0);
  EXPECT_EQ(solved.at("fft"), "fused");
  const double energy = reference.expected().at("drho").at("energy_ry");
  EXPECT_NEAR(solved.at("energy_ry"), energy, 1e-5 * energy);

  const auto rows = run_crosskern({"compare", "hartree", "--input", reference.file("drho"),
                                   "--device", device().id, "--fft", "fused", "--precision",
                                   "single", "--scenario", "warm", "--seconds", "0", "--json"})
                        .json()
                        .at("results");
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].at("status"), "ok");
  EXPECT_EQ(rows[0].at("parameters").at("fft"), "fused");
}

CROSSKERN_TEST_ON(HartreeCommandOn, compiling_devices());

TEST(HartreeOutput, ASiestaGridHasOneComponentAndGoesBesideTheCaller) {
  const SiestaCase reference{"o2_spin"};
  const TemporaryFolder folder;
  const auto outcome = run_crosskern_after(
      "cd " + folder.path().string(),
      {"hartree", reference.file("drho"), "--device", "cpu", "--output", "out.VH"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  const auto bytes = read_file(folder / "out.VH");
  const auto siestas = read_file(data_folder() / "siesta/o2_spin/o2_spin.VH");
  ASSERT_EQ(bytes.size(), siestas.size());
  EXPECT_EQ(bytes.substr(0, 108), siestas.substr(0, 108));
  const auto row = 4 * reference.expected()["mesh"][0].get<std::size_t>();
  std::string rows;
  for (std::size_t at = 108; at < bytes.size(); at += row + 8) rows += bytes.substr(at, row);
  EXPECT_LE(error(unpacked<float>(rows), reference.potential()), 0x1p-23);
}

TEST(HartreeOutput, TheDocumentHasItsKeys) {
  const auto document =
      run_crosskern({"hartree", SiestaCase{"si_fcc"}.file("rho"), "--json", "--device", "cpu"})
          .json();
  EXPECT_TRUE(document.at("schema").is_number_integer());
  EXPECT_EQ(document.at("system").at("devices").at(0).at("id"), "cpu");
  EXPECT_EQ(document.at("fft"), "fftw");
  EXPECT_EQ(document.at("precision"), "double");
  EXPECT_GT(document.at("context_ms"), 0);
  EXPECT_GT(document.at("phases_ms").at("execute"), 0);
  for (const char* phase : {"alloc", "copy", "compile", "read", "free"}) {
    EXPECT_GE(document.at("phases_ms").at(phase), 0);
  }
}

TEST(HartreeOutput, TheTextHasSiestasEnergyAndFits) {
  const auto outcome =
      run_crosskern({"hartree", SiestaCase{"si_fcc"}.file("drho"), "--device", "cpu"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("2.5609577844e-02 Ry = 0.348436"));
  EXPECT_THAT(outcome.out, HasSubstr("execute"));
  EXPECT_LE(width(outcome.out), 100U);
}

TEST(HartreeOutput, APotentialAsInputDrawsAWarning) {
  const auto outcome = run_crosskern(
      {"hartree", data_folder() / "siesta/si_fcc/si_fcc.VH", "--device", "cpu", "--json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("names a potential"));
  EXPECT_EQ(outcome.json().at("warnings").size(), 1U);
}

// rho = 1 + cos(G y) in a 4 x 8 x 5 box has V = (8 pi / G^2) cos(G y) and U = 2 pi volume / G^2.
TEST(HartreeOutput, AWaveInANpyFileGivesItsEnergiesAndItsPlanarAverage) {
  constexpr double pi = std::numbers::pi;
  constexpr double g = 2 * pi / 8;
  constexpr double electronvolts = 13.605693122994;
  std::vector<double> density(96);
  for (int i = 0; i < 96; ++i) density[i] = 1 + std::cos(g * std::floor(i / 4.0));
  const TemporaryFolder folder;
  write_file(folder / "a.npy", npy_file("<f8", "(3, 8, 4)", packed<double>(density)));
  const auto outcome = run_crosskern({"hartree", "--cell", "4,8,5", folder / "a.npy", "--device",
                                      "cpu", "--planar-average", folder / "a.csv", "--axis", "2",
                                      "--output", folder / "LOCPOT", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto document = outcome.json();
  const double energy = 2 * pi * 160 / (g * g);
  EXPECT_NEAR(document.at("charge"), 160, 1e-10);
  EXPECT_NEAR(document.at("energy_ry"), energy, 1e-9);
  EXPECT_NEAR(document.at("energy_hartree"), energy / 2, 1e-9);
  EXPECT_NEAR(document.at("energy_ev"), energy * electronvolts, 1e-8);
  EXPECT_EQ(document.at("potential_unit"), "eV");

  auto text = read_file(folder / "a.csv");
  EXPECT_THAT(text,
              testing::StartsWith(
                  "distance_bohr,distance_angstrom,density_e_bohr3,potential_ry,potential_ev\n"));
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream rows{text.substr(text.find('\n'))};
  std::vector<double> expected;
  for (int j = 0; j < 8; ++j) {
    const double potential = 8 * pi / (g * g) * std::cos(g * j);
    expected.insert(expected.end(), {1.0 * j, j * 0.529177210903, 1 + std::cos(g * j), potential,
                                     potential * electronvolts});
  }
  EXPECT_LE(error({std::istream_iterator<double>{rows}, {}}, expected), 1e-13);
}

TEST(HartreeOutput, TheDensityUnitScalesACubesCharge) {
  const TemporaryFolder folder;
  write_file(folder / "a.cube", "\n\n0 0 0 0\n-1 1 0 0\n-1 0 1 0\n-2 0 0 1\n3 4\n");
  const auto outcome = run_crosskern(
      {"hartree", folder / "a.cube", "--density-unit", "angstrom", "--device", "cpu", "--json"});
  EXPECT_NEAR(outcome.json().at("charge"), 7, 1e-12);
}

TEST(HartreeOutput, ASlabOrAnIsolatedBoxHasNoStressAndWarnsOfACrystal) {
  for (const std::string boundary : {"slab", "isolated"}) {
    std::vector<std::string> arguments{
        "hartree", SiestaCase{"cnt_3_3"}.file("rho"), "--device", "cpu", "--boundary", boundary};
    EXPECT_THAT(run_crosskern(arguments).out, HasSubstr("stress     not defined"));
    arguments.emplace_back("--json");
    const auto outcome = run_crosskern(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto document = outcome.json();
    EXPECT_EQ(document.at("boundary"), boundary);
    EXPECT_EQ(document.at("mesh"), json({48, 48, 16}));
    EXPECT_TRUE(document.at("stress_ry_bohr3").is_null());
    EXPECT_THAT(outcome.err, HasSubstr(document.at("warnings").at(0).get<std::string>()));

    arguments.emplace_back("--dipole-correction");
    const auto refused = run_crosskern(arguments);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--boundary " + boundary));
  }
}

// One electron lies 1 Bohr above one hole, in a volume of 8.
TEST(HartreeOutput, TheDipoleCorrectionAddsItsEnergy) {
  const TemporaryFolder folder;
  write_file(folder / "a.cube", "\n\n0 0 0 0\n1 1 0 0\n1 0 1 0\n8 0 0 1\n1 0 0 0 0 0 0 -1\n");
  std::vector<std::string> arguments{"hartree", folder / "a.cube", "--device", "cpu", "--json"};
  const double plain = run_crosskern(arguments).json().at("energy_ry");
  arguments.emplace_back("--dipole-correction");
  const auto document = run_crosskern(arguments).json();
  EXPECT_NEAR(document.at("dipole_e_bohr"), 1, 1e-14);
  EXPECT_EQ(document.at("dipole_jump"), 3.5 / 8);
  EXPECT_NEAR(document.at("energy_ry"), plain + 4 * std::numbers::pi / 8, 1e-14);
}

class HartreeOnSharedGrid : public testing::TestWithParam<std::string> {};

TEST_P(HartreeOnSharedGrid, GivesTheExpectedResults) {
  const std::filesystem::path shared =
      environment_variable("CROSSKERN_SHARED").value_or(CROSSKERN_SHARED);
  const auto file = shared / "data" / "grids" / GetParam();
  if (!exists(file)) GTEST_SKIP() << file << " is absent; see CROSSKERN_SHARED";
  const json wanted = json::parse(read_file(file.parent_path() / "expected.json")).at(GetParam());

  const auto outcome = run_crosskern(
      {"hartree", file, "--device", "cpu", "--json", "--boundary", "periodic", "--cutoff"});
  if (outcome.err.find("libnetcdf") != std::string::npos) GTEST_SKIP() << outcome.err;
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto document = outcome.json();
  EXPECT_EQ(document.at("mesh"), wanted.at("mesh"));
  for (const char* key : {"cell_bohr", "stress_ry_bohr3"}) {
    EXPECT_LE(error(flat(document.at(key)), flat(wanted.at(key))), 1e-10) << key;
  }
  for (const char* key : {"charge", "energy_ry"}) {
    EXPECT_LE(error({document.at(key).get<double>()}, {wanted.at(key).get<double>()}), 1e-10)
        << key;
  }
  // The meshes of these three miss percents of their charge, or more.
  const bool has_cusps = GetParam().starts_with("cp2k") || GetParam() == "gaussian_nh3.cube" ||
                         GetParam().starts_with("psi4");
  EXPECT_EQ(outcome.err.find("Nyquist") != std::string::npos, has_cusps) << outcome.err;
  EXPECT_EQ(document.at("warnings").size(),
            has_cusps || GetParam() == "gaussian_benzene_homo.cube" ? 1U : 0U);

  const auto uncut = run_crosskern(
      {"hartree", file, "--device", "cpu", "--json", "--boundary", "periodic", "--no-cutoff"});
  EXPECT_LE(error({uncut.json().at("energy_ry").get<double>()},
                  {wanted.at("energy_no_sphere_ry").get<double>()}),
            1e-10);

  const auto values = formats::read_grid(file).values;
  for (const auto& sample : wanted.at("density_samples").items()) {
    const double value = sample.value();
    EXPECT_NEAR(values.at(std::stoul(sample.key())), value, 1e-10 * std::abs(value));
  }
}

INSTANTIATE_TEST_SUITE_P(, HartreeOnSharedGrid,
                         testing::Values("c2h2_density.cube", "cp2k_chromium_oxide.cube",
                                         "gaas.xsf", "gaussian_benzene_homo.cube",
                                         "gaussian_nh3.cube", "ni_spin.CHGCAR",
                                         "psi4_h2o_density.cube", "srtio3_Rho.grid.nc"),
                         [](const auto& each) {
                           return each.param.substr(0, each.param.find('.'));
                         });

}  // namespace
}  // namespace crosskern::test
