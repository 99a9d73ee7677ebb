#include "workloads/hartree/inspection.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "workloads/hartree/steps.hpp"
#include "workloads/hartree/vacuum.hpp"

namespace crosskern::hartree {
namespace {

/// A face lies in vacuum if it is far emptier than the box, or else emptier and thin in itself.
struct VacuumLimits {
  double level;         ///< As a fraction of the box's mean density
  double thin_level;    ///< The same, for a face that is within the next limit too
  double thin_density;  ///< Electrons/Bohr^3
};

// PySCF ends a box 3 Bohr from the atoms. Its faces then hold 3e-4 electrons/Bohr^3 around water,
// and 3.5e-3 around a silicon atom.
constexpr VacuumLimits at_own_faces{.level = 1e-2, .thin_level = thin_level, .thin_density = 6e-3};

// A gap inside the box may lie between a crystal's atoms. Caesium, the thinnest metal, has 1.3e-3
// electrons/Bohr^3 there.
constexpr VacuumLimits within_box{.level = 1e-4, .thin_level = 0.05, .thin_density = 1e-3};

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

bool is_surrounded_by_vacuum(const Mesh& mesh, std::span<const double> density) {
  return std::ranges::all_of(plane_sums(mesh, density), [&](const PlaneSums& planes) {
    const auto is_vacuum = [&](std::size_t first, const VacuumLimits& limits) {
      const double level = level_at_cut(planes, first);
      const double on_face = level * total(planes) / static_cast<double>(density.size());
      return level <= limits.level ||
             (level <= limits.thin_level && on_face <= limits.thin_density);
    };
    return is_vacuum(0, at_own_faces) || is_vacuum(molecule_start(planes), within_box);
  });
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
