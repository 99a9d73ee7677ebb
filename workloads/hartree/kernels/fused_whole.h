// The first two axes with a whole plane in the local memory of one group, or of one cluster.
//
// Each axis has two stages: N1 = X0 X1 and N2 = Y0 Y1. A group holds the rows of POSITIONS of the
// Y1 positions, two rows to a line. It thus does both stages of the rows, and the first of the
// columns, by itself and in place. Only the columns' last stage takes points from every group.

#define POSITIONS (Y1 / CLUSTER)
#define PAIRS ((Y0 + 1) / 2)

// Line `pair` POSITIONS + p has the rows of position p whose other digit is 2 pair and 2 pair + 1.
// The lines that are all zero come last, and are left out while they hold rows.
#define FILLED_LINES (((BOX2 + Y1 - 1) / Y1 + 1) / 2 * POSITIONS)

// A line has a run of places for each value of the rows' second digit. The odd step puts
// neighbouring items in different banks.
#define RUN ((X0 + 1) | 1)
#define LINE (X1 * RUN)

#define EACH_OF(at, radix) EACH(at, MOST_RADIX) if (at < (radix))
#define EACH_INDEX(index, first, count, step) \
  _Pragma("unroll 1") for (unsigned index = (first); index < (count); index += (step))

// Frequency f + X0 q lies at f in run q, so that groups exchange neighbouring places. Above N1 / 2,
// f = 0 lies just past the run before. The places of k1 and -k1 then always have the same sum.
FORMULA int in_run(unsigned f, int q) { return q * RUN - (2 * q > X1 && f == 0 ? RUN - X0 : 0); }

// A column's two places in every line. They hold k1 and -k1 of a pair of rows, and later two of
// the column's own frequencies.
typedef struct {
  unsigned own, other;
  unsigned mirror;  // `other`, unless k1 is its own mirror
} Places;

FORMULA Places places_of(unsigned k1) {
  const unsigned own = k1 + k1 / X0 * (RUN - X0);
  const unsigned other = (X1 - 1) * RUN + X0 - own;
  // In the middle of a run, the Nyquist column takes the unused place past the run before.
  const Places places = {own, other == own ? own - X0 / 2 - (RUN - X0) : other,
                         k1 == 0 || 2 * k1 == N1 ? own : other};
  return places;
}

// A task on the columns. Neighbours take neighbouring columns, and the Nyquist column comes last.
typedef struct {
  unsigned k1, digit;
} ColumnTask;

FORMULA unsigned column_tasks(Plane plane, unsigned pitch, unsigned digits) {
  return (pitch + (plane.keeps_nyquist ? 1 : 0)) * digits;
}

// k1 is ROW if the task only fills the pitch.
FORMULA ColumnTask column_task(unsigned index, unsigned pitch, unsigned digits) {
  const bool is_nyquist = index >= pitch * digits;
  const unsigned k1 = pitch == BELOW_NYQUIST || index % pitch < BELOW_NYQUIST ? index % pitch : ROW;
  const ColumnTask task = {is_nyquist ? BELOW_NYQUIST : k1,
                           is_nyquist ? index - pitch * digits : index / pitch};
  return task;
}

FORMULA void run_first_stage(int axis, bool back, unsigned position, GLOBAL const Complex* roots,
                             Complex* points) {
  const Task task = {0, 0, position, 0};
  if (back) {
    run_back(axis, 0, task, roots + (axis == 1 ? 0 : N1), points);
  } else {
    run_forth(axis, 0, task, roots + (axis == 1 ? 0 : N1), points);
  }
}

// The rows' first stage, between the real array and the tile.
FORMULA void outer_rows(bool back, Plane plane, unsigned rank, GLOBAL const Complex* roots,
                        IN_LOCAL Complex* tile) {
  EACH_INDEX(index, ITEM, FILLED_LINES * X1, GROUP_SIZE) {
    const unsigned line = index / X1;
    const unsigned x = index % X1;
    const unsigned y = rank * POSITIONS + line % POSITIONS + line / POSITIONS * 2 * Y1;
    const bool has_a = BOX2 % Y1 == 0 || y < BOX2;
    const bool has_b = BOX2 % (2 * Y1) == 0 || y + Y1 < BOX2;
    GLOBAL Real* const a = plane.real + (y * REAL_ROW + x);
    IN_LOCAL Complex* const first = tile + index * RUN;
    Complex points[MOST_RADIX];
    EACH_OF(at, X0) {
      const bool inside = is_below(BOX1, x, X1, at);
      points[at] = back ? first[at]
                        : complex_of(inside && has_a ? a[at * X1] : 0,
                                     inside && has_b ? a[Y1 * REAL_ROW + at * X1] : 0);
    }
    run_first_stage(1, back, x, roots, points);
    EACH_OF(at, X0) {
      if (!back) first[at] = points[at];
      if (!back || !is_below(BOX1, x, X1, at)) continue;
      if (has_a) a[at * X1] = points[at].y;
      if (has_b) a[Y1 * REAL_ROW + at * X1] = points[at].x;
    }
  }
}

FORMULA void inner_rows(bool back, IN_LOCAL Complex* tile) {
  EACH_INDEX(index, ITEM, FILLED_LINES * X0, GROUP_SIZE) {
    IN_LOCAL Complex* const first = tile + index / X0 * LINE + index % X0;
    Complex points[MOST_RADIX];
    EACH_OF(at, X1) points[at] = first[back ? in_run(index % X0, at) : at * RUN];
    butterfly(X1, points);
    EACH_OF(at, X1) first[back ? at * RUN : in_run(index % X0, at)] = points[at];
  }
}

