// A worker's part of a step: one inner level of WALK_WIDTH neighbouring columns.
//
// Columns and rows that are not the strip's are computed too, from whatever their slots hold. None
// of that is sent out.

#define WALKS (STRIP_COLUMNS / WALK_WIDTH * (NZ - 2))

typedef struct {
  int x, level;
  Constants constants;
  CarriedWinds winds;
  CarriedLift lift;
} Walk;

FORMULA void start_walk(const Strip* strip, Walk* walk) {
  const int index = min(ITEM, WALKS - 1);
  // Each set of columns first has whole warps, whose loads meet no conflict of banks. The levels
  // that are left over share the last warps.
  const int whole = (NZ - 2) / 32 * 32, rest = index - STRIP_COLUMNS / WALK_WIDTH * whole;
  const int levels = rest < 0 ? whole : NZ - 2 - whole, place = rest < 0 ? index : rest;
  walk->x = place / levels * WALK_WIDTH;
  walk->level = place % levels + (rest < 0 ? 1 : 1 + whole);
  walk->constants = constants_of(strip->levels, walk->level, NZ);
  const Wind calm = {0.0f, 0.0f, 0.0f};
  walk->winds.u[WALK_WIDTH] = calm;
  EACH(at, WALK_WIDTH) {
    walk->winds.u[at] = walk->winds.v[at] = walk->lift.w[at] = calm;
    walk->winds.edges[at] = walk->lift.gradient[at] = 0.0f;
  }
}

// The steps before 0 call this too, to start what the walk carries.
FORMULA void find_gradients(const Strip* strip, Walk* walk, int row, Gradients* gradients) {
  if (!HAS(STAGE_STRAIN)) return;
  const int x = walk->x, cell = x * NZ + walk->level;
  const WindRows winds = {ROW(u, row + 1) + cell, ROW(v, row) + cell,
                          TABLE_ROW(Metrics, metrics, row) + x,
                          TABLE_ROW(Metrics, metrics, row + 1) + x, NZ};
  row_gradients(&walk->winds, winds, walk->constants.wind, gradients);
  if (!HAS(STAGE_FULL)) return;
  const LiftRows lifts = {ROW(w, row) + cell, ROW(w, row + 1) + cell,
                          TABLE_ROW(Lift, lifts, row) + x, TABLE_ROW(Lift, lifts, row + 1) + x, NZ};
  add_row_lift(&walk->lift, lifts, walk->constants.lift, gradients);
}

// A field that the moisture level does not need stands in as theta, which is finite.
#define AIR_FIELD(name) ((IS_FETCHED(name) ? ROW(name, row) : ROW(theta, row)) + cell)

FORMULA Air air_in(const Strip* strip, int row, int cell) {
  const Air air = {AIR_FIELD(theta),       AIR_FIELD(vapour), AIR_FIELD(total_water),
                   AIR_FIELD(cloud_water), AIR_FIELD(exner),  AIR_FIELD(base_exner)};
  return air;
}

// The workers take all levels of the row in turn. A barrier must follow.
FORMULA void find_ice_levels(const Strip* strip, int row) {
  if (!has_row(strip, row)) return;
  OUTER_LOOP for (int cell = strip->begin_x * NZ + ITEM; cell < strip->end_x * NZ;
                  cell += WORKERS) {
    const int x = cell / NZ, level = cell % NZ;
    const float temperature = temperature_at(air_in(strip, row, cell), 0);
    if ((freezes(temperature) || is_nan(temperature)) &&
        level >= first_level_of(strip, row, x) - 1) {
      IN_LOCAL IceLevels* const ice = &strip->shared->ice_levels[row & 1][x];
      ATOMIC_MIN(is_nan(temperature) ? &ice->unknown : &ice->frozen, level);
    }
  }
}

