#include "bench/compare/mxdefm_check.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "crosskern/error.hpp"
#include "formats/npy.hpp"

namespace crosskern::bench {
namespace {

using formats::TurbulenceCase;

struct Expected {
  double value = 0;
  double slack = 0;
};
using Cell = std::array<Expected, 4>;

double square(double value) { return value * value; }

/// The formulas for one column.
class Column {
 public:
  Column(const TurbulenceCase& input, std::size_t column)
      : input_{input}, column_{column}, settings_{input.settings}, four_{output_count(input) == 4} {
    if (four_ && settings_.closure == Closure::isotropic) return;
    const double area = 1 / square(input.inverse_spacing_x[column]);
    length_squared_ = square(settings_.horizontal_constant) * area;
    floor_ = std::abs(settings_.floor_strength) * 0.075 * std::pow(area, 0.666667);
    if (!input.mxdefm) {
      floor_ *= input.tracer == TracerAdvection::monotonic ? 0.01 : 0.1;
    } else if (!four_ && settings_.floor_strength < 0) {
      floor_ *= input.floor_factor[column];
    }
  }

  /// `k` counts from 0.
  [[nodiscard]] Cell at(std::size_t k) const {
    const auto cell = column_ * input_.nz + k;
    const double density = input_.density[cell];
    const double horizontal_rate = std::sqrt(double{input_.horizontal_deformation[cell]});
    const Expected horizontal{density * std::max(floor_, length_squared_ * horizontal_rate)};
    if (!four_) return {horizontal};

    const double ratio = settings_.scalar_ratio;
    const double buoyancy = input_.buoyancy[cell];
    const double deformation = input_.vertical_deformation[cell];
    const double richardson =
        std::max(std::min(buoyancy / std::max(deformation, 1e-15), 1 / ratio), -100.0);
    const double unstable = std::sqrt(std::max(0.0, -buoyancy));
    const double stretch = square(input_.jacobian[column_]);
    const double depth = double{input_.face_heights[k]} - input_.face_heights[k - 1];
    const double vertical_length = stretch * square(settings_.vertical_constant * depth);

    const bool isotropic = settings_.closure == Closure::isotropic;
    double neutral = 0;
    if (isotropic) {
      neutral = density * vertical_length * (horizontal_rate + unstable);
    } else {
      const double aloft = std::max(vertical_length, std::min(90000.0, length_squared_));
      const double ground = stretch * square(0.4 * input_.centre_heights[k]);
      neutral = density * ground / (ground / aloft + 1) * (std::sqrt(deformation) + unstable);
    }

    // The root has no bounded slope at zero: a few roundings of P Ri can move it by 7e-4.
    const auto lilly = [](double x) { return std::min(10.0, std::sqrt(std::max(0.0, x))); };
    const double margin = 1 - ratio * richardson;
    constexpr double rounding = 4 * std::numeric_limits<float>::epsilon();
    const Expected vertical{
        neutral * lilly(margin),
        std::abs(neutral) * (lilly(margin + rounding) - lilly(margin - rounding))};
    return {isotropic ? vertical : horizontal, vertical,
            Expected{vertical.value * ratio, vertical.slack * ratio}, Expected{richardson}};
  }

 private:
  const TurbulenceCase& input_;
  std::size_t column_;
  const MixingSettings& settings_;
  bool four_;
  double length_squared_ = 0;
  double floor_ = 0;
};

/// One field's errors. The bound needs the largest value, which is known only at the end.
class Tally {
 public:
  void add(float found, const Expected& expected) {
    const double difference = deviation(found, expected.value);
    largest_ = std::max(largest_, std::abs(expected.value));
    difference_ = std::max(difference_, difference);
    excess_ = std::max(excess_, difference - 1e-5 * std::abs(expected.value) - expected.slack);
  }

  void add_unwritten(float found, float fill) {
    if (found != fill) difference_ = excess_ = std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] Check result() const {
    return {relative(difference_, largest_), excess_ <= 1e-6 * largest_};
  }

 private:
  double largest_ = 0;
  double difference_ = 0;
  double excess_ = 0;
};

/// The first level that the routine writes in a column, from 0; `nz` if it leaves the column out.
std::size_t first_level(const TurbulenceCase& input, std::size_t column) {
  const auto i = column % input.nx + 1;
  const auto j = column / input.nx + 1;
  const auto& active = input.active;
  const bool inside =
      i >= active.first_x && i <= active.last_x && j >= active.first_y && j <= active.last_y;
  if (input.mxdefm && !inside) return input.nz;
  return input.lowest_level.empty() ? 1 : static_cast<std::size_t>(input.lowest_level[column] - 1);
}

/// No device is to blame for a value that a float cannot hold.
void require_range(const Expected& expected, const TurbulenceCase& input, std::size_t cell) {
  if (std::abs(expected.value) <= std::numeric_limits<float>::max()) return;
  throw InputError{
      fmt::format("the result at {} comes out as {:.3g}, which a float cannot hold; check the "
                  "sizes and units of the inputs there",
                  formats::numpy_index(input.shape(), cell), expected.value)};
}

}  // namespace

std::size_t output_count(const TurbulenceCase& input) {
  const auto closure = input.settings.closure;
  return input.mxdefm && (closure == Closure::anisotropic || closure == Closure::isotropic) ? 4 : 1;
}

Check check_mxdefm(const TurbulenceCase& input, const MixingOutputs& outputs) {
  const float fill = input.settings.fill.value();
  std::vector<Tally> tallies(outputs.size());
  for (std::size_t column = 0; column < input.nx * input.ny; ++column) {
    const Column formulas{input, column};
    const auto first = first_level(input, column);
    for (std::size_t k = 0; k < input.nz; ++k) {
      const bool written = k >= first && k + 1 < input.nz;
      const auto expected = written ? formulas.at(k) : Cell{};
      for (std::size_t field = 0; field < outputs.size(); ++field) {
        const float found = outputs[field][column * input.nz + k];
        if (written) {
          require_range(expected[field], input, column * input.nz + k);
          tallies[field].add(found, expected[field]);
        } else {
          tallies[field].add_unwritten(found, fill);
        }
      }
    }
  }
  Check check;
  for (const auto& tally : tallies) check.merge(tally.result());
  return check;
}

}  // namespace crosskern::bench