// The columns' first stage, which also parts the pairs of rows, or joins them.
FORMULA void inner_columns(bool back, Plane plane, unsigned rank, GLOBAL const Complex* roots,
                           IN_LOCAL Complex* tile) {
  EACH_INDEX(index, ITEM, column_tasks(plane, BELOW_NYQUIST, POSITIONS), GROUP_SIZE) {
    const ColumnTask task = column_task(index, BELOW_NYQUIST, POSITIONS);
    const Places places = places_of(task.k1);
    IN_LOCAL Complex* const first = tile + task.digit * LINE;
    Complex points[MOST_RADIX + 1];
    EACH_OF(pair, PAIRS) {
      IN_LOCAL const Complex* const line = first + pair * POSITIONS * LINE;
      points[2 * pair] = points[2 * pair + 1] = complex_of(0, 0);
      if (back) {
        points[2 * pair] = line[places.own];
        if (2 * pair + 1 < Y0) points[2 * pair + 1] = line[places.other];
      } else if (pair * POSITIONS < FILLED_LINES) {
        points[2 * pair] = first_of_pair(line[places.own], line[places.mirror]);
        points[2 * pair + 1] = second_of_pair(line[places.own], line[places.mirror]);
      }
    }
    run_first_stage(2, back, rank * POSITIONS + task.digit, roots, points);
    EACH_OF(pair, back ? FILLED_LINES / POSITIONS : PAIRS) {
      IN_LOCAL Complex* const line = first + pair * POSITIONS * LINE;
      const Complex a = points[2 * pair];
      const Complex b = points[2 * pair + 1];
      line[places.own] = back ? joined(a, b) : a;
      if (back || 2 * pair + 1 < Y0) line[places.other] = back ? joined_mirror(a, b) : b;
    }
  }
  EACH_INDEX(line, ITEM, back && HAS_NYQUIST && !plane.keeps_nyquist ? FILLED_LINES : 0,
             GROUP_SIZE) {
    tile[line * LINE + places_of(BELOW_NYQUIST).own] = complex_of(0, 0);
  }
}

// The columns' last stage, between the spectrum and all tiles of the cluster.
FORMULA void outer_columns(bool back, Plane plane, unsigned rank, GLOBAL const Reach* reach,
                           IN_LOCAL Complex* tile) {
  EACH_INDEX(index, rank * GROUP_SIZE + ITEM, column_tasks(plane, PITCH, Y0),
             CLUSTER * GROUP_SIZE) {
    const ColumnTask task = column_task(index, PITCH, Y0);
    if (task.k1 == ROW) continue;
    const Places places = places_of(task.k1);
    IN_LOCAL Complex* const first =
        tile + task.digit / 2 * POSITIONS * LINE + (task.digit % 2 ? places.other : places.own);
    const Series series = series_of(plane.slots, plane.first_row + task.digit, task.k1, Y0);
    const unsigned reached =
        reached_points(reach[task.k1].first, reach[task.k1].count, task.digit, Y0);
    Complex points[MOST_RADIX];
    EACH_OF(at, Y1) {
      points[at] = complex_of(0, 0);
      if (!back) points[at] = take_from(at / POSITIONS, first, at % POSITIONS * LINE);
      if (back && (reached >> at & 1)) points[at] = swapped(*slot_on(series, Y0, at));
    }
    butterfly(Y1, points);
    EACH_OF(at, Y1) {
      if (back) put_into(at / POSITIONS, first, at % POSITIONS * LINE, points[at]);
      if (!back && (reached >> at & 1)) *slot_on(series, Y0, at) = points[at];
    }
  }
}

// While a group computes, the memory brings the plane of the group that will take its place.
#define FETCH_AHEAD(inverse)                                          \
  if (schedule.ahead > 0 && index + schedule.ahead < schedule.planes) \
  fetch_plane(inverse, PLANE(index + schedule.ahead), reach, rank, CLUSTER)

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS)
IN_CLUSTERS hartree_whole_forward(PLANE_PARAMETERS) {
  DECLARE_TILE;
  const unsigned index = (unsigned)GROUP / CLUSTER;
  const unsigned rank = (unsigned)GROUP % CLUSTER;
  // The later stages' tables would each cost a wait for memory.
  if (4 * ITEM < N2) PREFETCH(roots + N1 + 4 * ITEM);
  if (4 * ITEM < ROW) PREFETCH(reach + 4 * ITEM);
  await_previous_kernel();
  outer_rows(false, PLANE(index), rank, roots, tile);
  FETCH_AHEAD(false);
  BARRIER();
  inner_rows(false, tile);
  BARRIER();
  inner_columns(false, PLANE(index), rank, roots, tile);
  cluster_barrier();
  outer_columns(false, PLANE(index), rank, reach, tile);
  arrive();
  await_arrivals();
}

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS)
IN_CLUSTERS hartree_whole_inverse(PLANE_PARAMETERS) {
  DECLARE_TILE;
  const unsigned index = (unsigned)GROUP / CLUSTER;
  const unsigned rank = (unsigned)GROUP % CLUSTER;
  arrive();
  await_previous_kernel();
  WRITE_TOTALS();
  await_arrivals();
  outer_columns(true, PLANE(index), rank, reach, tile);
  FETCH_AHEAD(true);
  cluster_barrier();
  inner_columns(true, PLANE(index), rank, roots, tile);
  BARRIER();
  inner_rows(true, tile);
  BARRIER();
  outer_rows(true, PLANE(index), rank, roots, tile);
}
