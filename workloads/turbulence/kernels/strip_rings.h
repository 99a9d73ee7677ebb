// A group's strip, and the rings in which its rows pass through local memory.
//
// Rows count from the strip's first, and step s computes row s. The steps before 0 fill the rings
// and start what a walk carries. The host describes each array's ring in a define RING_<name>.

// TKEMY's sums over a column are taken in so many parts.
#define SUM_PARTS 4

typedef struct {
  int width;       // The floats in a column, or 0 for an array that the kernel leaves alone
  int offset;      // Of the ring, in floats
  int pitch;       // The floats from one slot to the next
  int slots;       // Each holds a row
  int period;      // In floats. A row has the same address in its slot as in its array, modulo this
  int west, east;  // The columns that are read beside the strip
  int south, north;  // The rows that are read beyond it
  int lead;          // Step s is the first that reads row s + lead. Negative if none is read
  int lag;           // Step s sends row s - lag out. 0 if none is sent
} Ring;

FORMULA Ring make_ring(int width, int offset, int pitch, int slots, int period, int west, int east,
                       int south, int north, int lead, int lag) {
  const Ring ring = {width, offset, pitch, slots, period, west, east, south, north, lead, lag};
  return ring;
}

#define RING(name) make_ring(RING_##name)
#define IS_FETCHED(name) (RING(name).width > 0 && RING(name).lead >= 0)
#define IS_SENT(name) (RING(name).lag > 0)

typedef struct __attribute__((aligned(8))) {
  float weights, weighted_heights;
} Sums;

typedef struct __attribute__((aligned(8))) {
  float thickness, centre;
} Layer;

// The pairs are for even and odd rows, so that a step may write one while the other is read.
typedef struct __attribute__((aligned(128))) {
  float rings[RING_FLOATS];
  Unsigned64 arrivals[FETCH_DEPTH];  // The barriers of bulk copies
  Layer layers[HAS(STAGE_TKEMY) ? NZ : 1];
  float faces[HAS(STAGE_TKEMY) ? NZ : 1];  // The heights of the levels' tops
  Sums sums[2][HAS(STAGE_TKEMY) ? STRIP_COLUMNS * SUM_PARTS : 1];
  Scales scales[2][HAS(STAGE_TKEMY) ? STRIP_COLUMNS : 1];
  float lent_production[2][HAS(STAGE_TKEMY) ? STRIP_COLUMNS : 1];
  IceLevels ice_levels[2][SEEKS_ICE ? STRIP_COLUMNS : 1];
} Shared;

// This does not compile if the host has counted too few bytes.
typedef char SharedFits[sizeof(Shared) <= LOCAL_BYTES ? 1 : -1];

typedef struct {
  const ChainPlan* plan;
  GLOBAL const float* levels;
  Arrays arrays;  // Indexed from the strip's first column in its first row
  IN_LOCAL Shared* shared;
  int begin_x, end_x;  // The active columns
  int x;               // Of the first column, in the grid
  int rows;
  unsigned phase;  // The index of the strip's first cell in the whole array, modulo 32
} Strip;

#define FIRST_STEP (HAS(STAGE_STRAIN | STAGE_TKEMY) ? -2 : 0)

// The last rows are sent after the last that is computed.
FORMULA int end_step(const Strip* strip) { return strip->rows + (IS_SENT(tendency) ? 2 : 1); }

FORMULA bool has_row(const Strip* strip, int row) { return (unsigned)row < (unsigned)strip->rows; }

FORMULA bool has_column(const Strip* strip, int x) {
  return x >= strip->begin_x && x < strip->end_x;
}

FORMULA int slot_of(int row, int slots) { return (unsigned)(row + 4 * slots) % (unsigned)slots; }

// The index of the first float that a slot holds of `row`, modulo the ring's period.
FORMULA unsigned phase_of(const Strip* strip, Ring ring, GLOBAL const void* array, int row) {
  const unsigned phase = ARRAYS_ARE_ALIGNED ? strip->phase : (unsigned)(size_t)array / 4;
  return (phase + (unsigned)row * ROW_PHASE - ring.west * NZ) & (ring.period - 1);
}

// The strip's first column of `row` in a ring.
FORMULA IN_LOCAL float* row_in(const Strip* strip, Ring ring, GLOBAL const void* array, int row) {
  return strip->shared->rings + (ring.offset + slot_of(row, ring.slots) * ring.pitch +
                                 ring.west * ring.width + (int)phase_of(strip, ring, array, row));
}

#define ROW(name, row) row_in(strip, RING(name), strip->arrays.name, row)
#define TABLE_ROW(type, name, row) ((IN_LOCAL const type*)ROW(name, row))

FORMULA int first_level_of(const Strip* strip, int row, int x) {
  return HAS_RAISED_GROUND ? TABLE_ROW(Site, sites, row)[x].first_level : 1;
}

// The place of ROW in the array itself.
#define GLOBAL_ROW(name, row) \
  ((GLOBAL float*)strip->arrays.name + (Signed64)(row) * (strip->plan->nx * RING(name).width))
