#include "tests/support/trace.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>

#include <set>

#include "tests/cli/process.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::MatchesRegex;
using testing::SizeIs;

class TraceOption : public testing::Test {
 protected:
  /// A program that knows nothing of traces, on the shared library.
  static Outcome run_example(const fs::path& trace) {
    const EnvironmentGuard device{"CROSSKERN_DEVICE", "cpu"};
    const EnvironmentGuard variable{"CROSSKERN_TRACE", trace};
    return run_program({executable_folder() / "example-hartree"});
  }

  [[nodiscard]] std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : fs::directory_iterator{folder.path()}) {
      found.insert(entry.path().filename());
    }
    return found;
  }

  TemporaryFolder folder;
  fs::path file = folder / "trace.json";
  fs::path density = data_folder() / "siesta/si_fcc/si_fcc.DRHO";
};

TEST_F(TraceOption, WinsOverTheVariableAndMarksTheDocument) {
  const EnvironmentGuard variable{"CROSSKERN_TRACE", folder / "other.json"};
  const auto run =
      run_crosskern({"hartree", density, "--device", "cpu", "--trace", file, "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.json().at("system").at("traced"), true);
  EXPECT_THAT(named(read_trace(file), "hartree_tiled_lines", false), SizeIs(1));
  EXPECT_THAT(names(), ElementsAre("trace.json"));
}

TEST_F(TraceOption, TakesInTheChildrenOfCompare) {
  const auto run = run_crosskern({"compare", "mxdefm", "--device", "cpu", "--scenario", "cold",
                                  "--scenario", "warm", "--seconds", "0", "--trace", file});
  ASSERT_EQ(run.status, 0) << run.err;
  std::set<int> processes;
  for (const auto& slice : named(read_trace(file), "mxdefm_full", false)) {
    processes.insert(slice.process);
  }
  EXPECT_THAT(processes, SizeIs(2));
  EXPECT_THAT(names(), ElementsAre("trace.json"));
}

TEST_F(TraceOption, ReplacesNoOtherFileOfTheCommand) {
  fs::copy(data_folder() / "brams/mxdefm_idiffk1", folder / "case");
  fs::copy(density, folder / "rho");
  expect_failure(run_crosskern({"hartree", folder / "rho", "--trace", folder / "case/../rho"}), 2,
                 {"--trace", "both name"});
  expect_failure(run_crosskern({"compare", "--save", file, "--trace", file}), 2, {"--save"});
  expect_failure(run_crosskern({"compare", "--input", folder / "case", "--trace",
                                folder / "case/params.json"}),
                 2, {"would replace the input"});
  expect_failure(run_crosskern({"bench", "--trace", ""}), 2, {"empty"});
  const EnvironmentGuard variable{"CROSSKERN_TRACE", folder / "rho"};
  expect_failure(run_crosskern({"hartree", folder / "rho"}), 2, {"CROSSKERN_TRACE", "both name"});
  EXPECT_EQ(read_file(folder / "rho"), read_file(density));
}

TEST_F(TraceOption, ReplacesNoSourceThatAKernelsSpecNames) {
  if (run_crosskern({"kernel", "--help"}).out.find("spec") == std::string::npos) {
    GTEST_SKIP() << "built without toml++";
  }
  fs::copy(data_folder() / "kernels/saxpy", folder / "saxpy");
  const auto source = folder / "saxpy/saxpy.cl";
  const auto text = read_file(source);
  expect_failure(run_crosskern({"kernel", folder / "saxpy/saxpy.toml", "--trace", source}), 2,
                 {"would replace the input"});
  EXPECT_EQ(read_file(source), text);
}

TEST_F(TraceOption, KeepsTheOldTraceAfterBadInput) {
  write_file(file, "old");
  expect_failure(run_crosskern({"hartree", folder / "missing", "--trace", file}), 2, {"missing"});
  EXPECT_EQ(read_file(file), "old");
}

TEST_F(TraceOption, TheVariableTracesAnyProgram) {
  write_file(file, "old");
  EXPECT_EQ(run_example(file).status, 0);
  EXPECT_THAT(named(read_trace(file), "hartree_finish", false), testing::Not(testing::IsEmpty()));
  const auto refused = run_example(folder / "no/trace.json");
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, testing::HasSubstr("CROSSKERN_TRACE"));
}

TEST_F(TraceOption, ProcessesThatShareTheVariableGetAFileEach) {
  write_file(file, "another rank's");
  const int held = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  ASSERT_EQ(flock(held, LOCK_EX), 0);
  EXPECT_EQ(run_example(file).status, 0);
  close(held);
  EXPECT_EQ(read_file(file), "another rank's");
  remove(file);
  run_example(folder / "z-%p.json");
  run_example(folder / "z-%p.json");
  const auto own = MatchesRegex("z-.+-[0-9]+\\.json");
  EXPECT_THAT(names(), ElementsAre(MatchesRegex("trace\\..+-[0-9]+\\.json"), own, own));
}

}  // namespace
}  // namespace crosskern::test
