// Any chain of STRAIN, BRUVAIS, MXDEFM and TKEMY, column by column. A closure's results stay on the
// stack until all the column's inputs are read, so TKEMY may work in place.
#include "workloads/turbulence/cpu/chain.hpp"

#include <algorithm>

#include "workloads/cpu_vectors.hpp"
#include "workloads/turbulence/cpu/strain.hpp"

namespace crosskern::cpu_kernels {
namespace {

// NOLINTBEGIN(readability-static-definition-in-anonymous-namespace): FORMULA forces inlining

struct Results {
  // The padding keeps the arrays from sharing cache sets.
  using Levels = float[MOST_LEVELS + 80];

  Levels horizontal_deformation, vertical_deformation, buoyancy, richardson;
  Levels horizontal_momentum, vertical_momentum, vertical_scalar, vertical_tke, horizontal_tracer;
  Levels speed, time, rate, ratio, settled_momentum, settled_scalar, momentum, scalar;
  Levels production, dissipation, tendency;
  Levels clear_buoyancy, temperature, saturation, excess;
  StrainWalk walk;
};

/// The column that is being computed.
struct Place {
  const ChainPlan& plan;
  const float* levels;
  const Arrays& arrays;
  Signed64 column;
  Signed64 cell;
  Site site;
  int top;            // The end of the active levels
  bool follows_west;  // The column to the west was the last to be computed

  [[nodiscard]] const float* table(LevelQuantity quantity) const {
    return levels + quantity * plan.nz;
  }
};

/// With no closure to read them, STRAIN's and BRUVAIS' results go straight to their fields, which
/// overlap no input.
FORMULA bool writes_directly(const ChainPlan& plan) {
  return (plan.stages & (STAGE_HORIZONTAL | STAGE_MIXING | STAGE_TKEMY)) == 0;
}

#define CROSSKERN_TARGET(name) \
  (writes_directly(at.plan) && WRITES(at.plan, name) ? at.arrays.name + at.cell : out.name)

FORMULA void strain(const Place& at, bool is_full, Results& out) {
  const Arrays& in = at.arrays;
  const StrainWalk::Column column{
      in.u + at.cell,       in.v + at.cell, in.w + at.cell, in.metrics + at.column,
      in.lifts + at.column, at.levels,      at.plan.nz,     at.plan.nx};
  float* const horizontal = CROSSKERN_TARGET(horizontal_deformation);
  float* const vertical = CROSSKERN_TARGET(vertical_deformation);
  if (!at.follows_west) out.walk.start(column, is_full);
  if (is_full) return out.walk.step<true>(column, horizontal, vertical);
  out.walk.step<false>(column, horizontal, vertical);
}

FORMULA void simple_bruvais(const Place& at, float* buoyancy) {
  const bool is_humid = at.plan.moisture > 0;
  const float* const theta = at.arrays.theta + at.cell;
  const float* const vapour = is_humid ? at.arrays.vapour + at.cell : theta;
  const float* const gravity = at.table(LEVEL_GRAVITY);
  const float weight = is_humid ? 0.61F : 0.0F;
  const float jacobian = at.site.jacobian;
  for_levels(at.site.first_level, at.top, [&](long k) CROSSKERN_INLINED {
    buoyancy[k] = simple_buoyancy(theta + k, vapour + k, weight, gravity[k], jacobian);
  });
}

FORMULA Air air_on(const Place& at, long level) { return air_at(&at.arrays, at.cell + level); }

/// A NaN counts as cloud.
FORMULA bool has_cloud(const Place& at) {
  const float* const water = air_on(at, 0).cloud_water;
  const int first = at.site.first_level;
  const auto count = [&](long k)
                         CROSSKERN_INLINED { return is_not_positive(water[k]) ? 0.0F : 1.0F; };
  Lanes counts{};
  for (long k = first; at.top - first < lanes && k < at.top; ++k) counts[0] += count(k);
  for (long next = first; at.top - first >= lanes && next < at.top; next += lanes) {
    const long start = std::min<long>(next, at.top - lanes);
    for_lanes<lanes>([&](int lane) CROSSKERN_INLINED { counts[lane] += count(start + lane); });
  }
  return sum_of(counts) > 0;
}

/// moist_buoyancy() where the air is saturated. It leaves the other cells as they are, and finds
/// each level's saturation once, where that formula takes three for each cell.
FORMULA void saturated_bruvais(const Place& at, const float* clear, float* buoyancy, Results& out) {
  const int nz = at.plan.nz;
  const int first = at.site.first_level;
  const float* const gravity = at.table(LEVEL_GRAVITY);
  const float per_jacobian = 1 / at.site.jacobian;
  Streams::prefetch(at.arrays.exner, at.cell, nz);
  Streams::prefetch(at.arrays.base_exner, at.cell, nz);
  for_levels(first - 1, nz, [&](long k) CROSSKERN_INLINED {
    out.temperature[k] = temperature_at(air_on(at, k), 0);
  });
  IceLevels ice{.frozen = at.plan.seeks_ice ? first - 1 : nz, .unknown = nz};
  for (; ice.frozen < nz && !freezes(out.temperature[ice.frozen]); ++ice.frozen) {
    if (is_nan(out.temperature[ice.frozen])) ice.unknown = std::min(ice.unknown, ice.frozen);
  }
  const int frozen = ice.frozen;
  for_levels(first - 1, nz, [&](long k) CROSSKERN_INLINED {
    out.saturation[k] = saturation_at(air_on(at, k), 0, static_cast<int>(k) >= frozen);
  });

  const bool has_cloud_water = at.plan.moisture == 3;
  if (!has_cloud_water) {
    for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
      out.excess[k] = air_on(at, k).vapour[0] / out.saturation[k] - 0.999F;
    });
  }
  const float* const excess = has_cloud_water ? air_on(at, 0).cloud_water : out.excess;
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    const Air air = air_on(at, k);
    const float heat_over_t =
        (static_cast<int>(k) >= frozen ? 2.834e6F : 2.5e6F) / out.temperature[k];
    const float latent = heat_over_t * out.saturation[k] * (1.0F / 287.0F);
    const float share = (1.0F + latent) / (1.0F + 287.0F / 461.0F / 1004.0F * heat_over_t * latent);
    const float drying = out.saturation[k + 1] - out.saturation[k - 1];
    const float warming = (air.theta[1] - air.theta[-1]) / air.theta[0];
    const float saturated = gravity[k] * per_jacobian *
                            (share * (warming + heat_over_t * (1.0F / 1004.0F) * drying) -
                             (air.total_water[1] - air.total_water[-1]));
    // An excess that is NaN is itself the result.
    const float unsaturated = is_nan(excess[k]) ? excess[k] : clear[k];
    buoyancy[k] = excess[k] > 0 ? saturated : unsaturated;
  });

  // The lowest frozen level, and those below it but above a NaN, have rules of their own.
  for (int k = std::max(std::min(ice.unknown, frozen), first); k <= frozen && k < at.top; ++k) {
    buoyancy[k] =
        moist_buoyancy(air_on(at, k), at.plan.moisture, k, ice, gravity[k] * per_jacobian, 1);
  }
}

