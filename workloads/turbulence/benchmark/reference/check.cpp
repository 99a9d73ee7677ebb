#include "workloads/turbulence/benchmark/reference/check.hpp"

namespace crosskern::reference {
namespace {

void count(Verdict& verdict, std::size_t cell, float found, const Estimate& expected) {
  ++verdict.computed;
  if (std::isnan(expected.value)) return;
  if (std::abs(expected.value) > verdict.largest) {
    verdict.largest = std::abs(expected.value);
    verdict.largest_cell = cell;
  }
  if (!std::isfinite(found)) {
    verdict.difference = std::numeric_limits<double>::infinity();
  } else if (expected.high - expected.low > 0.01 * std::abs(expected.value) &&
             expected.admits(found)) {
    ++verdict.delicate;
  } else {
    verdict.difference = std::max(verdict.difference, std::abs(found - expected.value));
  }
}

}  // namespace

bool is_right(float found, const std::optional<Estimate>& expected, float unwritten) {
  if (expected) return expected->admits(found);
  return found == unwritten || (std::isnan(found) && std::isnan(unwritten));
}

std::array<Verdict, output_count> check(const Problem& problem, const Outputs& found,
                                        std::size_t stride) {
  std::array<Verdict, output_count> verdicts;
  const auto& grid = problem.grid;
  for (std::size_t column = 0; column < grid.nx * grid.ny; column += stride) {
    const auto profiles = evaluate(problem, column);
    for (std::size_t output = 0; output < output_count; ++output) {
      auto& verdict = verdicts.at(output);
      for (std::size_t k = 0; k < grid.nz && !found.at(output).empty(); ++k) {
        const auto cell = column * grid.nz + k;
        const float value = found.at(output)[cell];
        const float unwritten = problem.unwritten(static_cast<Output>(output), cell);
        const auto& expected = profiles.at(output)[k];
        if (expected) count(verdict, cell, value, *expected);
        if (!is_right(value, expected, unwritten) && !verdict.mismatch) {
          verdict.mismatch = {cell, value, expected.value_or(unwritten)};
        }
      }
    }
  }
  return verdicts;
}

}  // namespace crosskern::reference
