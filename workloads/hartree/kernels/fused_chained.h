// The first two axes in one launch, so that a plane stays in the device's cache between them.
//
// The groups of the axis that comes first lead, and those of the other follow `lag` planes behind.
// A leader marks its tile as done, and a follower waits for all the marks of its plane. Groups take
// their work in the order in which they start, so one only ever waits for groups that are running.

#define TILES (ROW_TILES + COLUMN_TILES)

// The first of the marks counts the tickets, and is 0 before and after. Every group passes through
// both axes, idle in one, since PoCL miscompiles barriers that lie on two branches.
FORMULA void transform_planes(bool inverse, GLOBAL Real* real, GLOBAL Complex* spectrum,
                              GLOBAL Complex* nyquist, GLOBAL const Complex* roots,
                              GLOBAL const Reach* reach, GLOBAL unsigned* marks, Schedule schedule,
                              IN_LOCAL Complex* tile, IN_LOCAL unsigned* ticket) {
  if (ITEM == GROUP_SIZE - 1) {
    *ticket = ATOMIC_INC(marks);
    if (*ticket + 1 == (schedule.planes + schedule.lag) * TILES) *marks = 0;
  }
  const unsigned coming = (unsigned)GROUP / TILES + schedule.ahead;
  if (schedule.ahead > 0 && coming < schedule.planes) {
    fetch_plane(inverse, PLANE(coming), reach, (unsigned)GROUP % TILES, TILES);
  }
  BARRIER();

  const unsigned leaders = inverse ? COLUMN_TILES : ROW_TILES;
  const bool leads = *ticket % TILES < leaders;
  const unsigned part = *ticket % TILES - (leads ? 0 : leaders);
  const unsigned index = *ticket / TILES - (leads ? 0 : schedule.lag);
  const bool exists = index < schedule.planes;
  GLOBAL unsigned* const own_marks = marks + 1 + (Unsigned64)(exists ? index : 0) * TILES;
#pragma unroll 1
  for (unsigned at = ITEM; exists && !leads && at < leaders; at += GROUP_SIZE) {
    while (acquired(own_marks + at) != schedule.mark) {
    }
  }
  BARRIER();

  const Plane plane = PLANE(exists ? index : 0);
  transform_columns(inverse, plane, exists && leads == inverse ? part : COLUMN_TILES, roots + N1,
                    reach, tile);
  const Rows rows = rows_of(plane, exists && leads != inverse ? part : ROW_TILES);
  if (inverse) {
    inverse_rows(rows, roots, tile);
  } else {
    forward_rows(rows, roots, tile);
  }
  BARRIER();
  if (exists && leads && ITEM == 0) release(own_marks + part, schedule.mark);
}

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS) hartree_chained_forward(PLANE_PARAMETERS) {
  DECLARE_TILE;
  LOCAL unsigned ticket;
  await_previous_kernel();
  transform_planes(false, real, spectrum, nyquist, roots, reach, marks, schedule, tile, &ticket);
}

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS) hartree_chained_inverse(PLANE_PARAMETERS) {
  DECLARE_TILE;
  LOCAL unsigned ticket;
  await_previous_kernel();
  WRITE_TOTALS();
  transform_planes(true, real, spectrum, nyquist, roots, reach, marks, schedule, tile, &ticket);
}
