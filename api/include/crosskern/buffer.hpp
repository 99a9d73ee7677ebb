#pragma once
/// @file
/// Device memory and pinned host memory.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

#include "crosskern/export.hpp"

namespace crosskern {

class Context;

namespace detail {

struct Access;
class ContextState;

/// Shared memory is pinned, and kernels take it as a buffer too.
enum class Memory { device, pinned, shared };

/// Where memory starts: at an address, or at an offset into a buffer that has none.
struct Location {
  const void* buffer = nullptr;
  std::uintptr_t offset = 0;
};

struct RawView {
  void* handle = nullptr;
  std::size_t bytes = 0;
  const ContextState* owner = nullptr;
  Location location{};
};

/// Untyped memory from a context's pool, which gets it back on destruction.
class CROSSKERN_API Allocation {
 public:
  Allocation() = default;
  Allocation(Context& context, Memory memory, std::size_t count, std::size_t element_bytes);
  Allocation(Allocation&& other) noexcept
      : block_{std::move(other.block_)}, view_{std::exchange(other.view_, {})} {}
  Allocation& operator=(Allocation&& other) noexcept {
    block_ = std::move(other.block_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  [[nodiscard]] const RawView& view() const { return view_; }

 private:
  std::shared_ptr<void> block_;
  RawView view_;
};

CROSSKERN_API RawView borrow(Context& context, void* native, std::size_t count,
                             std::size_t element_bytes);

}  // namespace detail

/// A view of device memory that something else owns.
///
/// It keeps neither the memory nor the device alive. Views of one allocation, or sub-buffers of one
/// `cl_mem`, may serve as separate arrays. Where they overlap, the workloads and Queue::copy()
/// refuse them as they do host arrays, but a kernel's arguments are not checked. NVIDIA's driver
/// 580 may itself crash in releasing sub-buffers that overlap each other in part.
template <class T>
class BufferView {
 public:
  /// Makes an empty view.
  BufferView() = default;

  /// Wraps the library's own description of the memory. Programs call borrow() instead.
  explicit BufferView(const detail::RawView& raw) : raw_{raw} {}

  /// Converts a view to a read-only view of the same memory.
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  BufferView(BufferView<U> other) : raw_{other.raw()} {}

  /// Views `count` elements of your own memory, which must outlive the view.
  ///
  /// `native` is a device pointer on CUDA, a `cl_mem` on OpenCL, and a host pointer on the CPU
  /// backend. A pointer from `cudaMalloc` serves in any context on its device, and on another GPU
  /// only if you have enabled peer access. A `cl_mem` needs a context from Context::borrow() with a
  /// queue of the same `cl_context`. The workloads read their outputs too, so a `cl_mem` that takes
  /// a result must be `CL_MEM_READ_WRITE`.
  ///
  /// Throws InputError if the memory is null, or if the driver knows it to be too short or to
  /// belong to another context.
  static BufferView borrow(Context& context, void* native, std::size_t count) {
    return BufferView{detail::borrow(context, native, count, sizeof(T))};
  }

  /// Returns the number of elements.
  [[nodiscard]] std::size_t size() const { return raw_.bytes / sizeof(T); }

  /// Returns the device pointer, `cl_mem` or host pointer, as borrow() takes it.
  [[nodiscard]] void* native() const { return raw_.handle; }
  [[nodiscard]] const detail::RawView& raw() const { return raw_; }

 private:
  detail::RawView raw_;
};

/// Uninitialised device memory, which this object owns. It can be moved but not copied.
///
/// It keeps the device open, and may be destroyed while queued commands still use it. Its memory
/// then goes to the context's pool: see ContextOptions::pooling. `T` must be trivially copyable.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Makes an empty buffer.
  Buffer() = default;

  /// Allocates `count` elements, which may be 0. Throws OutOfMemory if the device has no room, or
  /// if they exceed DeviceInfo::max_buffer_bytes.
  Buffer(Context& context, std::size_t count)
      : memory_{context, detail::Memory::device, count, sizeof(T)} {}

  /// Returns the number of elements.
  [[nodiscard]] std::size_t size() const { return view().size(); }

