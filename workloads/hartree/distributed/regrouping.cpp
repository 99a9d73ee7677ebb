#include "workloads/hartree/distributed/regrouping.hpp"

#include <algorithm>
#include <limits>

#include "backends/nvtx/range.hpp"
#include "backends/seam/fft.hpp"
#include "crosskern/error.hpp"

namespace crosskern::hartree {
namespace {

/// An array that holds a region, with the first axis fastest.
template <class T>
struct RegionArray {
  T* values;
  Region region;
  std::size_t padding = 0;

  [[nodiscard]] T* at(const Mesh& point) const {
    const auto& [first, count] = region;
    const std::size_t row = (point[2] - first[2]) * count[1] + point[1] - first[1];
    return values + row * (count[0] + padding) + (point[0] - first[0]);
  }
};

/// Copies the points that both hold.
template <class Real>
void copy_common(const RegionArray<const Real>& from, const RegionArray<Real>& to) {
  const auto [first, count] = common(from.region, to.region);
  for (std::size_t plane = first[2]; plane < first[2] + count[2]; ++plane) {
    for (std::size_t row = first[1]; row < first[1] + count[1]; ++row) {
      std::copy_n(from.at({first[0], row, plane}), count[0], to.at({first[0], row, plane}));
    }
  }
}

}  // namespace

template <class Real>
Regrouping<Real>::Regrouping(Context& context, detail::Exchange& exchange,
                             const HartreeOptions& options, std::span<const Region> boxes,
                             std::span<const Planes> slabs)
    : context_{context},
      exchange_{exchange},
      mesh_{options.mesh},
      padding_{seam::FftShape{options.mesh, options.layout}.real_row() - options.mesh[0]},
      boxes_{boxes},
      slabs_{slabs} {
  const std::size_t own = exchange.rank();
  const Region slab = region(Cut::slabs, own);
  std::size_t longest = 0;
  for (std::size_t other = 0; other < boxes.size(); ++other) {
    if (other == own) continue;
    longest = std::max({longest, common(boxes[own], region(Cut::slabs, other)).points(),
                        common(boxes[other], slab).points()});
  }
  if (longest > std::numeric_limits<int>::max()) {
    throw Unsupported{
        "this rank would trade 2^31 values or more with another, which MPI cannot count; share the "
        "mesh among more ranks"};
  }
  slab_ = PinnedBuffer<Real>{context, (mesh_[0] + padding_) * slab.count[1] * slab.count[2]};
  sent_.resize(longest);
  received_.resize(longest);
}

template <class Real>
void Regrouping<Real>::take(Array<const Real> density, Array<Real> potential) {
  if ((density.on_device() || potential.on_device()) && box_.size() == 0) {
    box_ = PinnedBuffer<Real>{context_, density.size()};
  }
  if (density.on_device()) context_.queue().download(density.device(), box_);
  density_ = density.on_device() ? box_.data() : density.host().data();
  potential_ = potential;
}

template <class Real>
std::span<Real> Regrouping<Real>::to_slabs() {
  regroup(Cut::boxes, density_, Cut::slabs, slab_.data());
  return slab_;
}

template <class Real>
void Regrouping<Real>::to_boxes() {
  regroup(Cut::slabs, slab_.data(), Cut::boxes,
          potential_.on_device() ? box_.data() : potential_.host().data());
  exchange_.together(detail::Call::solve, [&] {
    if (!potential_.on_device()) return;
    context_.queue().upload(box_, potential_.device());
    context_.queue().finish();
  });
}

template <class Real>
Region Regrouping<Real>::region(Cut cut, std::size_t rank) const {
  return cut == Cut::boxes ? boxes_[rank] : slab_of(mesh_, slabs_[rank]);
}

template <class Real>
void Regrouping<Real>::regroup(Cut from_cut, const Real* from, Cut to_cut, Real* to) {
  const seam::Range range{"exchange"};
  const RegionArray<const Real> source{from, region(from_cut, exchange_.rank()), padding_};
  const RegionArray<Real> target{to, region(to_cut, exchange_.rank()), padding_};
  copy_common(source, target);
  exchange_.in_pairs([&](std::size_t receiver, std::size_t sender, detail::Attempts& /*attempts*/) {
    const Region leaving = common(source.region, region(to_cut, receiver));
    const Region coming = common(region(from_cut, sender), target.region);
    copy_common(source, {sent_.data(), leaving});
    exchange_.swap({receiver, sent_.data(), leaving.points()},
                   {sender, received_.data(), coming.points()}, {sizeof(Real)});
    copy_common({received_.data(), coming}, target);
  });
}

template class Regrouping<float>;
template class Regrouping<double>;

}  // namespace crosskern::hartree
