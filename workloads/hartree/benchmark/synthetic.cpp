#include "workloads/hartree/benchmark/synthetic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace crosskern::bench {
namespace {

constexpr double spacing_bohr = 0.25;

/// One axis of the density: a row of atoms whose heights vary over the cell.
std::vector<double> atom_row(std::size_t points) {
  const auto length = static_cast<double>(points);
  const double atoms = std::max(1.0, std::round(length * spacing_bohr / 4));
  std::vector<double> row(points);
  for (std::size_t point = 0; point < points; ++point) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(point) / length;
    row[point] = std::exp(std::cos(atoms * angle + 1) - 1) * (1 + 0.1 * std::sin(angle));
  }
  return row;
}

}  // namespace

Matrix3 synthetic_cell(const Mesh& mesh) {
  Matrix3 cell{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    cell[axis][axis] = spacing_bohr * static_cast<double>(mesh[axis]);
  }
  return cell;
}

formats::Grid synthetic_density(const Mesh& mesh) {
  formats::Grid grid{synthetic_cell(mesh), mesh, std::vector<double>(mesh[0] * mesh[1] * mesh[2])};
  const auto along_first = atom_row(mesh[0]);
  const auto along_second = atom_row(mesh[1]);
  std::size_t index = 0;
  for (const double third : atom_row(mesh[2])) {
    for (const double second : along_second) {
      for (const double first : along_first) {
        grid.values[index] = 0.6 * first * second * third * (1 + 0.01 * noise(index));
        ++index;
      }
    }
  }
  return grid;
}

}  // namespace crosskern::bench
