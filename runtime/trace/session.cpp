#include "runtime/trace/session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "crosskern/trace.hpp"
#include "runtime/trace/recorder.hpp"

namespace crosskern {
namespace detail {
namespace {

struct Session {
  std::mutex mutex;
  std::shared_ptr<Recorder> stated;
  std::shared_ptr<Recorder> ambient;
  std::vector<std::shared_ptr<Recorder>>
      inherited;  ///< A thread of the parent may hold their locks
};

/// Never destroyed, since contexts may outlive any static object.
Session& session() {
  static Session* const instance = std::make_unique<Session>().release();
  return *instance;
}

/// A fork waits for the lock, or a child could inherit it from a thread that it does not have.
int lock_across_forks() noexcept {
  const auto unlock = [] { session().mutex.unlock(); };
  return pthread_atfork([] { session().mutex.lock(); }, unlock, unlock);
}
[[maybe_unused]] const int registered_at_load = lock_across_forks();

std::unique_lock<std::mutex> enter() {
  std::unique_lock lock{session().mutex};
  for (auto* const slot : {&session().stated, &session().ambient}) {
    if (*slot && !(*slot)->is_ours()) session().inherited.push_back(std::move(*slot));
  }
  return lock;
}

std::shared_ptr<Recorder> start(const std::filesystem::path& file) {
  auto recorder = std::make_shared<Recorder>(file);
  [[maybe_unused]] static const int registered = std::atexit(close_recorders);
  return recorder;
}

void close_or_complain(Recorder& recorder) noexcept {
  try {
    recorder.close();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "crosskern: no trace: %s\n", error.what());
  }
}

/// Locks `file` until the process ends, without waiting. False if another process has it.
bool claim(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
  close(descriptor);
  return false;
}

/// Ranks share their environment, and must not replace each other's files.
std::filesystem::path own_file(std::string pattern) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const auto process = fmt::format("{}-{}", host.data(), getpid());
  if (const auto at = pattern.find("%p"); at != std::string::npos) {
    return pattern.replace(at, 2, process);
  }
  std::filesystem::path file{pattern};
  formats::check_output(file, {});
  return claim(file) ? file : file.replace_extension("." + process + file.extension().string());
}

}  // namespace

std::shared_ptr<Recorder> current_recorder() {
  const auto lock = enter();
  if (session().stated) return session().stated;
  const char* const pattern = std::getenv(trace_variable);
  if (!session().ambient && pattern != nullptr && *pattern != '\0') {
    try {
      session().ambient = start(own_file(pattern));
    } catch (const InputError& error) {
      throw InputError{fmt::format("{}: {}", trace_variable, error.what())};
    }
  }
  return session().ambient;
}

bool is_tracing() {
  const auto lock = enter();
  return session().stated || session().ambient;
}

void close_recorders() noexcept {
  const auto lock = enter();
  for (const auto& recorder : {session().stated, session().ambient}) {
    if (recorder) close_or_complain(*recorder);
  }
}

}  // namespace detail

namespace {

void withdraw(const std::shared_ptr<detail::Recorder>& recorder) {
  const auto lock = detail::enter();
  if (detail::session().stated == recorder) detail::session().stated.reset();
}

}  // namespace

Trace::Trace(const std::filesystem::path& file) {
  const auto lock = detail::enter();
  auto& stated = detail::session().stated;
  if (stated) throw InputError{"a process writes one Trace at a time; finish the other first"};
  stated = recorder_ = detail::start(file);
}

Trace::~Trace() {
  withdraw(recorder_);
  detail::close_or_complain(*recorder_);
}

void Trace::finish() {
  withdraw(recorder_);
  recorder_->close();
}

}  // namespace crosskern
