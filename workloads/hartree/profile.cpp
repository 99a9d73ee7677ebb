#include "workloads/hartree/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "crosskern/error.hpp"
#include "workloads/hartree/axis_order.hpp"
#include "workloads/hartree/cpu/hartree_box.hpp"
#include "workloads/hartree/lattice.hpp"

namespace crosskern::hartree {
namespace {

// The most that a plane of a slab's vacuum may hold, as a fraction of the mean plane. SIESTA's
// water and oxygen leave 1e-3 and 2e-3 in the emptiest plane of their density differences.
constexpr double vacuum_level = 1e-2;

// The net charge that counts as none, as a fraction of the summed magnitudes.
constexpr double neutral_share = 1e-2;

/// The mean magnitude on the faces of the box that begins at `corner`, over that in the box.
double level_on_faces(const Profile& profile, const Mesh& mesh, const Mesh& corner) {
  if (corner == Mesh{}) {
    double inner = 1;
    for (const auto length : mesh) inner *= std::max(0.0, 1 - 2 / static_cast<double>(length));
    return profile.on_faces / (1 - inner) / profile.magnitudes();
  }
  double level = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    level += level_at_cut(profile.gross.at(axis), corner.at(axis)) / 3;
  }
  return level;
}

}  // namespace

Profile::Profile(const HartreeOptions& options)
    : axis{options.boundary == Boundary::isolated ? reordered(2, options.axis_order) : 2},
      net(options.mesh.at(axis)) {
  for (std::size_t each = 0; each < 3; ++each) {
    if (each == axis || options.recentre) gross.at(each).resize(options.mesh.at(each));
  }
}

void Profile::clear() {
  std::ranges::fill(net, 0);
  for (auto& sums : gross) std::ranges::fill(sums, 0);
  on_faces = 0;
}

Mesh corner_for(const Profile& profile, const HartreeOptions& options) {
  const auto& [first, second, third] = profile.gross;
  if (options.boundary == Boundary::slab) return {0, 0, slab_start(third)};
  if (!options.recentre) return {};
  return {molecule_start(first), molecule_start(second), molecule_start(third)};
}

std::optional<std::string> misfit(const Profile& profile, const HartreeOptions& options,
                                  const Mesh& corner) {
  if (profile.magnitudes() == 0) return {};
  if (options.boundary == Boundary::isolated) {
    const double level = level_on_faces(profile, options.mesh, corner);
    if (level <= empty_level) return {};
    return fmt::format(
        "the charge touches the box: on its faces the density is {:.3g}% of its mean. An isolated "
        "solve leaves out what lies beyond them{}",
        100 * level,
        options.recentre
            ? ""
            : ", and rejoins a molecule that wraps round them only if recentring is on");
  }
  const auto& planes = profile.gross[2];
  const double level = level_of(planes, middle_of_vacuum(planes));
  if (level <= vacuum_level) return {};
  return fmt::format(
      "the {} finds no vacuum along the third cell vector: in the emptiest planes the density is "
      "{:.3g}% of its mean",
      options.dipole_correction ? "dipole correction" : "slab boundary", 100 * level);
}

DipoleCorrection::DipoleCorrection(const Profile& profile, const HartreeOptions& options)
    : first_{middle_of_vacuum(profile.gross[2])} {
  const Lattice lattice{options.cell, options.mesh};
  const auto [n1, n2, n3] = options.mesh;
  const auto volume = static_cast<double>(lattice.volume);
  const double voxel = volume / static_cast<double>(n1 * n2 * n3);
  if (std::abs(total(profile.net)) > neutral_share * profile.magnitudes()) {
    throw InputError{
        fmt::format("the dipole correction needs a neutral density, and this one holds {:.6g} "
                    "electrons; subtract the ions' charge, or use the slab boundary",
                    voxel * total(profile.net))};
  }

  const double spacing = static_cast<double>(lattice.height(2)) / static_cast<double>(n3);
  for (int plane = 0; plane < static_cast<int>(n3); ++plane) {
    dipole_.moment += voxel * profile.net[plane] * spacing *
                      cpu_kernels::HartreeBox<double>::centred(plane, static_cast<int>(first_),
                                                               static_cast<int>(n3));
  }
  dipole_.jump = (static_cast<double>(first_ == 0 ? n3 : first_) - 0.5) / static_cast<double>(n3);
  const double field = 8 * std::numbers::pi * dipole_.moment / volume;
  step_ = field * spacing;
  energy_ = field * dipole_.moment / 2;

  // At fixed density values, the energy goes as the volume times the square of the height.
  const auto& b = lattice.reciprocal[2];
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) {
      const auto along = static_cast<double>(b.at(i) * b.at(j) / dot(b, b));
      stress_.at(i).at(j) = energy_ / volume * (2 * along + (i == j ? 1 : 0));
    }
  }
}

void DipoleCorrection::add_to(HartreeResult& result) const {
  result.dipole = dipole_;
  result.energy += energy_;
  if (!result.stress) return;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) result.stress->at(i).at(j) += stress_.at(i).at(j);
  }
}

}  // namespace crosskern::hartree
