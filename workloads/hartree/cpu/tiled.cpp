// Each pass keeps the memory busy while it computes: the rows and the columns of a plane each
// prefetch one of its two arrays, and a tile of lines prefetches the next tile.
#include "workloads/hartree/cpu/tiled.hpp"

#include <algorithm>

#include "workloads/cpu_vectors.hpp"
#include "workloads/hartree/cpu/row_pair.hpp"
#include "workloads/hartree/cpu/tile_coulomb.hpp"

namespace crosskern::cpu_kernels {
namespace {

template <class Real>
class TiledGroup {
  using H = Hartree<Real>;
  static constexpr int width = tile_width<Real>;

 public:
  TiledGroup(const WorkGroup& group, TiledPass<Real> pass, Real* spectrum)
      : group_{group}, plan_{*pass.plan}, parts_{pass.parts}, spectrum_{spectrum} {}

  [[gnu::always_inline]] void forward(const Real* density) const {
    const bool in_place = density == spectrum_;
    for_planes([&](long plane, Share pairs, Share tiles) CROSSKERN_INLINED {
      for_pairs(plane, pairs, [&](RowPair<Real>& rows, long a, long b) CROSSKERN_INLINED {
        rows.forward({density + a * real_row_, density + b * real_row_}, {slots_of(a), slots_of(b)},
                     in_place ? Upcoming{} : pair_of_slots(b + 1));
      });
      const Real* const next = density + std::min(plane + 1, n3_ - 1) * n2_ * real_row_;
      for (long tile = tiles.begin; tile < tiles.end; ++tile) {
        transform_columns(Direction::forward, plane, tile, part_of_plane(next, tile));
      }
    });
  }

  [[gnu::always_inline]] void inverse(Real* potential) const {
    const bool in_place = potential == spectrum_;
    for_planes([&](long plane, Share pairs, Share tiles) CROSSKERN_INLINED {
      const Real* const own = potential + plane * n2_ * real_row_;
      for (long tile = tiles.begin; tile < tiles.end; ++tile) {
        clear_unreached(plane, tile);
        transform_columns(Direction::inverse, plane, tile,
                          in_place ? Upcoming{} : part_of_plane(own, tile));
      }
      const long ahead = parts_ == PlaneParts::planes ? n2_ : 2;
      for_pairs(plane, pairs, [&](RowPair<Real>& rows, long a, long b) CROSSKERN_INLINED {
        rows.inverse({slots_of(a), slots_of(b)},
                     {potential + a * real_row_, potential + b * real_row_},
                     pair_of_slots(a + ahead));
      });
    });
  }

  [[gnu::always_inline]] void solve_lines(Real* results) const {
    const long tiles = n2_ * tiles_in_row_;
    const auto reached_from = [&](long tile) {
      while (tile < tiles && plan_.reached[tile] == 0) ++tile;
      return tile;
    };
    const Share own = share_of(tiles);
    double totals[H::SUM_COUNT]{};
    for (long tile = reached_from(own.begin); tile < own.end;) {
      const long next = reached_from(tile + 1);
      const auto sums = solve_tile(tile, next < tiles ? next : tile, results);
      for (int sum = 0; sum < H::SUM_COUNT; ++sum) totals[sum] += sums.of[sum];
      tile = next;
    }
    for (int sum = 0; sum < H::SUM_COUNT; ++sum) {
      results[H::RESULT_COUNT + sum * group_.shape.groups.x + group_.index.x] =
          static_cast<Real>(totals[sum]);
    }
  }

 private:
  struct Share {
    long begin = 0;
    long end = 0;
  };

  [[nodiscard]] Share share_of(long count) const {
    const auto groups = static_cast<long>(group_.shape.groups.x);
    const auto group = static_cast<long>(group_.index.x);
    return {count * group / groups, count * (group + 1) / groups};
  }

