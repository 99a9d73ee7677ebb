#include "workloads/hartree/spectrum.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "crosskern/error.hpp"

namespace crosskern::hartree {
namespace {

// SIESTA's margins, in Bohr^-2.
constexpr long double cutoff_margin = 1e-8L;
constexpr long double zero_g2 = 1e-15L;

/// `value` times 2^shift, modulo 2^64.
Unsigned64 fixed_point(long double value, int shift) {
  const auto magnitude =
      static_cast<Unsigned64>(std::fmod(std::round(std::ldexp(std::abs(value), shift)), 0x1p64L));
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace

void check_mesh(const Mesh& mesh) {
  const auto [shortest, longest] = std::minmax({mesh[0], mesh[1], mesh[2]});
  if (shortest == 0) {
    throw InputError{fmt::format("the mesh {} has no points", fmt::join(mesh, " x "))};
  }
  // Single precision holds every frequency exactly, and divide() stays exact.
  constexpr std::size_t longest_axis = std::size_t{1} << 24U;
  if (longest > longest_axis || mesh[0] * mesh[1] > (std::size_t{1} << 39U) / mesh[2]) {
    throw Unsupported{fmt::format(
        "the mesh {} is too large: the limits are 2^24 points on an axis and 2^39 in all",
        fmt::join(mesh, " x "))};
  }
}

template <class Real>
Spectrum<Real> describe_spectrum(const Lattice& lattice, const Mesh& mesh) {
  const auto real = [](long double value) { return static_cast<Real>(value); };
  const auto& [b1, b2, b3] = lattice.reciprocal;
  const long double radius = std::sqrt(lattice.radius2);
  const long double cutoff = 1 - cutoff_margin / lattice.radius2;

  // The terms of G cancel, so the rounding of G^2 grows with the largest that they can be.
  long double reach = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto& b = lattice.reciprocal.at(axis);
    reach +=
        std::floor(static_cast<long double>(mesh.at(axis)) / 2) * std::sqrt(dot(b, b)) / radius;
  }
  const long double doubt = 16 * std::numeric_limits<Real>::epsilon() * reach;
  const int shift = 61 - std::ilogb(4 * doubt * (1 + doubt));
  const auto metric = [&](const Vector& a, const Vector& b, long double count) {
    return fixed_point(count * dot(a, b) / lattice.radius2, shift);
  };
  const auto wave = [&](const Vector& b) {
    return typename Formulas<Real>::Wave{real(b[0] / radius), real(b[1] / radius),
                                         real(b[2] / radius)};
  };

  const auto nyquist = [&](std::size_t axis) {
    const long double distance = std::numbers::pi_v<long double> *
                                 static_cast<long double>(mesh.at(axis)) / lattice.lengths.at(axis);
    const bool cuts = distance * distance < lattice.radius2 - cutoff_margin / 2;
    return mesh.at(axis) % 2 == 0 && cuts ? static_cast<int>(mesh.at(axis) / 2) : -1;
  };

  const std::size_t row = mesh[0] / 2 + 1;
  return {.metric = {metric(b1, b1, 1), metric(b2, b2, 1), metric(b3, b3, 1), metric(b1, b2, 2),
                     metric(b1, b3, 2), metric(b2, b3, 2)},
          .cutoff = fixed_point(cutoff, shift),
          .slots = row * mesh[1] * mesh[2],
          .row_reciprocal = ~Unsigned64{0} / row,
          .n2_reciprocal = ~Unsigned64{0} / mesh[1],
          .b1 = wave(b1),
          .b2 = wave(b2),
          .b3 = wave(b3),
          .lowest = real(zero_g2 / lattice.radius2),
          .inner = real(cutoff - doubt),
          .outer = real(cutoff + doubt),
          .per_point = real(1 / static_cast<long double>(mesh[0] * mesh[1] * mesh[2])),
          .coulomb = real(8 * std::numbers::pi_v<long double> / lattice.radius2),
          .n1 = static_cast<int>(mesh[0]),
          .n2 = static_cast<int>(mesh[1]),
          .n3 = static_cast<int>(mesh[2]),
          .row = static_cast<int>(row),
          .nyquist = {nyquist(0), nyquist(1), nyquist(2)},
          .rounds = 1,
          .stride = {}};
}

template Spectrum<float> describe_spectrum<float>(const Lattice&, const Mesh&);
template Spectrum<double> describe_spectrum<double>(const Lattice&, const Mesh&);

}  // namespace crosskern::hartree
