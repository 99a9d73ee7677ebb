#pragma once
// MXDEFM once more, as plain loops in double precision that share no code with the kernels.

#include <cstddef>
#include <vector>

#include "bench/compare/check.hpp"
#include "formats/turbulence_case.hpp"

namespace crosskern::bench {

/// One field, or four in the order of MixingFields. A case that runs both routines counts as
/// MXDEFM alone.
using MixingOutputs = std::vector<std::vector<float>>;

std::size_t output_count(const formats::TurbulenceCase& input);

/// An active cell is right within 1e-5 of its value plus 1e-6 of its field's largest, plus what
/// single precision can do to Lilly's factor. Any other must hold `settings.fill`.
Check check_mxdefm(const formats::TurbulenceCase& input, const MixingOutputs& outputs);

}  // namespace crosskern::bench
