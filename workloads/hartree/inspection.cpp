#include "workloads/hartree/inspection.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "workloads/hartree/steps.hpp"
#include "workloads/hartree/vacuum.hpp"

namespace crosskern::hartree {
namespace {

/// The surroundings at the faces of a box that begins at the plane `first`. `points` is the mesh's
/// count.
Surroundings surroundings_at(const PlaneSums& planes, std::size_t first, std::size_t points) {
  const double level = level_at_cut(planes, first);
  const double density = level * total(planes) / static_cast<double>(points);
  if (level <= 1e-4 || (level <= 3e-3 && density <= 1e-4)) return Surroundings::vacuum;

  // PySCF ends a box 3 Bohr from the atoms. A face then holds up to 3.5e-3 electrons/Bohr^3, as
  // much as the gap in an ionic crystal, but the density is not periodic across it.
  const bool is_thin = level <= 0.05 || (level <= 0.8 && density <= 1e-2);
  // A box that was rolled has its old faces beside its emptiest plane.
  const std::size_t count = planes.size();
  const bool is_cut =
      is_cut_at(planes, first) ||
      (first != 0 && (is_cut_at(planes, first - 1) || is_cut_at(planes, (first + 1) % count)));
  if (is_thin && is_cut) return Surroundings::vacuum;
  return level <= 0.05 && density <= 2e-3 ? Surroundings::thin_gap : Surroundings::matter;
}

std::array<PlaneSums, 3> plane_sums(const Mesh& mesh, std::span<const double> density) {
  std::array sums{PlaneSums(mesh[0]), PlaneSums(mesh[1]), PlaneSums(mesh[2])};
  for (std::size_t row = 0; row < mesh[1] * mesh[2]; ++row) {
    double sum = 0;
    for (std::size_t j1 = 0; j1 < mesh[0]; ++j1) {
      const double magnitude = std::abs(density[row * mesh[0] + j1]);
      sums[0][j1] += magnitude;
      sum += magnitude;
    }
    sums[1][row % mesh[1]] += sum;
    sums[2][row / mesh[1]] += sum;
  }
  return sums;
}

/// The eighth difference along `offset`, scaled to pass a wave at the Nyquist limit whole. It
/// passes a sixteenth of one at half that frequency.
double high_pass(const Mesh& mesh, std::span<const double> density, std::size_t centre,
                 const Steps::Counts& offset) {
  const Mesh point{centre % mesh[0], centre / mesh[0] % mesh[1], centre / mesh[0] / mesh[1]};
  double sum = 0;
  long distance = -4;
  for (const double weight : {1, -8, 28, -56, 70, -56, 28, -8, 1}) {
    const auto moved = [&](std::size_t axis) {
      const auto length = static_cast<long>(mesh.at(axis));
      const long to = static_cast<long>(point.at(axis)) + distance * offset.at(axis);
      return static_cast<std::size_t>((to % length + length) % length);
    };
    sum += weight * density[moved(0) + mesh[0] * (moved(1) + mesh[1] * moved(2))];
    ++distance;
  }
  return sum / 256;
}

}  // namespace

Surroundings surroundings_of(const Mesh& mesh, std::span<const double> density) {
  auto fullest = Surroundings::vacuum;
  for (const auto& planes : plane_sums(mesh, density)) {
    fullest = std::min(fullest,
                       std::max(surroundings_at(planes, 0, density.size()),
                                surroundings_at(planes, molecule_start(planes), density.size())));
  }
  return fullest;
}

double energy_of_cusps(const Matrix3& cell, const Mesh& mesh, std::span<const double> density) {
  const Lattice lattice{cell, mesh};
  const Steps steps{lattice, mesh};
  const auto points = static_cast<double>(density.size());
  // Only the peaks count, so that noise and plain short waves do not pass for cusps.
  const double peak = 20 * total(plane_sums(mesh, density)[2]) / points;
  double squares = 0;  // Each over its G^2, which is (pi / step)^2
  for (std::size_t at = 0; at < density.size(); ++at) {
    if (std::abs(density[at]) <= peak) continue;
    for (std::size_t step = 0; step < 3; ++step) {
      const double value = high_pass(mesh, density, at, steps.offsets.at(step)) *
                           static_cast<double>(steps.lengths.at(step)) / std::numbers::pi;
      squares += value * value;
    }
  }
  return 4 * std::numbers::pi * squares * static_cast<double>(lattice.volume) / points;
}

}  // namespace crosskern::hartree
