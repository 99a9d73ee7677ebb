#pragma once
// The passes over the caller's mesh that come before and after a periodic solve.

#include <optional>

#include "backends/seam/fft.hpp"
#include "runtime/fitting.hpp"
#include "workloads/hartree/column_sums.hpp"
#include "workloads/hartree/cpu/hartree_box.hpp"
#include "workloads/hartree/path.hpp"
#include "workloads/hartree/profile.hpp"
#include "workloads/hartree/readback.hpp"

namespace crosskern::hartree {

/// The arrays need no alignment. A `wide` array has a larger mesh than the caller's. Corners
/// and the profile are in the caller's axes; planes, shapes and signs are in those of memory.
template <class Real>
class Box {
 public:
  using Extents = typename cpu_kernels::HartreeBox<Real>::Extents;
  using Signs = typename cpu_kernels::HartreeBox<Real>::Signs;

  /// The arrays hold only `planes` of the mesh. Under AxisOrder::xyz they must hold all.
  Box(Context& context, const HartreeOptions& options, Planes planes);

  /// Queues the sums of the density.
  void survey(BufferView<const Real> density);

  /// Waits for those sums, which are valid until the next call. Other planes have zeros.
  const Profile& profile();

  /// Rolls the density so that its point `corner` comes first, and puts zeros after it.
  void embed(BufferView<const Real> density, const Mesh& corner, BufferView<Real> wide,
             const seam::FftShape& wide_shape);

  /// Takes the same part out again, and rolls it back.
  void crop(BufferView<const Real> wide, const seam::FftShape& wide_shape, const Mesh& corner,
            BufferView<Real> potential);

  void correct(BufferView<Real> potential, const DipoleCorrection& correction);

  /// Puts 1 at the origin, and zeros elsewhere.
  void place_point(BufferView<Real> wide, const seam::FftShape& wide_shape);

  /// Mirrors the part of `wide` in those directions from its origin into the box, times `scale`.
  void take_octant(BufferView<const Real> wide, const seam::FftShape& wide_shape, Signs signs,
                   Real scale, BufferView<Real> box);

  /// The kernels of workloads/hartree/kernels/hartree_box.h.
  [[nodiscard]] const Program& program() const { return program_.program; }

  static Extents extents_of(const Mesh& mesh, Layout layout);
  [[nodiscard]] LaunchShape shape_of(const Extents& extents) const;

 private:
  using Roll = typename cpu_kernels::HartreeBox<Real>::Roll;

  void add_tile_sums(const Real* sums);
  void add_line_sums();

  Context context_;
  AxisOrder axis_order_;
  Extents extents_;
  int first_plane_;
  int all_planes_;
  detail::FittedProgram program_;
  Kernel survey_;
  Kernel project_;
  Kernel resize_;
  Kernel ramp_;
  Profile profile_;
  std::optional<Readback<Real>> tile_sums_;      // If the profile's axis is the slowest
  std::optional<ColumnSums<Real>> column_sums_;  // If it is the fastest
  Buffer<Real> line_sums_;                       // Empty unless the box may be recentred
  PinnedBuffer<Real> host_line_sums_;
};

extern template class Box<float>;
extern template class Box<double>;

}  // namespace crosskern::hartree
