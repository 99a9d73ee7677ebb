#pragma once
// What workloads need to know about memory, beyond the public API.

#include <cstddef>
#include <string_view>

#include "backends/seam/backend.hpp"
#include "crosskern/array.hpp"
#include "crosskern/context.hpp"

namespace crosskern::detail {

/// Whether kernels may use 16-byte accesses from the start of `view`.
bool is_vector_aligned(const Context& context, const RawView& view);

/// Whether no part of `array`, which is not empty, is page-locked.
bool is_pageable(const Context& context, std::span<const float> array);

/// Queues a copy of `bytes` between these offsets into two buffers that do not overlap.
void copy_range(Context& context, const RawView& from, std::size_t from_offset, const RawView& to,
                std::size_t to_offset, std::size_t bytes);

/// Gives the pool's idle device memory back to the driver.
void release_device_memory(Context& context);

/// Throws InputError, naming `what`, for a buffer of another context.
void check_owner(const Context& context, const RawView& view, std::string_view what);

/// Throws Unsupported, naming `what`, unless the device could hold `total` bytes of which one
/// buffer takes `largest`. The sizes are real numbers, so that no product of lengths overflows.
void check_capacity(const Context& context, double largest, double total, std::string_view what);

/// The array as a kernel can take it with no copy; an empty view where it needs one.
template <class T>
BufferView<T> direct_view(Context& context, const Array<T>& array) {
  if (array.on_device()) return array.device();
  if (!context.device().addresses_host_memory) return {};
  auto* const values = const_cast<std::remove_const_t<T>*>(array.host().data());
  return BufferView<T>::borrow(context, values, array.size());
}

/// The same for a kernel that loads whole vectors, which on a GPU must be aligned.
template <class T>
BufferView<T> aligned_view(Context& context, const Array<T>& array) {
  const auto view = direct_view(context, array);
  const bool fits = view.size() > 0 && (context.device().addresses_host_memory ||
                                        is_vector_aligned(context, view.raw()));
  return fits ? view : BufferView<T>{};
}

enum class Overlap { none, partial, same };

/// OpenCL leaves a buffer and its sub-buffer undefined in one kernel, so only one handle is `same`.
inline Overlap overlap(const RawView& a, const RawView& b) {
  if (a.handle == b.handle) return Overlap::same;
  const bool meet = a.location.buffer == b.location.buffer &&
                    a.location.offset < b.location.offset + b.bytes &&
                    b.location.offset < a.location.offset + a.bytes;
  return meet ? Overlap::partial : Overlap::none;
}

template <class A, class B>
Overlap overlap(const Array<A>& a, const Array<B>& b) {
  const auto raw = []<class T>(const Array<T>& array) {
    if (array.on_device()) return array.device().raw();
    auto* const start = const_cast<std::remove_const_t<T>*>(array.host().data());
    return RawView{start, array.host().size_bytes(), nullptr, seam::at_address(start)};
  };
  return overlap(raw(a), raw(b));
}

/// Runs `work`, which may leave copies of host arrays in flight. If it throws, they end first.
template <class Work>
auto with_host_arrays(Queue& queue, Work work) {
  try {
    return work();
  } catch (...) {
    queue.finish();
    throw;
  }
}

}  // namespace crosskern::detail
