// The squared buoyancy frequency of one cell (BRUVAIS). It needs
// workloads/turbulence/formulas/mxdefm.h.
//
// Pointers are those of the cell. `gravity` is g over the height between the levels beside it.

// The result is a small difference of these, so they are rounded as BRAMS rounds them.
FORMULA float virtual_temperature(float theta, float vapour, float vapour_weight) {
  return ROUNDED_PRODUCT(theta, 1.0f + ROUNDED_PRODUCT(vapour_weight, vapour));
}

// In dry air the weight is 0, and `vapour` any finite field.
FORMULA float simple_buoyancy(IN_FIELD const float* theta, IN_FIELD const float* vapour,
                              float vapour_weight, float gravity, float jacobian) {
  const float rise = virtual_temperature(theta[1], vapour[1], vapour_weight) -
                     virtual_temperature(theta[-1], vapour[-1], vapour_weight);
  const float own = virtual_temperature(theta[0], vapour[0], vapour_weight);
  return ROUNDED_PRODUCT(gravity * rise, normal_inverse(own * jacobian));
}

typedef struct {
  IN_FIELD const float *theta, *vapour, *total_water, *cloud_water, *exner, *base_exner;
} Air;

FORMULA float exner_at(Air air, int step) {
  return (air.exner[step] + air.base_exner[step]) / 1004.0f;
}

FORMULA float temperature_at(Air air, int step) {
  return ROUNDED_PRODUCT(air.theta[step], exner_at(air, step));
}

FORMULA bool freezes(float temperature) {
  return temperature <= 253.16f && is_comparable(temperature);
}

// Levels of a column, from 0. Each is nz if there is none, or if no ice is sought.
typedef struct {
  int frozen;   // The lowest that freezes
  int unknown;  // The lowest whose temperature is NaN
} IceLevels;

FORMULA float saturation_at(Air air, int step, bool ice) {
  const float pressure = 1e5f * POWER(exner_at(air, step), 1004.0f / 287.0f);
  const float x = at_least(temperature_at(air, step) - 273.15f, -80.0f);
  // The terms nearly cancel in cold air, where fusing them would show.
  float vapour = ice ? 2.152144e-13f : -3.704404e-14f;
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 1.306802e-10f : 2.564861e-12f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 3.566847e-8f : 6.936113e-9f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 5.743775e-6f : 2.031998e-6f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 5.992408e-4f : 2.995057e-4f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 4.158303e-2f : 2.641412e-2f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 1.875982f : 1.430341f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 50.27041f : 44.40316f);
  vapour = ROUNDED_PRODUCT(vapour, x) + (ice ? 611.4327f : 610.5851f);
  return 0.622f * vapour / (pressure - vapour);
}

// The moisture level is at least 1. A NaN that decides between two formulas is itself the result.
FORMULA float moist_buoyancy(Air air, int moisture, int level, IceLevels levels, float gravity,
                             float jacobian) {
  const bool ice = level >= levels.frozen;
  const float gamma = gravity / jacobian;
  if (moisture == 3 ? !is_not_positive(air.cloud_water[0]) : moisture >= 2) {
    const float saturation = saturation_at(air, 0, ice);
    const float excess = moisture == 3 ? air.cloud_water[0] : air.vapour[0] / saturation - 0.999f;
    if (!is_not_positive(excess)) {
      if (is_nan(excess)) return excess;
      if (level >= levels.unknown && !ice) return temperature_at(air, levels.unknown - level);
      const float heat = ice ? 2.834e6f : 2.5e6f;
      const float heat_over_t = heat / temperature_at(air, 0);
      const float latent = heat_over_t * saturation * (1.0f / 287.0f);
      const float share =
          (1.0f + latent) / (1.0f + 287.0f / 461.0f / 1004.0f * heat_over_t * latent);
      const float drying =
          saturation_at(air, 1, level + 1 >= levels.frozen) - saturation_at(air, -1, ice);
      const float warming = (air.theta[1] - air.theta[-1]) / air.theta[0];
      return gamma * (share * (warming + heat_over_t * (1.0f / 1004.0f) * drying) -
                      (air.total_water[1] - air.total_water[-1]));
    }
  }
  const float loading =
      (air.total_water[1] - air.vapour[1]) - (air.total_water[-1] - air.vapour[-1]);
  return simple_buoyancy(air.theta, air.vapour, 0.61f, gravity, jacobian) - gamma * loading;
}
