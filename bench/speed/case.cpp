#include "bench/speed/case.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "compare/engine/clock.hpp"
#include "compare/engine/failure.hpp"
#include "crosskern/google_benchmark.hpp"

namespace crosskern::speed {

void add_guarded_case(const std::string& name, int iterations,
                      const std::function<void(benchmark::State&)>& body,
                      benchmark::TimeUnit unit) {
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (...) {
      const auto failure = engine::classify(std::current_exception(), false);
      detail::skip_case(state, failure.outcome, failure.reason);
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark(name.c_str(), guarded)
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(unit);
}

void require_ok(const Record& record) {
  if (record.outcome == Outcome::wrong) throw WrongResult{record.reason};
  if (record.outcome == Outcome::unsupported) throw Unsupported{record.reason};
  if (!record.ok()) throw Error{record.reason};
}

void repeat(benchmark::State& state, const std::function<void()>& trial) {
  while (state.KeepRunning()) state.SetIterationTime(engine::time_of(trial).count() / 1000);
}

std::string command_path() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosskern");
}

void run_program(std::vector<std::string> command, const std::filesystem::path& output) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error{fmt::format("cannot run {}: {}", command[0], std::strerror(error))};
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status != 0) {
    throw Error{command[0] + " failed; see its standard error"};
  }
}

}  // namespace crosskern::speed
