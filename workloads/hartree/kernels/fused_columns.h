// The second axis, in place. The forward transform stores, and the inverse loads, only the slots
// whose lines reach the cutoff sphere.

typedef struct {
  Unsigned64 first_row;
  unsigned k1;
  int first, count;  // The column's Reach
} Column;

FORMULA void store_column(bool inverse, Column column, Task task, const Complex* points,
                          GLOBAL Complex* data) {
  const int axis = 2;
  EACH_POINT(at, LAST) {
    if (inverse ||
        reaches(column.first, column.count, task.frequency + at * FREQUENCY_STEP(LAST))) {
      *slot_on(data, column.first_row + task.frequency, column.k1, FREQUENCY_STEP(LAST), at) =
          inverse ? swapped(points[at]) : points[at];
    }
  }
}

FORMULA void transform_columns(bool inverse, GLOBAL Complex* data, GLOBAL const Complex* roots,
                               GLOBAL const Reach* reach, Unsigned64 plane, unsigned k1,
                               IN_LOCAL Complex* tile) {
  const int axis = 2;
  const bool exists = k1 < ROW;
  const Column column = {plane * LENGTH, k1, reach[exists ? k1 : 0].first,
                         reach[exists ? k1 : 0].count};
  const bool busy = exists && (inverse || column.count > 0);

  EACH_TASK(index, 0, busy) {
    const Task task = task_of(axis, 0, index);
    Complex points[MOST_RADIX];
    EACH_POINT(at, 0) {
      Complex z = complex_of(0, 0);
      if (!inverse || reaches(column.first, column.count, task.position + at * POSITION_STEP(0))) {
        z = *slot_on(data, column.first_row + task.position, k1, POSITION_STEP(0), at);
      }
      points[at] = inverse ? swapped(z) : z;
    }
    run_forth(axis, 0, task, roots, points);
    if (STAGES == 1) {
      store_column(inverse, column, task, points, data);
    } else {
      put(axis, 0, task, points, tile);
    }
  }
  if (STAGES == 1) return;
  run_middle(axis, false, busy, roots, tile);
  EACH_TASK(index, LAST, busy) {
    const Task task = task_of(axis, LAST, index);
    Complex points[MOST_RADIX];
    take(axis, LAST, task, tile, points);
    butterfly(RADIX(LAST), points);
    store_column(inverse, column, task, points, data);
  }
}

#if AXES == 2
// From the last plane to the first. The rows go the other way, so each pass begins with what the
// one before left in the cache.
FORMULA void transform_own_columns(bool inverse, GLOBAL Complex* data, GLOBAL const Complex* roots,
                                   GLOBAL const Reach* reach, Unsigned64 begin, Unsigned64 end,
                                   IN_LOCAL Complex* tile) {
  const Unsigned64 line = (Unsigned64)GROUP * LINES + (unsigned)ITEM % LINES;
  transform_columns(inverse, data, roots, reach, end - 1 - line / PITCH,
                    line / PITCH < end - begin ? (unsigned)(line % PITCH) : ROW, tile);
}

FIXED_GROUP_KERNEL hartree_columns_forward(GLOBAL Complex* data,
                                           GLOBAL const Complex* __restrict roots,
                                           GLOBAL const Reach* __restrict reach,
                                           const Unsigned64 begin, const Unsigned64 end) {
  LOCAL Complex tile[TILE_POINTS];
  transform_own_columns(false, data, roots, reach, begin, end, tile);
}

FIXED_GROUP_KERNEL hartree_columns_inverse(GLOBAL Complex* data,
                                           GLOBAL const Complex* __restrict roots,
                                           GLOBAL const Reach* __restrict reach,
                                           const Unsigned64 begin, const Unsigned64 end) {
  LOCAL Complex tile[TILE_POINTS];
  transform_own_columns(true, data, roots, reach, begin, end, tile);
}
#endif
