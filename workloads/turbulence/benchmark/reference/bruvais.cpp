#include "workloads/turbulence/benchmark/reference/column.hpp"

namespace crosskern::reference {
namespace {

constexpr float gravity = 9.8F;
constexpr double dry_constant = 287;
constexpr double vapour_constant = 461;
constexpr double heat_capacity = 1004;
constexpr float freezing = 253.16F;

/// The coefficients of the vapour pressure, highest first.
using Polynomial = std::array<float, 9>;
constexpr Polynomial over_liquid{-3.704404e-14F, 2.564861e-12F, 6.936113e-9F,
                                 2.031998e-6F,   2.995057e-4F,  2.641412e-2F,
                                 1.430341F,      44.40316F,     610.5851F};
constexpr Polynomial over_ice{2.152144e-13F, 1.306802e-10F, 3.566847e-8F,
                              5.743775e-6F,  5.992408e-4F,  4.158303e-2F,
                              1.875982F,     50.27041F,     611.4327F};

/// The terms cancel in cold air, so each end of the range goes through them alone.
Estimate vapour_pressure(const Polynomial& polynomial, const Estimate& celsius) {
  const auto at = [&](double x) {
    Estimate sum;
    for (const float coefficient : polynomial) sum = coefficient + x * sum;
    return sum;
  };
  return either(at(celsius.value), either(at(celsius.low), at(celsius.high)));
}

class Air {
 public:
  explicit Air(const Column& column)
      : column_{column},
        in_{column.inputs},
        level_{column.settings.moisture_level},
        moist_{column.settings.buoyancy == Buoyancy::moist} {}

  /// Each level at which rounding lets the ice begin, the true one first. Past the top is none.
  [[nodiscard]] std::vector<std::size_t> ice_levels() const {
    const auto none = column_.top + 1;
    if (!seeks_ice()) return {none};
    std::vector<std::size_t> levels{none};
    for (auto k = column_.lowest - 1; k < none; ++k) {
      const auto t = temperature(k);
      if (t.value <= freezing) levels.front() = std::min(levels.front(), k);
      if (t.low <= freezing) levels.push_back(k);
      if (t.high <= freezing) return levels.size() == 2 ? std::vector{k} : levels;
    }
    if (levels.size() > 1) levels.push_back(none);
    return levels;
  }

  [[nodiscard]] Estimate frequency(std::size_t k, std::size_t ice_level) const {
    const auto& heights = column_.grid.centre_heights;
    const auto gamma = gravity / ((Estimate{heights[k + 1]} - heights[k - 1]) *
                                  column_.grid.jacobian[column_.index]);
    return gamma * stability(k, ice_level);
  }

 private:
  [[nodiscard]] bool seeks_ice() const { return moist_ && level_ == 3 && column_.settings.ice; }
  [[nodiscard]] Estimate at(std::span<const float> field, std::size_t k) const {
    return column_.at(field, k);
  }
  [[nodiscard]] Estimate exner(std::size_t k) const {
    return (at(in_.exner_perturbation, k) + at(in_.base_exner, k)) / heat_capacity;
  }
  [[nodiscard]] Estimate temperature(std::size_t k) const {
    return at(in_.potential_temperature, k) * exner(k);
  }
  [[nodiscard]] Estimate virtual_theta(std::size_t k) const {
    const auto theta = at(in_.potential_temperature, k);
    return level_ == 0 ? theta : theta * (1 + 0.61F * at(in_.vapour, k));
  }
  [[nodiscard]] Estimate condensate(std::size_t k) const {
    return at(in_.total_water, k) - at(in_.vapour, k);
  }
  [[nodiscard]] Estimate saturation(std::size_t k, bool ice) const {
    const auto pressure = 1e5 * pow(exner(k), heat_capacity / dry_constant);
    const auto e =
        vapour_pressure(ice ? over_ice : over_liquid, max(-80, temperature(k) - 273.15F));
    return 0.622F * e / (pressure - e);
  }

  [[nodiscard]] Estimate stability(std::size_t k, std::size_t ice_level) const {
    const auto dry = (virtual_theta(k + 1) - virtual_theta(k - 1)) / virtual_theta(k);
    if (!moist_ || level_ == 0) return dry;
    const auto clear = dry - (condensate(k + 1) - condensate(k - 1));
    if (level_ == 1) return clear;
    if (level_ == 3) {
      const auto cloud = at(in_.cloud_water, k).value;
      if (std::isnan(cloud)) return not_a_number;
      return cloud > 0 ? saturated(k, ice_level) : clear;
    }
    return if_greater(at(in_.vapour, k) / saturation(k, false), 0.999F, saturated(k, ice_level),
                      clear);
  }

  [[nodiscard]] Estimate saturated(std::size_t k, std::size_t ice_level) const {
    const bool ice = k >= ice_level;
    // The ice might begin at any lower level whose temperature is not known.
    for (auto below = column_.lowest - 1; seeks_ice() && !ice && below < k; ++below) {
      if (std::isnan(temperature(below).value)) return not_a_number;
    }
    const Estimate latent = ice ? 2.834e6 : 2.5e6;
    const auto b1 = latent / dry_constant;
    const auto b2 =
        dry_constant / vapour_constant * square(latent) / (heat_capacity * dry_constant);
    const auto b3 = latent / heat_capacity;
    const auto t = temperature(k);
    const auto r = saturation(k, ice);
    const auto rise = saturation(k + 1, k + 1 >= ice_level) - saturation(k - 1, ice);
    const auto change = [&](std::span<const float> f) { return at(f, k + 1) - at(f, k - 1); };
    const auto theta = in_.potential_temperature;
    return (1 + b1 * r / t) / (1 + b2 * r / square(t)) *
               (change(theta) / at(theta, k) + b3 / t * rise) -
           change(in_.total_water);
  }

  const Column& column_;
  const Inputs& in_;
  int level_;
  bool moist_;
};

}  // namespace

void bruvais(Column& column) {
  const Air air{column};
  auto& profile = column.outputs[buoyancy];
  for (const auto ice_level : air.ice_levels()) {
    for (auto k = column.lowest; k < column.top; ++k) {
      const auto frequency = air.frequency(k, ice_level);
      profile[k] = either(profile[k].value_or(frequency), frequency);
    }
  }
  profile[column.lowest - 1] = profile[column.lowest];
  profile[column.top] = profile[column.top - 1];
}

}  // namespace crosskern::reference
