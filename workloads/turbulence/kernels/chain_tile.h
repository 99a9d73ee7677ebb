// A group's tile: a few active columns side by side, over several rows.

typedef struct {
  ChainPlan plan;
  GLOBAL const float* levels;
  Arrays arrays;                 // Indexed from the tile's first column, in 32 bits
  GLOBAL const float* humidity;  // What simple_buoyancy() takes as vapour
  int columns, rows;
} Tile;

// What a group keeps in local memory. All arrays but `local_tke` have an entry for each column of
// the tile.
typedef struct {
  Scales scales[HAS(STAGE_TKEMY) ? MOST_TILE_COLUMNS : 1];
  float lowest_tendencies[HAS(STAGE_TKEMY) ? MOST_TILE_COLUMNS : 1][2];  // In two parts
  float
      local_tke[HAS(STAGE_TKEMY) ? LOCAL_TKE_SIZE(WALK_WIDTH) : 1];  // The TKE of the inner levels
  IceLevels ice_levels[IS_MOIST ? MOST_TILE_COLUMNS : 1];
} Shared;

// One item's work, which goes north through the tile's rows: one inner level of WALK_WIDTH columns.
typedef struct {
  int x, level;
} Walk;

FORMULA int count_walks(const Tile* tile) {
  return (tile->columns + WALK_WIDTH - 1) / WALK_WIDTH * (tile->plan.nz - 2);
}

FORMULA Walk walk_of(const Tile* tile, int index) {
  const Walk walk = {index / (tile->plan.nz - 2) * WALK_WIDTH, index % (tile->plan.nz - 2) + 1};
  return walk;
}

FORMULA Position start_of(const Tile* tile, Walk walk) {
  const Position position = {walk.x * tile->plan.nz + walk.level, walk.x, tile->plan.nz,
                             tile->plan.nx};
  return position;
}

FORMULA int entry_of(const Tile* tile, int row, int x) { return row * tile->plan.tile_columns + x; }

// An odd pitch puts the same level of neighbouring columns in different banks.
FORMULA int tke_index(const Tile* tile, int entry, int level) {
  return entry * ((tile->plan.nz - 2) | 1) + level - 1;
}

// For the work on whole columns, an item takes the column of its own entry. -1 if there is none.
FORMULA int own_column(const Tile* tile) {
  const int x = ITEM % tile->plan.tile_columns, row = ITEM / tile->plan.tile_columns;
  return x < tile->columns && row < tile->rows ? row * tile->plan.nx + x : -1;
}

// Asks the cache for what a walk reads `rows` further north. Each item asks for one place in its
// columns. With no room in registers for a row ahead, this is what hides the memory's latency.
FORMULA void prefetch_row(const Tile* tile, Walk walk, Position position, int rows) {
  const Arrays* const in = &tile->arrays;
  const int cell = position.cell + (WALK_WIDTH - 1) * walk.level,
            column = position.column + walk.level % WALK_WIDTH;
  const int ahead = rows * position.nx * position.nz, beyond = ahead + position.nx * position.nz;
  if (HAS(STAGE_STRAIN)) {
    PREFETCH(in->u + cell + beyond);
    PREFETCH(in->v + cell + ahead);
    PREFETCH(&(in->metrics + column)[(rows + 1) * position.nx].edge);
  }
  if (HAS(STAGE_FULL)) {
    PREFETCH(in->w + cell + beyond);
    PREFETCH(in->lifts + column + (rows + 1) * position.nx);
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
  if (HAS_SITES && !HAS(STAGE_TKEMY)) PREFETCH(in->sites + column + rows * position.nx);
  if (HAS_TRACER && WRITES(tile->plan, horizontal_tracer))
    PREFETCH(in->tracer_sites + column + rows * position.nx);
  if (HAS_CLOSURE) PREFETCH(in->density + cell + ahead);
  if (HAS(STAGE_TKEMY) && WRITES(tile->plan, tendency)) PREFETCH(in->tendency + cell + ahead);
}

// Prefetches all that a walk's first row reads.
FORMULA void prefetch_start(const Tile* tile, Walk walk, Position position) {
  prefetch_row(tile, walk, position, 0);
  if (!HAS(STAGE_STRAIN)) return;
  const Arrays* const in = &tile->arrays;
  const int cell = position.cell + (WALK_WIDTH - 1) * walk.level,
            column = position.column + walk.level % WALK_WIDTH;
  PREFETCH(in->u + cell);
  PREFETCH(in->u + cell - position.nx * position.nz);
  PREFETCH(in->v + cell - position.nx * position.nz);
  PREFETCH(&in->metrics[column].edge);
  PREFETCH(&in->metrics[column - position.nx].edge);
  if (!HAS(STAGE_FULL)) return;
  PREFETCH(in->w + cell);
  PREFETCH(in->w + cell - position.nx * position.nz);
  PREFETCH(in->lifts + column);
  PREFETCH(in->lifts + column - position.nx);
}
