#include "tests/workloads/hartree_harness.hpp"

#include "tests/support/devices.hpp"

#include <cmath>
#include <limits>

namespace crosskern::test {
namespace {

using Solvers = std::variant<HartreeSolver<float>, HartreeSolver<double>>;

HartreeOptions with_cutoff(HartreeOptions options) {
  options.cutoff = options.cutoff.value_or(true);
  return options;
}

Solvers make_solver(Context& context, const HartreeOptions& options, Precision precision) {
  if (precision == Precision::binary32) return HartreeSolver<float>{context, options};
  return HartreeSolver<double>{context, options};
}

template <class Real>
Solution run(Context& context, const HartreeOptions& options, HartreeSolver<Real>& solver,
             const Field& density, const Placement& placement) {
  const bool is_xyz = options.axis_order == AxisOrder::xyz;
  const std::size_t length = options.mesh[is_xyz ? 2 : 0];
  const std::size_t row = options.layout == Layout::padded ? 2 * (length / 2) + 2 : length;
  const auto position = [&](std::size_t i) {
    if (!is_xyz) return i / length * row + i % length;
    const auto [j1, j2, j3] = coordinates(options.mesh, i);
    return (j1 * options.mesh[1] + j2) * row + j3;
  };
  const std::vector<Real> poison(density.size() / length * row,
                                 std::numeric_limits<Real>::quiet_NaN());
  EXPECT_EQ(solver.size(), poison.size());
  auto values = poison;
  for (std::size_t i = 0; i < density.size(); ++i) {
    values[position(i)] = static_cast<Real>(density[i]);
  }

  GuardedArray<Real> input{context, values, placement.density};
  std::optional<GuardedArray<Real>> separate;
  if (placement.potential) separate.emplace(context, poison, *placement.potential);
  auto& output = separate ? *separate : input;
  Solution solution{solver.solve(input.template array<const Real>(), output.array()),
                    Field(density.size())};
  EXPECT_TRUE(!separate || same_bits(input.values(), values)) << "the density has changed";
  values = output.values();
  for (std::size_t i = 0; i < density.size(); ++i) solution.potential[i] = values[position(i)];
  return solution;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Precision precision) {
  return out << (precision == Precision::binary64 ? "double" : "single");
}

std::vector<Precision> precisions(const DeviceInfo& device) {
  if (!device.has_double) return {Precision::binary32};
  return {Precision::binary64, Precision::binary32};
}

std::vector<DeviceInfo> quick_devices() {
  auto quick = devices();
  std::erase_if(quick, test::is_pocl);
  return quick;
}

Matrix3 random_cell(Random& random, const Mesh& mesh, double skew) {
  Matrix3 cell{};
  for (std::size_t i = 0; i < 3; ++i) {
    const double length = (random.flip() ? 0.4 : -0.4) * static_cast<double>(mesh[i]);
    for (std::size_t c = 0; c < 3; ++c) {
      cell[i][c] = length * (i == c ? random.real(0.9, 1.1) : random.real(-skew, skew));
    }
  }
  return cell;
}

AnySolver::AnySolver(Context& context, const HartreeOptions& options, Precision precision)
    : context_{context},
      options_{with_cutoff(options)},
      solver_{make_solver(context, options_, precision)} {}

Solution solve_once(Context& context, const HartreeOptions& options, Precision precision,
                    const Field& density) {
  auto solvers = make_solver(context, options, precision);
  return std::visit([&](auto& solver) { return run(context, options, solver, density, {}); },
                    solvers);
}

Solution AnySolver::solve(const Field& density, const Placement& placement) {
  return std::visit(
      [&](auto& solver) { return run(context_, options_, solver, density, placement); }, solver_);
}

void AnySolver::set_cell(const Matrix3& cell) {
  std::visit([&](auto& solver) { solver.set_cell(cell); }, solver_);
}

std::string AnySolver::fft() const {
  return std::visit([](const auto& solver) { return solver.fft(); }, solver_);
}

testing::AssertionResult near(const Field& actual, const Field& expected, double limit,
                              std::optional<double> scale) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  double largest = 0;
  double worst = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    largest = std::max(largest, std::abs(expected[i]));
    const double error = std::abs(actual[i] - expected[i]);
    if (!std::isnan(worst) && !(error <= worst)) {
      worst = error;
      at = i;
    }
  }
  if (worst <= limit * scale.value_or(largest)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "element " << at << " is " << actual[at] << ", not " << expected[at] << ": an error of "
         << worst / scale.value_or(largest) << " against a bound of " << limit;
}

testing::AssertionResult matches(const Solution& actual, const Solution& expected, double limit) {
  std::string faults;
  const auto note = [&](const std::string& quantity, const testing::AssertionResult& outcome) {
    if (!outcome) faults += "\n  " + quantity + ": " + outcome.message();
  };
  note("charge",
       near({actual.result.charge}, {expected.result.charge}, limit, expected.charge_scale));
  note("energy", near({actual.result.energy}, {expected.result.energy}, limit));
  note("stress", near(flatten(actual.result.stress), flatten(expected.result.stress), limit));
  note("potential", near(actual.potential, expected.potential, limit));
  return faults.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << faults;
}

Field flatten(const std::optional<Matrix3>& matrix) {
  if (!matrix) return {};
  Field values;
  for (const auto& row : *matrix) values.insert(values.end(), row.begin(), row.end());
  return values;
}

}  // namespace crosskern::test