  /// Returns the device pointer, `cl_mem` or host pointer. The buffer still owns the memory.
  [[nodiscard]] void* native() const { return view().native(); }
  [[nodiscard]] const detail::RawView& raw() const { return memory_.view(); }

  /// Returns a view that is valid while the buffer holds this memory.
  [[nodiscard]] BufferView<T> view() { return BufferView<T>{raw()}; }

  /// Returns a read-only view that is valid while the buffer holds this memory.
  [[nodiscard]] BufferView<const T> view() const { return BufferView<const T>{raw()}; }

 private:
  detail::Allocation memory_;
};

/// Uninitialised pinned host memory, which the device copies at the link's full rate.
///
/// It is owned and pooled as a Buffer is, and serves wherever a host array does.
template <class T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Makes an empty buffer.
  PinnedBuffer() = default;

  /// Allocates `count` elements, which may be 0. Throws OutOfMemory if they cannot be pinned, or if
  /// they exceed DeviceInfo::max_buffer_bytes.
  PinnedBuffer(Context& context, std::size_t count)
      : memory_{context, detail::Memory::pinned, count, sizeof(T)} {}

  /// Returns the number of elements.
  [[nodiscard]] std::size_t size() const { return memory_.view().bytes / sizeof(T); }

  /// Returns the address of the first element, or null if the buffer is empty.
  [[nodiscard]] T* data() { return static_cast<T*>(memory_.view().handle); }

  /// Returns the address of the first element, or null if the buffer is empty.
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.view().handle); }

  /// Returns an iterator to the first element.
  [[nodiscard]] T* begin() { return data(); }

  /// Returns an iterator past the last element.
  [[nodiscard]] T* end() { return data() + size(); }

  /// Returns an iterator to the first element.
  [[nodiscard]] const T* begin() const { return data(); }

  /// Returns an iterator past the last element.
  [[nodiscard]] const T* end() const { return data() + size(); }

  /// Returns an element. The index is not checked.
  T& operator[](std::size_t index) { return data()[index]; }

  /// Returns an element. The index is not checked.
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  detail::Allocation memory_;
};

/// Keeps an array of your own pinned, so that it is copied as fast as a PinnedBuffer.
///
/// The array must outlive this object, whose destruction waits for the context's queues. On CUDA
/// the array is registered. On OpenCL it backs a mapped `CL_MEM_USE_HOST_PTR` buffer, which
/// NVIDIA's driver pins and others may not.
class CROSSKERN_API PinnedRange {
 public:
  /// Makes a range that pins nothing.
  PinnedRange() = default;

  /// Pins `host`, a contiguous and writable range.
  ///
  /// Nothing happens if the array is empty, if the device shares the host's memory, or if the array
  /// exceeds OpenCL's largest buffer. Throws InputError if the array is pinned already, and
  /// OutOfMemory if no more memory can be pinned.
  template <std::ranges::borrowed_range Range>
  PinnedRange(Context& context, Range&& host) {
    pin(context, std::as_writable_bytes(std::span{host}));
  }

  /// Takes over the other range's array.
  PinnedRange(PinnedRange&&) noexcept = default;

  /// Unpins this range's array, and takes over the other's.
  PinnedRange& operator=(PinnedRange&&) noexcept = default;

  /// Returns whether this object has pinned an array.
  [[nodiscard]] bool is_pinned() const { return lock_ != nullptr; }

 private:
  void pin(Context& context, std::span<std::byte> host);

  std::shared_ptr<void> lock_;
};

/// Is satisfied by a Buffer and by a BufferView.
template <class B>
concept DeviceMemory = requires(const std::remove_cvref_t<B>& buffer) {
  detail::RawView{buffer.raw()};
};

namespace detail {

template <class T>
BufferView<T> view_of(BufferView<T> view) {
  return view;
}
template <class T>
BufferView<T> view_of(Buffer<T>& buffer) {
  return buffer.view();
}
template <class T>
BufferView<const T> view_of(const Buffer<T>& buffer) {
  return buffer.view();
}

}  // namespace detail
}  // namespace crosskern
