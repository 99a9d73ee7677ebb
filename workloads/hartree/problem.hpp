#pragma once
// Every boundary condition comes down to a periodic cell and a choice of Coulomb kernel.

#include "workloads/hartree/spectrum.hpp"

namespace crosskern::hartree {

/// What is transformed. For a slab or an isolated system, that includes the empty space around.
/// Its axes are those of memory, the fastest first.
struct Problem {
  Matrix3 cell;
  Mesh mesh;
  Layout layout;
  Physics physics;
  AxisOrder axis_order = AxisOrder::zyx;  ///< The caller's, for messages
};

/// The first length from `least` on that has no prime factor above `prime`.
std::size_t smooth_length(std::size_t least, std::size_t prime);

/// Throws InputError for a cell, a mesh or options that make no problem.
Problem periodic_problem(const HartreeOptions& options);

}  // namespace crosskern::hartree
