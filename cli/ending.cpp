#include "cli/ending.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "formats/cleanup.hpp"
#include "runtime/trace/session.hpp"

namespace crosskern::cli {
namespace {

/// `timeout` and a closing terminal each send their signal twice, which is one request.
constexpr std::chrono::milliseconds same_request{200};

constexpr unsigned longest_cleanup_s = 10;

std::atomic<bool> is_guarded = false;
std::atomic<bool> is_stoppable = false;
std::atomic<int> stop_signal = 0;
std::atomic<int> untaken_signal = 0;
std::atomic<bool> takes_signals = false;

/// Passes an abort from its handler, which may do next to nothing, to the watching thread.
int abort_notice() { return SIGRTMIN; }

bool is_ignored(int number) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void clean_up() {
  alarm(longest_cleanup_s);  // A child that hangs in a driver may never be reaped.
  formats::run_cleanups();
}

void die_of(int number) {
  clean_up();
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  std::raise(number);
}

/// LLVM calls exit(1) where it cannot write a file, and PoCL aborts where its linker cannot.
[[noreturn]] void end_as_failure(const char* message) {
  std::signal(SIGPIPE, SIG_IGN);
  std::fputs(message, stderr);
  clean_up();
  std::fflush(stdout);
  _exit(static_cast<int>(Status::device_failure));
}

void watch(sigset_t signals) {
  std::chrono::steady_clock::time_point latest;
  int requests = 0;
  for (int number = 0; sigwait(&signals, &number) == 0;) {
    if (number == abort_notice()) end_as_failure("crosskern: the run was aborted\n");
    const auto now = std::chrono::steady_clock::now();
    if (requests > 0 && now - latest <= same_request) continue;
    latest = now;
    if (!is_stoppable || ++requests > (takes_signals ? 2 : 1)) die_of(number);
    stop_signal = untaken_signal = number;
  }
}

/// A terminal signals the whole process group, and PoCL aborts if the linker that it has started
/// dies. The linker inherits a blocked signal, where it would not a handler.
void start_watching() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(number)) sigaddset(&signals, number);
  }
  sigaddset(&signals, abort_notice());
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread{watch, signals}.detach();
}

}  // namespace

Status run_guarded(const Action& action) {
  start_watching();
  std::signal(SIGABRT, [](int) {
    kill(getpid(), abort_notice());
    for (;;) pause();
  });
  std::atexit([] {
    if (is_guarded) end_as_failure("crosskern: a driver or a library ended the run\n");
  });
  is_guarded = true;
  try {
    const auto status = action();
    is_guarded = false;
    return status;
  } catch (...) {
    is_guarded = false;
    throw;
  }
}

Status run_stoppable(const Action& action) {
  is_stoppable = true;
  // This one goes to the thread that writes.
  if (!is_ignored(SIGPIPE)) {
    std::signal(SIGPIPE, [](int number) {
      int none = 0;
      stop_signal.compare_exchange_strong(none, number);
    });
  }
  auto status = Status::device_failure;
  try {
    status = action();
  } catch (...) {
    if (stop_signal == 0) throw;
  }
  if (stop_signal != 0) {
    std::fflush(stdout);
    detail::close_recorders();
    die_of(stop_signal);
  }
  return status;
}

bool stop_requested() { return stop_signal != 0; }

int take_stop_signal() {
  takes_signals = true;
  return untaken_signal.exchange(0);
}

}  // namespace crosskern::cli
