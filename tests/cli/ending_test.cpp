// What a command leaves, and the status that it gives, when something else ends it.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/cli/process.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;

class Ending : public testing::Test {
 protected:
  /// Runs a command that does `action` halfway through writing a file in the folder `name`.
  static Outcome run_until_write(const std::string& name, const std::string& action,
                                 const Words& words) {
    return run_crosskern_after(
        "export LD_PRELOAD=" + (executable_folder() / "../lib/libend-at-write.so").string() +
            " ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 END_AT=" + name +
            " END_BY=" + action,
        words);
  }

  TemporaryFolder folder;
  TemporaryFolder temporary;
  EnvironmentGuard variable{"TMPDIR", temporary.path().string()};
  Words compare{"compare", "mxdefm",    "--device", "cpu",   "--scenario",
                "warm",    "--seconds", "0",        "--json"};
};

TEST_F(Ending, ASignalWhileAFileIsWrittenLeavesNoPartOfIt) {
  const auto density = data_folder() / "siesta/si_fcc/si_fcc.DRHO";
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto outcome =
        run_until_write(folder.path(), std::to_string(number),
                        {"hartree", density, "--device", "cpu", "--output", folder / "v.VH"});
    EXPECT_EQ(outcome.status, 128 + number) << outcome.err;
    EXPECT_TRUE(fs::is_empty(folder.path()));
  }
}

TEST_F(Ending, ASecondSignalLeavesNoTemporaryFolder) {
  compare.insert(compare.end(), {"--save", folder / "a.json"});
  EXPECT_EQ(run_until_write(folder.path(), std::to_string(SIGTERM), compare).status, 128 + SIGTERM);
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_TRUE(fs::is_empty(temporary.path()));
}

TEST_F(Ending, ADriversOwnExitOrAbortIsADeviceFailure) {
  compare.insert(compare.end(), {"--save", folder / "a.json"});
  for (const char* action : {"exit", "abort"}) {
    expect_failure(run_until_write(folder.path(), action, compare), 3, {"the run"});
    EXPECT_TRUE(fs::is_empty(folder.path()));
    EXPECT_TRUE(fs::is_empty(temporary.path()));
  }
}

TEST_F(Ending, ATemporaryFolderThatIsMissingOrHasNoRoomIsNamed) {
  std::vector<Words> commands{{"compare", "mxdefm"}, {"bench", "launch"}, {"reproduce", "mxdefm"}};
  if (run_crosskern({"kernel", "--help"}).out.find("spec") != std::string::npos) {
    commands.push_back({"kernel", data_folder() / "kernels/saxpy/saxpy.toml"});
  }
  for (const auto& command : commands) {
    expect_failure(run_crosskern_after("ulimit -f 64", command), 2, {"TMPDIR", "too large"});
    expect_failure(run_crosskern_after("export TMPDIR=$TMPDIR/none", command), 2,
                   {"TMPDIR", "/none"});
  }
  EXPECT_TRUE(fs::is_empty(temporary.path()));
}

}  // namespace
}  // namespace crosskern::test
