#pragma once
// Complex transforms of a tile: neighbouring lines of an array, one in each lane of a vector. No
// value ever changes its lane, so the code is plain arithmetic at every vector width.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace crosskern::cpu_kernels {

/// The longest line. Its tile takes 256 KiB of the stack, and still fits a core's L2 cache.
inline constexpr int longest_line = 2048;

/// The largest prime factor of a line's length. A butterfly's cost for each point grows with it.
inline constexpr int largest_radix = 61;

inline constexpr int cache_line = 64;

/// The lines of a tile.
template <class Real>
inline constexpr int tile_width = cache_line / sizeof(Real);

/// Where a tile lies. Each of its rows holds one point of every line.
template <class Real>
struct Tile {
  Real* re;
  Real* im;
  std::ptrdiff_t stride;  ///< From one row to the next
};

/// Room for a tile whose rows follow each other.
template <class Real, int rows = longest_line>
struct TileStore {
  alignas(cache_line) Real values[2 * rows * tile_width<Real>];

  Tile<Real> tile() { return {values, values + tile_width<Real>, 2 * tile_width<Real>}; }
};

/// Cache lines that are wanted next. A transform asks for a few after each butterfly, so that they
/// arrive while it works.
class Upcoming {
 public:
  Upcoming() = default;
  Upcoming(const void* first, std::ptrdiff_t count, std::ptrdiff_t bytes_apart = cache_line)
      : next_{reinterpret_cast<std::intptr_t>(first)},
        stride_{bytes_apart},
        step_{count * bytes_apart},
        end_{next_ + step_} {}

  /// Shares the cache lines out among so many calls of prefetch(). Otherwise one call takes all.
  void spread_over(std::ptrdiff_t calls) {
    step_ = ((end_ - next_) / stride_ + calls - 1) / calls * stride_;
  }

  [[gnu::always_inline]] void prefetch() {
    for (const auto end = std::min(next_ + step_, end_); next_ < end; next_ += stride_) {
      __builtin_prefetch(reinterpret_cast<const void*>(next_), 0, 2);
    }
  }

 private:
  // Integers, since the last addresses may lie past the array.
  std::intptr_t next_ = 0;
  std::intptr_t stride_ = cache_line;
  std::intptr_t step_ = 0;
  std::intptr_t end_ = 0;
};

enum class Direction { forward, inverse };

/// The first stage reads `from`, the last writes `to`, and the others work in `between`. Any two of
/// them may be the same.
template <class Real>
struct TileRoute {
  Tile<Real> from;
  Tile<Real> between;
  Tile<Real> to;
};

/// The unnormalised transform of one length. It leaves the frequencies out of order, and its
/// inverse takes them so, which saves a pass each way.
template <class Real>
struct TileFft {
  using Root = std::array<Real, 2>;

  struct Stage;
  using Run = void (*)(const Stage& stage, const Tile<Real>& from, const Tile<Real>& to,
                       Upcoming& upcoming);

  /// One pass of butterflies, within each block of `radix * count` rows.
  struct Stage {
    int radix;
    int count;
    int blocks;
    std::vector<Root> roots;   ///< Those of order `radix`
    std::vector<Root> twists;  ///< For the points of each butterfly of a block
    Run forward;
    Run inverse;
  };

  /// Empty for a length past either limit above.
  static std::optional<TileFft> plan(std::size_t length);

  void run(Direction direction, const TileRoute<Real>& route, Upcoming upcoming) const;

  int length = 1;
  std::vector<Stage> stages{};
  int butterflies = 0;
  std::vector<int> frequency_at{};  ///< What each row of a transformed tile holds, from 0
};

extern template struct TileFft<float>;
extern template struct TileFft<double>;

}  // namespace crosskern::cpu_kernels
