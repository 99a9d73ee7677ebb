#pragma once
// A cell's reciprocal lattice, and the cutoff sphere of a mesh in it.

#include <array>

#include "crosskern/hartree.hpp"

namespace crosskern::hartree {

using Vector = std::array<long double, 3>;

inline long double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector times(long double factor, const Vector& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}

inline Vector less(const Vector& a, long double factor, const Vector& b) {
  return {a[0] - factor * b[0], a[1] - factor * b[1], a[2] - factor * b[2]};
}

using Basis = std::array<Vector, 3>;

/// The vectors whose products with those of `basis` are 1 for the same index, and otherwise 0.
Basis dual_of(const Basis& basis);

/// The shortest vectors that span the same lattice, the shortest first.
Basis reduced(Basis basis);

struct Lattice {
  /// Throws InputError for a cell that is singular or not finite.
  Lattice(const Matrix3& cell, const Mesh& mesh);

  /// The distance between the two faces that `axis` joins.
  [[nodiscard]] long double height(std::size_t axis) const;

  long double volume;
  Basis vectors{};
  Vector lengths{};  ///< The lengths of `vectors`
  Basis reciprocal;
  long double radius2;  ///< A quarter of the squared length of the shortest alias vector, Bohr^-2
};

}  // namespace crosskern::hartree
