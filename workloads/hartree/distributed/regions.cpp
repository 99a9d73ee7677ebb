#include "workloads/hartree/distributed/regions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "crosskern/error.hpp"

namespace crosskern::hartree {
namespace {

void require_apart(std::span<const Region> boxes, std::size_t rank, const Mesh& mesh) {
  for (std::size_t other = rank + 1; other < boxes.size(); ++other) {
    const Region both = common(boxes[rank], boxes[other]);
    if (both.points() == 0) continue;
    throw InputError{
        both.is_slab_of(mesh)
            ? fmt::format("the slabs of ranks {} and {} both hold plane {}, counted from 0", rank,
                          other, both.first[2])
            : fmt::format("the boxes of ranks {} and {} both hold the point ({}), counted from 0",
                          rank, other, fmt::join(both.first, ", "))};
  }
}

void require_whole_planes(std::span<const Region> boxes, const Mesh& mesh) {
  // The points held of a plane change only where a box begins or ends. The sums may wrap round.
  std::map<std::size_t, std::size_t> changes{{0, 0}};
  for (const auto& box : boxes) {
    changes[box.first[2]] += box.count[0] * box.count[1];
    changes[box.first[2] + box.count[2]] -= box.count[0] * box.count[1];
  }
  std::size_t held = 0;
  for (const auto& [plane, change] : changes) {
    held += change;
    if (plane == mesh[2] || held >= mesh[0] * mesh[1]) continue;
    throw InputError{
        held == 0
            ? fmt::format("no rank's slab holds plane {}, counted from 0", plane)
            : fmt::format("the ranks' boxes hold only {} of the {} points of plane {}, counted "
                          "from 0",
                          held, mesh[0] * mesh[1], plane)};
  }
}

}  // namespace

Region slab_of(const Mesh& mesh, Planes planes) {
  if (planes.begin == planes.end) return {};
  return {{0, 0, planes.begin}, {mesh[0], mesh[1], planes.end - planes.begin}};
}

Region common(const Region& a, const Region& b) {
  Region both;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t begin = std::max(a.first[axis], b.first[axis]);
    const std::size_t end = std::min(a.first[axis] + a.count[axis], b.first[axis] + b.count[axis]);
    if (begin >= end) return {};
    both.first[axis] = begin;
    both.count[axis] = end - begin;
  }
  return both;
}

Region checked_region(const Region& given, const HartreeOptions& options) {
  const auto& mesh = options.mesh;
  if (std::ranges::count(given.count, 0) > 0) return {};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (given.count[axis] <= mesh[axis] && given.first[axis] <= mesh[axis] - given.count[axis])
      continue;
    if (axis == 2 && given.count[0] == mesh[0] && given.count[1] == mesh[1]) {
      throw InputError{
          fmt::format("a slab of {} planes from plane {}, counted from 0, does not fit the mesh {}",
                      given.count[2], given.first[2], fmt::join(mesh, " x "))};
    }
    throw InputError{fmt::format(
        "a box of {} points from ({}), counted from 0, does not fit the mesh {}",
        fmt::join(given.count, " x "), fmt::join(given.first, ", "), fmt::join(mesh, " x "))};
  }
  if (options.layout == Layout::padded && given.count[0] != mesh[0]) {
    throw InputError{"a box that cuts the first axis has no rows to pad; use the dense layout"};
  }
  return given;
}

void require_tiling(std::span<const Region> boxes, std::size_t rank, const Mesh& mesh) {
  require_apart(boxes, rank, mesh);
  require_whole_planes(boxes, mesh);
}

// Pencils that share their planes share them out among themselves, so they talk to no others.
std::vector<Planes> slabs_for(std::span<const Region> boxes, const Mesh& mesh) {
  std::vector<std::size_t> order(boxes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t rank) {
    return std::pair{boxes[rank].first[2], rank};
  });
  const std::size_t plane = mesh[0] * mesh[1];
  std::vector<Planes> slabs(boxes.size());
  std::size_t points = plane / 2;
  for (const std::size_t rank : order) {
    slabs[rank].begin = points / plane;
    points += boxes[rank].points();
    slabs[rank].end = points / plane;
  }
  return slabs;
}

}  // namespace crosskern::hartree
