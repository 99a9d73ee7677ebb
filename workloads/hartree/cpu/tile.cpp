// The forward transform decimates in frequency. The inverse undoes its stages in the opposite
// order, with the same butterflies on exchanged real and imaginary parts.
#include "workloads/hartree/cpu/tile.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "workloads/cpu_vectors.hpp"
#include "workloads/hartree/cpu/butterflies.hpp"

namespace crosskern::cpu_kernels {
namespace {

/// When a butterfly's points are multiplied by roots of unity.
enum class Twist { never, before, after };

/// In place of a radix: the stage's own, which is odd.
constexpr int any_radix = 0;

/// One stage on one tile. Each is a function of its own, since in a larger one GCC spills vectors
/// and takes a fifth longer.
template <class Real, int fixed_radix, Twist twist>
struct Pass {
  using Stage = typename TileFft<Real>::Stage;
  using Root = typename TileFft<Real>::Root;
  static constexpr int room = fixed_radix == any_radix ? largest_radix : fixed_radix;

  template <int bytes>
  FORMULA void butterfly(int radix, const Root* roots, const Root* twists, Tile<Real> from,
                         Tile<Real> to) {
    using B = Butterflies<Real, bytes>;
    // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attributes on a dependent alias
    typedef Real Lanes __attribute__((vector_size(bytes), aligned(sizeof(Real)), may_alias));
    typename B::Value x[room];
    for (int k = 0; k < radix; ++k) {
      // Unless they are volatile, GCC loads them again for each use, which costs a quarter more.
      x[k] = {*reinterpret_cast<const volatile Lanes*>(from.re + k * from.stride),
              *reinterpret_cast<const volatile Lanes*>(from.im + k * from.stride)};
      if (twist == Twist::before && k > 0) x[k] = B::twisted(x[k], twists[k]);
    }
    if constexpr (fixed_radix == 2) B::two_points(x[0], x[1]);
    if constexpr (fixed_radix == 4) B::four_points(x[0], x[1], x[2], x[3]);
    if constexpr (fixed_radix == 8) B::eight_points(x);
    if constexpr (room % 2 == 1) {
      typename B::Value spare[room];
      B::odd_points(radix, roots, x, spare);
    }
    for (int k = 0; k < radix; ++k) {
      if (twist == Twist::after && k > 0) x[k] = B::twisted(x[k], twists[k]);
      *reinterpret_cast<Lanes*>(to.re + k * to.stride) = x[k].re;
      *reinterpret_cast<Lanes*>(to.im + k * to.stride) = x[k].im;
    }
  }

