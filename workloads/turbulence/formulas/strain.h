// The squared deformations of one cell (STRAIN). It needs workloads/dialect.h.
//
// The slope correction of a gradient is linear in each of its two columns, so each column is
// reduced once to a Wind, and a walk northward carries what the next row needs in CarriedWinds.
// Every sum has one way to fuse, so that a cell's bits do not depend on where its walk began.

// The number of neighbouring cells of one level that an item takes at once. They share the winds
// between them.
#ifndef WALK_WIDTH
#define WALK_WIDTH 1
#endif

typedef struct __attribute__((aligned(8))) {
  float jacobian, inverse;
} Face;

// A scale is an inverse spacing over the Jacobian.
typedef struct __attribute__((aligned(16))) {
  float scale_x, slope_x, scale_y, slope_y;
} Point;

typedef struct {
  Face east, north;
  Point edge, centre;
} Metrics;

// The metrics for w, which only the full deformation needs.
typedef struct {
  Point faces;  // x on the east face, y on the north one
  Face centre;
  Face unused;
} Lift;

// Weights of a level's value and of its steps to the levels beside it. Steps, unlike values, lose
// no digits in thin layers.
typedef struct {
  float tilt_own, tilt_up, tilt_down, shear_up, shear_down;
} WindWeights;

// The weights for w, summed over a cell's two faces. They hold the rules at the ground and the lid.
typedef struct {
  float flux_own, flux_below, tilt_own, tilt_up, tilt_down, tilt_lower, shear_down;
} LiftWeights;

typedef struct {
  float flux;   // The wind times its Jacobian
  float tilt;   // This column's part of what a slope multiplies
  float shear;  // The vertical derivative; for u and v, summed over the cell's two faces
} Wind;

typedef struct {
  Wind u[WALK_WIDTH + 1];  // In the coming row, from the west face on
  Wind v[WALK_WIDTH];      // In the last row
  float edges[WALK_WIDTH];
} CarriedWinds;

typedef struct {
  Wind w[WALK_WIDTH];  // In the coming row
  float gradient[WALK_WIDTH];
} CarriedLift;

// The last three are sums over four neighbouring points.
typedef struct {
  float xx, yy, zz, xy, xz, yz;
} Gradients;

typedef struct {
  float horizontal, vertical;
} Deformation;

// The westernmost cell of a walk, as indices into fields and into tables.
typedef struct {
  int cell, column;
  int nz, nx;
} Position;

// What a walk reads in one row. Each pointer is that of its westernmost cell or column, in that row
// or in the next to the north.
typedef struct {
  IN_FIELD const float *north_u, *v;
  IN_FIELD const Metrics *metrics, *north_metrics;
  int nz;
} WindRows;

typedef struct {
  IN_FIELD const float *w, *north_w;
  IN_FIELD const Lift *lifts, *north_lifts;
  int nz;
} LiftRows;

// NVIDIA's OpenCL copies a struct byte by byte if it goes straight from memory into an argument.
FORMULA Wind wind_at(IN_FIELD const float* wind, WindWeights weights, IN_FIELD const Face* face) {
  const float own = wind[0], up = wind[1] - own, down = own - wind[-1];
  const float shear = ROUNDED_PRODUCT(weights.shear_up, up) + weights.shear_down * down;
  const Wind result = {
      ROUNDED_PRODUCT(own, face->jacobian),
      ROUNDED_PRODUCT(weights.tilt_own, own) + weights.tilt_up * up + weights.tilt_down * down,
      ROUNDED_PRODUCT(shear, face->inverse)};
  return result;
}

// A step with no weight may reach outside the column, or above the lid.
FORMULA Wind lift_at(IN_FIELD const float* w, LiftWeights weights, IN_FIELD const Face* face) {
  const float own = w[0], below = w[-1], up = w[1] - own, down = own - below, lower = below - w[-2];
  const float sum = ROUNDED_PRODUCT(weights.flux_own, own) + weights.flux_below * below;
  const Wind result = {ROUNDED_PRODUCT(sum, face->jacobian),
                       ROUNDED_PRODUCT(weights.tilt_own, own) + weights.tilt_down * down +
                           weights.tilt_up * (weights.tilt_up != 0.0f ? up : 0.0f) +
                           weights.tilt_lower * (weights.tilt_lower != 0.0f ? lower : 0.0f),
                       ROUNDED_PRODUCT(down * weights.shear_down, face->inverse)};
  return result;
}

FORMULA float along_x(Wind low, Wind high, Point at) {
  return ROUNDED_PRODUCT(high.flux - low.flux, at.scale_x) + at.slope_x * (low.tilt + high.tilt);
}

FORMULA float along_y(Wind low, Wind high, Point at) {
  return ROUNDED_PRODUCT(high.flux - low.flux, at.scale_y) + at.slope_y * (low.tilt + high.tilt);
}

FORMULA Position north_of(Position position, int rows) {
  const Position moved = {position.cell + rows * position.nx * position.nz,
                          position.column + rows * position.nx, position.nz, position.nx};
  return moved;
}

FORMULA Wind u_at(IN_FIELD const float* u, IN_FIELD const Metrics* metrics, Position position,
                  int x, WindWeights weights) {
  return wind_at(u + (position.cell + x * position.nz), weights,
                 &(metrics + position.column)[x].east);
}

FORMULA Wind w_at(IN_FIELD const float* w, IN_FIELD const Lift* lifts, Position position, int x,
                  LiftWeights weights) {
  return lift_at(w + (position.cell + x * position.nz), weights,
                 &(lifts + position.column)[x].centre);
}

