#include "tests/workloads/mxdefm_harness.hpp"

#include <cmath>

#include "workloads/turbulence/benchmark/reference/case.hpp"

namespace crosskern::test {

Fields reference_mixing(const TurbulenceCase& problem, Fields before) {
  constexpr std::array outputs{reference::horizontal_momentum, reference::vertical_momentum,
                               reference::vertical_scalar, reference::richardson};
  const auto posed = reference::problem_of(problem);
  for (std::size_t column = 0; column < problem.nx * problem.ny; ++column) {
    const auto profiles = reference::evaluate(posed, column);
    for (std::size_t i = 0; i < before.size(); ++i) {
      for (std::size_t k = 0; k < problem.nz; ++k) {
        const auto& computed = profiles.at(outputs.at(i))[k];
        auto& cell = before[i][column * problem.nz + k];
        cell =
            computed ? static_cast<float>(computed->value) : problem.settings.fill.value_or(cell);
      }
    }
  }
  return before;
}

Mxdefm make_routine(Context& context, const TurbulenceCase& problem) {
  if (problem.tracer) return {context, problem.grid(), problem.settings, *problem.tracer};
  return {context, problem.grid(), problem.settings};
}

MixingArrays::MixingArrays(Context& context, const TurbulenceCase& problem,
                           const Arrangement& arrangement)
    : inputs_{problem.horizontal_deformation, problem.density, problem.vertical_deformation,
              problem.buoyancy} {
  if (output_count(problem) == 1) inputs_.resize(2);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    arrays_.emplace_back(context, inputs_[i], arrangement.places.at(i));
  }
  for (std::size_t i = 0; i < output_count(problem); ++i) {
    outputs_.push_back(arrangement.overwrites.at(i).value_or(arrays_.size()));
    if (outputs_.back() < arrays_.size()) continue;
    arrays_.emplace_back(context, Random{i}.reals<float>(problem.density.size(), -9000, -1000),
                         arrangement.places.at(4 + i));
  }
}

MixingFields MixingArrays::fields() {
  const auto input = [&](std::size_t i) {
    return i < inputs_.size() ? arrays_[i].array<const float>() : Array<const float>{};
  };
  const auto output = [&](std::size_t i) {
    return i < outputs_.size() ? arrays_[outputs_[i]].array() : Array<float>{};
  };
  return {input(0), input(1), input(2), input(3), output(0), output(1), output(2), output(3)};
}

Fields MixingArrays::outputs() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (std::find(outputs_.begin(), outputs_.end(), i) != outputs_.end()) continue;
    EXPECT_TRUE(same_bits(arrays_[i].values(), inputs_[i])) << "input " << i << " has changed";
  }
  Fields values;
  for (const auto index : outputs_) values.push_back(arrays_[index].values());
  return values;
}

testing::AssertionResult close(const Fields& actual, const Fields& expected, double of_largest,
                               std::optional<float> fill) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "outputs are missing";
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (actual[i].size() != expected[i].size()) return testing::AssertionFailure() << "wrong size";
    float largest = 0;
    for (const float value : expected[i]) {
      if (value != fill) largest = std::fmax(largest, std::abs(value));
    }
    for (std::size_t cell = 0; cell < expected[i].size(); ++cell) {
      const float want = expected[i][cell];
      const float got = actual[i][cell];
      const double limit = want == fill ? 0 : 1e-5 * std::abs(want) + of_largest * largest;
      if (std::isnan(want) ? std::isnan(got) : std::abs(got - want) <= limit) continue;
      return testing::AssertionFailure()
             << "output " << i << ", cell " << cell << " is " << got << ", not " << want;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult runs_right(Context& context, Mxdefm& routine,
                                    const TurbulenceCase& problem, const Arrangement& arrangement) {
  MixingArrays arrays{context, problem, arrangement};
  const auto expected = reference_mixing(problem, arrays.outputs());
  routine.run(arrays.fields());
  auto outcome = close(arrays.outputs(), expected, 0, problem.settings.fill);
  return outcome << " (closure " << static_cast<int>(problem.settings.closure)
                 << (problem.tracer ? ", tracer" : "") << (problem.settings.fill ? ", fill" : "")
                 << ", grid " << problem.nz << 'x' << problem.nx << 'x' << problem.ny << ')';
}

testing::AssertionResult runs_right(Context& context, const TurbulenceCase& problem,
                                    const Arrangement& arrangement) {
  auto routine = make_routine(context, problem);
  return runs_right(context, routine, problem, arrangement);
}

}  // namespace crosskern::test
