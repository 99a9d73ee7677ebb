#pragma once
// Plausible densities of any size. The same arguments always give the same data.

#include "formats/grid.hpp"
#include "workloads/benchmark/noise.hpp"

namespace crosskern::bench {

/// An orthorhombic cell with 0.25 Bohr between points, which is a mesh cutoff of 158 Ry.
Matrix3 synthetic_cell(const Mesh& mesh);

/// Atoms about 4 Bohr apart in that cell, under a long wave, with 1% of noise.
formats::Grid synthetic_density(const Mesh& mesh);

}  // namespace crosskern::bench
