#pragma once
// The Coulomb kernel and the seven sums, on a transformed tile of lines along the third axis.

#include <cmath>
#include <limits>

#include "workloads/cpu_vectors.hpp"
#include "workloads/hartree/cpu/hartree.hpp"
#include "workloads/hartree/cpu/tile.hpp"

namespace crosskern::cpu_kernels {

/// Most slots are plainly inside the sphere or outside it, and go through vectors. Those on a
/// Nyquist plane, within rounding of the sphere or on the line of G = 0 take the general formula,
/// one by one, as all do under a truncated kernel and on a sheared mesh.
template <class Real>
class TileCoulomb {
  using H = Hartree<Real>;
  using Sums = typename H::Sums;
  static constexpr int width = tile_width<Real>;

 public:
  /// The tile's first `count` lines are those from (`k1`, `k2`) on. Its other lanes are finite.
  struct Lines {
    int k1;
    int k2;
    int count;
  };

  [[gnu::always_inline]] TileCoulomb(const typename H::Spectrum& spectrum,
                                     const typename H::Frame& frame, Lines lines)
      : spectrum_{spectrum}, frame_{frame}, lines_{lines} {}

  /// Returns what the tile adds to the sums.
  [[gnu::always_inline]] Sums solve(const TileFft<Real>& fft, Tile<Real> tile) const {
    Sums sums{};
    const bool has_plain_slots = spectrum_.truncation == H::UNTRUNCATED &&
                                 spectrum_.is_sheared == 0 && lines_.k2 != spectrum_.nyquist.k2;
    if (has_plain_slots) solve_plain_rows(fft, tile, sums);
    for (int row = 0; row < fft.length; ++row) {
      const int k3 = fft.frequency_at[row];
      if (has_plain_slots && k3 != spectrum_.nyquist.k3) continue;
      for (int lane = 0; lane < lines_.count; ++lane) solve_alone(tile, row, lane, k3, sums);
    }
    return sums;
  }

 private:
  using PerLane = Real[width];

  /// Solves the rows that are on no Nyquist plane.
  [[gnu::always_inline]] void solve_plain_rows(const TileFft<Real>& fft, Tile<Real> tile,
                                               Sums& sums) const {
    // Copies, which the stores to the tile cannot be taken to change.
    const typename H::Spectrum spectrum = spectrum_;
    const typename H::Frame frame = frame_;
    const int m2 = H::frequency(lines_.k2, spectrum.n2);
    const Real cutoff = spectrum.inner / 2 + spectrum.outer / 2;
    const Real rounding = spectrum.outer / 2 - spectrum.inner / 2;
    PerLane across2;
    PerLane along;
    PerLane doubt;
    for_lanes<width>([&](int lane) CROSSKERN_INLINED {
      const auto line = H::line_of(&frame, lines_.k1 + lane, m2);
      const bool is_special =
          (lines_.k1 + lane == spectrum.nyquist.k1) | (line.across2 <= 2 * spectrum.lowest);
      across2[lane] = line.across2;
      along[lane] = line.along;
      doubt[lane] = is_special ? std::numeric_limits<Real>::infinity() : rounding;
    });
    const auto step_of = [&](int k3) CROSSKERN_INLINED {
      return static_cast<Real>(H::frequency(k3, spectrum.n3)) * frame.along3;
    };
    const auto is_doubtful = [&](Real u, int lane) CROSSKERN_INLINED {
      return std::abs(across2[lane] + u * u - cutoff) <= doubt[lane];
    };

    PerLane zeroth{};
    PerLane first{};
    PerLane second{};
    PerLane doubtful{};
    for (int row = 0; row < fft.length; ++row) {
      const int k3 = fft.frequency_at[row];
      if (k3 == spectrum.nyquist.k3) continue;
      const Real step = step_of(k3);
      Real* const re = tile.re + row * tile.stride;
      Real* const im = tile.im + row * tile.stride;
      for_lanes<width>([&](int lane) CROSSKERN_INLINED {
        const Real u = along[lane] + step;
        const Real g2 = across2[lane] + u * u;
        // A slot that waits for the general formula keeps its value, and adds nothing here.
        const Real waits = is_doubtful(u, lane) ? 1 : 0;
        const Real given_re = re[lane];
        const Real given_im = im[lane];
        const Real factor = (g2 < cutoff ? 1 - waits : 0) / (g2 + waits) * spectrum.per_point;
        const Real a = given_re * factor;
        const Real b = given_im * factor;
        re[lane] = a * spectrum.coulomb + (waits > 0 ? given_re : 0);
        im[lane] = b * spectrum.coulomb + (waits > 0 ? given_im : 0);
        const Real weight = a * a + b * b;
        zeroth[lane] += weight;
        first[lane] += weight * u;
        second[lane] += weight * u * u;
        doubtful[lane] += waits;
      });
    }

    PerLane lane_sums[H::SUM_COUNT];
    for_lanes<width>([&](int lane) CROSSKERN_INLINED {
      const int m1 = lines_.k1 + lane;
      const Sums own =
          H::sums_of(&frame, H::line_of(&frame, m1, m2), {zeroth[lane], first[lane], second[lane]},
                     ((m1 == 0) | (2 * m1 == spectrum.n1)) ? 1 : 2);
#pragma GCC unroll 8
      for (int sum = 0; sum < H::SUM_COUNT; ++sum) lane_sums[sum][lane] = own.of[sum];
    });
    for (int lane = 0; lane < lines_.count; ++lane) {
      for (int sum = 0; sum < H::SUM_COUNT; ++sum) sums.of[sum] += lane_sums[sum][lane];
      for (int row = 0; doubtful[lane] > 0 && row < fft.length; ++row) {
        const int k3 = fft.frequency_at[row];
        if (k3 != spectrum.nyquist.k3 && is_doubtful(along[lane] + step_of(k3), lane)) {
          solve_alone(tile, row, lane, k3, sums);
        }
      }
    }
  }

  [[gnu::noinline]] void solve_alone(const Tile<Real>& tile, int row, int lane, int k3,
                                     Sums& sums) const {
    const std::ptrdiff_t at = row * tile.stride + lane;
    H::solve_slot(&spectrum_, {lines_.k1 + lane, lines_.k2, k3}, tile.re + at, tile.im + at, &sums);
  }

  const typename H::Spectrum& spectrum_;
  const typename H::Frame& frame_;
  Lines lines_;
};

}  // namespace crosskern::cpu_kernels
