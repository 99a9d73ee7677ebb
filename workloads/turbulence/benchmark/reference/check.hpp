#pragma once
// Judges computed fields by the reference.

#include "workloads/turbulence/benchmark/reference/turbulence.hpp"

namespace crosskern::reference {

struct Mismatch {
  std::size_t cell = 0;
  float found = 0;
  Estimate expected;
};

/// On one output.
struct Verdict {
  std::size_t computed = 0;  ///< Cells that the routines write

  /// Those whose range spans over 1% of their value: they lie within rounding of a jump or a
  /// cut-off, or are a small difference. While in range, they add no `difference`.
  std::size_t delicate = 0;

  double largest = 0;  ///< Of the magnitudes expected
  std::size_t largest_cell = 0;
  double difference = 0;  ///< The largest from the value expected; infinite if a cell is not finite
  std::optional<Mismatch> mismatch{};  ///< The first cell outside its range, or wrongly written
};

/// Whether a cell may hold `found`, given what evaluate() has for it and Problem::unwritten().
bool is_right(float found, const std::optional<Estimate>& expected, float unwritten);

/// Judges the outputs that are not empty, in every `stride`th column.
std::array<Verdict, output_count> check(const Problem& problem, const Outputs& found,
                                        std::size_t stride = 1);

}  // namespace crosskern::reference
