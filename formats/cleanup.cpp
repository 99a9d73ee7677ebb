#include "formats/cleanup.hpp"

#include <pthread.h>

#include <memory>
#include <utility>
#include <vector>

namespace crosskern::formats {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::vector<const std::function<void()>*> newest_first;
};

/// Never destroyed, since a trace is written while the process exits.
Registry& registry() {
  static Registry* const instance = std::make_unique<Registry>().release();
  return *instance;
}

/// A forked child gets a new lock, since a thread that it lacks may hold the parent's.
int renew_after_forks() noexcept {
  return pthread_atfork(nullptr, nullptr, [] { std::construct_at(&registry().mutex); });
}
[[maybe_unused]] const int registered_at_load = renew_after_forks();

}  // namespace

Cleanup::Cleanup(std::function<void()> undo) : undo_{std::move(undo)} {
  const auto lock = delay_cleanups();
  registry().newest_first.insert(registry().newest_first.begin(), &undo_);
}

Cleanup::~Cleanup() {
  const auto lock = delay_cleanups();
  std::erase(registry().newest_first, &undo_);
}

std::unique_lock<std::recursive_mutex> delay_cleanups() {
  return std::unique_lock{registry().mutex};
}

void run_cleanups() {
  registry().mutex.lock();
  for (const auto* const undo : registry().newest_first) (*undo)();
}

}  // namespace crosskern::formats
