#include <gmock/gmock.h>

#include <cmath>

#include "tests/cli/process.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using testing::ElementsAre;

/// A density, and a place for its potential that no failure may touch.
class HartreeRun {
 public:
  explicit HartreeRun(const std::string& bytes = SiestaSample{}.binary()) {
    write_file(input(), bytes);
  }

  [[nodiscard]] std::string input() const { return folder_ / "in.RHO"; }

  void expect_refusal(const Words& words, const Words& options = {"--device", "cpu"},
                      const std::string& output = "v.npy", int status = 2,
                      const std::string& setup = "true") const {
    Words arguments{"hartree", input(), "--json", "--output", folder_ / output};
    arguments.insert(arguments.end(), options.begin(), options.end());
    expect_failure(run_crosskern_after(setup, arguments), status, words);
    EXPECT_THAT(names_in(folder_.path()), ElementsAre("in.RHO"));
  }

 private:
  TemporaryFolder folder_;
};

TEST(HartreeBadInput, UnknownDevice) {
  HartreeRun{}.expect_refusal({"unknown device", "tpu:0"}, {"--device", "tpu:0"});
  HartreeRun{}.expect_refusal({"unknown device", "cpu:7"}, {"--device", "cpu:7"});
  const EnvironmentGuard preset{"CROSSKERN_DEVICE", "tpu"};
  HartreeRun{}.expect_refusal({"tpu", "CROSSKERN_DEVICE"}, {});
}

TEST(HartreeBadInput, UnavailableBackend) {
  const EnvironmentGuard hidden{"CUDA_VISIBLE_DEVICES", ""};
  HartreeRun{}.expect_refusal({"cuda", "unavailable"}, {"--device", "cuda"}, "v.npy", 3);
}

TEST(HartreeBadInput, TruncatedFile) {
  HartreeRun{SiestaSample{}.binary().substr(0, 150)}.expect_refusal({"in.RHO", "truncated"});
}

TEST(HartreeBadInput, SingularCell) {
  HartreeRun{SiestaSample{.cell = {1, 2, 3, 2, 4, 6, 0, 0, 1}}.binary()}.expect_refusal(
      {"in.RHO", "singular"});
}

TEST(HartreeBadInput, Nan) {
  SiestaSample sample;
  sample.values[4] = NAN;
  HartreeRun{sample.binary()}.expect_refusal({"in.RHO", "(1, 1, 0)", "not finite"});
}

TEST(HartreeBadInput, ValuesBeyondThePrecision) {
  // Fine enough for the cutoff to keep some waves, or the energy would be zero.
  SiestaSample sample{.sizes = {6, 6, 6, 1}, .values = std::vector<double>(216)};
  sample.values[4] = 1e60;
  HartreeRun{sample.text()}.expect_refusal({"in.RHO", "--precision double"},
                                           {"--device", "cpu", "--precision", "single"});
  sample.values[4] = 1e300;
  HartreeRun{sample.text()}.expect_refusal({"in.RHO", "finite"});
}

TEST(HartreeBadInput, BadOptions) {
  HartreeRun{}.expect_refusal({"--precision", "half"}, {"--precision", "half"});
  HartreeRun{}.expect_refusal({"--fft", "mkl"}, {"--fft", "mkl"});
  HartreeRun{}.expect_refusal({"cufft"}, {"--fft", "cufft", "--device", "cpu"});
  HartreeRun{}.expect_refusal({"--cell", "9 numbers"}, {"--cell", "4,5"});
  HartreeRun{}.expect_refusal({"its own cell"}, {"--cell", "4"});
  HartreeRun{}.expect_refusal({"--axis", "--planar-average"}, {"--axis", "1"});
  const HartreeRun run;
  run.expect_refusal({"would replace"}, {"--planar-average", run.input()});
  run.expect_refusal({"both"}, {"--planar-average", run.input() + ".npy"}, "in.RHO.npy");
  expect_failure(run_crosskern({"hartree", HartreeRun{}.input(), "--output", ""}), 2, {"--output"});
}

TEST(HartreeBadInput, TheOutputIsCheckedBeforeADeviceIsOpened) {
  const Words device{"--device", "tpu"};
  HartreeRun{}.expect_refusal({"v.txt", ".npy", ".VH"}, device, "v.txt");
  HartreeRun{}.expect_refusal({"folder does not exist"}, device, "none/v.npy");
  HartreeRun{}.expect_refusal({"would replace"}, device, "./in.RHO");
}

