// What both kernels of a chain do for one cell, and for the columns that are not active.

#ifndef CROSSKERN_MOST_REGISTERS
#define CROSSKERN_MOST_REGISTERS 80
#endif

#define OUTER_LOOP _Pragma("unroll 1")

// The values that depend on the level alone, which a walk keeps in registers.
typedef struct {
  WindWeights wind;
  LiftWeights lift;
  float gravity;
  Level heights;
} Constants;

// What TKEMY needs of a cell's whole column.
typedef struct __attribute__((aligned(8))) {
  float outer_length, ground;
} Scales;

typedef struct {
  float horizontal_deformation, vertical_deformation, buoyancy, richardson;
  float horizontal_momentum, vertical_momentum, vertical_scalar, vertical_tke, horizontal_tracer;
  float production, dissipation;
} Results;

FORMULA Constants constants_of(GLOBAL const float* levels, int level, int nz) {
  GLOBAL const float* const table = levels + level;
  const Constants constants = {wind_weights(table, nz),
                               lift_weights(table, nz),
                               table[LEVEL_GRAVITY * nz],
                               {table[LEVEL_LENGTH2 * nz], table[LEVEL_CENTRE * nz]}};
  return constants;
}

FORMULA void deform(Gradients gradients, Results* out) {
  const Deformation deformation =
      HAS(STAGE_FULL) ? full_deformation(gradients) : split_deformation(gradients);
  out->horizontal_deformation = deformation.horizontal;
  out->vertical_deformation = deformation.vertical;
}

// MXDEFM, on what `out` holds so far.
FORMULA void mix_cell(Ratio ratio, Level heights, Site site, float density, Results* out) {
  if (HAS(STAGE_MIXING)) {
    const Mixing mix =
        mixing(HAS(STAGE_FULL), ratio, site_column(site), heights, out->horizontal_deformation,
               density, out->vertical_deformation, out->buoyancy);
    out->horizontal_momentum = mix.horizontal_momentum;
    out->vertical_momentum = mix.vertical_momentum;
    out->vertical_scalar = mix.vertical_scalar;
    out->richardson = mix.richardson;
  }
  if (HAS(STAGE_HORIZONTAL)) {
    out->horizontal_momentum =
        horizontal_coefficient(site_column(site), out->horizontal_deformation, density);
  }
}

// The tracers' coefficient is MXDEFM's horizontal one, from a site with a lower floor.
FORMULA void mix_tracer(Site tracer_site, float density, Results* out) {
  out->horizontal_tracer =
      horizontal_coefficient(site_column(tracer_site), out->horizontal_deformation, density);
}

// TKEMY, on what `out` holds so far.
FORMULA void close_cell(Scales scales, Level heights, Site site, float density, float tke,
                        Results* out) {
  const float height = (heights.height - scales.ground) * site.jacobian;
  const Turbulence closure = mellor_yamada(tke, out->vertical_deformation, out->buoyancy, density,
                                           height, scales.outer_length);
  out->vertical_momentum = closure.vertical_momentum;
  out->vertical_scalar = closure.vertical_scalar;
  out->vertical_tke = closure.vertical_tke;
  out->production = closure.production;
  out->dissipation = closure.dissipation;
}

// Fills the columns of row `y` that are not active. The row starts at cell `start` of `arrays`.
FORMULA void fill_row(const ChainPlan* plan, const Arrays* arrays, Signed64 start, int y) {
  const bool is_active = y >= plan->begin_y && y < plan->end_y;
  const int skipped = is_active ? (plan->end_x - plan->begin_x) * plan->nz : 0;
  OUTER_LOOP for (int at = ITEM; at < plan->nx * plan->nz - skipped; at += ITEMS) {
    const int cell = at < plan->begin_x * plan->nz ? at : at + skipped;
#define FILL(name) \
  if (WRITES(*plan, name)) (arrays->name + start)[cell] = plan->fill
    EACH_COEFFICIENT(FILL);
    EACH_DEFORMATION(FILL);
    if (HAS(STAGE_BRUVAIS)) FILL(buoyancy);
  }
}

// Moves a kernel's parameter on to the column `corner` of the whole array.
#define TO_CORNER(type, name) \
  name += (sizeof(type) == sizeof(float) ? corner * plan.nz : corner) - plan.origin[slot_##name];
