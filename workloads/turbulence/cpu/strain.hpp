#pragma once
// STRAIN along a row of columns, from west to east. A column hands what it shares with the next on
// to it, and so reduces five columns of u and v where its stencil has twelve.

#include "workloads/cpu_vectors.hpp"
#include "workloads/turbulence/cpu/chain.hpp"

namespace crosskern::cpu_kernels {

class StrainWalk {
 public:
  /// Every pointer is that of one column.
  struct Column {
    const float* u;
    const float* v;
    const float* w;
    const Metrics* metrics;
    const Lift* lifts;
    const float* levels;
    int nz, nx;
  };

  /// Prepares for a walk that begins with `at`.
  [[gnu::always_inline]] void start(const Column& at, bool is_full) {
    for (long quantity = 0; quantity < (is_full ? LEVEL_GRAVITY : LEVEL_LIFT); ++quantity) {
      for_slots(1, at.nz - 1, [&](long k, long slot) CROSSKERN_INLINED {
        weights_[quantity * room + slot] = at.levels[quantity * at.nz + k];
      });
    }
    for_slots(1, at.nz - 1, [&](long k, long slot) CROSSKERN_INLINED {
      const Wind west = u_of(at, {k, slot}, -1, 0);
      const Wind south = v_of(at, {k, slot}, 0, -1);
      const Wind north = v_of(at, {k, slot}, 0, 0);
      edges_[slot] = edges_of(at, {k, slot}, -1, west, {v_of(at, {k, slot}, -1, -1), south},
                              {v_of(at, {k, slot}, -1, 0), north});
      west_u_.put(slot, west);
      south_v_.put(slot, south);
      north_v_.put(slot, north);
    });
    if (!is_full) return;
    for_slots(1, at.nz - 1, [&](long k, long slot) CROSSKERN_INLINED {
      const Wind own = w_of(at, {k, slot}, 0, 0);
      const Point faces = at.lifts[-1].faces;
      west_lift_[slot] = along_x(w_of(at, {k, slot}, -1, 0), own, faces);
      own_w_.put(slot, own);
    });
  }

  /// Gives the deformations of `at`, which is the walk's first column or east of the last one.
  template <bool is_full>
  [[gnu::always_inline]] void step(const Column& at, float* horizontal, float* vertical) {
    if constexpr (is_full) step_lift(at);
    for_slots(1, at.nz - 1, [&](long k, long slot) CROSSKERN_INLINED {
      const Wind west = west_u_.get(slot);
      const Wind east = u_of(at, {k, slot}, 0, 0);
      const Wind south = south_v_.get(slot);
      const Wind north = north_v_.get(slot);
      const Wind next_south = v_of(at, {k, slot}, 1, -1);
      const Wind next_north = v_of(at, {k, slot}, 1, 0);
      const float edges =
          edges_of(at, {k, slot}, 0, east, {south, next_south}, {north, next_north});
      const Point centre = at.metrics->centre;
      // NOLINTNEXTLINE(misc-const-correctness): the full form adds to it
      Gradients gradients{.xx = along_x(west, east, centre),
                          .yy = along_y(south, north, centre),
                          .zz = 0,
                          .xy = edges_[slot] + edges,
                          .xz = west.shear + east.shear,
                          .yz = south.shear + north.shear};
      if constexpr (is_full) {
        gradients.xz += lift_x_[slot];
        gradients.yz += lift_y_[slot];
        gradients.zz = lift_z_[slot];
      }
      const Deformation deformation =
          is_full ? full_deformation(gradients) : split_deformation(gradients);
      edges_[slot] = edges;
      west_u_.put(slot, east);
      south_v_.put(slot, next_south);
      north_v_.put(slot, next_north);
      horizontal[k] = deformation.horizontal;
      vertical[k] = deformation.vertical;
    });
  }

 private:
  // The padding keeps the arrays from sharing cache sets.
  static constexpr int room = MOST_LEVELS + 80;
  using Slots = float[room];

  struct Winds {
    Slots flux, tilt, shear;

    [[nodiscard, gnu::always_inline]] Wind get(long slot) const {
      return {flux[slot], tilt[slot], shear[slot]};
    }
    [[gnu::always_inline]] void put(long slot, Wind wind) {
      flux[slot] = wind.flux;
      tilt[slot] = wind.tilt;
      shear[slot] = wind.shear;
    }
  };

  struct Level {
    long k, slot;
  };

  struct WestAndEast {
    Wind west, east;
  };

  // Each reduces one level of the column that lies so many steps to the east and north.
  [[nodiscard, gnu::always_inline]] Wind u_of(const Column& at, Level level, long east,
                                              long north) const {
    const long step = east + north * at.nx;
    return wind_at(at.u + step * at.nz + level.k, wind_weights(weights_ + level.slot, room),
                   &at.metrics[step].east);
  }
  [[nodiscard, gnu::always_inline]] Wind v_of(const Column& at, Level level, long east,
                                              long north) const {
    const long step = east + north * at.nx;
    return wind_at(at.v + step * at.nz + level.k, wind_weights(weights_ + level.slot, room),
                   &at.metrics[step].north);
  }
  [[nodiscard, gnu::always_inline]] Wind w_of(const Column& at, Level level, long east,
                                              long north) const {
    const long step = east + north * at.nx;
    return lift_at(at.w + step * at.nz + level.k, lift_weights(weights_ + level.slot, room),
                   &at.lifts[step].centre);
  }

  /// The sum of the shears on the two eastern edges of a column in this row, which has that `u`.
  [[nodiscard, gnu::always_inline]] float edges_of(const Column& at, Level level, long east, Wind u,
                                                   WestAndEast south_v, WestAndEast north_v) const {
    const Point south = at.metrics[east - at.nx].edge;
    const Point north = at.metrics[east].edge;
    return (along_x(south_v.west, south_v.east, south) +
            along_y(u_of(at, level, east, -1), u, south)) +
           (along_x(north_v.west, north_v.east, north) +
            along_y(u, u_of(at, level, east, 1), north));
  }

  /// A loop of its own, since with the other its values would not fit the registers.
  [[gnu::always_inline]] void step_lift(const Column& at) {
    for_slots(1, at.nz - 1, [&](long k, long slot) CROSSKERN_INLINED {
      const Wind own = own_w_.get(slot);
      const Wind next = w_of(at, {k, slot}, 1, 0);
      const Point faces = at.lifts->faces;
      const Point south_faces = at.lifts[-at.nx].faces;
      const float east = along_x(own, next, faces);
      lift_x_[slot] = west_lift_[slot] + east;
      lift_y_[slot] = along_y(w_of(at, {k, slot}, 0, -1), own, south_faces) +
                      along_y(own, w_of(at, {k, slot}, 0, 1), faces);
      lift_z_[slot] = own.shear;
      west_lift_[slot] = east;
      own_w_.put(slot, next);
    });
  }

  // The table of levels by slot, so that no load of a weight straddles two cache lines.
  alignas(64) float weights_[LEVEL_GRAVITY * room];

  // What the coming column takes from the last.
  Winds west_u_, south_v_, north_v_, own_w_;
  Slots edges_, west_lift_;

  Slots lift_x_, lift_y_, lift_z_;  // What w adds to the present column's gradients
};

}  // namespace crosskern::cpu_kernels
