#include "runtime/fork.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <vector>

#include "backends/seam/catalog.hpp"
#include "crosskern/error.hpp"

namespace crosskern::detail {

BackendStatus& BackendStatus::of(std::string_view backend) {
  // Never destroyed, since contexts may outlive any static object.
  static std::vector<BackendStatus>* const all = [] {
    auto statuses = std::make_unique<std::vector<BackendStatus>>(seam::catalog().size());
    for (std::size_t at = 0; at < statuses->size(); ++at) {
      (*statuses)[at].name_ = seam::catalog()[at].name;
    }
    return statuses.release();
  }();
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    for (auto& status : *all) status.note_fork();
  });
  return all->at(std::ranges::find(*all, backend, &BackendStatus::name_) - all->begin());
}

namespace {

// Made at load time, so that no fork can meet another thread in the middle of making them.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only if memory is short at the start
[[maybe_unused]] const auto& made_at_load = BackendStatus::of(seam::catalog().front().name);

}  // namespace

std::unique_lock<std::mutex> BackendStatus::lock() {
  refuse_if_inherited();
  return std::unique_lock{mutex_};
}

void BackendStatus::refuse() const {
  throw DeviceError{fmt::format(
      "this process was forked after the {} backend had started, and cannot use it; fork before "
      "the first call of crosskern, or start a new program (in Python, use multiprocessing's "
      "'spawn' method)",
      name_)};
}

void BackendStatus::note_fork() {
  // The thread that holds the lock does not exist here, and will never finish its start.
  const std::unique_lock unless_held{mutex_, std::try_to_lock};
  inherited_ = started_ || !unless_held;
}

}  // namespace crosskern::detail
