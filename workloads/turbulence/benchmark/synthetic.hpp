#pragma once
// Plausible inputs of any size. The same arguments always give the same data.

#include <cstddef>
#include <cstdint>

#include "formats/grid.hpp"
#include "formats/turbulence_case.hpp"

namespace crosskern::bench {

/// A value in [-1, 1) that depends on `index` alone, and that a float holds exactly.
constexpr float noise(std::uint64_t index) {
  // Two rounds of multiply and fold leave no trace of the index's regular steps.
  auto bits = (index + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40U)) * 0x1p-23F - 1;
}

/// An orthorhombic cell with 0.25 Bohr between points, which is a mesh cutoff of 158 Ry.
Matrix3 synthetic_cell(const Mesh& mesh);

/// Atoms about 4 Bohr apart in that cell, under a long wave, with 1% of noise.
formats::Grid synthetic_density(const Mesh& mesh);

/// Stable and unstable air over hills, on a stretched grid with columns 5 km apart. It holds only
/// the arrays that `closure` reads, and sets `settings.fill`. Each side must be at least 3.
formats::TurbulenceCase synthetic_turbulence(std::size_t nz, std::size_t nx, std::size_t ny,
                                             Closure closure);

/// A whole step under closure 1, 2 or 3, with the simple BRUVAIS on the same grid: a jet with
/// eddies and waves, over a boundary layer that is unstable in half of the columns. TKEMY's growing
/// and decaying branches are both common. It sets `settings.fill`. nz is at least 4, nx and ny 3.
formats::TurbulenceCase synthetic_step(std::size_t nz, std::size_t nx, std::size_t ny,
                                       Closure closure);

/// The height of a level's top face among `nz` that thicken up to 20 km. Level 0 is the ground.
float synthetic_height(float level, std::size_t nz);

}  // namespace crosskern::bench
