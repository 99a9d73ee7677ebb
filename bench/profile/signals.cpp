#include "bench/profile/signals.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "compare/engine/spawning.hpp"

namespace crosskern::profile {
namespace {

constexpr std::array programs_signals{SIGUSR1, SIGUSR2, SIGQUIT};

/// `timeout` signals its child first, and then the group.
constexpr std::chrono::milliseconds time_to_reach_group{50};

std::atomic<int> user_signal = 0;

/// A signal that is ignored stays so, since the program is to inherit that.
void set_handlers(void (*handler)(int)) {
  for (const int number : programs_signals) {
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

SignalRelay::SignalRelay(std::function<int()> take_stop_signal)
    : take_stop_signal_{std::move(take_stop_signal)} {
  // SIGQUIT comes from the terminal, and so reaches the program anyway.
  set_handlers([](int number) {
    if (number != SIGQUIT) user_signal = number;
  });
  start_witness();
}

SignalRelay::~SignalRelay() {
  end_witness();
  set_handlers(SIG_DFL);
}

void SignalRelay::start_witness() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGQUIT);  // It would leave a core file.
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const std::vector<std::string> words{"cat"};
  if (posix_spawnp(&witness_, "cat", &files, &attributes, engine::pointers_to(words).data(),
                   environ) != 0)
    witness_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[0]);
  witness_input_ = ends[1];
}

void SignalRelay::end_witness() {
  if (witness_input_ >= 0) close(std::exchange(witness_input_, -1));
  if (witness_ != 0) waitpid(std::exchange(witness_, 0), nullptr, 0);
}

void SignalRelay::pass_to(pid_t program) {
  int number = take_stop_signal_ ? take_stop_signal_() : 0;
  if (number != 0 && std::exchange(was_asked_to_stop_, true)) {
    kill(program, SIGKILL);
    return;
  }
  if (number == 0) number = user_signal.exchange(0);
  if (number == 0) return;
  std::this_thread::sleep_for(time_to_reach_group);
  if (witness_ == 0 || waitpid(witness_, nullptr, WNOHANG) == 0) {
    kill(program, number);
    return;
  }
  witness_ = 0;
  end_witness();
  start_witness();
}

}  // namespace crosskern::profile
