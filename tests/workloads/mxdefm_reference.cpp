#include "tests/workloads/mxdefm_reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace crosskern::test {
namespace {

double square(double x) { return x * x; }

bool is_active(const TurbulenceCase& p, std::size_t cell) {
  const std::size_t column = cell / p.nz;
  const std::size_t k = cell % p.nz + 1;
  const std::size_t i = column % p.nx + 1;
  const std::size_t j = column / p.nx + 1;
  const auto lowest = p.lowest_level.empty() ? 2 : static_cast<std::size_t>(p.lowest_level[column]);
  return k >= lowest && k < p.nz &&
         (p.tracer || (i >= p.active.first_x && i <= p.active.last_x && j >= p.active.first_y &&
                       j <= p.active.last_y));
}

double horizontal_length_squared(const TurbulenceCase& p, std::size_t column) {
  return square(p.settings.horizontal_constant) / square(p.inverse_spacing_x[column]);
}

double horizontal(const TurbulenceCase& p, std::size_t cell) {
  const std::size_t column = cell / p.nz;
  double floor = std::abs(p.settings.floor_strength) * 0.075 *
                 std::pow(1 / square(p.inverse_spacing_x[column]), double{0.666667F});
  if (p.tracer) {
    floor *= p.tracer == TracerAdvection::monotonic ? 0.01 : 0.1;
  } else if (p.settings.floor_strength < 0 && p.settings.closure != Closure::anisotropic) {
    floor *= p.floor_factor[column];
  }
  const double deformation = p.horizontal_deformation[cell];
  return p.density[cell] *
         std::max(floor, horizontal_length_squared(p, column) * std::sqrt(deformation));
}

std::array<double, 4> coefficients(const TurbulenceCase& p, std::size_t cell) {
  if (output_count(p) == 1) return {horizontal(p, cell)};
  const std::size_t column = cell / p.nz;
  const std::size_t level = cell % p.nz;
  const double ratio = p.settings.scalar_ratio;
  const double shear = p.vertical_deformation[cell];
  const double buoyancy = p.buoyancy[cell];
  const double rho = p.density[cell];

  const double richardson = std::clamp(buoyancy / std::max(shear, 1e-15), -100.0, 1 / ratio);
  const double lilly =
      richardson == 1 / ratio ? 0 : std::min(10.0, std::sqrt(1 - ratio * richardson));
  const double hill = std::sqrt(std::max(0.0, -buoyancy));
  const double depth = double{p.face_heights[level]} - p.face_heights[level - 1];
  const double vertical = square(p.jacobian[column] * depth * p.settings.vertical_constant);

  if (p.settings.closure == Closure::isotropic) {
    const double deformation = p.horizontal_deformation[cell];
    const double momentum = rho * vertical * (std::sqrt(deformation) + hill) * lilly;
    return {momentum, momentum, momentum * ratio, richardson};
  }
  const double far = std::max(vertical, std::min(90000.0, horizontal_length_squared(p, column)));
  const double ground = square(0.4 * p.jacobian[column] * p.centre_heights[level]);
  const double momentum = rho * ground / (ground / far + 1) * (std::sqrt(shear) + hill) * lilly;
  return {horizontal(p, cell), momentum, momentum * ratio, richardson};
}

float decades(Random& random, double low, double high) {
  return static_cast<float>(std::pow(10, random.real(low, high)));
}

void add_grid(Random& random, TurbulenceCase& p) {
  p.active = {2, p.nx - 1, 2, p.ny - 1};
  if (random.flip() || p.nx < 3 || p.ny < 3) {
    p.active.first_x = random.integer(1, p.nx);
    p.active.last_x = random.integer(p.active.first_x, p.nx);
    p.active.first_y = random.integer(1, p.ny);
    p.active.last_y = random.integer(p.active.first_y, p.ny);
  }
  const bool shaved = random.flip();
  for (std::size_t column = 0; column < p.nx * p.ny; ++column) {
    if (shaved) p.lowest_level.push_back(static_cast<std::int32_t>(random.integer(2, p.nz - 2)));
    p.inverse_spacing_x.push_back(decades(random, -4.3, -1.5));
  }
  p.jacobian = random.reals<float>(p.nx * p.ny, 0.7, 1);
  p.floor_factor = random.reals<float>(p.nx * p.ny, 0.5, 3);
  p.face_heights = {0};
  p.centre_heights = {-20};
  while (p.face_heights.size() < p.nz) {
    const float depth = decades(random, 1.3, 3.2);
    p.centre_heights.push_back(p.face_heights.back() + 0.45F * depth);
    p.face_heights.push_back(p.face_heights.back() + depth);
  }
}

void add_fields(Random& random, TurbulenceCase& p) {
  // Only with a whole ratio is Lilly's factor exactly 0 in clipped cells, fused or not.
  const float ratio = p.settings.scalar_ratio;
  const bool may_clip = ratio == std::round(ratio);
  const auto deformation = [&] { return random.integer(0, 9) == 0 ? 0 : decades(random, -10, -2); };
  for (std::size_t cell = 0; cell < p.nz * p.nx * p.ny; ++cell) {
    const float shear = deformation();
    const std::array richardson{0.F, -decades(random, -2, 3), decades(random, -2, -0.1) / ratio,
                                decades(random, 0.1, 2) / ratio};
    const float poison = is_active(p, cell) ? 0 : NAN;
    p.horizontal_deformation.push_back(poison + deformation());
    p.density.push_back(poison + decades(random, -1, 0.1));
    p.vertical_deformation.push_back(poison + shear);
    p.buoyancy.push_back(poison +
                         std::max(shear, 1e-15F) * richardson[random.integer(0, may_clip ? 3 : 2)]);
  }
}

}  // namespace

