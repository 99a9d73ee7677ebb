#pragma once
// The device's copies of several host fields of one size. Small fields lie side by side in one
// buffer, and travel in one copy.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backends/seam/backend.hpp"
#include "crosskern/context.hpp"

namespace crosskern::detail {

class Bundle {
 public:
  /// The values to move, in each field.
  struct Stretch {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  /// Takes what it wants of `values`, which belong at `first` in `field`. Several threads call it
  /// at once, on different values. It must not throw.
  using Merge =
      std::function<void(std::size_t first, std::span<const float> values, std::span<float> field)>;

  Bundle(Context& context, std::size_t fields, std::size_t field_size);

  /// Allocates on first use.
  BufferView<float> view(std::size_t field);

  /// Both take one host array for each field, or an empty one where it is not to move, and may
  /// leave copies in flight. After an upload, all that it did not bring is undefined.
  void upload(std::span<const std::span<const float>> fields, Stretch stretch);
  void download(std::span<const std::span<float>> fields, Stretch stretch, const Merge& merge = {});

 private:
  template <class T>
  class JointCopy;

  Context context_;
  std::size_t field_size_;
  std::size_t stride_;  // From one field to the next in `shared_`; 0 where each has its own buffer
  std::vector<Buffer<float>> own_;
  Buffer<float> shared_;
  std::vector<std::shared_ptr<seam::Memory>> parts_;  // Of `shared_`
};

}  // namespace crosskern::detail
