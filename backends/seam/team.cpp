#include "backends/seam/team.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

namespace crosskern::seam {
namespace {

/// A thread offers its processor to other programs after this long, between two tasks. Linux takes
/// it after about 3 ms in any case, and a helper that loses it in mid-task holds the caller up.
/// On 16 Xeon cores with two busy processes on each, 1 to 2 ms were best. Helpers that yield after
/// 0.1 ms, even if only while they are idle, get next to no time.
constexpr std::chrono::milliseconds longest_turn{2};

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

Team::Team(Settings settings) : settings_{std::move(settings)}, ranges_(settings_.size) {
  try {
    for (std::size_t member = 1; member < settings_.size; ++member) {
      helpers_.emplace_back([this, member] { help(member); });
    }
  } catch (const std::system_error&) {
    return;  // At the process's limit on threads, fewer do the same work.
  }
}

Team::~Team() {
  const std::scoped_lock lock{mutex_};
  stopping_ = true;
  alarm_.notify_all();
}

void Team::run(std::size_t count, const Task& task) {
  task_ = &task;
  unfinished_.store(count, std::memory_order_relaxed);
  const std::size_t each = count / ranges_.size();
  const std::size_t longer = count % ranges_.size();
  for (std::size_t member = 0, end = 0; end < count; ++member) {
    const std::size_t length = each + (member < longer ? 1 : 0);
    end += length;
    ranges_[member].end = end;
    ranges_[member].left.store(length, std::memory_order_release);
  }
  ++runs_;
  if (any_asleep_.exchange(false)) {
    const std::scoped_lock lock{mutex_};
    alarm_.notify_one();  // That one wakes the rest, in its own time.
  }

  work(0, Clock::time_point::max());
  const auto impatient = Clock::now() + longest_turn;
  while (unfinished_ > 0) Clock::now() < impatient ? relax() : std::this_thread::yield();
}

/// A member that comes late may find the ranges of a later run, and serves that one just as well.
/// Returns false if it stopped at `deadline`, and so may have left tasks.
bool Team::work(std::size_t member, Clock::time_point deadline) {
  bool in_time = true;
  for (std::size_t step = 0; step < ranges_.size() && in_time; ++step) {
    auto& range = ranges_[(member + step) % ranges_.size()];
    std::size_t done = 0;
    for (std::size_t left = range.left; left > 0 && in_time;) {
      // Batches keep the cost of tiny tasks down, and shrink so that the members end together.
      const std::size_t batch = std::max<std::size_t>(left / 4, 1);
      if (!range.left.compare_exchange_weak(left, left - batch)) continue;
      const std::size_t first = range.end - left;
      for (std::size_t index = first; index < first + batch; ++index) (*task_)(index);
      done += batch;
      in_time = Clock::now() < deadline;
      left = range.left;
    }
    if (done > 0) unfinished_ -= done;
  }
  return in_time;
}

void Team::help(std::size_t member) {
  settings_.start(member);
  std::size_t last_run = 0;
  do {
    auto worked = Clock::now();
    auto turn_ends = worked + longest_turn;
    for (auto now = worked; now < worked + settings_.patience && !stopping_; now = Clock::now()) {
      if (const std::size_t run = runs_; run != last_run) {
        if (work(member, turn_ends)) last_run = run;
        now = worked = Clock::now();
      }
      if (now < turn_ends) {
        relax();
      } else {
        std::this_thread::yield();
        turn_ends = Clock::now() + longest_turn;
      }
    }
  } while (sleep(last_run));
}

/// Waits for a run after `last_run`. Returns false once the team is ending.
bool Team::sleep(std::size_t last_run) {
  std::unique_lock lock{mutex_};
  alarm_.wait(lock, [&] {
    // Set before the count is read, so that the caller sees the one or this thread the other.
    if (runs_ == last_run) any_asleep_ = true;
    return runs_ != last_run || stopping_;
  });
  lock.unlock();
  alarm_.notify_all();
  return !stopping_;
}

}  // namespace crosskern::seam
