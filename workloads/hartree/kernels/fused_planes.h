// The first two axes in one launch, so that a plane stays in the device's cache between them.
//
// The groups of the axis that comes first lead, and those of the other follow `lag` planes behind.
// A leader marks its tile as done, and a follower waits for all the marks of its plane. Groups take
// their work in the order in which they start, so one only ever waits for groups that are running.

#define ROW_TILES ((N2 + 2 * ROW_LINES - 1) / (2 * ROW_LINES))
#define COLUMN_TILES ((ROW + COLUMN_LINES - 1) / COLUMN_LINES)
#define TILES (ROW_TILES + COLUMN_TILES)

// As in workloads/hartree/fused/planes.cpp.
typedef struct {
  unsigned begin, planes;
  unsigned lag, ahead;  // In planes
  unsigned mark;        // Differs from that of the launches before
} Schedule;

// Asks for the group's share of a plane that the leaders are soon to read.
FORMULA void fetch_ahead(bool inverse, GLOBAL const Real* real, GLOBAL const Complex* spectrum,
                         GLOBAL const Reach* reach, Schedule schedule) {
  const unsigned index = (unsigned)GROUP / TILES + schedule.ahead;
  if (schedule.ahead == 0 || index >= schedule.planes) return;
  const unsigned step = 64 / sizeof(Real);
  const unsigned row_values = inverse ? 2 * ROW : REAL_ROW;
  const unsigned share = (N2 * row_values + step * TILES - 1) / (step * TILES);
  GLOBAL const Real* const plane =
      inverse
          ? (GLOBAL const Real*)spectrum + (Unsigned64)(schedule.begin + index) * N2 * row_values
          : real + (Unsigned64)index * N2 * row_values;
#pragma unroll 1
  for (unsigned at = ITEM; at < share; at += GROUP_SIZE) {
    const unsigned value = ((unsigned)GROUP % TILES * share + at) * step;
    if (value >= N2 * row_values) break;
    const unsigned k1 = value % row_values / 2;
    if (inverse && !reaches(reach[k1].first, reach[k1].count, value / row_values)) continue;
    PREFETCH(plane + value);
  }
}

// `real` starts at the schedule's first plane. `tickets` is 0 before and after. Every group passes
// through both axes, idle in one, since PoCL miscompiles barriers that lie on two branches.
FORMULA void transform_planes(bool inverse, GLOBAL Real* real, GLOBAL Complex* spectrum,
                              GLOBAL const Complex* row_roots, GLOBAL const Complex* column_roots,
                              GLOBAL const Reach* reach, GLOBAL unsigned* tickets,
                              GLOBAL unsigned* marks, Schedule schedule, IN_LOCAL Complex* tile,
                              IN_LOCAL unsigned* ticket) {
  if (ITEM == GROUP_SIZE - 1) {
    *ticket = ATOMIC_INC(tickets);
    if (*ticket + 1 == (schedule.planes + schedule.lag) * TILES) *tickets = 0;
  }
  fetch_ahead(inverse, real, spectrum, reach, schedule);
  BARRIER();

  const unsigned leaders = inverse ? COLUMN_TILES : ROW_TILES;
  const bool leads = *ticket % TILES < leaders;
  const unsigned part = *ticket % TILES - (leads ? 0 : leaders);
  const unsigned index = *ticket / TILES - (leads ? 0 : schedule.lag);
  const bool exists = index < schedule.planes;
  const Unsigned64 plane = schedule.begin + index;
#pragma unroll 1
  for (unsigned at = ITEM; exists && !leads && at < leaders; at += GROUP_SIZE) {
    while (acquired(marks + plane * TILES + at) != schedule.mark) {
    }
  }
  BARRIER();

  const unsigned k1 = part * COLUMN_LINES + (unsigned)ITEM % COLUMN_LINES;
  transform_columns(inverse, spectrum, column_roots, reach, plane,
                    exists && leads == inverse ? k1 : ROW, tile);
  Rows rows = rows_of(real, spectrum, (Unsigned64)schedule.begin * N2,
                      plane * N2 + part * 2 * ROW_LINES, (plane + 1) * N2);
  if (!exists || leads == inverse) rows.count = 0;
  if (inverse) {
    inverse_rows(rows, row_roots, tile);
  } else {
    forward_rows(rows, row_roots, tile);
  }
  BARRIER();
  if (exists && leads && ITEM == 0) release(marks + plane * TILES + part, schedule.mark);
}

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS)
hartree_planes_forward(GLOBAL Real* real, GLOBAL Complex* spectrum,
                       GLOBAL const Complex* __restrict row_roots,
                       GLOBAL const Complex* __restrict column_roots,
                       GLOBAL const Reach* __restrict reach, GLOBAL unsigned* tickets,
                       GLOBAL unsigned* marks, const Schedule schedule) {
  LOCAL Complex tile[TILE_POINTS];
  LOCAL unsigned ticket;
  transform_planes(false, real, spectrum, row_roots, column_roots, reach, tickets, marks, schedule,
                   tile, &ticket);
}

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS)
hartree_planes_inverse(GLOBAL Real* real, GLOBAL Complex* spectrum,
                       GLOBAL const Complex* __restrict row_roots,
                       GLOBAL const Complex* __restrict column_roots,
                       GLOBAL const Reach* __restrict reach, GLOBAL unsigned* tickets,
                       GLOBAL unsigned* marks, const Schedule schedule) {
  LOCAL Complex tile[TILE_POINTS];
  LOCAL unsigned ticket;
  transform_planes(true, real, spectrum, row_roots, column_roots, reach, tickets, marks, schedule,
                   tile, &ticket);
}
