// Writes a chain's outputs, and the fill.

#define PUT(name, at, value) \
  if (WRITES(tile->plan, name)) tile->arrays.name[at] = value
#define STORE(name) PUT(name, cell, results->name)
#define STORE_OR_FILL(name) PUT(name, cell, level >= first_level ? results->name : tile->plan.fill)
#define FILL_END(name) PUT(name, level == 1 ? cell - 1 : cell + 1, tile->plan.fill)
#define FETCH(name) \
  if (WRITES(tile->plan, name)) PREFETCH(tile->arrays.name + cell)

// A sector with a kept cell is read before it is written. Stores that wait for that hold up all
// others, so the sector is asked for ahead of them.
FORMULA void fetch_kept(const Tile* tile, int cell) {
  EACH_COEFFICIENT(FETCH);
  EACH_DEFORMATION(FETCH);
}

// The outermost inner levels also serve the levels beyond them.
FORMULA void store(const Tile* tile, const Results* results, float tendency, int cell, int level,
                   int first_level) {
  const int highest = tile->plan.nz - 2;
  const bool fills = tile->plan.fills != 0;
  const bool fills_end = fills && (level == 1 || level == highest);
  if (fills) {
    EACH_COEFFICIENT(STORE_OR_FILL);
    if (HAS(STAGE_TKEMY) && level >= first_level) PUT(tendency, cell, tendency);
  } else if (level >= first_level) {
    EACH_COEFFICIENT(STORE);
    if (HAS(STAGE_TKEMY)) PUT(tendency, cell, tendency);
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
