#pragma once
// Threads that help the calling one through a list of tasks.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace crosskern::seam {

/// The caller never waits for a helper to arrive, as it would at a barrier: it works too, and
/// helpers join as they can. A helper that is asleep, or has lost its processor, thus delays
/// nobody. One thread at a time may use a team.
class Team {
 public:
  using Task = std::function<void(std::size_t index)>;

  struct Settings {
    std::size_t size = 1;                  ///< The helpers and the caller
    std::chrono::microseconds patience{};  ///< How long a helper stays awake for more work

    /// Each helper calls this first, with its number from 1. It has inherited the affinity of the
    /// thread that made the team.
    std::function<void(std::size_t member)> start = [](std::size_t) {};
  };

  explicit Team(Settings settings);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Calls `task`, which must not throw, once for each index below `count`. Each member starts on
  /// its own range of the indices, so that it meets the same memory in every run, and then takes
  /// what is left of the others'.
  void run(std::size_t count, const Task& task);

 private:
  using Clock = std::chrono::steady_clock;

  /// The indices from `end - left` to `end`. Only a thread that has taken some may read `end`.
  struct alignas(64) Range {
    std::atomic<std::size_t> left = 0;
    std::size_t end = 0;
  };

  bool work(std::size_t member, Clock::time_point deadline);
  void help(std::size_t member);
  bool sleep(std::size_t last_run);

  Settings settings_;
  std::vector<Range> ranges_;
  alignas(64) std::atomic<std::size_t> runs_ = 0;
  std::atomic<bool> stopping_ = false;
  const Task* task_ = nullptr;
  alignas(64) std::atomic<std::size_t> unfinished_ = 0;

  alignas(64) std::atomic<bool> any_asleep_ = false;
  std::mutex mutex_;
  std::condition_variable alarm_;
  std::vector<std::jthread> helpers_;  // Last, so that they end first.
};

}  // namespace crosskern::seam
