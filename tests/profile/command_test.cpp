// The command `profile`: the program's input, output and signals, --vs, and the saved files.
#include <csignal>

#include "tests/profile/profiling.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ProfileCommand : public testing::Test {
 protected:
  void SetUp() override {
    if (std::ranges::count(devices(), "opencl", &DeviceInfo::backend) == 0) {
      GTEST_SKIP() << "no OpenCL device is under test";
    }
  }

  /// A script that ends by running a small OpenCL program. It runs in the test's folder.
  [[nodiscard]] Words script(const std::string& text) const {
    return {"sh", "-c", "cd \"$1\"; " + text + "; \"$0\" launches 3", program, folder.path()};
  }

  /// Runs `lead`, then `crosskern profile` with `words`, in a shell.
  static Outcome in_shell(const std::string& lead, const Words& options, const Words& command,
                          const std::string& trail = {}) {
    Words words{"/bin/sh", "-c", lead + R"( "$0" "$@" )" + trail, crosskern_program(), "profile"};
    words.insert(words.end(), options.begin(), options.end());
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    return run_program(words);
  }

  TemporaryFolder folder;
  std::string program = built("profiled-opencl");
};

TEST_F(ProfileCommand, RunsTheProgramAsOftenAsItSaysAndShowsItsOutputOnce) {
  const auto once = in_shell("", {"--runs", "1"}, script("echo run >>once; echo hello"));
  EXPECT_EQ(once.status, 0) << once.err;
  EXPECT_EQ(read_file(folder / "once"), "run\n");
  EXPECT_THAT(once.out, testing::StartsWith("hello\n"));

  const auto thrice = in_shell("", {"--runs", "3"}, script("echo run >>thrice; echo hello"));
  EXPECT_EQ(read_file(folder / "thrice"), "run\nrun\nrun\n");
  EXPECT_EQ(thrice.out.rfind("hello\n"), 0U);
  EXPECT_THAT(thrice.err, HasSubstr("up to 3 times"));
  EXPECT_THAT(thrice.out, HasSubstr("ran 3 times"));
  EXPECT_LE(width(thrice.out), 100U);
}

TEST_F(ProfileCommand, GivesEveryRunTheWholeInputFromAPipeOrAFile) {
  const Words runs{"--runs", "3"};
  EXPECT_EQ(in_shell("seq 100000 |", runs, script("wc -l >>piped")).status, 0);
  EXPECT_EQ(read_file(folder / "piped"), "100000\n100000\n100000\n");
  write_file(folder / "input", "one\ntwo\n");
  EXPECT_EQ(in_shell("", runs, script("wc -l >>filed"), "<" + (folder / "input").string()).status,
            0);
  EXPECT_EQ(read_file(folder / "filed"), "2\n2\n2\n");
  // A pipe that never ends, and that the program does not read.
  EXPECT_EQ(in_shell("yes |", runs, script("true")).status, 0);
}

TEST_F(ProfileCommand, LeavesTheProgramItsEnvironmentAndItsSignals) {
  const EnvironmentGuard cache{"POCL_CACHE_DIR", (folder / "cache").string()};
  const std::string facts = "echo $POCL_CACHE_DIR $MINE; grep '^Sig[BI]' /proc/self/status";
  const auto alone = run_program({"/bin/sh", "-c", "MINE='a b'; " + facts}).out;
  auto command = script("(" + facts + ") >>seen");
  command.insert(command.begin(), "MINE=a b");
  profile_of(command, {"--runs", "2"});
  EXPECT_EQ(read_file(folder / "seen"), alone + alone);
}

TEST_F(ProfileCommand, RecordsAFailureInAnyRun) {
  const auto first = profile_of({"sh", "-c", "exit 7"}, {}, 3);
  EXPECT_EQ(first.row["status"], "error");
  EXPECT_EQ(first.row["exit_status"], 7);

  const auto later = profile_of(script("mkdir made || exit 5"), {}, 3);
  EXPECT_EQ(later.row["exit_status"], 5);
  EXPECT_THAT(later.row["reason"].get<std::string>(), testing::ContainsRegex("mkdir.*in run 2"));
  EXPECT_EQ(later.launches(), 3U);
}

