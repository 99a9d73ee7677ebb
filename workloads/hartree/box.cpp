#include "workloads/hartree/box.hpp"

#include <algorithm>

#include "workloads/hartree/axis_order.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::hartree {

template <class Real>
Box<Real>::Box(Context& context, const HartreeOptions& options, Planes planes)
    : context_{context},
      axis_order_{options.axis_order},
      extents_{extents_of(
          {reordered(options.mesh, axis_order_)[0], options.mesh[1], planes.end - planes.begin},
          options.layout)},
      first_plane_{static_cast<int>(planes.begin)},
      all_planes_{static_cast<int>(reordered(options.mesh, axis_order_)[2])},
      program_{kernels::load(context, "hartree_box",
                             std::is_same_v<Real, double> ? "DOUBLE_PRECISION" : "SINGLE_PRECISION",
                             cpu_kernels::hartree_box<Real>())},
      resize_{program_.kernel("hartree_box_resize")},
      ramp_{program_.kernel(axis_order_ == AxisOrder::zyx ? "hartree_box_ramp"
                                                          : "hartree_box_ramp_rows")},
      profile_{options} {
  if (reordered(profile_.axis, axis_order_) == 0) {
    column_sums_.emplace(context, program_, extents_);
    return;
  }
  survey_ = program_.kernel("hartree_box_survey");
  tile_sums_.emplace(context,
                     shape_of(extents_).groups.x * cpu_kernels::HartreeBox<Real>::SURVEY_COUNT);
  if (!options.recentre) return;
  project_ = program_.kernel("hartree_box_project");
  line_sums_ =
      Buffer<Real>{context, static_cast<std::size_t>(extents_.n1 + extents_.n2) * extents_.n3};
  host_line_sums_ = PinnedBuffer<Real>{context, line_sums_.size()};
}

template <class Real>
void Box<Real>::survey(BufferView<const Real> density) {
  if (column_sums_) column_sums_->queue(density);
  if (tile_sums_) {
    context_.queue().launch(survey_, shape_of(extents_), density, tile_sums_->target(), extents_);
  }
  if (line_sums_.size() == 0) return;
  const LaunchShape shape{{static_cast<std::size_t>(extents_.n3)}, {program_.group_size}};
  context_.queue().launch(project_, shape, density, line_sums_, extents_);
}

template <class Real>
const Profile& Box<Real>::profile() {
  profile_.clear();
  if (column_sums_) column_sums_->add_to(profile_.net, profile_.gross.at(profile_.axis));
  if (tile_sums_) add_tile_sums(tile_sums_->read());
  if (line_sums_.size() > 0) add_line_sums();
  return profile_;
}

template <class Real>
void Box<Real>::add_tile_sums(const Real* sums) {
  using B = cpu_kernels::HartreeBox<Real>;
  auto& gross = profile_.gross.at(profile_.axis);
  for (int plane = first_plane_; plane < first_plane_ + extents_.n3; ++plane) {
    const bool is_face = plane == 0 || plane == all_planes_ - 1;
    for (int tile = 0; tile < extents_.tiles; ++tile, sums += B::SURVEY_COUNT) {
      profile_.net[plane] += sums[B::NET];
      gross[plane] += sums[B::GROSS];
      profile_.on_faces += sums[is_face ? B::GROSS : B::RIM];
    }
  }
}

template <class Real>
void Box<Real>::add_line_sums() {
  context_.queue().download(line_sums_, host_line_sums_);
  const Real* sums = host_line_sums_.data();
  for (int plane = 0; plane < extents_.n3; ++plane) {
    for (double& sum : profile_.gross.at(reordered(0, axis_order_))) sum += *sums++;
    for (double& sum : profile_.gross[1]) sum += *sums++;
  }
}

template <class Real>
void Box<Real>::embed(BufferView<const Real> density, const Mesh& corner, BufferView<Real> wide,
                      const seam::FftShape& wide_shape) {
  const auto outer = extents_of(wide_shape.mesh, wide_shape.layout);
  const auto [j1, j2, j3] = reordered(corner, axis_order_);
  const Roll roll{static_cast<int>(j1), static_cast<int>(j2), static_cast<int>(j3)};
  context_.queue().launch(resize_, shape_of(outer), density, wide, extents_, outer, roll);
}

template <class Real>
void Box<Real>::crop(BufferView<const Real> wide, const seam::FftShape& wide_shape,
                     const Mesh& corner, BufferView<Real> potential) {
  const auto [j1, j2, j3] = reordered(corner, axis_order_);
  const Roll roll{extents_.n1 - static_cast<int>(j1), extents_.n2 - static_cast<int>(j2),
                  extents_.n3 - static_cast<int>(j3)};
  context_.queue().launch(resize_, shape_of(extents_), wide, potential,
                          extents_of(wide_shape.mesh, wide_shape.layout), extents_, roll);
}

template <class Real>
void Box<Real>::correct(BufferView<Real> potential, const DipoleCorrection& correction) {
  auto whole = extents_;
  whole.n3 = all_planes_;
  context_.queue().launch(ramp_, shape_of(extents_), potential, whole,
                          static_cast<int>(correction.first_plane()) - first_plane_,
                          static_cast<Real>(correction.step()));
}

template <class Real>
void Box<Real>::place_point(BufferView<Real> wide, const seam::FftShape& wide_shape) {
  Buffer<Real> one{context_, 1};
  context_.queue().upload(std::vector<Real>{1}, one);
  const auto outer = extents_of(wide_shape.mesh, wide_shape.layout);
  context_.queue().launch(resize_, shape_of(outer), one, wide, extents_of({1, 1, 1}, Layout::dense),
                          outer, Roll{});
}

template <class Real>
void Box<Real>::take_octant(BufferView<const Real> wide, const seam::FftShape& wide_shape,
                            Signs signs, Real scale, BufferView<Real> box) {
  context_.queue().launch(program_.kernel("hartree_box_octant"), shape_of(extents_), wide, box,
                          extents_of(wide_shape.mesh, wide_shape.layout), extents_, signs, scale);
}

template <class Real>
typename Box<Real>::Extents Box<Real>::extents_of(const Mesh& mesh, Layout layout) {
  // On a GPU an item then adds up about 32 values, few enough to need no compensation.
  constexpr std::size_t tile_values = 8192;
  const std::size_t row = layout == Layout::padded ? 2 * (mesh[0] / 2 + 1) : mesh[0];
  const std::size_t tile_rows = std::max<std::size_t>(tile_values / row, 1);
  return {.row_reciprocal = ~Unsigned64{0} / row,
          .n1 = static_cast<int>(mesh[0]),
          .n2 = static_cast<int>(mesh[1]),
          .n3 = static_cast<int>(mesh[2]),
          .row = static_cast<int>(row),
          .tile_rows = static_cast<int>(tile_rows),
          .tiles = static_cast<int>((mesh[1] + tile_rows - 1) / tile_rows)};
}

template <class Real>
LaunchShape Box<Real>::shape_of(const Extents& extents) const {
  return {{static_cast<std::size_t>(extents.tiles) * extents.n3}, {program_.group_size}};
}

template class Box<float>;
template class Box<double>;

}  // namespace crosskern::hartree
