// Rows in worker processes. This program is its own worker, whose jobs follow their recipes.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <set>
#include <thread>

#include "crosskern/compare.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"

namespace crosskern {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* file_variable = "WORKERS_TEST_FILE";

/// Takes a device that one process can have at a time, and keeps it until the process ends. Each
/// call that gets it leaves its row's name in the file.
void hold_device(const std::string& row) {
  const auto file = test::environment_variable(file_variable).value();
  static const int device = open(file.c_str(), O_CREAT | O_RDWR, 0600);
  if (flock(device, LOCK_EX | LOCK_NB) != 0) throw DeviceError{"the device is taken"};
  std::ofstream{file, std::ios::app} << row << '\n';
}

void act(const std::string& action) {
  if (action == "crash") {
    std::fputs("last words\n", stderr);
    std::raise(SIGKILL);
  }
  if (action == "hang") {
    if (const char* const file = std::getenv(file_variable))
      std::ofstream{file} << getpid() << '\n';
    for (;;) pause();
  }
  if (action.starts_with("hold")) hold_device(action);
  if (action == "sleep") std::this_thread::sleep_for(Milliseconds{1});
}

/// Its first row does what the recipe says. Its second does nothing, or also holds the device.
Benchmark make(const std::string& recipe) {
  const auto variant = [](const std::string& action) {
    return Variant{.label = action, .setup = [action](Context&, Scenario) {
                     const char* const cache = std::getenv("CROSSKERN_CACHE_DIR");
                     return Job{.run = [action] { act(action); },
                                .check = [] { return true; },
                                .parameters = {{"process", static_cast<std::size_t>(getpid())},
                                               {"cache", cache == nullptr ? "" : cache}}};
                   }};
  };
  return {
      .name = "script",
      .variants =
          [=](const DeviceInfo&, Scenario) {
            return std::vector{variant(recipe), variant(recipe == "hold" ? "hold too" : "nothing")};
          },
      .recipe = recipe};
}

std::set<std::size_t> processes_of(const Record& record) {
  std::set<std::size_t> processes;
  for (const auto& turn : record.samples) processes.insert(turn.process);
  return processes;
}

TEST(Workers, TakeARowsSamplesInSeveralProcessesWithCachesOfTheirOwn) {
  const test::TemporaryFolder temporary;
  const test::EnvironmentGuard variable{"TMPDIR", temporary.path().string()};
  const auto records =
      compare(make("sleep"),
              {.devices = {"cpu"}, .scenarios = {Scenario::cold, Scenario::warm}, .seconds = 4})
          .records;
  ASSERT_EQ(records.size(), 4);
  for (const auto& record : records) {
    ASSERT_TRUE(record.ok()) << record.reason;
    EXPECT_GT(processes_of(record).size(), 1);
    EXPECT_NE(std::get<std::size_t>(record.parameters.at("process")), getpid());
    EXPECT_THAT(std::get<std::string>(record.parameters.at("cache")),
                testing::StartsWith(temporary.path()));
  }
  EXPECT_EQ(processes_of(records[0]).size(), records[0].samples.size());
  EXPECT_EQ(*processes_of(records[2]).begin(), *processes_of(records[3]).begin());
  EXPECT_GE(records[2].wall_ms.value, 1);
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST(Workers, ACrashFailsItsRowAloneWhichIsNotRunAgain) {
  for (const auto first : {Scenario::cold, Scenario::cached, Scenario::warm}) {
    const auto records =
        compare(make("crash"),
                {.devices = {"cpu"}, .scenarios = {first, Scenario::resident}, .seconds = 0})
            .records;
    ASSERT_EQ(records.size(), 4);
    EXPECT_EQ(records[0].outcome, Outcome::error);
    EXPECT_THAT(records[0].reason, AllOf(HasSubstr("signal 9"), HasSubstr("last words")));
    EXPECT_THAT(records[2].reason, HasSubstr("not run"));
    EXPECT_TRUE(records[1].ok() && records[3].ok());
  }
}

TEST(Workers, FillEachRowsCachesOnADeviceThatTakesOneProcess) {
  const test::TemporaryFolder folder;
  const test::EnvironmentGuard file{file_variable, (folder / "device").string()};
  const auto records =
      compare(make("hold"), {.devices = {"cpu"}, .scenarios = {Scenario::cached}, .seconds = 0})
          .records;
  ASSERT_EQ(records.size(), 2);
  ASSERT_TRUE(records[0].ok() && records[1].ok());
  std::ifstream lines{folder / "device"};
  std::vector<std::string> calls;
  for (std::string line; std::getline(lines, line);) calls.push_back(line);
  // Two untimed runs come before any sample.
  ASSERT_GE(calls.size(), 6);
  calls.resize(4);
  EXPECT_THAT(calls, testing::UnorderedElementsAre("hold", "hold", "hold too", "hold too"));
}

TEST(Workers, AHangEndsAtTheTimeLimit) {
  for (const auto scenario : {Scenario::cold, Scenario::warm}) {
    const auto records =
        compare(make("hang"),
                {.devices = {"cpu"}, .scenarios = {scenario}, .seconds = 0, .time_limit_s = 3})
            .records;
    EXPECT_EQ(records.at(0).reason, "it did not finish within the time limit of 3 s");
    EXPECT_TRUE(records.at(1).ok()) << records.at(1).reason;
  }
}

TEST(Workers, NeverTimeAnotherBenchmarkThanTheCallers) {
  auto other = make("sleep");
  other.recipe = "nothing";
  const auto records = compare(other, {.devices = {"cpu"}, .scenarios = {Scenario::cold}}).records;
  EXPECT_EQ(records.at(0).outcome, Outcome::error);
  EXPECT_THAT(records.at(0).reason,
              HasSubstr("defined this benchmark or its variants differently"));

  other.recipe.clear();
  EXPECT_EQ(
      compare(other, {.devices = {"cpu"}, .scenarios = {Scenario::cold}}).records.at(0).outcome,
      Outcome::unsupported);
}

TEST(Workers, DieWithAParentThatIsKilled) {
  const test::TemporaryFolder folder;
  const test::EnvironmentGuard temporary{"TMPDIR", folder.path().string()};
  const test::EnvironmentGuard file{file_variable, (folder / "worker").string()};
  // The orphan then becomes a child of this process, which so learns how it has ended.
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  const pid_t parent = fork();
  if (parent == 0) {
    execl("/proc/self/exe", "workers-tests", "--hang", nullptr);
    _exit(127);
  }
  pid_t worker = 0;
  while (!(std::ifstream{folder / "worker"} >> worker)) {
    ASSERT_EQ(waitpid(parent, nullptr, WNOHANG), 0);
    std::this_thread::sleep_for(Milliseconds{10});
  }
  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);
  int status = 0;
  ASSERT_EQ(waitpid(worker, &status, 0), worker);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
}

TEST(Workers, AreServedOnlyOnce) { EXPECT_THROW(serve_workers(make), InputError); }

}  // namespace
}  // namespace crosskern

int main(int argc, char** argv) try {
  crosskern::serve_workers(crosskern::make);
  if (argc == 2 && std::string_view{argv[1]} == "--hang") {
    crosskern::compare(crosskern::make("hang"), {.devices = {"cpu"}});
  }
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
