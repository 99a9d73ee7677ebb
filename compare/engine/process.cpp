#include "compare/engine/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "crosskern/error.hpp"
#include "runtime/trace/recorder.hpp"
#include "runtime/trace/session.hpp"

namespace crosskern::bench {
namespace {

int reap(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

std::filesystem::path temporary_root() {
  const char* const stated = std::getenv("TMPDIR");
  return stated != nullptr && *stated != '\0' ? stated : "/tmp";
}

void kill_and_reap(pid_t id) {
  kill(id, SIGKILL);
  reap(id);
}

/// Why `folder` cannot take the files of a compile, if it cannot. Unlike the free space that the
/// system reports, a trial also meets quotas and limits.
std::error_code lack_of_room(const std::filesystem::path& folder) {
  constexpr off_t needed_bytes = 4 << 20;  // PoCL 3.1 was seen to need 1 MiB for a compile.
  const auto trial = folder / "room";
  const int file = open(trial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return {errno, std::generic_category()};
  const int failure = posix_fallocate(file, 0, needed_bytes);
  close(file);
  unlink(trial.c_str());
  return {failure, std::generic_category()};
}

std::string temporary_folder_fault(const std::error_code& error) {
  return fmt::format(
      "cannot keep temporary files in {}: {}; set TMPDIR to a folder with free space that you can "
      "write to",
      temporary_root().string(), error.message());
}

std::string last_line(const std::filesystem::path& file) {
  std::ifstream stream{file};
  std::string last;
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) last = line;
  }
  return last;
}

std::string trace_beside(const std::filesystem::path& log) { return log.string() + ".trace"; }

void set(const char* variable, const std::string& value) { setenv(variable, value.c_str(), 1); }

}  // namespace

Process::Process(const std::vector<std::string>& command, std::filesystem::path log)
    : log_{std::move(log)} {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const auto& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const auto prefix = std::string{detail::trace_variable} + "=";
  auto own_trace = prefix + (detail::current_recorder() ? trace_beside(log_) : "");
  std::vector<char*> variables{own_trace.data()};
  for (char* const* each = environ; *each != nullptr; ++each) {
    if (!std::string_view{*each}.starts_with(prefix)) variables.push_back(*each);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  // The parent may have blocked the signals that should stop a child.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const auto lock = formats::delay_cleanups();
  const int failure =
      posix_spawn(&id_, arguments[0], &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw DeviceError{fmt::format("cannot start {}: {}", command[0], std::strerror(failure))};
  }
  cleanup_.emplace([id = id_] { kill_and_reap(id); });
}

Process::~Process() {
  if (id_ != 0) kill_and_reap(id_);
}

std::optional<std::string> Process::wait() {
  const int status = reap(std::exchange(id_, 0));
  cleanup_.reset();
  if (const auto recorder = detail::current_recorder()) {
    recorder->merge(trace_beside(log_));
    std::filesystem::remove(trace_beside(log_));
  }
  if (status == 0) return std::nullopt;
  auto ending = WIFSIGNALED(status)
                    ? fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
                    : fmt::format("exit status {}", WEXITSTATUS(status));
  const auto line = last_line(log_);
  return line.empty() ? ending : ending + ": " + line;
}

PrivateCaches::PrivateCaches() {
  auto pattern = std::filesystem::absolute(temporary_root() / "crosskern-XXXXXX").string();
  const auto lock = formats::delay_cleanups();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw InputError{temporary_folder_fault({errno, std::generic_category()})};
  }
  folder_ = pattern;
  if (const auto error = lack_of_room(folder_)) {
    rmdir(folder_.c_str());
    throw InputError{temporary_folder_fault(error)};
  }
  cleanup_.emplace([this] { remove(); });

  set("CROSSKERN_CACHE_DIR", folder_ / "crosskern");
  set("CUDA_CACHE_PATH", folder_ / "nvidia");
  set("POCL_CACHE_DIR", folder_ / "pocl");
  for (const char* variable : {"CROSSKERN_CACHE_MAX_MB", "CUDA_CACHE_DISABLE", "CUDA_CACHE_MAXSIZE",
                               "POCL_KERNEL_CACHE", "CLFFT_CACHE_PATH"}) {
    unsetenv(variable);
  }
}

PrivateCaches::~PrivateCaches() {
  const auto lock = formats::delay_cleanups();
  remove();
  cleanup_.reset();
}

void PrivateCaches::remove() const {
  if (const auto error = lack_of_room(folder_)) {
    std::fprintf(stderr, "crosskern: %s\n", temporary_folder_fault(error).c_str());
  }
  // A driver's linker that is still running may add a file meanwhile.
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::error_code error;
    std::filesystem::remove_all(folder_, error);
    if (!error) return;
  }
}

void switch_driver_caches_off(const std::filesystem::path& new_folder) {
  set("CUDA_CACHE_DISABLE", "1");
  set("POCL_KERNEL_CACHE", "0");
  set("POCL_CACHE_DIR", new_folder);
}

}  // namespace crosskern::bench
