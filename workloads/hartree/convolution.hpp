#pragma once
// An isolated box's solve: the density, with zeros around it, convolved with a point charge's
// potential on a mesh of twice the length.

#include <array>
#include <functional>
#include <vector>

#include "workloads/hartree/box.hpp"

namespace crosskern::hartree {

template <class Real>
using Table = typename cpu_kernels::HartreeBox<Real>::Table;

/// What a path needs to make its table. Such a path takes and gives arrays of the box's shape, and
/// has a spectrum of its own.
template <class Real>
struct Convolution {
  seam::FftShape shape;  ///< The doubled mesh's
  seam::FftShape box;
  long double voxel;   ///< Bohr^3
  bool is_orthogonal;  ///< The potential is then even along each axis
  Box<Real>& passes;   ///< It outlives the path

  static constexpr std::array<typename Box<Real>::Signs, 4> directions{
      {{1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};

  /// The potential in those directions, as Box::take_octant gives it; or one for all.
  std::vector<Buffer<Real>> octants{};

  [[nodiscard]] Table<Real> table() const {
    const auto length = [&](std::size_t axis) { return static_cast<int>(shape.mesh.at(axis)); };
    const auto held = [&](std::size_t axis) {
      return is_orthogonal ? length(axis) / 2 + 1 : length(axis);
    };
    return {length(0) / 2 + 1,
            length(1),
            length(2),
            held(1),
            held(2),
            cpu_kernels::HartreeBox<Real>::TABLE_IS_READ,
            1,
            1};
  }

  [[nodiscard]] std::size_t table_size() const {
    const auto own = table();
    return shape.spectrum_row() * own.held2 * own.held3;
  }

  /// `enter` transforms an octant, and enters its spectrum in the table as it is told.
  void fill_table(
      const std::function<void(BufferView<const Real>, const Table<Real>&)>& enter) const {
    auto own = table();
    own.use = cpu_kernels::HartreeBox<Real>::TABLE_IS_SET;
    for (std::size_t at = 0; at < directions.size(); ++at) {
      own.sign2 = directions.at(at).sign2;
      own.sign3 = directions.at(at).sign3;
      enter(octants[at % octants.size()].view(), own);
      own.use = cpu_kernels::HartreeBox<Real>::TABLE_IS_ADDED_TO;
    }
  }
};

}  // namespace crosskern::hartree
