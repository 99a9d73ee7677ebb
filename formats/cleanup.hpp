#pragma once
// What a process must undo if it ends without unwinding, as on Ctrl-C. Nothing here touches a
// signal: a program that handles them calls run_cleanups() itself.

#include <functional>
#include <mutex>

namespace crosskern::formats {

/// While it lives, run_cleanups() calls `undo`, from any thread. Its destruction does not.
class Cleanup {
 public:
  explicit Cleanup(std::function<void()> undo);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup();

 private:
  std::function<void()> undo_;
};

/// run_cleanups() waits while this lock is held, so that several steps happen all or not at all.
[[nodiscard]] std::unique_lock<std::recursive_mutex> delay_cleanups();

/// Runs them, the newest first. The process must then end, since any other thread that makes or
/// destroys a Cleanup waits for ever. Not for a signal handler.
void run_cleanups();

}  // namespace crosskern::formats