// Gives the gradients of a row's cells, and moves `carried` on by one row. Whatever `carried` held,
// they are right from the third row on.
FORMULA void row_gradients(CarriedWinds* carried, WindRows rows, WindWeights weights,
                           Gradients* gradients) {
  IN_FIELD const Metrics* const west = rows.metrics - 1;
  Wind next_u[WALK_WIDTH + 1], own_v[WALK_WIDTH + 2];
  float edge[WALK_WIDTH + 1];
  EACH(at, WALK_WIDTH + 1)
  next_u[at] =
      wind_at(rows.north_u + (at - 1) * rows.nz, weights, &rows.north_metrics[at - 1].east);
  EACH(at, WALK_WIDTH + 2)
  own_v[at] = wind_at(rows.v + (at - 1) * rows.nz, weights, &west[at].north);
  EACH(at, WALK_WIDTH + 1) {
    const Point point = west[at].edge;
    edge[at] =
        along_x(own_v[at], own_v[at + 1], point) + along_y(carried->u[at], next_u[at], point);
  }
  EACH(at, WALK_WIDTH) {
    const Point centre = west[at + 1].centre;
    const float edges = edge[at] + edge[at + 1];
    const Gradients result = {along_x(carried->u[at], carried->u[at + 1], centre),
                              along_y(carried->v[at], own_v[at + 1], centre),
                              0.0f,
                              edges + carried->edges[at],
                              carried->u[at].shear + carried->u[at + 1].shear,
                              carried->v[at].shear + own_v[at + 1].shear};
    gradients[at] = result;
    carried->v[at] = own_v[at + 1];
    carried->edges[at] = edges;
  }
  EACH(at, WALK_WIDTH + 1) carried->u[at] = next_u[at];
}

FORMULA void next_gradients(CarriedWinds* carried, IN_FIELD const float* u, IN_FIELD const float* v,
                            IN_FIELD const Metrics* metrics, Position position, WindWeights weights,
                            Gradients* gradients) {
  const Position north = north_of(position, 1);
  const WindRows rows = {u + north.cell, v + position.cell, metrics + position.column,
                         metrics + north.column, position.nz};
  row_gradients(carried, rows, weights, gradients);
}

FORMULA void start_winds(CarriedWinds* carried, IN_FIELD const float* u, IN_FIELD const float* v,
                         IN_FIELD const Metrics* metrics, Position position, WindWeights weights) {
  const Position south = north_of(position, -1);
  EACH(at, WALK_WIDTH + 1) carried->u[at] = u_at(u, metrics, south, at - 1, weights);
  EACH(at, WALK_WIDTH) {
    carried->v[at] = carried->u[at];  // These two reach no result.
    carried->edges[at] = 0.0f;
  }
  Gradients unused[WALK_WIDTH];
  next_gradients(carried, u, v, metrics, south, weights, unused);
}

FORMULA void start_lift(CarriedLift* carried, IN_FIELD const float* w, IN_FIELD const Lift* lifts,
                        Position position, LiftWeights weights) {
  const Position south = north_of(position, -1);
  EACH(at, WALK_WIDTH) {
    carried->w[at] = w_at(w, lifts, position, at, weights);
    const Point faces = lifts[south.column + at].faces;
    carried->gradient[at] = along_y(w_at(w, lifts, south, at, weights), carried->w[at], faces);
  }
}

// Adds the gradients of w, and moves `carried` on by one row, as row_gradients() does.
FORMULA void add_row_lift(CarriedLift* carried, LiftRows rows, LiftWeights weights,
                          Gradients* gradients) {
  IN_FIELD const Lift* const own = rows.lifts;
  const Point west_faces = own[-1].faces;
  float west =
      along_x(lift_at(rows.w - rows.nz, weights, &own[-1].centre), carried->w[0], west_faces);
  EACH(at, WALK_WIDTH) {
    const Point faces = own[at].faces;
    const Wind beside = at + 1 < WALK_WIDTH ? carried->w[(at + 1) % WALK_WIDTH]
                                            : lift_at(rows.w + WALK_WIDTH * rows.nz, weights,
                                                      &own[WALK_WIDTH].centre);
    const Wind ahead = lift_at(rows.north_w + at * rows.nz, weights, &rows.north_lifts[at].centre);
    const float east = along_x(carried->w[at], beside, faces),
                north = along_y(carried->w[at], ahead, faces);
    gradients[at].xz += west + east;
    gradients[at].yz += carried->gradient[at] + north;
    gradients[at].zz = carried->w[at].shear;
    west = east;
    carried->w[at] = ahead;
    carried->gradient[at] = north;
  }
}

FORMULA void add_lift(CarriedLift* carried, IN_FIELD const float* w, IN_FIELD const Lift* lifts,
                      Position position, LiftWeights weights, Gradients* gradients) {
  const Position north = north_of(position, 1);
  const LiftRows rows = {w + position.cell, w + north.cell, lifts + position.column,
                         lifts + north.column, position.nz};
  add_row_lift(carried, rows, weights, gradients);
}

FORMULA Deformation split_deformation(Gradients g) {
  const Deformation result = {2.0f * (g.xx * g.xx + g.yy * g.yy) + 0.0625f * (g.xy * g.xy),
                              0.0625f * (g.xz * g.xz + g.yz * g.yz)};
  return result;
}

FORMULA Deformation full_deformation(Gradients g) {
  const float mean = 0.333333f * (g.xx + g.yy + g.zz);
  const float xx = g.xx - mean, yy = g.yy - mean, zz = g.zz - mean;
  const float total =
      2.0f * (xx * xx + yy * yy + zz * zz) + 0.0625f * (g.xy * g.xy + g.xz * g.xz + g.yz * g.yz);
  const Deformation result = {total, total};
  return result;
}
