#pragma once
// Judges a turbulence step by the reference in double precision.

#include <array>
#include <vector>

#include "bench/compare/check.hpp"
#include "workloads/turbulence/benchmark/reference/turbulence.hpp"
#include "formats/turbulence_case.hpp"

namespace crosskern::bench {

/// By reference::Output. Those not asked for are empty.
using StepOutputs = std::array<std::vector<float>, reference::output_count>;

/// The reference is slow, so on a large grid it takes every so many columns: some in every row,
/// and other ones from row to row.
std::size_t column_stride(const formats::TurbulenceCase& input);

/// Every cell must be finite, and those of the columns taken must lie in the reference's range.
/// Throws InputError where that is beyond a float.
Check check_step(const formats::TurbulenceCase& input, const StepOutputs& outputs);

}  // namespace crosskern::bench
