#pragma once
// Plausible inputs of any size. The same arguments always give the same data.

#include <cstddef>

#include "formats/turbulence_case.hpp"
#include "workloads/benchmark/noise.hpp"

namespace crosskern::bench {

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