  /// Calls `visit` with each plane of the group, and the group's pairs of rows and tiles in it.
  template <class Visit>
  [[gnu::always_inline]] void for_planes(Visit visit) const {
    const auto in_plane = static_cast<long>(plan_.in_plane(parts_));
    const Share own = share_of(n3_ * in_plane);
    for (long plane = own.begin / in_plane; plane * in_plane < own.end; ++plane) {
      const Share part{std::max(own.begin - plane * in_plane, 0L),
                       std::min(own.end - plane * in_plane, in_plane)};
      const auto share = [&](PlaneParts kind) {
        if (parts_ == PlaneParts::planes) return Share{0, static_cast<long>(plan_.in_plane(kind))};
        return parts_ == kind ? part : Share{};
      };
      visit(plane, share(PlaneParts::rows), share(PlaneParts::columns));
    }
  }

  /// Calls `visit` with each pair's rows, counted over all planes. An odd last row is taken twice.
  template <class Visit>
  [[gnu::always_inline]] void for_pairs(long plane, Share pairs, Visit visit) const {
    RowPair<Real> rows{*plan_.rows, n1_};
    for (long pair = pairs.begin; pair < pairs.end; ++pair) {
      visit(rows, plane * n2_ + 2 * pair, plane * n2_ + std::min(2 * pair + 1, n2_ - 1));
    }
  }

  [[nodiscard]] Real* slots_of(long row) const { return spectrum_ + row * 2 * half_; }

  [[nodiscard]] Upcoming pair_of_slots(long row) const {
    return row < n2_ * n3_ ? Upcoming{slots_of(row), 4 * half_ / width + 1} : Upcoming{};
  }

  /// As much of a real plane as a tile of columns is of the spectrum's.
  [[nodiscard]] Upcoming part_of_plane(const Real* plane, long tile) const {
    if (parts_ != PlaneParts::planes) return {};
    const long values = n2_ * real_row_;
    return {plane + values * tile * width / half_, values * lanes_of(tile) / half_ / width + 1};
  }

  /// Tiles are counted along a row, or over a whole plane.
  [[nodiscard]] int lanes_of(long tile) const {
    return static_cast<int>(std::min<long>(half_ - tile % tiles_in_row_ * width, width));
  }

  [[nodiscard]] Tile<Real> columns_of(long plane, long tile) const {
    Real* const first = slots_of(plane * n2_) + tile * width;
    return {first, first + half_, 2 * half_};
  }

  [[nodiscard]] Tile<Real> lines_of(long tile) const {
    Real* const first = slots_of(tile / tiles_in_row_) + tile % tiles_in_row_ * width;
    return {first, first + half_, n2_ * 2 * half_};
  }

  [[nodiscard]] bool is_reached(long row, long tile) const {
    return plan_.reached[row * tiles_in_row_ + tile] != 0;
  }

  /// Calls `work` with a tile of whole vectors. The last tile of a row may have fewer lanes, and
  /// then goes through `store`, where the other lanes are zero.
  template <class Work>
  [[gnu::always_inline]] static void widened(Tile<Real> tile, long rows, int count,
                                             Tile<Real> store, Work work) {
    const auto for_values = [&](auto visit) CROSSKERN_INLINED {
      for (long row = 0; count < width && row < rows; ++row) {
        const long own = row * tile.stride;
        const long stored = row * store.stride;
        for_lanes<width>([&](int lane) CROSSKERN_INLINED {
          visit(tile.re + own + lane, store.re + stored + lane, lane < count);
          visit(tile.im + own + lane, store.im + stored + lane, lane < count);
        });
      }
    };
    for_values([](const Real* own, Real* stored, bool is_own)
                   CROSSKERN_INLINED { *stored = is_own ? *own : 0; });
    work(count < width ? store : tile);
    for_values([](Real* own, const Real* stored, bool is_own) CROSSKERN_INLINED {
      if (is_own) *own = *stored;
    });
  }

