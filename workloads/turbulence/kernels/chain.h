// Any chain of STRAIN, BRUVAIS, MXDEFM and TKEMY, in one pass.
//
// A group takes a tile, and each item walks north through it. So neighbours in the group are
// neighbours in memory, and what depends on the level or on the last row stays in registers.
#include "workloads/turbulence/kernels/chain_variants.h"
// After the variant, which sets WALK_WIDTH for the formulas.
#include "workloads/turbulence/kernels/arguments.h"
#include "workloads/turbulence/kernels/chain_tile.h"
// These two use the tile.
#include "workloads/turbulence/kernels/chain_columns.h"
#include "workloads/turbulence/kernels/chain_stores.h"

#ifndef CROSSKERN_MOST_REGISTERS
#define CROSSKERN_MOST_REGISTERS 80
#endif

// The values that depend on the level alone, which a walk keeps in registers.
typedef struct {
  WindWeights wind;
  LiftWeights lift;
  float gravity;
  Level heights;
} Constants;

FORMULA void deform(const Tile* tile, const Constants* constants, Position position,
                    CarriedWinds* carried, CarriedLift* carried_lift, Results* results) {
  const Arrays* const in = &tile->arrays;
  Gradients gradients[WALK_WIDTH];
  next_gradients(carried, in->u, in->v, in->metrics, position, constants->wind, gradients);
  if (HAS(STAGE_FULL))
    add_lift(carried_lift, in->w, in->lifts, position, constants->lift, gradients);
  EACH(at, WALK_WIDTH) {
    const Deformation deformation =
        HAS(STAGE_FULL) ? full_deformation(gradients[at]) : split_deformation(gradients[at]);
    results[at].horizontal_deformation = deformation.horizontal;
    results[at].vertical_deformation = deformation.vertical;
  }
}

// MXDEFM and TKEMY, on what `out` holds so far.
FORMULA void close_cell(const Tile* tile, IN_LOCAL Shared* shared, Level heights, Site site,
                        int entry, int level, float density, Results* out) {
  if (HAS(STAGE_MIXING)) {
    const Mixing mix =
        mixing(HAS(STAGE_FULL), tile->plan.ratio, site_column(site), heights,
               out->horizontal_deformation, density, out->vertical_deformation, out->buoyancy);
    out->horizontal_momentum = mix.horizontal_momentum;
    out->vertical_momentum = mix.vertical_momentum;
    out->vertical_scalar = mix.vertical_scalar;
    out->richardson = mix.richardson;
  }
  if (HAS(STAGE_HORIZONTAL)) {
    out->horizontal_momentum =
        horizontal_coefficient(site_column(site), out->horizontal_deformation, density);
  }
  if (HAS(STAGE_TKEMY)) {
    const float tke = shared->local_tke[tke_index(tile, entry, level)];
    const float height = (heights.height - shared->scales[entry].ground) * site.jacobian;
    const Turbulence closure = mellor_yamada(tke, out->vertical_deformation, out->buoyancy, density,
                                             height, shared->scales[entry].outer_length);
    out->vertical_momentum = closure.vertical_momentum;
    out->vertical_scalar = closure.vertical_scalar;
    out->vertical_tke = closure.vertical_tke;
    const float kept = out->tendency - closure.dissipation;
    const unsigned part = level - site.first_level;
    if (part < 2) shared->lowest_tendencies[entry][part] = part == 0 ? kept : closure.production;
    out->tendency = kept + closure.production;
  }
}

