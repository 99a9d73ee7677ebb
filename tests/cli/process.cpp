#include "tests/cli/process.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <sstream>
#include <system_error>

#include "tests/support/files.hpp"

namespace crosskern::test {

Outcome run_program(std::vector<std::string> command) {
  const TemporaryFolder folder;
  const auto out = folder / "out";
  const auto err = folder / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);

  // A suite that runs in the background or under nohup has inherited some of these as ignored.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&endings, number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &endings);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> words(command.size() + 1);
  std::transform(command.begin(), command.end(), words.begin(),
                 [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int error =
      posix_spawn(&child, command[0].c_str(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error{error, std::generic_category(), "cannot run " + command[0]};

  int status = 0;
  if (waitpid(child, &status, 0) != child) {
    throw std::system_error{errno, std::generic_category(), "cannot wait for " + command[0]};
  }
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(out),
          .err = read_file(err)};
}

std::string crosskern_program() { return executable_folder() / "crosskern"; }

Outcome run_crosskern(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), crosskern_program());
  return run_program(std::move(arguments));
}

Outcome run_crosskern_after(const std::string& setup, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"/bin/sh", "-c", setup + R"( && exec "$0" "$@")", crosskern_program()});
  return run_program(std::move(arguments));
}

void expect_failure(const Outcome& outcome, int status, const std::vector<std::string>& words) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  for (const auto& word : words) EXPECT_THAT(outcome.err, testing::HasSubstr(word));
}

std::size_t width(const std::string& text) {
  std::size_t longest = 0;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) longest = std::max(longest, line.size());
  return longest;
}

}  // namespace crosskern::test
