#pragma once
// An isolated box's solve: the density, with zeros around it, convolved with a point charge's
// potential on a mesh of twice the length.

#include <functional>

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

  /// The potential in one direction along the second and third axes, as Box::take_octant gives it.
  /// It is valid until the next call, and callable only while the path is made.
  std::function<BufferView<const Real>(int sign2, int sign3)> octant;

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
    for (const int sign3 : {1, -1}) {
      for (const int sign2 : {1, -1}) {
        own.sign2 = sign2;
        own.sign3 = sign3;
        enter(octant(sign2, sign3), own);
        own.use = cpu_kernels::HartreeBox<Real>::TABLE_IS_ADDED_TO;
      }
    }
  }
};

}  // namespace crosskern::hartree
