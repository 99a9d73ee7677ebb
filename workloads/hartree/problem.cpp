#include "workloads/hartree/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "crosskern/error.hpp"
#include "workloads/hartree/axis_order.hpp"
#include "workloads/hartree/steps.hpp"

namespace crosskern::hartree {
namespace {

void require_upright(const Lattice& lattice) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const long double cosine = dot(lattice.vectors.at(axis), lattice.vectors[2]) /
                               (lattice.lengths.at(axis) * lattice.lengths[2]);
    if (std::abs(cosine) <= 1e-5L) continue;
    throw InputError{fmt::format(
        "a slab's third cell vector must be normal to the other two, and its cosine with vector {} "
        "is {:.3g}; the dipole correction takes any cell",
        axis + 1, static_cast<double>(cosine))};
  }
}

long double longest_diagonal(const Lattice& lattice) {
  const auto& [a1, a2, a3] = lattice.vectors;
  long double longest = 0;
  for (const int second : {-1, 1}) {
    for (const int third : {-1, 1}) {
      const Vector diagonal = less(less(a1, second, a2), third, a3);
      longest = std::max(longest, dot(diagonal, diagonal));
    }
  }
  return std::sqrt(longest);
}

/// No two points of the box are further apart than the radius, and no image comes nearer.
Problem padded(Problem problem) {
  const Lattice box{problem.cell, problem.mesh};
  problem.layout = Layout::padded;
  problem.physics.radius = longest_diagonal(box);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    auto& length = problem.mesh.at(axis);
    const auto points = static_cast<double>(length);
    const auto least =
        static_cast<double>(std::ceil(points * (1 + problem.physics.radius / box.height(axis))));
    if (least > longest_axis) {
      throw Unsupported{
          fmt::format("axis {} of this isolated box must be padded to {:.3g} points, and the limit "
                      "is 2^24",
                      axis + 1, least)};
    }
    // Libraries do a real transform of even length as a complex one of half that.
    const std::size_t factor = axis == 0 ? 2 : 1;
    length = factor * smooth_length((static_cast<std::size_t>(least) + factor - 1) / factor, 7);
    for (double& component : problem.cell.at(axis)) {
      component *= static_cast<double>(length) / points;
    }
  }
  check_mesh(problem.mesh);
  return problem;
}

/// The interaction ends at the height of the caller's cell, and no image comes nearer than that.
Problem doubled(Problem problem) {
  require_upright({problem.cell, problem.mesh});
  problem.mesh[2] *= 2;
  // VkFFT takes no padded rows of one point.
  if (reordered(problem.mesh, problem.axis_order)[0] > 1) problem.layout = Layout::padded;
  for (double& component : problem.cell[2]) component *= 2;
  check_mesh(problem.mesh);
  return problem;
}

/// The padding and the cutoff are chosen before this, so that the order does not change a result.
Problem in_axes_of_memory(Problem problem) {
  problem.cell = reordered(problem.cell, problem.axis_order);
  problem.mesh = reordered(problem.mesh, problem.axis_order);
  problem.physics.normal = reordered(problem.physics.normal, problem.axis_order);
  return problem;
}

}  // namespace

std::size_t smooth_length(std::size_t least, std::size_t prime) {
  for (std::size_t length = least;; ++length) {
    std::size_t rest = length;
    for (std::size_t factor = 2; factor <= prime; ++factor) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

Problem periodic_problem(const HartreeOptions& options) {
  check_mesh(options.mesh);
  if (options.dipole_correction && options.boundary != Boundary::periodic) {
    throw InputError{
        "the dipole correction needs a periodic boundary: a slab or an isolated one has no images "
        "whose field it could cancel"};
  }
  if (options.recentre && options.boundary != Boundary::isolated) {
    throw InputError{
        "recentring needs an isolated boundary: the other boundaries do not cut a molecule at the "
        "box's faces"};
  }
  Problem problem{options.cell,
                  options.mesh,
                  options.layout,
                  {.boundary = options.boundary},
                  options.axis_order};
  if (options.boundary == Boundary::slab) problem = doubled(problem);
  if (options.boundary == Boundary::isolated) problem = padded(problem);

  // SIESTA takes its waves in the cell's own basis, however sheared that is.
  if (options.boundary != Boundary::periodic || options.cutoff != true) {
    const Steps steps{{problem.cell, problem.mesh}, problem.mesh};
    problem.physics.is_sheared = steps.is_sheared;
    problem.physics.cutoff = options.cutoff.value_or(steps.are_even());
  }
  return in_axes_of_memory(problem);
}

}  // namespace crosskern::hartree
