// Whole processes: what the library leaves alone in them, how they end, and how they share a cache.

#include <gmock/gmock.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "backends/seam/signals.hpp"
#include "crosskern/cache.hpp"
#include "tests/cli/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;

class Guest : public DeviceTest {
 protected:
  static Outcome run(const std::string& task, const std::string& setup = ":") {
    return run_program({"/bin/sh", "-c", setup + R"(; exec "$@")", "sh",
                        executable_folder() / "stress-guest", device().id, task});
  }

  /// Returns standard error, where PoCL counts the warnings in clFFT's kernels.
  static std::string expect_success(const std::string& task, const std::string& setup = ":") {
    const auto outcome = run(task, setup);
    EXPECT_EQ(outcome.status, 0) << task << ": " << outcome.err;
    EXPECT_EQ(outcome.out, "") << task;
    return outcome.err;
  }
};

using HostProgram = Guest;

TEST_P(HostProgram, HearsNothingAndKeepsItsStateInALocaleWithDecimalCommas) {
  const TemporaryFolder locales;
  ASSERT_EQ(
      run_program({"/usr/bin/localedef", "-i", "de_DE", "-f", "ISO-8859-1", locales / "comma"})
          .status,
      0);
  const EnvironmentGuard folder{"LOCPATH", locales.path()};
  const EnvironmentGuard locale{"LC_ALL", "comma"};
  ASSERT_EQ(run_program({"/usr/bin/locale", "decimal_point"}).out, ",\n");
  const auto outcome = run("manners");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out, "");
}

TEST_P(HostProgram, KeepsEverySignalAsItWasAndAsItLaterSetsIt) {
  for (const char* task : {"handled-signals", "ignored-signals", "default-signals"}) {
    expect_success(task);
  }
}

TEST_P(HostProgram, KeepsItsSignalsWhereTheFirstCompileTakesThem) {
  expect_success("handled-signals", "export POCL_SIGFPE_HANDLER=0");
}

TEST_P(HostProgram, GetsTheSignalsThatArriveWhileADriverStartsOrCompiles) {
  expect_success("stream-of-signals");
  expect_success("stream-of-signals", "export POCL_SIGFPE_HANDLER=0");
}

TEST_P(HostProgram, HasAForkedChildRefusedAtOnceAndGoesOnItself) {
  expect_success("fork-after-use");
}

TEST_P(HostProgram, HasAChildRefusedThatWasForkedDuringAStart) {
  expect_success("fork-during-start");
}

TEST_P(HostProgram, MayForkBeforeItStartsABackend) { expect_success("fork-before-use"); }

TEST_P(HostProgram, MayForkToRunAnotherProgram) { expect_success("fork-and-exec"); }

TEST_P(HostProgram, MayEndWithWorkInFlight) {
  for (const char* task : {"exit", "leak"}) EXPECT_EQ(expect_success(task), "") << task;
}

CROSSKERN_TEST_ON(HostProgram, devices());

// Only OpenCL on a processor raises SIGFPE for a kernel.
using HostProgramOnAProcessor = Guest;

TEST_P(HostProgramOnAProcessor, GetsItsOwnDivisionsByZeroAndNoneOfAKernels) {
  expect_success("divisions");
  const auto outcome = run("fatal-division", "ulimit -c 0");
  EXPECT_EQ(outcome.out, "the kernel is done\n");
  EXPECT_EQ(outcome.status, 128 + SIGFPE);
}

CROSSKERN_TEST_ON(HostProgramOnAProcessor, opencl_processors());

TEST(HostSignalGuard, LeavesWhatAnotherThreadOfTheHostSetsMeanwhile) {
  const auto original = seam::action_of(SIGUSR2);
  for (const sighandler_t handler : {+[](int) {}, SIG_IGN, SIG_DFL}) {
    {
      const seam::HostSignalGuard guard;
      std::thread{[&] { std::signal(SIGUSR2, handler); }}.join();
    }
    EXPECT_EQ(seam::action_of(SIGUSR2).sa_handler, handler);
  }
  sigaction(SIGUSR2, &original, nullptr);
}

class SharedCache : public Guest {
 protected:
  static bool compiles(const std::string& setup = ":") {
    const auto outcome = run("compile", setup);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::AnyOf("42 0", "42 1"));
    return outcome.out == "42 1";
  }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator{cache.path()}, {}};
  }

  /// A setup under which the cache's own write stops halfway, and then does `then`.
  static std::string interrupting(const std::string& then) {
    return "export CUT_WRITE=" + then + " LD_PRELOAD='" +
           (executable_folder() / "../lib/libcut-write.so").string() + "'";
  }

  TemporaryCache cache;
};

TEST_P(SharedCache, ServesSixteenProcessesThatRaceOnOneKey) {
  ASSERT_TRUE(compiles());  // The driver's own cache is not under test.
  ASSERT_EQ(clear_cache(), 1U);
  std::vector<std::future<bool>> racers(16);
  for (auto& racer : racers) racer = std::async(std::launch::async, [] { return compiles(); });
  int compiled = 0;
  for (auto& racer : racers) compiled += racer.get() ? 1 : 0;
  EXPECT_GE(compiled, 1);
  EXPECT_EQ(files().size(), 1U);
  EXPECT_FALSE(compiles());
}

TEST_P(SharedCache, OutlivesAKillInMidWrite) {
  EXPECT_EQ(run("compile", interrupting("kill")).status, 128 + SIGKILL);
  EXPECT_EQ(files().size(), 1U);
  EXPECT_EQ(cache_info().entries, 0U);
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  EXPECT_EQ(clear_cache(), 2U);
}

TEST_P(SharedCache, OnAFullDiskKeepsNothing) {
  EXPECT_TRUE(compiles(interrupting("fail")));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_P(SharedCache, IsNotNeeded) {
  const TemporaryFolder drivers;
  const EnvironmentGuard pocl{"POCL_CACHE_DIR", drivers.path()};
  EXPECT_TRUE(compiles("unset HOME XDG_CACHE_HOME CROSSKERN_CACHE_DIR"));
  EXPECT_TRUE(compiles("export CROSSKERN_CACHE_DIR=/proc/self"));  // Read-only even to root
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_P(SharedCache, IsPrivateAndTrustsNoFileThatOthersCouldHaveWritten) {
  const auto folder = cache.path() / "new";
  const EnvironmentGuard variable{"CROSSKERN_CACHE_DIR", folder};
  ASSERT_TRUE(compiles("umask 0"));
  const auto entry = fs::directory_iterator { folder } -> path();
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  EXPECT_TRUE(compiles());
  fs::rename(entry, cache.path() / "elsewhere");
  fs::create_symlink(cache.path() / "elsewhere", entry);
  EXPECT_TRUE(compiles());
  if (chown(entry.c_str(), geteuid() + 1, getegid()) == 0) {
    EXPECT_TRUE(compiles());
  }
  EXPECT_FALSE(compiles());
}

CROSSKERN_TEST_ON(SharedCache, compiling_devices());

}  // namespace
}  // namespace crosskern::test