TEST(HartreeBadInput, AWriteThatFailsHalfWay) {
  const HartreeRun run{read_file(data_folder() / "siesta/si_fcc/si_fcc.RHO")};
  for (const char* output : {"v.npy", "v.VH", "v.cube"}) {
    run.expect_refusal({output, "cannot be written"}, {"--device", "cpu"}, output, 2,
                       "ulimit -f 8");
  }
}

TEST(HartreeBadInput, APotentialDoesNotReplaceADensity) {
  const TemporaryFolder folder;
  const auto h2o = data_folder() / "siesta/h2o";
  const auto density = read_file(h2o / "h2o.RHO");
  write_file(folder / "h2o.RHO", density);
  const auto run = [&](const std::string& output) {
    return run_crosskern(
        {"hartree", h2o / "h2o.DRHO", "--device", "cpu", "--output", folder / output});
  };
  expect_failure(run("h2o.RHO"), 2, {"h2o.RHO", "would replace a density"});
  EXPECT_TRUE(read_file(folder / "h2o.RHO") == density);
  for (const char* output : {"v.npy", "v.npy", "v.RHO", "v.RHO"}) EXPECT_EQ(run(output).status, 0);
}

nlohmann::json solve_stored(const std::string& name, const Words& options = {}) {
  Words arguments{"hartree", std::filesystem::path{CROSSKERN_GRIDS} / name, "--device", "cpu",
                  "--json"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_crosskern(arguments).json();
}

// Each file holds eight electrons as three cosine waves, whose energy is a closed form.
TEST(HartreeInput, EveryWritersConventionGivesTheSameDensity) {
  const auto expect = [](const std::string& name, const Mesh& mesh, double energy) {
    SCOPED_TRACE(name);
    const auto result = solve_stored(name);
    EXPECT_EQ(result.at("mesh").get<Mesh>(), mesh);
    EXPECT_NEAR(result.at("charge"), 8, 1e-4);
    EXPECT_NEAR(result.at("energy_ry"), energy, 1e-4 * energy);
  };
  for (const char* name : {"CHG", "spins.xsf", "sisl.cube", "pymatgen.cube", "castep.cube",
                           "open.xsf", "si_chg", "CHGCAR.bz2"}) {
    expect(name, {4, 5, 6}, 0.435165);
  }
  expect("z_outer.cube", {4, 4, 4}, 0.369846);
  expect("CHGCAR_sum", {4, 4, 6}, 0.486660);
  EXPECT_THAT(solve_stored("orca_spin.cube").at("warnings").dump(),
              testing::HasSubstr("spin density"));
}

TEST(HartreeInput, OptionsOverruleTheReader) {
  EXPECT_NEAR(solve_stored("sisl.cube", {"--density-unit", "bohr"}).at("charge"), 53.987, 1e-3);
  EXPECT_NEAR(solve_stored("spins.xsf", {"--grid", "2"}).at("charge"), 3.2, 1e-4);
  EXPECT_NEAR(solve_stored("spins.xsf", {"--grid", "1,2"}).at("charge"), 8, 1e-4);
  EXPECT_EQ(solve_stored("castep.cube", {"--end-planes", "keep"}).at("mesh").get<Mesh>(),
            (Mesh{5, 6, 7}));
}

class HartreeBadInputOn : public DeviceTest {};

// The file is a hole of the right length: reading it would take minutes, and find it damaged.
TEST_P(HartreeBadInputOn, AMeshTooLargeIsRefusedBeforeItIsRead) {
  constexpr std::size_t rows = 8192;
  constexpr std::size_t length = 4096;
  const HartreeRun run{SiestaSample{.sizes = {length, rows, rows, 1}, .values = {}}.binary()};
  std::filesystem::resize_file(run.input(), 104 + rows * rows * (4 * length + 8));
  run.expect_refusal(
      {"in.RHO", "too large", device().id},
      {"--device", device().id, "--precision", device().has_double ? "double" : "single"});
}

CROSSKERN_TEST_ON(HartreeBadInputOn, devices());

}  // namespace
}  // namespace crosskern::test
