#pragma once
// Lets a watched program have each signal once, whether it was sent to us or to our whole group.

#include <sys/types.h>

#include <functional>

namespace crosskern::profile {

/// While it lives, SIGUSR1, SIGUSR2 and SIGQUIT do not end this process.
class SignalRelay {
 public:
  /// `take_stop_signal` returns each further signal that asks us to stop once, and otherwise 0.
  explicit SignalRelay(std::function<int()> take_stop_signal);
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  /// Passes on what the program has not had itself. A second request to stop kills it.
  void pass_to(pid_t program);

 private:
  void start_witness();
  void end_witness();

  std::function<int()> take_stop_signal_;
  bool was_asked_to_stop_ = false;

  // Nothing tells a process whether a signal was for its whole group. An idle child in the group
  // does, by dying of it. It reads from a pipe, and so ends with us.
  pid_t witness_ = 0;
  int witness_input_ = -1;
};

}  // namespace crosskern::profile