FORMULA void moist_bruvais(const Place& at, float* buoyancy, Results& out) {
  const int first = at.site.first_level;
  const int moisture = at.plan.moisture;
  const bool may_saturate = moisture == 3 ? has_cloud(at) : moisture >= 2;

  float* const clear = may_saturate ? out.clear_buoyancy : buoyancy;
  const float* const gravity = at.table(LEVEL_GRAVITY);
  const float per_jacobian = 1 / at.site.jacobian;
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    constexpr int vapour_only = 1;
    clear[k] = moist_buoyancy(air_on(at, k), vapour_only, 0, {}, gravity[k] * per_jacobian, 1);
  });
  if (may_saturate) saturated_bruvais(at, clear, buoyancy, out);
}

FORMULA void horizontal_mxdefm(const Place& at, Site site, float* coefficient, const Results& out) {
  const float* const density = at.arrays.density + at.cell;
  const Column column = site_column(site);
  for_levels(at.site.first_level, at.top, [&](long k) CROSSKERN_INLINED {
    coefficient[k] = horizontal_coefficient(column, out.horizontal_deformation[k], density[k]);
  });
}

template <bool is_isotropic>
FORMULA void mxdefm(const Place& at, Results& out) {
  const float* const density = at.arrays.density + at.cell;
  const float* const length2 = at.table(LEVEL_LENGTH2);
  const float* const centre = at.table(LEVEL_CENTRE);
  const Column column = site_column(at.site);
  const Ratio ratio = at.plan.ratio;
  for_levels(at.site.first_level, at.top, [&](long k) CROSSKERN_INLINED {
    const Mixing cell =
        mixing(is_isotropic, ratio, column, {length2[k], centre[k]}, out.horizontal_deformation[k],
               density[k], out.vertical_deformation[k], out.buoyancy[k]);
    out.horizontal_momentum[k] = cell.horizontal_momentum;
    out.vertical_momentum[k] = cell.vertical_momentum;
    out.vertical_scalar[k] = cell.vertical_scalar;
    out.richardson[k] = cell.richardson;
  });
}

