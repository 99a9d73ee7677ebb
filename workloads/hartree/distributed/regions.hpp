#pragma once
// The boxes that the processes hold of a mesh, and the slabs that they solve it in.

#include <span>
#include <string>
#include <vector>

#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// A box of a mesh's points. An empty one has zeros throughout.
struct Region {
  Mesh first{};
  Mesh count{};

  [[nodiscard]] std::size_t points() const { return count[0] * count[1] * count[2]; }

  /// Whether it holds whole planes, or nothing.
  [[nodiscard]] bool is_slab_of(const Mesh& mesh) const {
    return points() == 0 || (count[0] == mesh[0] && count[1] == mesh[1]);
  }
};

Region slab_of(const Mesh& mesh, Planes planes);

/// The points that lie in both.
Region common(const Region& a, const Region& b);

/// Throws InputError for a box that reaches past the mesh, or that cuts padded rows.
Region checked_region(const Region& given, const HartreeOptions& options);

/// Throws InputError if a point of `rank`'s box is in another too, or if some point is in none.
void require_tiling(std::span<const Region> boxes, std::size_t rank, const Mesh& mesh);

/// For each box, a slab of about its size that lies where it does. A slab stays as it is, if all
/// are slabs.
std::vector<Planes> slabs_for(std::span<const Region> boxes, const Mesh& mesh);

}  // namespace crosskern::hartree