FORMULA float find_buoyancy(const Strip* strip, const Walk* walk, int row, int x, float jacobian) {
  const Air air = air_in(strip, row, x * NZ + walk->level);
  const float gravity = walk->constants.gravity;
  if (!IS_MOIST)
    return simple_buoyancy(air.theta, air.vapour, MOISTURE > 0 ? 0.61f : 0.0f, gravity, jacobian);
  IceLevels ice = {NZ, NZ};
  if (SEEKS_ICE) {
    ice.frozen = strip->shared->ice_levels[row & 1][x].frozen;
    ice.unknown = strip->shared->ice_levels[row & 1][x].unknown;
  }
  return moist_buoyancy(air, MOISTURE, walk->level, ice, gravity, jacobian);
}

// What an output's cell gets if no routine computes it.
#define UNCOMPUTED(name, cell) (FIXED_FILLS ? strip->plan->fill : GLOBAL_ROW(name, row)[cell])

#define STORE(name) \
  if (IS_SENT(name)) ROW(name, row)[cell] = results->name
#define BURY(name) \
  if (IS_SENT(name)) ROW(name, row)[cell] = UNCOMPUTED(name, cell)

FORMULA void store(const Strip* strip, const Results* results, int row, int x, int level,
                   int first_level) {
  const int cell = x * NZ + level;
  const bool is_active = !HAS_RAISED_GROUND || level >= first_level;
  EACH_DEFORMATION(STORE);
  EACH_COEFFICIENT(STORE);
  if (IS_SENT(tendency)) {
    // The lowest cell takes the production of the cell above it, in borrow_production().
    const bool borrows = level == first_level && strip->plan->grounded;
    const float kept = ROW(tendency, row)[cell] - results->dissipation;
    if (is_active) ROW(tendency, row)[cell] = borrows ? kept : kept + results->production;
    if (level - 1 == first_level) strip->shared->lent_production[row & 1][x] = results->production;
  }
  if (IS_SENT(buoyancy)) {
    IN_LOCAL float* const buoyancy = ROW(buoyancy, row) + cell;
    if (is_active) buoyancy[0] = results->buoyancy;
    if (level == first_level) buoyancy[-1] = results->buoyancy;
    if (level == NZ - 2) buoyancy[1] = results->buoyancy;
  }
  if (!is_active && has_column(strip, x)) {
    EACH_COEFFICIENT(BURY);
    if (IS_SENT(buoyancy)) ROW(buoyancy, row)[cell - 1] = UNCOMPUTED(buoyancy, cell - 1);
  }
}

// All that follows the gradients.
FORMULA void finish_row(const Strip* strip, const Walk* walk, int row, const Gradients* gradients) {
  Results results[WALK_WIDTH];
  int first_level[WALK_WIDTH];
  EACH(at, WALK_WIDTH) {
    const int x = walk->x + at, cell = x * NZ + walk->level;
    Results* const out = &results[at];
    Site site = {0.0f, 0.0f, 0.0f, 0};
    if (HAS_SITES) site = TABLE_ROW(Site, sites, row)[x];
    first_level[at] = HAS_RAISED_GROUND ? site.first_level : 1;
    if (HAS(STAGE_STRAIN)) deform(gradients[at], out);
    if (HAS(STAGE_BRUVAIS)) out->buoyancy = find_buoyancy(strip, walk, row, x, site.jacobian);
    if (STAGES == STAGE_TKEMY) {
      out->vertical_deformation = ROW(vertical_deformation, row)[cell];
      out->buoyancy = ROW(buoyancy, row)[cell];
    }
    const float density = HAS_CLOSURE ? ROW(density, row)[cell] : 0.0f;
    mix_cell(strip->plan->ratio, walk->constants.heights, site, density, out);
    if (IS_SENT(horizontal_tracer)) mix_tracer(TABLE_ROW(Site, tracer_sites, row)[x], density, out);
    if (HAS(STAGE_TKEMY)) {
      const Scales scales = strip->shared->scales[row & 1][x];
      close_cell(scales, walk->constants.heights, site, density, ROW(tke, row)[cell], out);
    }
  }
  if (ITEM >= WALKS) return;
  EACH(at, WALK_WIDTH) store(strip, &results[at], row, walk->x + at, walk->level, first_level[at]);
}
