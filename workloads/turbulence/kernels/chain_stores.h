// Writes a chain's outputs, and the fill.

typedef struct {
  float horizontal_deformation, vertical_deformation, buoyancy, richardson, tendency;
  float horizontal_momentum, vertical_momentum, vertical_scalar, vertical_tke;
} Results;

#define PUT(name, at, value) \
  if (WRITES(tile->plan, name)) tile->arrays.name[at] = value
#define STORE(name) PUT(name, cell, results->name)
#define FILL(name) PUT(name, cell, tile->plan.fill)
#define STORE_OR_FILL(name) PUT(name, cell, level >= first_level ? results->name : tile->plan.fill)
#define FILL_END(name) PUT(name, level == 1 ? cell - 1 : cell + 1, tile->plan.fill)
#define FETCH(name) \
  if (WRITES(tile->plan, name)) PREFETCH(tile->arrays.name + cell)

// The columns of the tile's first row that are not active. The tile starts with that row.
FORMULA void fill_row(const Tile* tile) {
  const ChainPlan* const plan = &tile->plan;
  const bool is_active = tile->y >= plan->begin_y && tile->y < plan->end_y;
  const int skipped = is_active ? (plan->end_x - plan->begin_x) * plan->nz : 0;
  for (int at = ITEM; at < plan->nx * plan->nz - skipped; at += ITEMS) {
    const int cell = at < plan->begin_x * plan->nz ? at : at + skipped;
    EACH_COEFFICIENT(FILL);
    EACH_DEFORMATION(FILL);
    if (HAS(STAGE_BRUVAIS)) FILL(buoyancy);
  }
}

// A sector with a kept cell is read before it is written. Stores that wait for that hold up all
// others, so the sector is asked for ahead of them.
FORMULA void fetch_kept(const Tile* tile, int cell) {
  EACH_COEFFICIENT(FETCH);
  EACH_DEFORMATION(FETCH);
}

// The outermost inner levels also serve the levels beyond them.
FORMULA void store(const Tile* tile, const Results* results, int cell, int level, int first_level) {
  const int highest = tile->plan.nz - 2;
  const bool fills = tile->plan.fills != 0;
  const bool fills_end = fills && (level == 1 || level == highest);
  if (fills) {
    EACH_COEFFICIENT(STORE_OR_FILL);
    if (HAS(STAGE_TKEMY) && level >= first_level) STORE(tendency);
  } else if (level >= first_level) {
    EACH_COEFFICIENT(STORE);
    if (HAS(STAGE_TKEMY)) STORE(tendency);
  }
  EACH_DEFORMATION(STORE);
  if (fills_end) {
    EACH_COEFFICIENT(FILL_END);
    EACH_DEFORMATION(FILL_END);
  }
  if (HAS(STAGE_BRUVAIS) && WRITES(tile->plan, buoyancy)) {
    GLOBAL float* const buoyancy = tile->arrays.buoyancy + cell;
    if (level >= first_level) buoyancy[0] = results->buoyancy;
    if (level == first_level) buoyancy[-1] = results->buoyancy;
    if (level == highest) buoyancy[1] = results->buoyancy;
    if (level < first_level && fills) buoyancy[-1] = tile->plan.fill;
  }
}
