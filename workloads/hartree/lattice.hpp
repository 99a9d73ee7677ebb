#pragma once
// A cell's reciprocal lattice, and the cutoff sphere of a mesh in it.

#include <array>

#include "crosskern/hartree.hpp"

namespace crosskern::hartree {

using Vector = std::array<long double, 3>;

inline long double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

struct Lattice {
  /// Throws InputError for a cell that is singular or not finite.
  Lattice(const Matrix3& cell, const Mesh& mesh);

  long double volume;
  Vector lengths{};  ///< Of the cell vectors
  std::array<Vector, 3> reciprocal;
  long double radius2;  ///< A quarter of the squared length of the shortest alias vector, Bohr^-2
};

}  // namespace crosskern::hartree
