// The Mellor-Yamada level 2.5 closure of one cell (TKEMY). It needs
// workloads/turbulence/formulas/mxdefm.h.
//
// Exact quotients and roots are most of the closure's cost. Its eleven quotients are brought over
// five common denominators, and the growing and the decaying branch share theirs.
//
// The mixing length vanishes with the TKE, but its ratio to the turbulent speed does not. The
// formulas work with that time, and so give their limits where the TKE is zero.

typedef struct {
  float vertical_momentum, vertical_scalar, vertical_tke;
  float production;  // With its factor of a half
  float dissipation;
} Turbulence;

typedef struct {
  float momentum, scalar;
} Stability;

typedef struct {
  float time;  // The mixing length over the turbulent speed
  float rate;  // 1 / time
} TimeScale;

// The root of twice the TKE. The exact factors bring a denormal TKE into close_root()'s range.
FORMULA float turbulent_speed(float tke) { return close_root(0x1p31f * tke) * 0x1p-15f; }

// The sums run over a column's active cells: of speed times thickness, and of that times height.
// The small term shows only where all speeds are so low that the result limits no mixing length.
FORMULA float outer_length(float weighted_heights, float weights, float jacobian) {
  return 0.1f * jacobian * (weighted_heights + 1e-25f) / (weights + 1e-25f);
}

// `height` is the true one over the ground, and `outer` the column's outer_length().
FORMULA TimeScale time_scale(float speed, float buoyancy, float height, float outer) {
  const float wall = 0.4f * height;
  const float frequency = close_root(at_least(buoyancy, 1e-20f));
  const float numerator = wall * outer;
  const float denominator =
      at_least(numerator * (frequency * (1.0f / 0.75f)), speed * (wall + outer));
  const float common = close_inverse(numerator * denominator);
  const TimeScale result = {numerator * (numerator * common), denominator * (denominator * common)};
  return result;
}

// The stability functions of turbulence that has settled: level 2.
FORMULA Stability equilibrium(float shear, float buoyancy) {
  const float r = at_most(buoyancy * close_inverse(at_least(shear, 1e-11f)), 0.190f);
  const float flux =
      at_most(0.6588f * (r + 0.1776f - close_root(r * (r - 0.3221f) + 0.03156f)), 0.16f);
  const float common =
      2.58286747f * (flux - 0.191232309f) * close_inverse((flux - 1.0f) * (flux - 0.223117196f));
  const Stability result = {common * 0.758964199f * (flux - 0.234067819f),
                            common * (flux - 0.223117196f)};
  return result;
}

// While turbulence grows, its energy over the settled one. While it decays, the squared time,
// negated.
FORMULA float growth_ratio(float tke, float shear, float buoyancy, float time, Stability level_2) {
  const float energy = 2.0f * tke;
  const float time2 = time * time;
  const float settled =
      at_least(16.6f * (time2 * energy) * (level_2.momentum * shear - level_2.scalar * buoyancy),
               2.0f * 5e-4f);
  const float growth = energy * close_inverse(settled);
  return settled > energy ? growth : -time2;
}

// The stability functions of level 2.5.
FORMULA Stability stability(float shear, float buoyancy, Stability level_2, float ratio) {
  const float decay = at_most(ratio, 0.0f);
  const float gm = -decay * shear, gh = decay * buoyancy;
  const float under_momentum = at_least(
      1.0f - (36.7188f - 187.4408515f * gh + 88.83949824f * gm) * gh + 5.0784f * gm, 1e-10f);
  const float under_scalar = at_least(1.0f - 30.5916f * gh, 1e-10f);
  const float over_both = close_inverse(under_momentum * under_scalar);
  const float momentum = (0.6992f - 9.33948672f * gh) * under_scalar * over_both;
  const float scalar = (0.74f - 4.0848f * gm * momentum) * (under_momentum * over_both);

  const float scaling = close_root(ratio - decay);
  const Stability result = {ratio > 0.0f ? scaling * level_2.momentum : momentum,
                            ratio > 0.0f ? scaling * level_2.scalar : scalar};
  return result;
}

FORMULA Turbulence turbulence(float speed, float shear, float buoyancy, float density,
                              TimeScale scale, Stability stable) {
  const float diffusion = scale.time * speed * speed;
  const Turbulence result = {
      diffusion * density * stable.momentum, diffusion * density * stable.scalar,
      diffusion * density * 0.2f,
      0.5f * diffusion * (stable.momentum * shear - stable.scalar * buoyancy),
      speed * at_least(speed, 1e-10f) * (scale.rate * (1.0f / 16.6f))};
  return result;
}

// Runs all the steps above on one cell. The CPU backend takes each step over the whole column
// instead.
FORMULA Turbulence mellor_yamada(float tke, float shear, float buoyancy, float density,
                                 float height, float outer) {
  const float speed = turbulent_speed(tke);
  const TimeScale scale = time_scale(speed, buoyancy, height, outer);
  const Stability level_2 = equilibrium(shear, buoyancy);
  const float ratio = growth_ratio(tke, shear, buoyancy, scale.time, level_2);
  const Stability stable = stability(shear, buoyancy, level_2, ratio);
  return turbulence(speed, shear, buoyancy, density, scale, stable);
}
