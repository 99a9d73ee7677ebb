#pragma once
// Threads that help the calling one through a list of short tasks.

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace crosskern::detail {

/// The caller never waits for a helper to wake: it works too, and helpers join as they can.
class Team {
 public:
  using Task = std::function<void(std::size_t index)>;

  /// `size` counts the caller. The helpers inherit its affinity.
  explicit Team(std::size_t size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Calls `task`, which must not throw, once for each index below `count`.
  void run(std::size_t count, const Task& task);

 private:
  bool take_one();
  void help();
  bool sleep();

  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  alignas(64) std::atomic<std::size_t> untaken_ = 0;
  alignas(64) std::atomic<std::size_t> unfinished_ = 0;

  std::mutex mutex_;
  std::condition_variable alarm_;
  std::size_t alarms_ = 0;
  bool any_asleep_ = false;
  bool stopping_ = false;
  std::vector<std::jthread> helpers_;  // Last, so that they end first.
};

}  // namespace crosskern::detail
