// The commands on an OpenCL driver that gets the FFT libraries wrong.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "runtime/libraries.hpp"
#include "tests/cli/process.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

class MiscompilingDriver : public DeviceTest {
 protected:
  void SetUp() override {
    for (const auto& library : detail::fft_libraries(device().backend)) {
      if (library.version.empty()) GTEST_SKIP() << library.reason;
    }
    // One row, which the libraries compile quickly.
    std::vector<double> density(16);
    for (int j = 0; j < 16; ++j) density[j] = 1 + std::cos(2 * pi * j / 16);
    write_file(folder_ / "row.npy", npy_file("<f8", "(1, 1, 16)", packed<double>(density)));
  }

  /// The last of `arguments` takes the density's file.
  Outcome run(const std::string& fault, std::vector<std::string> arguments) {
    const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const EnvironmentGuard preload{"LD_PRELOAD", programs / "../lib/libmiscompiling-driver.so"};
    const EnvironmentGuard chosen{"FAULT", fault};
    arguments.insert(arguments.end(), {folder_ / "row.npy", "--cell", "8,1,1", "--device",
                                       device().id, "--precision", "single", "--json"});
    return run_crosskern(arguments);
  }

  void expect_refusals(const std::string& fault, const std::string& cause) {
    for (const char* library : {"vkfft", "clfft"}) {
      const auto refused = run(fault, {"hartree", "--fft", library});
      EXPECT_EQ(refused.status, 2) << refused.err;
      EXPECT_THAT(refused.err, HasSubstr(library));
      EXPECT_THAT(refused.err, HasSubstr(cause));
    }
    const auto solved = run(fault, {"hartree"});
    ASSERT_EQ(solved.status, 0) << solved.err;
    EXPECT_EQ(solved.json().at("fft"), "fused");
    EXPECT_NEAR(solved.json().at("energy_ry"), 256 / pi, 1e-4);
  }

  void expect_unsupported_rows(const std::string& fault, const std::string& cause) {
    const auto outcome =
        run(fault, {"compare", "hartree", "--fft", "vkfft", "--fft", "clfft", "--fft", "fused",
                    "--scenario", "cold", "--scenario", "warm", "--seconds", "0", "--input"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto rows = outcome.json().at("results");
    EXPECT_EQ(rows.size(), 6U);
    for (const auto& row : rows) {
      const bool is_ours = row.at("parameters").at("fft") == "fused";
      EXPECT_EQ(row.at("status"), is_ours ? "ok" : "unsupported") << row;
      if (is_ours) continue;
      EXPECT_THAT(row.at("reason").get<std::string>(), HasSubstr(cause));
    }
  }

 private:
  TemporaryCache cache_;
  TemporaryFolder folder_;
};

TEST_P(MiscompilingDriver, GetsItsLibrariesRefusedAndTheOutcomeRemembered) {
  expect_refusals("launch", "known transform");
  EXPECT_THAT(run("none", {"hartree", "--fft", "vkfft"}).err, HasSubstr("known transform"));
  EXPECT_EQ(run_crosskern({"cache", "clear"}).status, 0);
  EXPECT_EQ(run("none", {"hartree", "--fft", "vkfft"}).status, 0);
}

TEST_P(MiscompilingDriver, ThatCannotBuildTheLibrariesStillSolves) {
  expect_refusals("compile", "compile");
}

TEST_P(MiscompilingDriver, GivesUnsupportedRowsAndNoWrongOnes) {
  expect_unsupported_rows("launch", "known transform");
}

TEST_P(MiscompilingDriver, ThatCannotBuildTheLibrariesGivesUnsupportedRows) {
  expect_unsupported_rows("compile", "compile");
}

CROSSKERN_TEST_ON(MiscompilingDriver, opencl_devices());

}  // namespace
}  // namespace crosskern::test