/// The sums read up to a vector past the active levels.
FORMULA float find_outer_length(const Place& at, const float* speed, float ground) {
  const float* const centre = at.table(LEVEL_CENTRE);
  const float* const thickness = at.table(LEVEL_THICKNESS);
  Lanes weights{};
  Lanes weighted_heights{};
  for (long first = at.site.first_level; first < at.top; first += lanes) {
    const int count = at.top - static_cast<int>(first);
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) {
      const float product = speed[first + lane] * thickness[first + lane];
      const float weight = lane < count ? product : 0.0F;
      weights[lane] += weight;
      weighted_heights[lane] += weight * (centre[first + lane] - ground);
    }
  }
  return outer_length(sum_of(weighted_heights), sum_of(weights), at.site.jacobian);
}

FORMULA void tkemy(const Place& at, const float* shear, const float* buoyancy, Results& out) {
  const ChainPlan& plan = at.plan;
  const int first = at.site.first_level;
  const float* const tke = at.arrays.tke + at.cell;
  const float* const density = at.arrays.density + at.cell;
  const float* const centre = at.table(LEVEL_CENTRE);
  const float ground = at.table(LEVEL_FACE)[first - 1];
  const float jacobian = at.site.jacobian;

  for_levels(first, at.top,
             [&](long k) CROSSKERN_INLINED { out.speed[k] = turbulent_speed(tke[k]); });
  const float outer = find_outer_length(at, out.speed, ground);
  // Each loop is short enough for the processor to overlap the divisions of its vectors.
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    const Stability settled = equilibrium(shear[k], buoyancy[k]);
    out.settled_momentum[k] = settled.momentum;
    out.settled_scalar[k] = settled.scalar;
  });
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    const TimeScale scale =
        time_scale(out.speed[k], buoyancy[k], (centre[k] - ground) * jacobian, outer);
    out.time[k] = scale.time;
    out.rate[k] = scale.rate;
  });
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    out.ratio[k] = growth_ratio(tke[k], shear[k], buoyancy[k], out.time[k],
                                {out.settled_momentum[k], out.settled_scalar[k]});
  });
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    const Stability stable = stability(
        shear[k], buoyancy[k], {out.settled_momentum[k], out.settled_scalar[k]}, out.ratio[k]);
    out.momentum[k] = stable.momentum;
    out.scalar[k] = stable.scalar;
  });
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    const Turbulence cell =
        turbulence(out.speed[k], shear[k], buoyancy[k], density[k], {out.time[k], out.rate[k]},
                   {out.momentum[k], out.scalar[k]});
    out.vertical_momentum[k] = cell.vertical_momentum;
    out.vertical_scalar[k] = cell.vertical_scalar;
    out.vertical_tke[k] = cell.vertical_tke;
    out.production[k] = cell.production;
    out.dissipation[k] = cell.dissipation;
  });
  if (!WRITES(plan, tendency)) return;
  float* const tendency = at.arrays.tendency + at.cell;
  const float lowest = tendency[first];
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED {
    out.tendency[k] = tendency[k] + out.production[k] - out.dissipation[k];
  });
  for_levels(first, at.top, [&](long k) CROSSKERN_INLINED { tendency[k] = out.tendency[k]; });
  if (plan.grounded) tendency[first] = lowest + out.production[first + 1] - out.dissipation[first];
}

FORMULA void compute(const Place& at, Results& out) {
  const int stages = at.plan.stages;
  const bool is_full = (stages & STAGE_FULL) != 0;
  if (stages & STAGE_STRAIN) strain(at, is_full, out);
  if (stages & STAGE_BRUVAIS) {
    float* const buoyancy = CROSSKERN_TARGET(buoyancy);
    (stages & STAGE_MOIST) ? moist_bruvais(at, buoyancy, out) : simple_bruvais(at, buoyancy);
    buoyancy[at.site.first_level - 1] = buoyancy[at.site.first_level];
    buoyancy[at.top] = buoyancy[at.top - 1];
  }
  if (stages & STAGE_HORIZONTAL) horizontal_mxdefm(at, at.site, out.horizontal_momentum, out);
  if (WRITES(at.plan, horizontal_tracer))
    horizontal_mxdefm(at, at.arrays.tracer_sites[at.column], out.horizontal_tracer, out);
  if (stages & STAGE_MIXING) is_full ? mxdefm<true>(at, out) : mxdefm<false>(at, out);
  if (stages & STAGE_TKEMY) {
    const bool is_alone = stages == STAGE_TKEMY;
    tkemy(at, is_alone ? at.arrays.vertical_deformation + at.cell : out.vertical_deformation,
          is_alone ? at.arrays.buoyancy + at.cell : out.buoyancy, out);
  }
}

