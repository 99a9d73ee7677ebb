#include "workloads/hartree/steps.hpp"

#include <algorithm>
#include <cmath>

#include "crosskern/error.hpp"
#include "workloads/hartree/spectrum.hpp"

namespace crosskern::hartree {
namespace {

// A mesh is sheared if one of its steps can be made this many times shorter. Common skewed cells,
// such as hexagonal and centred cubic ones, gain nothing.
constexpr long double shear_ratio = 2;

// SIESTA's steps differ only because its sizes are made of 2, 3 and 5. The margin is for cells that
// a text file has rounded.
constexpr long double even_ratio = 1.5L * (1 + 1e-5L);

Vector lengths_of(const Basis& basis) {
  const auto length = [](const Vector& v) { return std::sqrt(dot(v, v)); };
  return {length(basis[0]), length(basis[1]), length(basis[2])};
}

int whole(long double count) {
  if (std::abs(count) > longest_axis / 4.0L) {
    throw Unsupported{"the cell is sheared too far for this mesh; give it in a reduced basis"};
  }
  return static_cast<int>(std::lround(count));
}

}  // namespace

Steps::Steps(const Lattice& lattice, const Mesh& mesh) {
  Basis own{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    own.at(axis) = times(1 / static_cast<long double>(mesh.at(axis)), lattice.vectors.at(axis));
    offsets.at(axis).at(axis) = 1;
    aliases.at(axis).at(axis) = static_cast<int>(mesh.at(axis));
  }
  lengths = lengths_of(own);

  // A density is constant along an axis of one point, so only the parts normal to it count.
  for (std::size_t flat = 0; flat < 3; ++flat) {
    const Vector along = own.at(flat);
    for (std::size_t axis = 0; axis < 3 && mesh.at(flat) == 1; ++axis) {
      auto& step = own.at(axis);
      if (axis != flat) step = less(step, dot(step, along) / dot(along, along), along);
    }
  }

  const Basis shortest = reduced(own);
  const Vector least = lengths_of(shortest);
  Vector sorted = lengths_of(own);
  std::ranges::sort(sorted);
  is_sheared = !std::ranges::equal(sorted, least, [](long double step, long double short_step) {
    return step <= shear_ratio * (1 + 1e-5L) * short_step;
  });
  if (!is_sheared) return;

  lengths = least;
  const Basis own_duals = dual_of(own);
  const Basis duals = dual_of(shortest);
  for (std::size_t step = 0; step < 3; ++step) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      offsets.at(step).at(axis) = whole(dot(shortest.at(step), own_duals.at(axis)));
      aliases.at(step).at(axis) = whole(std::round(dot(own.at(axis), duals.at(step))) *
                                        static_cast<long double>(mesh.at(axis)));
    }
  }
}

bool Steps::are_even() const {
  const auto [least, most] = std::ranges::minmax(lengths);
  return most <= even_ratio * least;
}

std::size_t Steps::highest_frequency(std::size_t axis) const {
  std::size_t sum = 0;
  for (const auto& alias : aliases) sum += std::abs(alias.at(axis));
  return sum / 2;
}

}  // namespace crosskern::hartree
