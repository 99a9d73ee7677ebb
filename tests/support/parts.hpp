#pragma once

#include <memory>
#include <vector>

#include "runtime/state.hpp"

namespace crosskern::test {

/// Borrows parts of a buffer as a host program would make them: by a pointer, or as sub-buffers.
///
/// NVIDIA's OpenCL may crash on sub-buffers that overlap in part, so overlap a part with head().
class Parts {
 public:
  static constexpr std::size_t page = 4096 / sizeof(float);

  Parts(Context& context, const Buffer<float>& whole) : context_{context}, whole_{whole.native()} {}

  /// `first` is a multiple of `page`.
  BufferView<float> at(std::size_t first, std::size_t count) {
    auto& device = *detail::Access::state(context_)->device;
    made_.push_back(device.part_of(whole_, first * sizeof(float), count * sizeof(float)));
    return BufferView<float>::borrow(context_, made_.back()->handle(), count);
  }

  /// The buffer's start, under its own handle.
  BufferView<float> head(std::size_t count) {
    return BufferView<float>::borrow(context_, whole_, count);
  }

 private:
  Context context_;
  void* whole_;
  std::vector<std::unique_ptr<seam::Memory>> made_;
};

}  // namespace crosskern::test
