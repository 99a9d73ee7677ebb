#pragma once
// The steps between a mesh's neighbouring points.

#include "workloads/hartree/lattice.hpp"

namespace crosskern::hartree {

/// The steps are the cell's vectors over the mesh's sizes, unless the cell is so sheared that the
/// same points lie far closer in other directions. The slots of a transform then stand for the
/// wrong waves, and the shortest steps tell the right ones.
struct Steps {
  using Counts = std::array<int, 3>;

  /// Throws Unsupported for a shear whose frequencies pass 2^24.
  Steps(const Lattice& lattice, const Mesh& mesh);

  /// Whether the steps are as alike as SIESTA's. If not, its sphere drops waves that the mesh
  /// resolves.
  [[nodiscard]] bool are_even() const;

  /// The largest frequency along a cell vector, of the waves that these steps resolve.
  [[nodiscard]] std::size_t highest_frequency(std::size_t axis) const;

  bool is_sheared = false;
  Vector lengths{};                 ///< In Bohr
  std::array<Counts, 3> offsets{};  ///< Each step, in mesh points along the cell's vectors
  std::array<Counts, 3> aliases{};  ///< For each, the frequencies that turn once in it alone
};

}  // namespace crosskern::hartree
