#pragma once
// Host arrays cross the link in parts, while the device transforms the planes of another part.

#include <array>
#include <span>

#include "backends/seam/fft.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// The parts pass through two small buffers. OpenCL does not let two queues work on one buffer, and
/// a dense array needs no copy of its own on the device.
template <class Real>
class PlanePipeline {
 public:
  /// The planes in a part, or 0 where the array is too small to gain.
  static std::size_t part_for(const seam::FftShape& shape);

  PlanePipeline(Context& context, const seam::FftShape& shape);

  /// Queues the copies and the forward transform.
  void send(std::span<const Real> density, Path<Real>& path, BufferView<Real> spectrum);

  /// Queues the inverse transform and the copies.
  void fetch(Path<Real>& path, BufferView<Real> spectrum, std::span<Real> potential);

  /// The queue that the copies run on.
  Queue& queue() { return copies_; }

 private:
  struct PartBuffer {
    Buffer<Real> values;
    Event filled{};
    Event emptied{};
  };

  [[nodiscard]] Planes planes_of(std::size_t part) const;

  template <class T>
  [[nodiscard]] std::span<T> values_of(std::span<T> array, Planes planes) const {
    return array.subspan(planes.begin * plane_size_, (planes.end - planes.begin) * plane_size_);
  }

  Context context_;
  Queue copies_;
  std::size_t planes_;
  std::size_t plane_size_;
  std::size_t part_planes_;
  std::size_t parts_;
  std::array<PartBuffer, 2> buffers_;
};

extern template class PlanePipeline<float>;
extern template class PlanePipeline<double>;

}  // namespace crosskern::hartree
