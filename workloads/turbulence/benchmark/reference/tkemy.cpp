#include "workloads/turbulence/benchmark/reference/column.hpp"

namespace crosskern::reference {
namespace {

constexpr float least_tke = 5e-4F;

struct Stability {
  Estimate momentum;
  Estimate scalar;
};

Stability equilibrium(const Estimate& shear, const Estimate& frequency) {
  const auto at = [](const Estimate& r) {
    const auto flux = min(0.6588F * (r + 0.1776F - sqrt(r * (r - 0.3221F) + 0.03156F)), 0.16F);
    const auto scalar = 2.58286747F * (flux - 0.191232309F) / (flux - 1);
    return Stability{0.758964199F * (flux - 0.234067819F) / (flux - 0.223117196F) * scalar, scalar};
  };
  // Both fall as r rises. Taking its ends alone keeps a wide r from counting several times.
  const auto r = min(frequency / max(shear, 1e-11F), 0.19F);
  const auto middle = at(r.value);
  const auto low = at(r.low);
  const auto high = at(r.high);
  return {either(middle.momentum, either(low.momentum, high.momentum)),
          either(middle.scalar, either(low.scalar, high.scalar))};
}

Stability decaying(const Estimate& g_m, const Estimate& g_h) {
  const auto momentum =
      (0.6992F - 9.33948672F * g_h) /
      max(1 - (36.7188F - 187.4408515F * g_h + 88.83949824F * g_m) * g_h + 5.0784F * g_m, 1e-10F);
  return {momentum, (0.74F - 4.0848F * momentum * g_m) / max(1 - 30.5916F * g_h, 1e-10F)};
}

Stability stability(const Estimate& energy, const Estimate& length, const Estimate& shear,
                    const Estimate& frequency) {
  const auto level_two = equilibrium(shear, frequency);
  const auto balanced =
      max(16.6F * square(length) * (level_two.momentum * shear - level_two.scalar * frequency),
          2 * least_tke);
  const auto growth = sqrt(energy / balanced);
  const auto y = square(length) / energy;
  const auto decay = decaying(y * shear, -y * frequency);
  return {if_greater(balanced, energy, growth * level_two.momentum, decay.momentum),
          if_greater(balanced, energy, growth * level_two.scalar, decay.scalar)};
}

}  // namespace

void tkemy(Column& column, std::span<const float> tendency) {
  const auto& grid = column.grid;
  const auto& in = column.inputs;
  const float jacobian = grid.jacobian[column.index];
  // Doubling is exact, which matters where the energy sits on its floor. A device may take a
  // denormal number for zero.
  const auto energy_at = [&](std::size_t k) {
    const double tke = column.at(in.tke, k).value;
    return tke < std::numeric_limits<float>::min() ? either(2 * tke, 0) : Estimate{2 * tke};
  };
  const auto height = [&](std::size_t k) {
    return (Estimate{grid.centre_heights[k]} - grid.face_heights[column.lowest - 1]) * jacobian;
  };

  Estimate moment;
  Estimate total;
  for (auto k = column.lowest; k < column.top; ++k) {
    const auto weight = sqrt(energy_at(k)) * (column.depth(k) * jacobian);
    moment = moment + weight * height(k);
    total = total + weight;
  }
  // With no energy in the whole column, the other limit makes every length zero.
  const auto far_length = total.low <= 0 ? height(column.top - 1) : 0.1F * moment / total;

  Estimate production_above;
  for (auto k = column.top - 1; k >= column.lowest; --k) {
    const auto shear = column.fed(vertical_deformation, in.vertical_deformation, k);
    const auto frequency = column.fed(buoyancy, in.buoyancy, k);
    const auto density = column.at(in.density, k);
    const auto energy = energy_at(k);
    const auto q = sqrt(energy);
    const auto wall = von_karman * height(k);
    const auto free_length = wall / (1 + wall / far_length);
    const auto stratification = sqrt(max(1e-20F, frequency));
    const auto length = min(free_length, 0.75 * q / stratification);
    const auto s = stability(energy, length, shear, frequency);
    const auto momentum = length * q * s.momentum;
    const auto scalar = length * q * s.scalar;
    column.outputs[vertical_momentum][k] = momentum * density;
    column.outputs[vertical_scalar][k] = scalar * density;
    column.outputs[vertical_tke][k] = 0.2F * length * q * density;

    const auto production = momentum * shear - scalar * frequency;
    // The energy over the length, in a form that has its limit where both are zero.
    const auto acceleration = max(energy / free_length, q * stratification / 0.75);
    const auto dissipation = acceleration * sqrt(max(1e-20F, energy)) / 16.6F;
    const bool borrows = column.settings.grounded && k == column.lowest;
    column.outputs[tke_tendency][k] = (tendency.empty() ? Estimate{} : column.at(tendency, k)) +
                                      0.5 * (borrows ? production_above : production) - dissipation;
    production_above = production;
  }
}

}  // namespace crosskern::reference
