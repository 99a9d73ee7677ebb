#pragma once
// What a density on the host tells of how it should be solved, and of how far to trust the result.

#include <span>

#include "crosskern/hartree.hpp"

namespace crosskern::hartree {

/// What lies between a charge and its images.
enum class Surroundings {
  matter,
  thin_gap,  ///< Periodic, but with as little between the images as a noble gas's crystal has
  vacuum,
};

/// The surroundings on the fullest side, once what wraps round the faces is joined. `density` is
/// dense, in electrons/Bohr^3.
Surroundings surroundings_of(const Mesh& mesh, std::span<const double> density);

/// The energy in Ry of the waves near the mesh's Nyquist limit, where they come from sharp peaks.
/// A mesh that resolves its density has next to none.
double energy_of_cusps(const Matrix3& cell, const Mesh& mesh, std::span<const double> density);

}  // namespace crosskern::hartree
