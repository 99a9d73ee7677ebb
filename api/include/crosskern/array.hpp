#pragma once
/// @file
/// An argument that may be on the host or on the device.

#include <cstddef>
#include <span>
#include <type_traits>

#include "crosskern/buffer.hpp"

namespace crosskern {

/// A workload's argument: a view of either a host array or a device buffer.
///
/// A vector, span, PinnedBuffer, Buffer or BufferView converts to it. It owns nothing, so the
/// memory must outlive its use. `T` is `const` for an input.
template <class T>
class Array {
 public:
  /// Makes an empty array, which stands for an argument that is left out.
  Array() = default;

  /// Views a contiguous range in the host's memory.
  template <class Range, class = std::enable_if_t<std::is_constructible_v<std::span<T>, Range&>>>
  Array(Range&& host) : host_{host} {}

  /// Views a whole Buffer or BufferView.
  template <DeviceMemory B>
  Array(B&& device)  // NOLINT(bugprone-forwarding-reference-overload): the concept excludes Array
      : device_{detail::view_of(device)} {}

  /// Returns whether the array views a device buffer.
  [[nodiscard]] bool on_device() const { return device_.raw().owner != nullptr; }

  /// Returns the number of elements.
  [[nodiscard]] std::size_t size() const { return on_device() ? device_.size() : host_.size(); }

  /// Returns the host array, which is empty if on_device() is true.
  [[nodiscard]] std::span<T> host() const { return host_; }

  /// Returns the device buffer, which is empty if on_device() is false.
  [[nodiscard]] BufferView<T> device() const { return device_; }

 private:
  std::span<T> host_;
  BufferView<T> device_;
};

}  // namespace crosskern