// Cells under a raised ground are computed too, so that no load waits for a site.
FORMULA void walk_north(const Tile* tile, IN_LOCAL Shared* shared, Walk walk) {
  const ChainPlan* const plan = &tile->plan;
  const Arrays* const in = &tile->arrays;
  const int nz = plan->nz;
  // Prefetch the tables and the first row together, so that their latencies overlap. With TKEMY,
  // find_scales() has already done so.
  if (HAS(STAGE_STRAIN) && !HAS(STAGE_TKEMY)) prefetch_start(tile, walk, start_of(tile, walk));
  GLOBAL const float* const table = tile->levels + walk.level;
  const Constants constants = {wind_weights(table, nz),
                               lift_weights(table, nz),
                               table[LEVEL_GRAVITY * nz],
                               {table[LEVEL_LENGTH2 * nz], table[LEVEL_CENTRE * nz]}};
  Position position = start_of(tile, walk);
  CarriedWinds carried;
  CarriedLift carried_lift;
  if (HAS(STAGE_STRAIN)) start_winds(&carried, in->u, in->v, in->metrics, position, constants.wind);
  if (HAS(STAGE_FULL)) start_lift(&carried_lift, in->w, in->lifts, position, constants.lift);

  OUTER_LOOP for (int row = 0; row < tile->rows; ++row, position = north_of(position, 1)) {
    if (row + 1 < tile->rows) prefetch_row(tile, walk, position, 1);
    if (!plan->fills && walk.level == 1) {
      EACH(at, WALK_WIDTH) fetch_kept(tile, position.cell + at * nz - 1);
    }

    Site site[WALK_WIDTH];
    float density[WALK_WIDTH];
    Results results[WALK_WIDTH];
    EACH(at, WALK_WIDTH) {
      const int cell = position.cell + at * nz;
      if (HAS_SITES) site[at] = (in->sites + position.column)[at];
      density[at] = HAS_CLOSURE ? in->density[cell] : 0.0f;
      if (HAS(STAGE_TKEMY))
        results[at].tendency = WRITES(*plan, tendency) ? in->tendency[cell] : 0.0f;
      if (STAGES == STAGE_TKEMY) {
        results[at].vertical_deformation = in->vertical_deformation[cell];
        results[at].buoyancy = in->buoyancy[cell];
      }
    }
    if (HAS(STAGE_STRAIN)) deform(tile, &constants, position, &carried, &carried_lift, results);
    EACH(at, WALK_WIDTH) {
      const int cell = position.cell + at * nz;
      if (IS_MOIST) {
        const int entry = entry_of(tile, row, walk.x + at);
        const IceLevels ice = {shared->ice_levels[entry].frozen, shared->ice_levels[entry].unknown};
        results[at].buoyancy = moist_buoyancy(air_at(in, cell), plan->moisture, walk.level, ice,
                                              constants.gravity, site[at].jacobian);
      } else if (HAS(STAGE_BRUVAIS)) {
        results[at].buoyancy = simple_buoyancy(in->theta + cell, tile->humidity + cell,
                                               plan->moisture > 0 ? 0.61f : 0.0f, constants.gravity,
                                               site[at].jacobian);
      }
    }
    EACH(at, WALK_WIDTH) {
      if (HAS_CLOSURE)
        close_cell(tile, shared, constants.heights, site[at], entry_of(tile, row, walk.x + at),
                   walk.level, density[at], &results[at]);
    }
    EACH(at, WALK_WIDTH) {
      if (at == 0 || walk.x + at < tile->columns) {
        store(tile, &results[at], position.cell + at * nz, walk.level,
              HAS_SITES ? site[at].first_level : 0);
      }
    }
  }
}

#define TO_CORNER(type, name)                                                                     \
  name += (sizeof(type) == sizeof(float) ? corner * plan.nz : corner) - plan.origin[slot_##name]; \
  KEEP_IN_REGISTER(name);

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS) chain(PARAMETERS) {
  LOCAL Shared shared;
#ifdef FIXED_NZ
  // As constants, these spare a large grid a fifth of its instructions.
  plan.nz = FIXED_NZ;
  plan.nx = FIXED_NX;
  plan.writes = FIXED_WRITES;
  plan.fills = FIXED_FILLS;
  const bool walks_once = FIXED_NZ - 2 <= GROUP_SIZE;
#else
  const bool walks_once = false;
#endif
  const int index = (int)GROUP - plan.filling_groups;
  const bool only_fills = index < 0;
  const int x = only_fills ? 0 : plan.begin_x + index % plan.tiles_in_row * plan.tile_columns;
  const int y =
      only_fills ? plan.begin_row + (int)GROUP
                 : max(plan.begin_row, plan.begin_y) + index / plan.tiles_in_row * plan.tile_rows;
  const Signed64 corner = (Signed64)y * plan.nx + x;
  ALL_ARRAYS(TO_CORNER)
  GLOBAL const float* humidity = plan.moisture > 0 ? vapour : theta;
  KEEP_IN_REGISTER(humidity);
  const Tile tile = {plan,
                     levels,
                     {ALL_ARRAYS(AS_NAME)},
                     humidity,
                     y,
                     only_fills ? 0 : min(plan.tile_columns, plan.end_x - x),
                     min(plan.tile_rows, min(plan.end_row, plan.end_y) - y)};

  if (only_fills) fill_row(&tile);
  if (HAS(STAGE_TKEMY)) find_scales(&tile, &shared);
  if (IS_MOIST) find_ice_levels(&tile, &shared);
  OUTER_LOOP for (int walk = ITEM; walk < count_walks(&tile); walk += ITEMS) {
    walk_north(&tile, &shared, walk_of(&tile, walk));
    if (walks_once) break;
  }
  if (HAS(STAGE_TKEMY)) borrow_production(&tile, &shared);
}
