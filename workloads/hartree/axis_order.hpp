#pragma once
// The caller counts axes by the cell's vectors. Transforms and kernels count them as they lie in
// memory, the fastest first.

#include <algorithm>
#include <array>

#include "crosskern/hartree.hpp"

namespace crosskern::hartree {

/// Turns a mesh, a point or a cell from the caller's axes into those of memory, or back.
template <class T>
std::array<T, 3> reordered(std::array<T, 3> by_axis, AxisOrder order) {
  if (order == AxisOrder::xyz) std::ranges::reverse(by_axis);
  return by_axis;
}

/// The same for the number of one axis, counted from 0.
inline std::size_t reordered(std::size_t axis, AxisOrder order) {
  return order == AxisOrder::xyz ? 2 - axis : axis;
}

}  // namespace crosskern::hartree
