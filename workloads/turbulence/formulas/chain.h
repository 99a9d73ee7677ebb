// What the host tells the kernels of the turbulence step. It needs the routines' formulas.

// The stages of a chain, as bits.
enum {
  STAGE_STRAIN = 1,
  STAGE_FULL = 2,  // With STAGE_STRAIN
  STAGE_BRUVAIS = 4,
  STAGE_MOIST = 8,        // With STAGE_BRUVAIS
  STAGE_HORIZONTAL = 16,  // MXDEFM, option 1
  STAGE_MIXING = 32,      // MXDEFM, option 2, or with STAGE_FULL option 3
  STAGE_TKEMY = 64,
  STAGE_TRACER = 128,     // mxdefm_tracer, in a step
  STAGE_MONOTONIC = 256,  // With STAGE_TRACER
};

#define MOST_LEVELS 1024

// The limits of a GPU's tile. With the tile's TKE, all of it fits 16 KiB of local memory.
#define MOST_TKE_ROWS 8
#define MOST_TILE_COLUMNS 128  // Over all its rows
#define LOCAL_TKE_SIZE(walk_width) ((walk_width) == 1 ? 1720 : 3312)

typedef struct __attribute__((aligned(16))) {
  float floor, length2;  // As in Column
  float jacobian;
  int first_level;  // From 0
} Site;

// Every kernel takes every array, as X(type, name), and leaves alone those that it has no use for.
// The tables come before `u`. TKEMY alone reads `vertical_deformation` and `buoyancy`.
#define ALL_ARRAYS(X)              \
  X(const Site, sites)             \
  X(const Metrics, metrics)        \
  X(const Lift, lifts)             \
  X(const Site, tracer_sites)      \
  X(const float, u)                \
  X(const float, v)                \
  X(const float, w)                \
  X(const float, theta)            \
  X(const float, vapour)           \
  X(const float, total_water)      \
  X(const float, cloud_water)      \
  X(const float, exner)            \
  X(const float, base_exner)       \
  X(const float, density)          \
  X(const float, tke)              \
  X(float, horizontal_deformation) \
  X(float, vertical_deformation)   \
  X(float, buoyancy)               \
  X(float, tendency)               \
  X(float, richardson)             \
  X(float, horizontal_momentum)    \
  X(float, vertical_momentum)      \
  X(float, vertical_scalar)        \
  X(float, vertical_tke)           \
  X(float, horizontal_tracer)

#define AS_PARAMETER(type, name) , GLOBAL type* name
#define AS_MEMBER(type, name) GLOBAL type* name;
#define AS_NAME(type, name) name,
#define AS_SLOT(type, name) slot_##name,
typedef enum { ALL_ARRAYS(AS_SLOT) SLOT_COUNT } Slot;

typedef struct {
  ALL_ARRAYS(AS_MEMBER)
} Arrays;

// The table of levels has a run of nz values for each of these.
typedef enum {
  LEVEL_WIND = 0,               // The members of WindWeights
  LEVEL_LIFT = LEVEL_WIND + 5,  // The members of LiftWeights
  LEVEL_GRAVITY = LEVEL_LIFT + 7,
  LEVEL_LENGTH2,  // As in Level
  LEVEL_CENTRE,
  LEVEL_FACE,
  LEVEL_THICKNESS,
  LEVEL_QUANTITIES
} LevelQuantity;

// Ranges count from 0 and leave out their ends.
typedef struct {
  Signed64 origin[SLOT_COUNT];  // The element of the whole array with which each buffer starts
  int nz, nx, ny;
  int begin_row, end_row;                     // The rows that this launch covers
  int begin_x, end_x, begin_y, end_y;         // The active columns
  int tile_columns, tile_rows, tiles_in_row;  // Strips use the last two
  int stages;
  int writes;  // A bit for each slot
  int fills;
  float fill;
  Ratio ratio;
  int moisture;
  int seeks_ice;
  int grounded;
  int west, east, south, north;  // The edges for KLBND
  int filling_groups;            // On a GPU, the first groups fill the columns that are not active
} ChainPlan;

// Makes Arrays that are indexed as the whole ones, from a kernel's parameters.
#define AS_WHOLE(type, name) name - plan.origin[slot_##name],

#define WRITES(plan, name) (((plan).writes >> slot_##name & 1) != 0)

#ifndef FIELDS_ARE_LOCAL
FORMULA Air air_at(const Arrays* in, Signed64 cell) {
  const Air air = {in->theta + cell,       in->vapour + cell, in->total_water + cell,
                   in->cloud_water + cell, in->exner + cell,  in->base_exner + cell};
  return air;
}
#endif

FORMULA WindWeights wind_weights(GLOBAL const float* level, int nz) {
  GLOBAL const float* const at = level + LEVEL_WIND * nz;
  const WindWeights weights = {at[0], at[nz], at[2 * nz], at[3 * nz], at[4 * nz]};
  return weights;
}

FORMULA LiftWeights lift_weights(GLOBAL const float* level, int nz) {
  GLOBAL const float* const at = level + LEVEL_LIFT * nz;
  const LiftWeights weights = {at[0],      at[nz],     at[2 * nz], at[3 * nz],
                               at[4 * nz], at[5 * nz], at[6 * nz]};
  return weights;
}

FORMULA Column site_column(Site site) {
  const Column column = {site.floor, site.length2, site.jacobian * site.jacobian, site.first_level};
  return column;
}
