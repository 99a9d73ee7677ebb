#pragma once
// A forked child has its parent's memory and none of its threads, so a driver or a team of threads
// that the parent has started would wait for ever there. The child must make no call into such a
// backend, not even to free something.

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "crosskern/export.hpp"

namespace crosskern::detail {

/// Whether one backend has been started, and by which process. It is exported for the Python
/// extension and the MPI library of the same release, and is no part of the public API.
class CROSSKERN_API BackendStatus {
 public:
  /// `backend` is a name in the catalog. The result is never destroyed.
  static BackendStatus& of(std::string_view backend);

  /// Whether this process was forked from one that had started the backend, or was starting it.
  [[nodiscard]] bool is_inherited() const { return inherited_; }

  /// Throws DeviceError if it is.
  void refuse_if_inherited() const {
    if (inherited_) [[unlikely]]
      refuse();
  }

  /// For loading the backend's modules and starting its driver, one thread at a time. Throws as
  /// refuse_if_inherited() does.
  [[nodiscard]] std::unique_lock<std::mutex> lock();

  /// Call this under the lock.
  void mark_started() { started_ = true; }

  [[nodiscard]] bool is_started() const { return started_; }

  /// Shares an object whose destructor calls into the backend. A forked child never destroys it.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> share(std::unique_ptr<T> object) const {
    return {object.release(), [this](T* owned) {
              if (!inherited_) delete owned;
            }};
  }

 private:
  [[noreturn]] void refuse() const;
  void note_fork();

  std::string name_;
  std::mutex mutex_;
  std::atomic<bool> started_ = false;
  bool inherited_ = false;  // Written only by a new child, which has one thread
};

}  // namespace crosskern::detail
