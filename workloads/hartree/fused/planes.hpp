#pragma once
// The transforms of the first two axes: by our kernels, in one pass or two, or by a library.

#include <memory>

#include "workloads/hartree/fused/lines.hpp"
#include "workloads/hartree/fused/plan.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// As Path's `forward` and `inverse`. Slots outside `reach` need not be written, or read.
template <class Real>
class PlaneTransform {
 public:
  PlaneTransform() = default;
  PlaneTransform(const PlaneTransform&) = delete;
  PlaneTransform& operator=(const PlaneTransform&) = delete;
  virtual ~PlaneTransform() = default;

  virtual void forward(BufferView<const Real> density, BufferView<Real> spectrum,
                       BufferView<Reach> reach, Planes planes) = 0;
  virtual void inverse(BufferView<Real> spectrum, BufferView<Real> potential,
                       BufferView<Reach> reach, Planes planes) = 0;
};

/// Throws as detail::Fft does, where the plan leaves the planes to a library.
template <class Real>
std::unique_ptr<PlaneTransform<Real>> plane_transform(Context& context, const FusedPlan& plan);

/// The twiddle factors of one of the plan's axes, counted from 0.
template <class Real>
Buffer<Real> upload_roots(Context& context, const FusedPlan& plan, std::size_t axis) {
  const auto exact = plan.roots(axis);
  Buffer<Real> roots{context, exact.size()};
  context.queue().upload(std::vector<Real>(exact.begin(), exact.end()), roots);
  return roots;
}

}  // namespace crosskern::hartree