FORMULA void store(const Place& at, bool is_active, const Results& out) {
  const ChainPlan& plan = at.plan;
  const auto put = [&](float* field, const float* values, int begin, int end) CROSSKERN_INLINED {
    float* const to = field + at.cell;
    if (!is_active) begin = end = 0;
    if (!writes_directly(plan)) {
      for_levels(begin, end, [&](long k) CROSSKERN_INLINED { to[k] = values[k]; });
    }
    if (!plan.fills) return;
    std::fill(to, to + begin, plan.fill);
    std::fill(to + end, to + plan.nz, plan.fill);
  };
#define CROSSKERN_PUT(name, begin, end) \
  if (WRITES(plan, name)) put(at.arrays.name, out.name, begin, end)
  const int first = at.site.first_level;
  CROSSKERN_PUT(horizontal_deformation, 1, at.top);
  CROSSKERN_PUT(vertical_deformation, 1, at.top);
  CROSSKERN_PUT(buoyancy, first - 1, plan.nz);
  CROSSKERN_PUT(richardson, first, at.top);
  CROSSKERN_PUT(horizontal_momentum, first, at.top);
  CROSSKERN_PUT(vertical_momentum, first, at.top);
  CROSSKERN_PUT(vertical_scalar, first, at.top);
  CROSSKERN_PUT(vertical_tke, first, at.top);
  CROSSKERN_PUT(horizontal_tracer, first, at.top);
}

/// The fields to prefetch, without those that are absent, or are read in clouds alone. A stencil's
/// newest row is the one north of the column.
FORMULA Streams streams_of(const ChainPlan& plan, const Arrays& arrays) {
  Streams streams;
  const auto add = [&](const void* field, Slot slot) {
    const bool is_wind = slot == slot_u || slot == slot_w;
    const bool is_pressure = slot == slot_exner || slot == slot_base_exner;
    if (field == nullptr || slot < slot_u || is_pressure) return;
    streams.add(static_cast<const float*>(field) + (is_wind ? plan.nx * plan.nz : 0));
  };
#define CROSSKERN_ADD(type, name) add(arrays.name, slot_##name);
  ALL_ARRAYS(CROSSKERN_ADD)
  return streams;
}

// On x86, GCC otherwise leaves STRAIN's long sums one after the other, which takes 6% longer on a
// Xeon. Before version 12, this attribute would drop the file's other options.
#if defined(CROSSKERN_WIDE_VECTORS) && __GNUC__ >= 12 && !defined(__clang__)
#define CROSSKERN_INTERLEAVED __attribute__((optimize("schedule-insns", "sched-pressure")))
#else
#define CROSSKERN_INTERLEAVED
#endif

// NOLINTNEXTLINE(readability-non-const-parameter): they are written through `arrays`
CROSSKERN_VECTORISED CROSSKERN_INTERLEAVED void run_tile(CROSSKERN_PARAMETERS) {
  const Arrays arrays{ALL_ARRAYS(AS_WHOLE)};
  const auto tile = static_cast<int>(group.index.x);
  const int tile_x = tile % plan.tiles_in_row * plan.tile_columns;
  const int tile_y = plan.begin_row + tile / plan.tiles_in_row * plan.tile_rows;
  const bool has_sites = (plan.stages & ~(STAGE_STRAIN | STAGE_FULL)) != 0;
  Results out;
  std::fill_n(out.speed, plan.nz + lanes, 0.0F);  // TKEMY's sums read past the active levels.
  const Streams streams = streams_of(plan, arrays);
  for (int y = tile_y; y < std::min(tile_y + plan.tile_rows, plan.end_row); ++y) {
    for (int x = tile_x; x < std::min(tile_x + plan.tile_columns, plan.nx); ++x) {
      const Signed64 column = Signed64{y} * plan.nx + x;
      const Site site = has_sites ? arrays.sites[column] : Site{};
      const Place at{plan,
                     levels,
                     arrays,
                     column,
                     column * plan.nz,
                     site,
                     plan.nz - 1,
                     x > std::max(tile_x, plan.begin_x)};
      const bool is_active =
          x >= plan.begin_x && x < plan.end_x && y >= plan.begin_y && y < plan.end_y;
      streams.prefetch(at.cell, plan.nz);
      if (is_active) compute(at, out);
      if (plan.fills || !writes_directly(plan)) store(at, is_active, out);
    }
  }
}

// NOLINTEND(readability-static-definition-in-anonymous-namespace)

}  // namespace

std::vector<HostKernel> chain() { return {{"chain", run_tile}}; }

}  // namespace crosskern::cpu_kernels
