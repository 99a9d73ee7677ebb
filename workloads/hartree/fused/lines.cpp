#include "workloads/hartree/fused/lines.hpp"

#include <algorithm>
#include <cmath>

namespace crosskern::hartree {
namespace {

/// The part of `a` that is normal to `b`.
Vector normal_to(const Vector& a, const Vector& b) { return less(a, dot(a, b) / dot(b, b), b); }

}  // namespace

template <class Real>
Frame<Real> describe_lines(const Lattice& lattice) {
  const auto& [b1, b2, b3] = lattice.reciprocal;
  const long double radius = std::sqrt(lattice.radius2);
  const long double length = std::sqrt(dot(b3, b3));
  const auto wave = [](const Vector& b, long double unit) {
    return typename Formulas<Real>::Wave{static_cast<Real>(b[0] / unit),
                                         static_cast<Real>(b[1] / unit),
                                         static_cast<Real>(b[2] / unit)};
  };
  return {.axis = wave(b3, length),
          .across1 = wave(normal_to(b1, b3), radius),
          .across2 = wave(normal_to(b2, b3), radius),
          .along1 = static_cast<Real>(dot(b1, b3) / length / radius),
          .along2 = static_cast<Real>(dot(b2, b3) / length / radius),
          .along3 = static_cast<Real>(length / radius)};
}

template Frame<float> describe_lines<float>(const Lattice&);
template Frame<double> describe_lines<double>(const Lattice&);

// Seen along b3, the sphere is a disc, which each m1 cuts in an interval of m2.
std::vector<Reach> reach_of(const Lattice& lattice, const Problem& problem, std::size_t align) {
  const auto& mesh = problem.mesh;
  const Vector p1 = normal_to(lattice.reciprocal[0], lattice.reciprocal[2]);
  const Vector p2 = normal_to(lattice.reciprocal[1], lattice.reciprocal[2]);
  const Vector upright = normal_to(p1, p2);
  const long double radius2 = lattice.radius2 - cutoff_margin / 2;
  const auto n2 = static_cast<int>(mesh[1]);
  const long double edge = std::floor(n2 / 2.0L);

  const bool takes_all = !problem.physics.cutoff || problem.physics.is_sheared;
  std::vector<Reach> reach(mesh[0] / 2 + 1, {0, takes_all ? n2 : 0});
  if (takes_all) return reach;
  const std::size_t below_nyquist = (mesh[0] + 1) / 2;
  for (std::size_t begin = 0, end = 0; begin < reach.size(); begin = end) {
    end = begin < below_nyquist ? std::min(begin + align, below_nyquist) : reach.size();
    long double lowest = begin == 0 ? 0 : edge + 1;
    long double highest = begin == 0 ? 0 : -edge - 1;
    const auto include = [&](long double m1) {
      const long double room = radius2 - m1 * m1 * dot(upright, upright);
      if (room < 0) return;
      const long double middle = -m1 * dot(p1, p2) / dot(p2, p2);
      const long double half = std::sqrt(room / dot(p2, p2));
      const long double from = std::max(std::ceil(middle - half), -edge);
      const long double to = std::min(std::floor(middle + half), edge);
      if (from > to) return;
      lowest = std::min(lowest, from);
      highest = std::max(highest, to);
    };
    for (std::size_t k1 = begin; k1 < end; ++k1) {
      include(static_cast<long double>(k1));
      // On the Nyquist plane, a slot may take its share from its conjugate.
      if (2 * k1 == mesh[0]) include(-static_cast<long double>(k1));
    }
    if (lowest > highest) continue;
    std::fill(reach.begin() + static_cast<std::ptrdiff_t>(begin),
              reach.begin() + static_cast<std::ptrdiff_t>(end),
              Reach{(static_cast<int>(lowest) + n2) % n2,
                    std::min(static_cast<int>(highest - lowest) + 1, n2)});
  }
  return reach;
}

}  // namespace crosskern::hartree
