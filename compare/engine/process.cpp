#include "compare/engine/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "compare/engine/spawning.hpp"
#include "crosskern/error.hpp"
#include "runtime/trace/recorder.hpp"
#include "runtime/trace/session.hpp"

namespace crosskern::engine {
namespace {

constexpr int longest_reaping_ms = 10'000;

int kill_and_reap(pid_t id) {
  kill(-id, SIGKILL);
  kill(id, SIGKILL);  // It may not have made its group yet.
  int status = 0;
  // A process that is stuck inside a driver in the kernel may never end, and is then left behind.
  for (int wait_ms = 0; wait_ms < longest_reaping_ms && waitpid(id, &status, WNOHANG) == 0;
       ++wait_ms) {
    usleep(1000);
  }
  return status;
}

std::string trace_beside(const std::filesystem::path& log) { return log.string() + ".trace"; }

struct Child {
  char* const* arguments;
  char* const* variables;
  const char* working_folder;
  const char* log;
  int socket;
  pid_t parent;
};

/// It borrows the parent's memory until the program starts, and so makes only system calls.
[[noreturn]] void become(const Child& child) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  fcntl(child.socket, F_SETFD, 0);
  const int input = open("/dev/null", O_RDONLY);
  if (input >= 0) dup2(input, STDIN_FILENO);
  const int log = open(child.log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (log >= 0) dup2(log, STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  // The parent may have blocked the signals that should stop a child.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (getppid() == child.parent && chdir(child.working_folder) == 0) {
    execve("/proc/self/exe", child.arguments, child.variables);
  }
  _exit(127);
}

/// posix_spawn cannot ask for a signal at the parent's death, and fork would copy the parent's page
/// tables and run the drivers' handlers.
pid_t start(const Child& child) {
  const pid_t id = vfork();    // NOLINT(*vfork, *unsafe-functions)
  if (id == 0) become(child);  // NOLINT(*.Vfork)
  return id;
}

}  // namespace

Launch Launch::of_this_process() {
  std::error_code removed;
  Launch launch{{}, std::filesystem::current_path(removed)};
  if (removed) launch.working_folder = ".";
  std::ifstream words{"/proc/self/cmdline"};
  for (std::string word; std::getline(words, word, '\0');) launch.arguments.push_back(word);
  return launch;
}

Process::Process(const Launch& launch, detail::Environment changes, int socket,
                 std::filesystem::path log)
    : log_{std::move(log)} {
  changes[detail::trace_variable] = detail::current_recorder() ? trace_beside(log_) : "";
  changes.merge(current_environment());
  const auto variables = variables_of(changes);
  const auto lock = formats::delay_cleanups();
  id_ = start({pointers_to(launch.arguments).data(), pointers_to(variables).data(),
               launch.working_folder.c_str(), log_.c_str(), socket, getpid()});
  if (id_ < 0) throw DeviceError{fmt::format("cannot start a worker: {}", std::strerror(errno))};
  cleanup_.emplace([id = id_] { kill_and_reap(id); });
}

std::string Process::end() {
  if (id_ == 0) return {};
  auto lock = formats::delay_cleanups();
  const int status = kill_and_reap(std::exchange(id_, 0));
  cleanup_.reset();
  lock.unlock();

  if (detail::is_tracing()) detail::current_recorder()->merge(trace_beside(log_));
  auto ending = ending_text(status, log_);
  std::error_code ignored;
  std::filesystem::remove(trace_beside(log_), ignored);
  std::filesystem::remove(log_, ignored);
  return ending;
}

}  // namespace crosskern::engine
