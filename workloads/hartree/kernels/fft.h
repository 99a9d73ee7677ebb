// Complex transforms of LINES lines of LENGTH points, by one group, in a tile of local memory.
//
// A point's index has one digit for each stage. A stage transforms one digit, in registers, and
// puts the results where it found them, so one barrier is enough between two stages. Run from the
// first stage to the last, this turns positions into frequencies; run the other way, with each
// twist before its butterfly, it is the same transform. The inverse is that transform between two
// swaps of the real and the imaginary part.
//
// In a program for two axes, LENGTH, STAGES, the radices and LINES are expressions in `axis`. Like
// `stage`, it is a constant wherever these functions are inlined.

#ifdef DOUBLE_PRECISION
typedef double2 Complex;
#else
typedef float2 Complex;
#endif

#define LAST (STAGES - 1)
#define RADIX(stage) \
  ((stage) == 0 ? RADIX_0 : (stage) == 1 ? RADIX_1 : (stage) == 2 ? RADIX_2 : RADIX_3)

// What a digit of this stage counts for, in a frequency and in a position.
#define FREQUENCY_STEP(stage) \
  (((stage) > 0 ? RADIX_0 : 1) * ((stage) > 1 ? RADIX_1 : 1) * ((stage) > 2 ? RADIX_2 : 1))
#define POSITION_STEP(stage) \
  (((stage) < 1 ? RADIX_1 : 1) * ((stage) < 2 ? RADIX_2 : 1) * ((stage) < 3 ? RADIX_3 : 1))

// After the first stage, neighbouring items differ in the first digit. An odd step for that digit
// puts them in different banks.
#define TILE_STEP(stage) ((stage) == 0 ? POSITION_STEP(0) | 1 : POSITION_STEP(stage))
#define TILE_LINE (RADIX_0 * TILE_STEP(0))

// Where the lines lie side by side in memory, so do neighbouring items, and each keeps to one line.
#define SIDE_BY_SIDE (axis > 1)

// The bound is a literal, so that the loop unrolls whether or not the compiler inlines first.
#define EACH_POINT(at, stage) EACH(at, MOST_RADIX) if (at < RADIX(stage))
#define TASKS(stage) (LINES * LENGTH / RADIX(stage))
// An item that is not busy has no tasks, and only keeps the barriers.
#define EACH_TASK(index, stage, busy)                                             \
  _Pragma("unroll 1") for (unsigned index = ITEM; (busy) && index < TASKS(stage); \
                           index += GROUP_SIZE)

// One butterfly.
typedef struct {
  unsigned line;
  unsigned frequency;  // What the earlier stages' digits make
  unsigned position;   // What the later stages' digits make
  unsigned place;      // In its line of the tile
} Task;

FORMULA Complex complex_of(Real re, Real im) {
  Complex z;
  z.x = re;
  z.y = im;
  return z;
}

FORMULA Complex swapped(Complex z) { return complex_of(z.y, z.x); }

// The place in the tile of a frequency that has `digits` digits.
FORMULA unsigned place_of(int axis, unsigned frequency, int digits) {
  unsigned place = 0;
  EACH(stage, 4) if (stage < digits) {
    const unsigned rest = frequency / FREQUENCY_STEP(stage);
    place += (stage + 1 < digits ? rest % RADIX(stage) : rest) * TILE_STEP(stage);
  }
  return place;
}

FORMULA unsigned in_tile(int axis, unsigned line, unsigned place) {
  return SIDE_BY_SIDE ? place * LINES + line : line * TILE_LINE + place;
}

FORMULA Task task_of(int axis, int stage, unsigned index) {
  const unsigned per_line = LENGTH / RADIX(stage);
  const unsigned along = SIDE_BY_SIDE ? index / LINES : index % per_line;
  Task task;
  task.line = SIDE_BY_SIDE ? (unsigned)ITEM % LINES : index / per_line;
  task.frequency = stage == LAST ? along : along % FREQUENCY_STEP(stage);
  task.position = stage == LAST ? 0 : along / FREQUENCY_STEP(stage);
  task.place = place_of(axis, task.frequency, stage) + task.position;
  return task;
}

// Another order, for a stage after the first that touches only the tile. Neighbouring items take
// all lines' first digits, which are an odd step apart throughout, and share their roots.
FORMULA Task inner_task_of(int axis, int stage, unsigned index) {
  if (SIDE_BY_SIDE || stage == 0) return task_of(axis, stage, index);
  const unsigned across = index % (LINES * RADIX_0);
  const unsigned along = index / (LINES * RADIX_0) * RADIX_0;
  Task task = task_of(axis, stage, along);
  task.line = 0;
  task.place += across * TILE_STEP(0);
  return task;
}

FORMULA void take(int axis, int stage, Task task, IN_LOCAL const Complex* tile, Complex* points) {
  IN_LOCAL const Complex* const first = tile + in_tile(axis, task.line, task.place);
  EACH_POINT(at, stage) points[at] = first[in_tile(axis, 0, at * TILE_STEP(stage))];
}

FORMULA void put(int axis, int stage, Task task, const Complex* points, IN_LOCAL Complex* tile) {
  IN_LOCAL Complex* const first = tile + in_tile(axis, task.line, task.place);
  EACH_POINT(at, stage) first[in_tile(axis, 0, at * TILE_STEP(stage))] = points[at];
}

// The host writes out a transform of `points` for each radix.
FORMULA void butterfly(int radix, Complex* points){BUTTERFLIES}

// `roots` has the factors of one stage after another, with the position running fastest.
FORMULA void twist(int axis, int stage, Task task, GLOBAL const Complex* roots, Complex* points) {
  GLOBAL const Complex* const first =
      roots + (LENGTH - RADIX(stage) * POSITION_STEP(stage)) + task.position;
  EACH_POINT(at, stage) if (at > 0 && stage < LAST) {
    const Complex root = first[(at - 1) * POSITION_STEP(stage)];
    const Complex z = points[at];
    points[at] = complex_of(z.x * root.x - z.y * root.y, z.x * root.y + z.y * root.x);
  }
}

FORMULA void run_forth(int axis, int stage, Task task, GLOBAL const Complex* roots,
                       Complex* points) {
  butterfly(RADIX(stage), points);
  twist(axis, stage, task, roots, points);
}

FORMULA void run_back(int axis, int stage, Task task, GLOBAL const Complex* roots,
                      Complex* points) {
  twist(axis, stage, task, roots, points);
  butterfly(RADIX(stage), points);
}

// Waits for the stage before, and runs this one from the tile to the tile.
FORMULA void run_in_tile(int axis, int stage, bool back, bool busy, GLOBAL const Complex* roots,
                         IN_LOCAL Complex* tile) {
  BARRIER();
  EACH_TASK(index, stage, busy) {
    const Task task = inner_task_of(axis, stage, index);
    Complex points[MOST_RADIX];
    take(axis, stage, task, tile, points);
    if (back) {
      run_back(axis, stage, task, roots, points);
    } else {
      run_forth(axis, stage, task, roots, points);
    }
    put(axis, stage, task, points, tile);
  }
}

// All stages but the first and the last, between barriers.
FORMULA void run_middle(int axis, bool back, bool busy, GLOBAL const Complex* roots,
                        IN_LOCAL Complex* tile) {
  if (STAGES > 2) run_in_tile(axis, back ? LAST - 1 : 1, back, busy, roots, tile);
  if (STAGES > 3) run_in_tile(axis, back ? 1 : 2, back, busy, roots, tile);
  BARRIER();
}