std::size_t output_count(const TurbulenceCase& problem) {
  const auto closure = problem.settings.closure;
  const bool vertical = closure == Closure::anisotropic || closure == Closure::isotropic;
  return vertical && !problem.tracer ? 4 : 1;
}

Fields reference_mixing(const TurbulenceCase& problem, Fields before) {
  for (std::size_t cell = 0; cell < problem.density.size(); ++cell) {
    if (is_active(problem, cell)) {
      const auto values = coefficients(problem, cell);
      for (std::size_t i = 0; i < before.size(); ++i) {
        before[i][cell] = static_cast<float>(values.at(i));
      }
    } else if (problem.settings.fill) {
      for (auto& output : before) output[cell] = *problem.settings.fill;
    }
  }
  return before;
}

std::vector<Variant> all_variants() {
  return {{Closure::mellor_yamada},
          {Closure::anisotropic},
          {Closure::isotropic},
          {Closure::nakanishi_niino},
          {Closure::mellor_yamada, TracerAdvection::standard},
          {Closure::isotropic, TracerAdvection::monotonic}};
}

TurbulenceCase random_case(Random& random, const Variant& variant, const GridSize& size) {
  TurbulenceCase problem;
  problem.nz = size.nz;
  problem.nx = size.nx;
  problem.ny = size.ny;
  problem.tracer = variant.tracer;
  problem.mxdefm = !variant.tracer;
  problem.settings = {
      .closure = variant.closure,
      .horizontal_constant = static_cast<float>(random.real(0.1, 0.4)),
      .vertical_constant = static_cast<float>(random.real(0.1, 0.4)),
      .scalar_ratio = std::array{2.F, 3.F, 4.F, 1.3F, 0.7F}.at(random.integer(0, 4)),
      .floor_strength = std::array{1.2F, 0.4F, 0.F, -0.7F, -2.5F}.at(random.integer(0, 4))};
  add_grid(random, problem);
  add_fields(random, problem);
  return problem;
}

}  // namespace crosskern::test
