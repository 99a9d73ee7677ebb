#pragma once
// How Python's threads share a context.

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "crosskern/context.hpp"
#include "runtime/fork.hpp"

namespace crosskern::python {

namespace nb = nanobind;

class WithoutGil {
 public:
  WithoutGil() : state_{PyEval_SaveThread()} {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // Python before 3.14 ends a daemon thread here, by an unwinding that would abort the process.
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_;
};

/// A context, which one thread at a time may use. The lock is taken only without the GIL, and
/// given up before the GIL is taken again, so the two cannot deadlock.
class Session {
 public:
  explicit Session(Context context)
      : context_{std::move(context)}, stream_{context_.queue().native()} {
    const auto& id = device().id;
    if (device().backend == "cuda") cuda_number_ = std::stoi(id.substr(id.find(':') + 1));
  }

  /// `work` must touch no Python object.
  template <class Work>
  auto run(const Work& work) {
    backend_.refuse_if_inherited();  // The lock may belong to one of the parent's threads.
    const WithoutGil released;
    const std::scoped_lock lock{mutex_};
    return work(context_);
  }

  /// The same for destructors. A forked child has nothing to give back.
  template <class Work>
  void release(const Work& work) {
    if (!backend_.is_inherited()) run(work);
  }

  [[nodiscard]] const DeviceInfo& device() const { return context_.device(); }
  [[nodiscard]] std::uintptr_t stream() const { return reinterpret_cast<std::uintptr_t>(stream_); }

  /// The device's number, as DLPack gives it. Empty on another backend.
  [[nodiscard]] std::optional<int> cuda_number() const { return cuda_number_; }

  /// A view of another library's device memory, for work that run() was given. The driver checks a
  /// range only when it is new, since a loop passes the same arrays again and again.
  BufferView<std::byte> borrow(std::byte* data, std::size_t bytes) {
    constexpr std::size_t most_remembered = 1024;
    const auto known = borrowed_.find(data);
    if (known != borrowed_.end() && known->second.size() == bytes) return known->second;
    const auto view = BufferView<std::byte>::borrow(context_, data, bytes);
    if (borrowed_.size() == most_remembered) borrowed_.clear();
    return borrowed_[data] = view;
  }

 private:
  std::mutex mutex_;
  Context context_;
  const detail::BackendStatus& backend_ = detail::BackendStatus::of(context_.device().backend);
  void* stream_;
  std::optional<int> cuda_number_;
  std::unordered_map<const std::byte*, BufferView<std::byte>> borrowed_;
};

using SharedSession = std::shared_ptr<Session>;

/// An object of a context. Any thread may drop it, so it is destroyed under the lock too.
template <class T>
class Owned {
 public:
  template <class Make>
  Owned(SharedSession session, const Make& make) : session_{std::move(session)} {
    session_->run([&](Context& context) { object_.emplace(make(context)); });
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    session_->release([&](Context&) { object_.reset(); });
  }

  template <class Work>
  auto run(const Work& work) {
    return session_->run([&](Context& context) { return work(context, *object_); });
  }

  [[nodiscard]] const SharedSession& session() const { return session_; }

  /// For work that Session::run was given.
  [[nodiscard]] T& locked() { return *object_; }

  /// For what never changes after construction.
  [[nodiscard]] const T& constant() const { return *object_; }

 private:
  SharedSession session_;
  std::optional<T> object_;
};

/// The fields of Python's Device.
nb::dict describe(const DeviceInfo& device);

void bind_compare(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_hartree(nb::module_& module);
void bind_turbulence(nb::module_& module);

}  // namespace crosskern::python