  template <int bytes>
  FORMULA void run(const Stage& stage, const Tile<Real>& source, const Tile<Real>& target,
                   Upcoming& wanted) {
    // Copies, which the stores to the tile cannot be taken to change.
    const Tile<Real> from = source;
    const Tile<Real> to = target;
    Upcoming upcoming = wanted;
    const int radix = fixed_radix == any_radix ? stage.radix : fixed_radix;
    const std::ptrdiff_t count = twist == Twist::never ? 1 : stage.count;
    const std::ptrdiff_t length = stage.blocks * radix * count;
    const Root* const twists = stage.twists.data();
    Root roots[room];
    std::copy_n(stage.roots.data(), radix, roots);

    for (std::ptrdiff_t block = 0; block < length; block += radix * count) {
      for (std::ptrdiff_t j = 0; j < count; ++j) {
        const auto points_of = [&](const Tile<Real>& tile, int lane) CROSSKERN_INLINED {
          const std::ptrdiff_t first = (block + j) * tile.stride + lane;
          return Tile<Real>{tile.re + first, tile.im + first, count * tile.stride};
        };
#pragma GCC unroll 1
        for (int lane = 0; lane < tile_width<Real>; lane += bytes / sizeof(Real)) {
          butterfly<bytes>(radix, roots, twists + j * radix, points_of(from, lane),
                           points_of(to, lane));
        }
        upcoming.prefetch();
      }
    }
    wanted = upcoming;
  }
};

template <class Real, int radix, Twist twist>
typename TileFft<Real>::Run widest_pass() {
  return at_widest<Pass<Real, radix, twist>, const typename TileFft<Real>::Stage&,
                   const Tile<Real>&, const Tile<Real>&, Upcoming&>();
}

template <class Real, Twist twist>
typename TileFft<Real>::Run pass_for(int radix) {
  if (radix == 2) return widest_pass<Real, 2, twist>();
  if (radix == 3) return widest_pass<Real, 3, twist>();
  if (radix == 4) return widest_pass<Real, 4, twist>();
  if (radix == 5) return widest_pass<Real, 5, twist>();
  if (radix == 8) return widest_pass<Real, 8, twist>();
  if (radix == 7) return widest_pass<Real, 7, twist>();
  return widest_pass<Real, any_radix, twist>();
}

/// The largest come last, since the last stage has no twists. Empty if a prime is too large.
std::optional<std::vector<int>> radices_of(int length) {
  if (length == 1) return std::vector{1};
  std::vector<int> radices;
  const auto take = [&](int radix) {
    radices.push_back(radix);
    length /= radix;
  };
  // Two fours are quicker than an eight and a two.
  while (length % 8 == 0 && length % 32 != 16) take(8);
  while (length % 4 == 0) take(4);
  for (int radix = 2; radix <= largest_radix; ++radix) {
    while (length % radix == 0) take(radix);
  }
  std::ranges::sort(radices);
  return length == 1 ? std::optional{radices} : std::nullopt;
}

/// exp(-2 pi i steps / turn)
template <class Real>
std::array<Real, 2> root_of_unity(int steps, int turn) {
  const long double angle = -2 * std::numbers::pi_v<long double> * steps / turn;
  return {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
}

}  // namespace

template <class Real>
std::optional<TileFft<Real>> TileFft<Real>::plan(std::size_t length) {
  const auto radices = length <= longest_line ? radices_of(static_cast<int>(length)) : std::nullopt;
  if (!radices) return std::nullopt;
  TileFft fft{.length = static_cast<int>(length), .frequency_at = std::vector<int>(length)};
  int blocks = 1;
  for (const int radix : *radices) {
    const int span = fft.length / blocks;
    Stage stage{radix, span / radix, blocks, {}, {}, {}, {}};
    const bool is_last = stage.count == 1;
    stage.forward =
        is_last ? pass_for<Real, Twist::never>(radix) : pass_for<Real, Twist::after>(radix);
    stage.inverse = is_last ? stage.forward : pass_for<Real, Twist::before>(radix);
    for (int k = 0; k < radix; ++k) stage.roots.push_back(root_of_unity<Real>(k, radix));
    for (int at = 0; at < span; ++at) {
      stage.twists.push_back(root_of_unity<Real>(at / radix * (at % radix), span));
    }
    // A row's frequency has the row's digits in reverse.
    for (int row = 0; row < fft.length; ++row) {
      fft.frequency_at[row] += row % span / stage.count * stage.blocks;
    }
    fft.butterflies += fft.length / radix;
    fft.stages.push_back(std::move(stage));
    blocks *= radix;
  }
  return fft;
}

template <class Real>
void TileFft<Real>::run(Direction direction, const TileRoute<Real>& route,
                        Upcoming upcoming) const {
  upcoming.spread_over(butterflies);
  const std::size_t last = stages.size() - 1;
  for (std::size_t at = 0; at <= last; ++at) {
    const Tile<Real>& from = at == 0 ? route.from : route.between;
    const Tile<Real>& to = at == last ? route.to : route.between;
    if (direction == Direction::forward) {
      stages[at].forward(stages[at], from, to, upcoming);
    } else {
      const Stage& stage = stages[last - at];
      stage.inverse(stage, {from.im, from.re, from.stride}, {to.im, to.re, to.stride}, upcoming);
    }
  }
}

template struct TileFft<float>;
template struct TileFft<double>;

}  // namespace crosskern::cpu_kernels
