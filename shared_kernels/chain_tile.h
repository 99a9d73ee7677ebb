// A group's tile: a few active columns side by side, over several rows.

typedef struct {
  Sweep sweep;
  GLOBAL const float* levels;
  Arrays arrays;                 // Indexed from the tile's first column, in 32 bits
  GLOBAL const float* humidity;  // What simple_buoyancy() takes as vapour
  int y, columns, rows;
} Tile;

typedef struct __attribute__((aligned(8))) {
  float outer_length, ground;
} Scales;

// All but the stash have an entry for each column of the tile.
typedef struct {
  Scales scales[HAS(STAGE_TKEMY) ? MOST_TILE_COLUMNS : 1];
  float lowest_tendencies[HAS(STAGE_TKEMY) ? MOST_TILE_COLUMNS : 1][2];  // In two parts
  float stash[HAS(STAGE_TKEMY) ? STASH_SIZE(ABREAST) : 1];  // The TKE of the inner levels
  IceLevels ice_levels[IS_MOIST ? MOST_TILE_COLUMNS : 1];
} Shared;

// An item's way north: one inner level of ABREAST columns.
typedef struct {
  int x, level;
} Walk;

FORMULA int count_walks(const Tile* tile) {
  return (tile->columns + ABREAST - 1) / ABREAST * (tile->sweep.nz - 2);
}

FORMULA Walk walk_of(const Tile* tile, int index) {
  const Walk walk = {index / (tile->sweep.nz - 2) * ABREAST, index % (tile->sweep.nz - 2) + 1};
  return walk;
}

FORMULA Spot start_of(const Tile* tile, Walk walk) {
  const Spot spot = {walk.x * tile->sweep.nz + walk.level, walk.x, tile->sweep.nz, tile->sweep.nx};
  return spot;
}

FORMULA int entry_of(const Tile* tile, int row, int x) {
  return row * tile->sweep.tile_columns + x;
}

// An odd pitch puts the same level of neighbouring columns in different banks.
FORMULA int in_stash(const Tile* tile, int entry, int level) {
  return entry * ((tile->sweep.nz - 2) | 1) + level - 1;
}

// For the work on whole columns, an item takes the column of its own entry. -1 if there is none.
FORMULA int own_column(const Tile* tile) {
  const int x = ITEM % tile->sweep.tile_columns, row = ITEM / tile->sweep.tile_columns;
  return x < tile->columns && row < tile->rows ? row * tile->sweep.nx + x : -1;
}

// Asks the cache for what a walk reads `rows` further north. Each item asks for one place in its
// columns. With no room in registers for a row ahead, this is what hides the memory's latency.
FORMULA void prefetch_row(const Tile* tile, Walk walk, Spot spot, int rows) {
  const Arrays* const in = &tile->arrays;
  const int cell = spot.cell + (ABREAST - 1) * walk.level,
            column = spot.column + walk.level % ABREAST;
  const int ahead = rows * spot.nx * spot.nz, beyond = ahead + spot.nx * spot.nz;
  if (HAS(STAGE_STRAIN)) {
    PREFETCH(in->u + cell + beyond);
    PREFETCH(in->v + cell + ahead);
    PREFETCH(&(in->metrics + column)[(rows + 1) * spot.nx].edge);
  }
  if (HAS(STAGE_FULL)) {
    PREFETCH(in->w + cell + beyond);
    PREFETCH(in->lifts + column + (rows + 1) * spot.nx);
  }
  if (HAS(STAGE_BRUVAIS)) {
    PREFETCH(in->theta + cell + ahead);
    PREFETCH(tile->humidity + cell + ahead);
  }
  if (IS_MOIST) PREFETCH(in->total_water + cell + ahead);
  if (STAGES == STAGE_TKEMY) {
    PREFETCH(in->vertical_deformation + cell + ahead);
    PREFETCH(in->buoyancy + cell + ahead);
  }
  if (HAS_SITES && !HAS(STAGE_TKEMY)) PREFETCH(in->sites + column + rows * spot.nx);
  if (HAS_CLOSURE) PREFETCH(in->density + cell + ahead);
  if (HAS(STAGE_TKEMY) && WRITES(tile->sweep, tendency)) PREFETCH(in->tendency + cell + ahead);
}

// The same for all that a walk's start reads.
FORMULA void prefetch_start(const Tile* tile, Walk walk, Spot spot) {
  prefetch_row(tile, walk, spot, 0);
  if (!HAS(STAGE_STRAIN)) return;
  const Arrays* const in = &tile->arrays;
  const int cell = spot.cell + (ABREAST - 1) * walk.level,
            column = spot.column + walk.level % ABREAST;
  PREFETCH(in->u + cell);
  PREFETCH(in->u + cell - spot.nx * spot.nz);
  PREFETCH(in->v + cell - spot.nx * spot.nz);
  PREFETCH(&in->metrics[column].edge);
  PREFETCH(&in->metrics[column - spot.nx].edge);
  if (!HAS(STAGE_FULL)) return;
  PREFETCH(in->w + cell);
  PREFETCH(in->w + cell - spot.nx * spot.nz);
  PREFETCH(in->lifts + column);
  PREFETCH(in->lifts + column - spot.nx);
}
