#pragma once
// The host kernels of the tiled path, which passes over the array three times: planes, lines and
// planes again.
//
// Between the passes, a row of the spectrum holds its real parts and then its imaginary parts, and
// a plane's rows lie in the order of `columns.frequency_at`.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "backends/seam/fft.hpp"
#include "workloads/hartree/cpu/hartree.hpp"
#include "workloads/hartree/cpu/tile.hpp"

namespace crosskern::cpu_kernels {

/// What a launch transforms: whole planes, or one axis of them in pairs of rows or tiles of
/// columns.
enum class PlaneParts { planes, rows, columns };

template <class Real>
struct TiledPlan {
  static constexpr std::size_t width = tile_width<Real>;

  seam::FftShape shape;
  std::shared_ptr<const seam::RowFft> rows;
  TileFft<Real> columns;
  TileFft<Real> lines;
  typename Hartree<Real>::Spectrum spectrum{};
  typename Hartree<Real>::Frame frame{};

  /// For each tile of each row of a plane: whether any of its lines meets the cutoff sphere. The
  /// others skip the third axis, and are taken for zero on the way back.
  std::vector<std::uint8_t> reached{};

  [[nodiscard]] std::size_t tiles_in_row() const {
    return (shape.spectrum_row() + width - 1) / width;
  }

  /// How many of those parts a plane has.
  [[nodiscard]] std::size_t in_plane(PlaneParts parts) const {
    if (parts == PlaneParts::rows) return (shape.mesh[1] + 1) / 2;
    return parts == PlaneParts::columns ? tiles_in_row() : 1;
  }
};

/// A kernel's argument. The groups share the parts out evenly.
template <class Real>
struct TiledPass {
  const TiledPlan<Real>* plan;
  PlaneParts parts = PlaneParts::planes;
};

/// The kernels hartree_tiled_forward, hartree_tiled_lines and hartree_tiled_inverse.
template <class Real>
std::vector<HostKernel> hartree_tiled();
template <>
std::vector<HostKernel> hartree_tiled<float>();
template <>
std::vector<HostKernel> hartree_tiled<double>();

}  // namespace crosskern::cpu_kernels
