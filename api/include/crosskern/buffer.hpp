#pragma once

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

/// Device memory that something else owns.
template <class T>
class BufferView {
 public:
  BufferView() = default;
  explicit BufferView(const detail::RawView& raw) : raw_{raw} {}

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  BufferView(BufferView<U> other) : raw_{other.raw()} {}

  /// Views the host program's device pointer or `cl_mem`; on the CPU backend, its host pointer.
  /// Throws InputError where the driver knows it to be too short or of another context.
  static BufferView borrow(Context& context, void* native, std::size_t count) {
    return BufferView{detail::borrow(context, native, count, sizeof(T))};
  }

  [[nodiscard]] std::size_t size() const { return raw_.bytes / sizeof(T); }
  [[nodiscard]] void* native() const { return raw_.handle; }
  [[nodiscard]] const detail::RawView& raw() const { return raw_; }

 private:
  detail::RawView raw_;
};

/// Owns uninitialised device memory. It may be empty, and may be destroyed while in use.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  /// Throws OutOfMemory.
  Buffer(Context& context, std::size_t count)
      : memory_{context, detail::Memory::device, count, sizeof(T)} {}

  [[nodiscard]] std::size_t size() const { return view().size(); }
  [[nodiscard]] void* native() const { return view().native(); }
  [[nodiscard]] const detail::RawView& raw() const { return memory_.view(); }
  [[nodiscard]] BufferView<T> view() { return BufferView<T>{raw()}; }
  [[nodiscard]] BufferView<const T> view() const { return BufferView<const T>{raw()}; }

 private:
  detail::Allocation memory_;
};

/// Owns uninitialised page-locked host memory, which the device copies at the link's full rate.
template <class T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PinnedBuffer() = default;

  /// Throws OutOfMemory.
  PinnedBuffer(Context& context, std::size_t count)
      : memory_{context, detail::Memory::pinned, count, sizeof(T)} {}

  [[nodiscard]] std::size_t size() const { return memory_.view().bytes / sizeof(T); }
  [[nodiscard]] T* data() { return static_cast<T*>(memory_.view().handle); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.view().handle); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  detail::Allocation memory_;
};

/// Keeps one of the caller's own arrays page-locked, so that it copies as a PinnedBuffer does. The
/// array must outlive this. Destruction waits for the context's queues.
class CROSSKERN_API PinnedRange {
 public:
  PinnedRange() = default;

  /// Does nothing where the device cannot pin. Throws InputError for an array that is pinned
  /// already, and OutOfMemory.
  template <std::ranges::borrowed_range Range>
  PinnedRange(Context& context, Range&& host) {
    pin(context, std::as_writable_bytes(std::span{host}));
  }
  PinnedRange(PinnedRange&&) noexcept = default;
  PinnedRange& operator=(PinnedRange&&) noexcept = default;

  [[nodiscard]] bool is_pinned() const { return lock_ != nullptr; }

 private:
  void pin(Context& context, std::span<std::byte> host);

  std::shared_ptr<void> lock_;
};

/// A Buffer or a BufferView.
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
