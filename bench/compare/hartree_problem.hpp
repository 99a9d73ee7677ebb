#pragma once
// What the whole solver's problem and the reduction's have in common.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "bench/compare/problem.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"
#include "crosskern/error.hpp"
#include "formats/grid.hpp"

namespace crosskern::bench {

/// One array goes in; one array and the sums come out. The reference is the CPU backend's result
/// in double precision, for the same rounded input.
template <class Real>
class HartreeProblem : public Problem {
 public:
  explicit HartreeProblem(const Task& task)
      : file{task.input},
        reading{task.reading},
        grid{file.empty() ? formats::Grid{synthetic_cell(task.size), task.size, {}}
                          : formats::read_grid(file, formats::GridPart::header, reading)} {}

  [[nodiscard]] Parameters parameters() const override {
    return {{"input", file.empty() ? "synthetic" : file.string()},
            {"size", std::vector(grid.mesh.begin(), grid.mesh.end())},
            {"precision", precision}};
  }

  [[nodiscard]] HartreeOptions options(const std::string& fft) const {
    HartreeOptions options{.cell = grid.cell, .mesh = grid.mesh, .fft = fft};
    if (!file.empty() && grid.format == formats::GridFormat::siesta) options.cutoff = true;
    return options;
  }

  void poison() override {
    constexpr auto nan = std::numeric_limits<Real>::quiet_NaN();
    output.assign(input.size(), nan);
    result = {.charge = nan, .energy = nan};
  }

  Check check() override {
    if (!reference_) reference_ = checked_reference();
    const auto& sums = reference_->sums;
    double error =
        std::max({relative_error<Real>(output, reference_->values, reference_->least_value),
                  relative(deviation(result.charge, sums.charge), reference_->charge_scale),
                  relative(deviation(result.energy, sums.energy),
                           std::max(sums.energy, reference_->least_energy))});
    // No element of the stress exceeds 3 U / volume, and the largest is at least 5/9 of that.
    const auto stress = result.stress.value_or(Matrix3{});
    const auto expected = sums.stress.value_or(Matrix3{});
    double stress_scale = reference_->least_energy / volume();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      stress_scale = std::max(stress_scale, expected[axis][axis]);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      error = std::max(error, relative_error<double>(stress[axis], expected[axis], stress_scale));
    }
    return {error, error <= (is_double ? 1e-12 : 1e-5)};
  }

  std::filesystem::path file;
  formats::ReadOptions reading;
  formats::Grid grid;
  std::vector<Real> input;
  std::vector<Real> output;
  HartreeResult result;

 protected:
  static constexpr bool is_double = std::is_same_v<Real, double>;
  static constexpr const char* precision = is_double ? "double" : "single";

  struct Reference {
    std::vector<double> values;
    HartreeResult sums{};
    double charge_scale = 0;

    /// Scales for a result that is itself only rounding noise, as that of a constant density is.
    double least_value = 0;
    double least_energy = 0;
  };
  virtual Reference reference(Context& cpu) const = 0;

  [[nodiscard]] std::string mesh_and_precision() const {
    return fmt::format("{} points, {} precision", fmt::join(grid.mesh, "x"), precision);
  }

  /// The bytes of a half spectrum, which are those of a padded array.
  [[nodiscard]] double spectrum_bytes() const {
    return 2 * points_in({grid.mesh[0] / 2 + 1, grid.mesh[1], grid.mesh[2]}) * sizeof(Real);
  }

  [[nodiscard]] double volume() const {
    const auto& [a, b, c] = grid.cell;
    return std::abs(a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
                    a[2] * (b[0] * c[1] - b[1] * c[0]));
  }

 private:
  Reference checked_reference() const try {
    Context cpu{"cpu"};
    return reference(cpu);
  } catch (const Error& error) {
    throw Unsupported{
        fmt::format("there is no result of the CPU backend to check against: {}", error.what())};
  }

  std::optional<Reference> reference_;
};

}  // namespace crosskern::bench
