#pragma once
// A thread that runs its owner's tasks in the background, one at a time.

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace crosskern::turbulence {

/// The thread sleeps between tasks. A new one for each task would leak: Intel's CPU driver keeps
/// memory for every thread that has copied, until the context ends.
class HelperThread {
 public:
  /// The task before this one must have been waited for.
  void start(std::packaged_task<void()> task) {
    result_ = task.get_future();
    const std::scoped_lock lock{mutex_};
    task_ = std::move(task);
    alarm_.notify_one();
  }

  [[nodiscard]] bool has_task() const { return result_.valid(); }

  /// Waits for the task, and throws what it threw.
  void wait() {
    result_.wait();
    const std::scoped_lock lock{mutex_};  // The thread holds it until it has let go of the task.
    std::exchange(result_, {}).get();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (alarm_.wait(lock, stop, [this] { return task_.valid(); })) std::exchange(task_, {})();
  }

  std::mutex mutex_;
  std::condition_variable_any alarm_;
  std::packaged_task<void()> task_;
  std::future<void> result_;
  // Last, so that it ends first.
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace crosskern::turbulence
