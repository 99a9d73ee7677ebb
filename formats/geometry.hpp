#pragma once
// Arithmetic on cell vectors and on values.

#include <cmath>

#include "formats/grid.hpp"

namespace crosskern::formats {

inline Vector3 scaled(const Vector3& a, double factor) {
  return {a[0] * factor, a[1] * factor, a[2] * factor};
}

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// The cross product of the two vectors other than `axis`.
inline Vector3 face(const Matrix3& cell, std::size_t axis) {
  const auto& a = cell[(axis + 1) % 3];
  const auto& b = cell[(axis + 2) % 3];
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double determinant(const Matrix3& cell) { return dot(cell[0], face(cell, 0)); }
inline double volume(const Matrix3& cell) { return std::abs(determinant(cell)); }

inline void scale_values(Grid& grid, double factor) {
  for (auto& value : grid.values) value *= factor;
}

}  // namespace crosskern::formats
