// The work on a tile's whole columns, before and after the walks. Every item calls each function.

// TKEMY's outer lengths. The TKE stays in local memory, so that it is read once.
FORMULA void find_scales(const Tile* tile, IN_LOCAL Shared* shared) {
  const int nz = tile->plan.nz, column = own_column(tile);
  Site site = {0.0f, 0.0f, 0.0f, 0};
  if (column >= 0) site = tile->arrays.sites[column];
  OUTER_LOOP for (int index = ITEM; index < count_walks(tile); index += ITEMS) {
    const Walk walk = walk_of(tile, index);
    const Position position = start_of(tile, walk);
    EACH(at, WALK_WIDTH) {
      EACH(row, MOST_TKE_ROWS) {
        if (row < tile->rows) {
          shared->local_tke[tke_index(tile, entry_of(tile, row, walk.x + at), walk.level)] =
              tile->arrays.tke[north_of(position, row).cell + at * nz];
        }
      }
    }
    prefetch_start(tile, walk, position);
  }
  BARRIER();
  if (column >= 0) {
    GLOBAL const float* const levels = tile->levels;
    const float ground = levels[LEVEL_FACE * nz + site.first_level - 1];
    float weights = 0.0f, weighted_heights = 0.0f;
#pragma unroll 8
    for (int level = site.first_level; level < nz - 1; ++level) {
      // A factor that all speeds share would cancel.
      const float weight = normal_root(shared->local_tke[tke_index(tile, ITEM, level)]) *
                           levels[LEVEL_THICKNESS * nz + level];
      weights += weight;
      weighted_heights += weight * (levels[LEVEL_CENTRE * nz + level] - ground);
    }
    shared->scales[ITEM].outer_length = outer_length(weighted_heights, weights, site.jacobian);
    shared->scales[ITEM].ground = ground;
  }
  BARRIER();
}

FORMULA void find_ice_levels(const Tile* tile, IN_LOCAL Shared* shared) {
  const int nz = tile->plan.nz, nx = tile->plan.nx;
  if (ITEM < MOST_TILE_COLUMNS)
    shared->ice_levels[ITEM].frozen = shared->ice_levels[ITEM].unknown = nz;
  BARRIER();
  for (int at = ITEM; tile->plan.seeks_ice && at < tile->columns * nz; at += ITEMS) {
    const int x = at / nz, level = at % nz;
    for (int row = 0; row < tile->rows; ++row) {
      const float temperature = temperature_at(air_at(&tile->arrays, at + row * nx * nz), 0);
      if ((freezes(temperature) || is_nan(temperature)) &&
          level >= tile->arrays.sites[x + row * nx].first_level - 1) {
        IN_LOCAL IceLevels* const ice = &shared->ice_levels[entry_of(tile, row, x)];
        ATOMIC_MIN(is_nan(temperature) ? &ice->unknown : &ice->frozen, level);
      }
    }
  }
  BARRIER();
}

// The lowest cell takes the production of the cell above it, which another item has.
FORMULA void borrow_production(const Tile* tile, IN_LOCAL const Shared* shared) {
  BARRIER();
  const int column = own_column(tile);
  if (column >= 0 && tile->plan.grounded && WRITES(tile->plan, tendency)) {
    tile->arrays.tendency[column * tile->plan.nz + tile->arrays.sites[column].first_level] =
        shared->lowest_tendencies[ITEM][0] + shared->lowest_tendencies[ITEM][1];
  }
}
