#pragma once
// From the callers' boxes to slabs and back, in the host's memory.

#include <span>
#include <vector>

#include "crosskern/context.hpp"
#include "workloads/hartree/distributed/exchange.hpp"
#include "workloads/hartree/distributed/regions.hpp"

namespace crosskern::hartree {

template <class Real>
class Regrouping {
 public:
  /// `boxes` and `slabs` have every process's. They and the exchange must outlive this.
  Regrouping(Context& context, detail::Exchange& exchange, const HartreeOptions& options,
             std::span<const Region> boxes, std::span<const Planes> slabs);

  /// Names a solve's arrays, and brings the density to the host.
  void take(Array<const Real> density, Array<Real> potential);

  /// Collective. Returns this process's slab of the density, which is to be solved in place.
  std::span<Real> to_slabs();

  /// Collective. Fills the potential from the slabs.
  void to_boxes();

 private:
  enum class Cut { boxes, slabs };

  [[nodiscard]] Region region(Cut cut, std::size_t rank) const;
  void regroup(Cut from_cut, const Real* from, Cut to_cut, Real* to);

  Context context_;
  detail::Exchange& exchange_;
  Mesh mesh_;
  std::size_t padding_;  // The values after each row of a box or a slab
  std::span<const Region> boxes_;
  std::span<const Planes> slabs_;
  PinnedBuffer<Real> slab_;
  PinnedBuffer<Real> box_;  // Stands in for an array that is on the device
  std::vector<Real> sent_;  // One message each
  std::vector<Real> received_;
  const Real* density_ = nullptr;
  Array<Real> potential_;
};

extern template class Regrouping<float>;
extern template class Regrouping<double>;

}  // namespace crosskern::hartree
