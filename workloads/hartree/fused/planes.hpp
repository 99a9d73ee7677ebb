#pragma once
// The transforms of the first two axes: by our kernels, in one launch or two, or by a library.

#include <memory>

#include "workloads/hartree/fused/lines.hpp"
#include "workloads/hartree/fused/plan.hpp"
#include "workloads/hartree/path.hpp"
#include "workloads/hartree/totals.hpp"

namespace crosskern::hartree {

/// The half spectrum, and the part of it that a solve keeps. Other slots need not be written, or
/// read.
template <class Real>
struct Slots {
  BufferView<Real> rows;
  BufferView<Real> nyquist;  ///< See FusedPlan::is_split
  BufferView<Reach> reach;
  bool keeps_nyquist = true;
};

/// As Path's `forward` and `inverse`.
template <class Real>
class PlaneTransform {
 public:
  PlaneTransform() = default;
  PlaneTransform(const PlaneTransform&) = delete;
  PlaneTransform& operator=(const PlaneTransform&) = delete;
  virtual ~PlaneTransform() = default;

  virtual void forward(BufferView<const Real> density, const Slots<Real>& slots, Planes planes) = 0;

  /// Also finishes the totals.
  virtual void inverse(const Slots<Real>& slots, BufferView<Real> potential, Planes planes) = 0;
};

/// `totals` must outlive the result. Throws as detail::Fft does, where the plan leaves the planes
/// to a library.
template <class Real>
std::unique_ptr<PlaneTransform<Real>> plane_transform(Context& context, const FusedPlan& plan,
                                                      Totals<Real>& totals);

}  // namespace crosskern::hartree
