#include "workloads/hartree/lattice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "crosskern/error.hpp"

namespace crosskern::hartree {
namespace {

Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Replaces `a` if `candidate` is shorter by more than rounding, so that the search ends.
bool shorten(Vector& a, const Vector& candidate) {
  const bool shorter = dot(candidate, candidate) < dot(a, a) * (1 - 1e-17L);
  if (shorter) a = candidate;
  return shorter;
}

}  // namespace

Basis dual_of(const Basis& basis) {
  const auto& [a, b, c] = basis;
  const long double scale = 1 / dot(a, cross(b, c));
  return {times(scale, cross(b, c)), times(scale, cross(c, a)), times(scale, cross(a, b))};
}

// Minkowski's reduction, by the greedy method: shorten the middle vector by the first, and the
// last by the nearest point in the plane of the other two, until neither gains.
Basis reduced(Basis basis) {
  for (bool changed = true; changed;) {
    std::sort(basis.begin(), basis.end(),
              [](const Vector& x, const Vector& y) { return dot(x, x) < dot(y, y); });
    const Vector& a = basis[0];
    const Vector& b = basis[1];
    changed = shorten(basis[1], less(b, std::round(dot(a, b) / dot(a, a)), a));
    if (changed) continue;

    const Vector c = basis[2];
    const Vector upright = less(b, dot(a, b) / dot(a, a), a);
    const long double nearest = std::round(dot(c, upright) / dot(upright, upright));
    for (const long double steps : {nearest, nearest - 1, nearest + 1}) {
      const Vector rest = less(c, steps, b);
      changed |= shorten(basis[2], less(rest, std::round(dot(rest, a) / dot(a, a)), a));
    }
  }
  return basis;
}

Lattice::Lattice(const Matrix3& cell, const Mesh& mesh) {
  long double box = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    vectors.at(axis) = {cell.at(axis)[0], cell.at(axis)[1], cell.at(axis)[2]};
    lengths.at(axis) = std::sqrt(dot(vectors.at(axis), vectors.at(axis)));
    box *= lengths.at(axis);
  }
  if (!std::isfinite(box)) throw InputError{"the cell has a component that is not finite"};
  volume = std::abs(dot(vectors[0], cross(vectors[1], vectors[2])));
  // Vectors in one plane, once rounded, leave a volume of about 1e-16 of their box.
  if (volume <= 1e-12L * box) {
    throw InputError{fmt::format("the cell is singular: its vectors span a volume of {:.3g} Bohr^3",
                                 static_cast<double>(volume))};
  }

  if (volume < 1e-30L || volume > 1e30L) {
    throw InputError{fmt::format(
        "the cell is too small or too large: its volume, {:.3g} Bohr^3, is outside 1e-30 to 1e30",
        volume)};
  }

  const Basis duals = dual_of(vectors);
  Basis aliases{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    reciprocal.at(axis) = times(2 * std::numbers::pi_v<long double>, duals.at(axis));
    aliases.at(axis) = times(static_cast<long double>(mesh.at(axis)), reciprocal.at(axis));
  }
  const Vector shortest = reduced(aliases)[0];
  radius2 = dot(shortest, shortest) / 4;
}

long double Lattice::height(std::size_t axis) const {
  const auto& b = reciprocal.at(axis);
  return 2 * std::numbers::pi_v<long double> / std::sqrt(dot(b, b));
}

}  // namespace crosskern::hartree