TEST_F(ProfileCommand, PassesASignalOnAndSavesWhatWasSeen) {
  const auto saved = folder / "seen.json";
  const auto out = (folder / "out").string();
  const auto outcome = in_shell("", {"--save", saved}, {program, "sleeps", "4"},
                                ">" + out + " & until grep -q launches_ms " + out +
                                    "; do sleep 0.05; done; kill $!; wait $!");
  EXPECT_EQ(outcome.status, 128 + SIGTERM) << outcome.err;
  const auto document = Json::parse(read_file(saved));
  EXPECT_EQ(document["interrupted"], true);
  EXPECT_EQ(document["results"][0]["exit_status"], 128 + SIGTERM);
  EXPECT_EQ(document["results"][0]["kernels"][0]["launches"], 4);
}

TEST_F(ProfileCommand, LetsASignalToTheGroupReachTheProgramOnce) {
  // The shell's trap counts them. Only the last is for crosskern alone.
  const auto outcome =
      in_shell("setsid -w", {"--runs", "1"},
               script("trap 'echo got >>signals' USR1; kill -USR1 0; sleep 0.5; kill -USR1 $PPID; "
                      "until [ $(wc -l <signals) -ge 2 ]; do sleep 0.05; done; sleep 0.2"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(folder / "signals"), "got\ngot\n");
}

TEST_F(ProfileCommand, EndsAProgramThatIgnoresASignalAtTheSecondAndStillReports) {
  const auto outcome = in_shell(
      "exec", {"--runs", "1"},
      script("trap '' TERM; \"$0\" launches 2; kill $PPID; sleep 0.5; kill $PPID; exec sleep 60"));
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_THAT(outcome.out, HasSubstr("spin"));
}

TEST_F(ProfileCommand, KeepsToTheFirstRunIfLaterOnesDoNothing) {
  const auto profile = profile_of(script("[ -f done ] && exit; touch done"), {});
  EXPECT_GT(profile.ms("compile"), 0);
  EXPECT_THAT(profile.findings(), HasSubstr("only its first run counts"));
}

TEST_F(ProfileCommand, SaysThatAProcessOutlivesTheCommand) {
  const auto profile = profile_of(
      script("\"$0\" sleeps 2 >out 2>&1 & echo $! >id; until [ -s out ]; do sleep 0.05; done"), {});
  kill(std::stoi(read_file(folder / "id")), SIGKILL);
  EXPECT_EQ(profile.row["runs"], 1);
  EXPECT_THAT(profile.findings(), HasSubstr("left a process running"));
}

TEST_F(ProfileCommand, SaysWhyItSawNothingAndPrintsNoTable) {
  for (const auto& [command, cause] :
       {std::pair{std::string{"true"}, "neither CUDA nor OpenCL"},
        std::pair{built("profiled-static"), "cannot be watched: it is linked statically"}}) {
    const auto outcome = run_crosskern({"profile", "--", command});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(profile_of({command}, {}, 2).findings(), HasSubstr(cause));
    EXPECT_THAT(outcome.out, Not(HasSubstr("execute")));
  }
}

TEST_F(ProfileCommand, BlamesALibraryThatDoesNotLoad) {
  write_file(folder / "libOpenCL.so.1", "");
  const auto outcome = in_shell("LD_LIBRARY_PATH=" + folder.path().string() + ":$LD_LIBRARY_PATH",
                                {"--json"}, {program});
  EXPECT_THAT(outcome.err, HasSubstr("libOpenCL.so.1"));
  EXPECT_THAT(outcome.out, HasSubstr("a shared library that cannot be loaded"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("statically")));
}

TEST_F(ProfileCommand, RefusesWhatItCannotRun) {
  expect_failure(run_crosskern({"profile"}), 2, {"COMMAND"});
  expect_failure(run_crosskern({"profile", "--", "./no-such-program"}), 2,
                 {"no-such-program", "No such file"});
  const auto script = folder / "windows.sh";
  write_file(script, "#!/bin/sh\r\ntrue\r\n");
  expect_failure(run_crosskern({"profile", "--", script}), 2, {"not an executable"});
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  expect_failure(run_crosskern({"profile", "--", script}), 2, {"interpreter", "line endings"});
  expect_failure(run_crosskern({"profile", "--runs", "0", "--", "true"}), 2, {"--runs"});
  expect_failure(run_crosskern({"profile", "--runs", "1", "--energy", "--", "true"}), 2,
                 {"--energy"});
  expect_failure(run_crosskern({"profile", "--vs", "a | b", "--", "true"}), 2, {"sh -c"});
  expect_failure(run_crosskern({"profile", "--vs", "", "--", "true"}), 2, {"needs a program"});
  expect_failure(run_crosskern({"profile", "--vs", "./absent", "--", "echo", "ran"}), 2,
                 {"./absent"});
  write_file(folder / "data.json", "{}");
  expect_failure(
      run_crosskern({"profile", "--save", folder / "data.json", "--", "cat", folder / "data.json"}),
      2, {"data.json"});
  EXPECT_EQ(read_file(folder / "data.json"), "{}");
}

TEST_F(ProfileCommand, SetsTwoCommandsAgainstEachOther) {
  const auto profile =
      profile_of({program, "launches", "3"}, {"--runs", "4", "--vs", "'" + program + "' memory 0"});
  const auto& second = profile.document["results"][1];
  EXPECT_EQ(second["ratios"][0]["against"], profile.row["contender"]);
  EXPECT_EQ(second["ratios"][0]["contrast"], "mixed");
  EXPECT_DOUBLE_EQ(second["ratios"][0]["ratio"],
                   second["wall_ms"].get<double>() / profile.row["wall_ms"].get<double>());
  EXPECT_THAT(profile.findings(), HasSubstr("different bytes up: A 0 and B 3145728"));
  EXPECT_EQ(profile.document["phase_ratios"].size(), 9U);
  const auto& pair = profile.document["kernel_pairs"][0];
  EXPECT_EQ(pair["name"], "spin");
  EXPECT_EQ(pair["a_launches"], 3);
  EXPECT_EQ(pair["b_launches"], 1);
}

TEST_F(ProfileCommand, SavesAFileThatTheOtherCommandsTake) {
  const std::string saved = folder / "run.json";
  const auto run =
      run_crosskern({"profile", "--runs", "2", "--save", saved, "--", program, "memory", "0"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run_crosskern({"show", saved}).out, run.out);
  EXPECT_THAT(run_crosskern({"show", saved, "--details"}).out, HasSubstr("clEnqueueMapBuffer"));
  EXPECT_THAT(run_crosskern({"show", saved, "--csv"}).out, HasSubstr("profile,program,opencl:"));
  EXPECT_EQ(run_crosskern({"diff", saved, saved}).status, 0);
  EXPECT_EQ(run_crosskern({"report", saved, "--output", folder / "page.html"}).status, 0);
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr(R"("bytes_up":3145728)"));

  const auto machine = std::string{CROSSKERN_DOCS} + "/h200/bench.json.gz";
  const auto advice = run_crosskern({"advise", "--profile", saved, "--cpu-ms", "5", "--calls", "2",
                                     "--results", machine, "--json"});
  ASSERT_EQ(advice.status, 0) << advice.err;
  const auto routine = advice.json()["routine"];
  EXPECT_EQ(routine["up_bytes"], 3 << 19);
  EXPECT_EQ(routine["down_bytes"], 1 << 20);
  EXPECT_DOUBLE_EQ(
      routine["device_ms"],
      Json::parse(read_file(saved))["results"][0]["kernels"][0]["device_ms"].get<double>() / 2);
  expect_failure(run_crosskern({"advise", "--profile", machine, "--cpu-ms", "5"}), 2,
                 {"is not a profile"});
}

TEST_F(ProfileCommand, TracesOneRunAndSaysWhereTheTraceStops) {
  const auto file = folder / "trace.json";
  const auto count = [&](const std::string& name) {
    const auto events = Json::parse(read_file(file))["traceEvents"];
    return std::ranges::count_if(events, [&](const Json& each) {
      return each["name"].get<std::string>().starts_with(name);
    });
  };
  profile_of({program, "launches", "6"}, {"--runs", "4", "--trace", file});
  EXPECT_EQ(count("clEnqueueNDRangeKernel"), 6);
  EXPECT_EQ(count("spin"), 6);

  const EnvironmentGuard limit{"CROSSKERN_TRACE_MAX_MB", "1"};
  profile_of({program, "calls", "50000"}, {"--runs", "1", "--trace", file});
  EXPECT_EQ(count("full"), 1);
  EXPECT_LT(count("clSetKernelArg"), 50000);
}

TEST_F(ProfileCommand, GivesAnEnergyOrTheReasonForNone) {
  const auto row = profile_of({program, "launches", "1"}, {"--runs", "2", "--energy"}).row;
  EXPECT_NE(row["joules"].is_number(), row["energy"]["reason"].is_string()) << row["energy"];
}

}  // namespace
}  // namespace crosskern::test