  [[gnu::always_inline]] void clear_unreached(long plane, long tile) const {
    const Tile<Real> columns = columns_of(plane, tile);
    const int count = lanes_of(tile);
    for (long row = 0; row < n2_; ++row) {
      if (is_reached(row, tile)) continue;
      Real* const re = columns.re + row * columns.stride;
      Real* const im = columns.im + row * columns.stride;
      for_lanes<width>([&](int lane) CROSSKERN_INLINED {
        if (lane < count) re[lane] = im[lane] = 0;
      });
    }
  }

  [[gnu::always_inline]] void transform_columns(Direction direction, long plane, long tile,
                                                Upcoming upcoming) const {
    long row = 0;
    while (row < n2_ && !is_reached(row, tile)) ++row;
    if (row == n2_) return;
    TileStore<Real> store;
    widened(columns_of(plane, tile), n2_, lanes_of(tile), store.tile(), [&](Tile<Real> whole) {
      plan_.columns.run(direction, {whole, store.tile(), whole}, upcoming);
    });
  }

  [[gnu::always_inline]] typename H::Sums solve_tile(long tile, long next, Real* results) const {
    // A tile straddles two cache lines, of which its neighbour has brought the first.
    const Tile<Real> ahead = lines_of(next);
    const auto upcoming = [&](const Real* part) {
      return Upcoming{part + lanes_of(next) - 1, n3_, ahead.stride * long{sizeof(Real)}};
    };
    const TileCoulomb<Real> coulomb{plan_.spectrum,
                                    plan_.frame,
                                    {.k1 = static_cast<int>(tile % tiles_in_row_ * width),
                                     .k2 = plan_.columns.frequency_at[tile / tiles_in_row_],
                                     .count = lanes_of(tile)}};
    TileStore<Real> store;
    const Tile<Real> between = store.tile();
    typename H::Sums sums;
    widened(lines_of(tile), n3_, lanes_of(tile), between, [&](Tile<Real> whole) CROSSKERN_INLINED {
      plan_.lines.run(Direction::forward, {whole, between, between}, upcoming(ahead.re));
      if (tile == 0) results[H::MEAN_AT] = between.re[0] * plan_.spectrum.per_point;
      sums = coulomb.solve(plan_.lines, between);
      plan_.lines.run(Direction::inverse, {between, between, whole}, upcoming(ahead.im));
    });
    return sums;
  }

  const WorkGroup& group_;
  const TiledPlan<Real>& plan_;
  PlaneParts parts_;
  Real* spectrum_;
  long n1_ = plan_.shape.mesh[0];
  long n2_ = plan_.shape.mesh[1];
  long n3_ = plan_.shape.mesh[2];
  long half_ = plan_.shape.spectrum_row();
  long real_row_ = plan_.shape.real_row();
  long tiles_in_row_ = plan_.tiles_in_row();
};

// Clang cannot clone a template.
#define CROSSKERN_TILED_KERNEL(name, Real, Other)                                       \
  CROSSKERN_VECTORISED void name##_##Real(const WorkGroup& group, TiledPass<Real> pass, \
                                          Real* spectrum, Other* other) {               \
    TiledGroup<Real>{group, pass, spectrum}.name(other);                                \
  }
CROSSKERN_TILED_KERNEL(forward, float, const float)
CROSSKERN_TILED_KERNEL(solve_lines, float, float)
CROSSKERN_TILED_KERNEL(inverse, float, float)
CROSSKERN_TILED_KERNEL(forward, double, const double)
CROSSKERN_TILED_KERNEL(solve_lines, double, double)
CROSSKERN_TILED_KERNEL(inverse, double, double)

}  // namespace

template <>
std::vector<HostKernel> hartree_tiled<float>() {
  return {{"hartree_tiled_forward", forward_float},
          {"hartree_tiled_lines", solve_lines_float},
          {"hartree_tiled_inverse", inverse_float}};
}
template <>
std::vector<HostKernel> hartree_tiled<double>() {
  return {{"hartree_tiled_forward", forward_double},
          {"hartree_tiled_lines", solve_lines_double},
          {"hartree_tiled_inverse", inverse_double}};
}

}  // namespace crosskern::cpu_kernels
