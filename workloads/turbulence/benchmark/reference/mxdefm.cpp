#include "workloads/turbulence/benchmark/reference/column.hpp"

namespace crosskern::reference {
namespace {

Estimate area(const Column& column) {
  return 1 / square(column.grid.inverse_spacing_x[column.index]);
}

Estimate horizontal_length_squared(const Column& column) {
  return square(column.settings.horizontal_constant) * area(column);
}

Estimate horizontal_rate(const Column& column, std::size_t k) {
  return sqrt(column.fed(horizontal_deformation, column.inputs.horizontal_deformation, k));
}

void horizontal(Column& column, const Estimate& floor_factor) {
  const auto floor = floor_factor * std::abs(column.settings.floor_strength) * 0.075F *
                     pow(area(column), 0.666667F);
  const auto length_squared = horizontal_length_squared(column);
  for (auto k = column.lowest; k < column.top; ++k) {
    column.outputs[horizontal_momentum][k] =
        column.at(column.inputs.density, k) *
        max(floor, length_squared * horizontal_rate(column, k));
  }
}

Estimate lilly(const Estimate& gradient_number, const Estimate& clipped, float ratio) {
  // With these ratios, clipping gives exactly 0 in single precision, fused or not.
  const bool exact = ratio == 2 || ratio == 3 || ratio == 4;
  if (exact && (ratio * gradient_number).low > 1) return 0;
  return min(10, sqrt(max(0, 1 - ratio * clipped)));
}

void vertical(Column& column, std::size_t k) {
  const float ratio = column.settings.scalar_ratio;
  const auto shear = column.fed(vertical_deformation, column.inputs.vertical_deformation, k);
  const auto frequency = column.fed(buoyancy, column.inputs.buoyancy, k);
  const auto gradient_number = frequency / max(shear, 1e-15F);
  const auto clipped = max(min(gradient_number, Estimate{1} / ratio), -100);
  const auto hill = sqrt(max(0, -frequency));
  const auto stretch = square(column.grid.jacobian[column.index]);
  const auto length_squared = stretch * square(column.settings.vertical_constant * column.depth(k));

  const bool isotropic = column.settings.closure == Closure::isotropic;
  Estimate neutral;
  if (isotropic) {
    neutral = length_squared * (horizontal_rate(column, k) + hill);
  } else {
    const auto aloft = max(length_squared, min(90000, horizontal_length_squared(column)));
    const auto ground = square(von_karman) * stretch * square(column.grid.centre_heights[k]);
    neutral = ground / (ground / aloft + 1) * (sqrt(shear) + hill);
  }
  const auto momentum =
      column.at(column.inputs.density, k) * neutral * lilly(gradient_number, clipped, ratio);
  if (isotropic) column.outputs[horizontal_momentum][k] = momentum;
  column.outputs[vertical_momentum][k] = momentum;
  column.outputs[vertical_scalar][k] = momentum * ratio;
  column.outputs[richardson][k] = clipped;
}

}  // namespace

void mxdefm(Column& column) {
  const auto closure = column.settings.closure;
  if (closure != Closure::anisotropic && closure != Closure::isotropic) {
    const bool mapped = column.settings.floor_strength < 0;
    horizontal(column, mapped ? column.grid.floor_factor[column.index] : 1);
    return;
  }
  if (closure == Closure::anisotropic) horizontal(column, 1);
  for (auto k = column.lowest; k < column.top; ++k) vertical(column, k);
}

void mxdefm_tracer(Column& column, TracerAdvection advection) {
  horizontal(column, advection == TracerAdvection::monotonic ? 0.01F : 0.1F);
}

}  // namespace crosskern::reference
