#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "crosskern/buffer.hpp"

namespace crosskern {

/// A workload's argument: a view of either a host array or a device buffer. A vector, span,
/// PinnedBuffer, Buffer or BufferView converts to it.
template <class T>
class Array {
 public:
  Array() = default;

  template <class Range, class = std::enable_if_t<std::is_constructible_v<std::span<T>, Range&>>>
  Array(Range&& host) : host_{host} {}

  template <DeviceMemory B>
  Array(B&& device)  // NOLINT(bugprone-forwarding-reference-overload): the concept excludes Array
      : device_{detail::view_of(device)} {}

  [[nodiscard]] bool on_device() const { return device_.raw().owner != nullptr; }
  [[nodiscard]] std::size_t size() const { return on_device() ? device_.size() : host_.size(); }
  [[nodiscard]] std::span<T> host() const { return host_; }
  [[nodiscard]] BufferView<T> device() const { return device_; }

 private:
  std::span<T> host_;
  BufferView<T> device_;
};

}  // namespace crosskern
