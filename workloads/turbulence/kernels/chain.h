// Any chain of STRAIN, BRUVAIS, MXDEFM and TKEMY, in one pass, on any grid. On a GPU most large
// ones take strips.h instead.
//
// A group takes a tile, and each item walks north through it. So neighbours in the group are
// neighbours in memory, and what depends on the level or on the last row stays in registers.
#include "workloads/turbulence/kernels/chain_variants.h"
// After the variant, which sets WALK_WIDTH for the formulas.
#include "workloads/turbulence/kernels/arguments.h"
#include "workloads/turbulence/kernels/chain_cell.h"
#include "workloads/turbulence/kernels/chain_tile.h"
// These two use the tile.
#include "workloads/turbulence/kernels/chain_columns.h"
#include "workloads/turbulence/kernels/chain_stores.h"

FORMULA void deform_row(const Tile* tile, const Constants* constants, Position position,
                        CarriedWinds* carried, CarriedLift* carried_lift, Results* results) {
  const Arrays* const in = &tile->arrays;
  Gradients gradients[WALK_WIDTH];
  next_gradients(carried, in->u, in->v, in->metrics, position, constants->wind, gradients);
  if (HAS(STAGE_FULL))
    add_lift(carried_lift, in->w, in->lifts, position, constants->lift, gradients);
  EACH(at, WALK_WIDTH) deform(gradients[at], &results[at]);
}

// TKEMY for one cell. Returns the new tendency.
FORMULA float run_tkemy(const Tile* tile, IN_LOCAL Shared* shared, Level heights, Site site,
                        int entry, int level, float density, float tendency, Results* out) {
  const Scales scales = {shared->scales[entry].outer_length, shared->scales[entry].ground};
  close_cell(scales, heights, site, density, shared->local_tke[tke_index(tile, entry, level)], out);
  const float kept = tendency - out->dissipation;
  const unsigned part = level - site.first_level;
  if (part < 2) shared->lowest_tendencies[entry][part] = part == 0 ? kept : out->production;
  return kept + out->production;
}

// Cells under a raised ground are computed too, so that no load waits for a site.
FORMULA void walk_north(const Tile* tile, IN_LOCAL Shared* shared, Walk walk) {
  const ChainPlan* const plan = &tile->plan;
  const Arrays* const in = &tile->arrays;
  const int nz = plan->nz;
  // Prefetch the tables and the first row together, so that their latencies overlap. With TKEMY,
  // find_scales() has already done so.
  if (HAS(STAGE_STRAIN) && !HAS(STAGE_TKEMY)) prefetch_start(tile, walk, start_of(tile, walk));
  const Constants constants = constants_of(tile->levels, walk.level, nz);
  Position position = start_of(tile, walk);
  CarriedWinds carried;
  CarriedLift carried_lift;
  if (HAS(STAGE_STRAIN)) start_winds(&carried, in->u, in->v, in->metrics, position, constants.wind);
  if (HAS(STAGE_FULL)) start_lift(&carried_lift, in->w, in->lifts, position, constants.lift);

  OUTER_LOOP for (int row = 0; row < tile->rows; ++row, position = north_of(position, 1)) {
    position.cell += HIDDEN_ZERO(row);
    position.column += HIDDEN_ZERO(row);
    if (row + 1 < tile->rows) prefetch_row(tile, walk, position, 1);
    if (!plan->fills && walk.level == 1) {
      EACH(at, WALK_WIDTH) fetch_kept(tile, position.cell + at * nz - 1);
    }

    Site site[WALK_WIDTH];
    float density[WALK_WIDTH], tendency[WALK_WIDTH];
    Results results[WALK_WIDTH];
    EACH(at, WALK_WIDTH) {
      const int cell = position.cell + at * nz;
      if (HAS_SITES) site[at] = (in->sites + position.column)[at];
      density[at] = HAS_CLOSURE ? in->density[cell] : 0.0f;
      tendency[at] = HAS(STAGE_TKEMY) && WRITES(*plan, tendency) ? in->tendency[cell] : 0.0f;
      if (STAGES == STAGE_TKEMY) {
        results[at].vertical_deformation = in->vertical_deformation[cell];
        results[at].buoyancy = in->buoyancy[cell];
      }
    }
    if (HAS(STAGE_STRAIN)) deform_row(tile, &constants, position, &carried, &carried_lift, results);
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
        mix_cell(plan->ratio, constants.heights, site[at], density[at], &results[at]);
      if (HAS_TRACER && WRITES(*plan, horizontal_tracer))
        mix_tracer((in->tracer_sites + position.column)[at], density[at], &results[at]);
      if (HAS(STAGE_TKEMY)) {
        tendency[at] =
            run_tkemy(tile, shared, constants.heights, site[at], entry_of(tile, row, walk.x + at),
                      walk.level, density[at], tendency[at], &results[at]);
      }
    }
    EACH(at, WALK_WIDTH) {
      if (at == 0 || walk.x + at < tile->columns) {
        store(tile, &results[at], tendency[at], position.cell + at * nz, walk.level,
              HAS_SITES ? site[at].first_level : 0);
      }
    }
  }
}

#define PIN(type, name) KEEP_IN_REGISTER(name);

STEP_REGISTERS REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS) chain(PARAMETERS) {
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
  ALL_ARRAYS(PIN)
  GLOBAL const float* humidity = plan.moisture > 0 ? vapour : theta;
  KEEP_IN_REGISTER(humidity);
  const Tile tile = {plan,
                     levels,
                     {ALL_ARRAYS(AS_NAME)},
                     humidity,
                     only_fills ? 0 : min(plan.tile_columns, plan.end_x - x),
                     min(plan.tile_rows, min(plan.end_row, plan.end_y) - y)};

  if (only_fills) fill_row(&tile.plan, &tile.arrays, 0, y);
  if (HAS(STAGE_TKEMY)) find_scales(&tile, &shared);
  if (IS_MOIST) find_ice_levels(&tile, &shared);
  OUTER_LOOP for (int walk = ITEM; walk < count_walks(&tile); walk += ITEMS) {
    walk_north(&tile, &shared, walk_of(&tile, walk));
    if (walks_once) break;
  }
  if (HAS(STAGE_TKEMY)) borrow_production(&tile, &shared);
}
