#pragma once
// MXDEFM as plain loops in double precision, and random cases for it.

#include <optional>
#include <vector>

#include "formats/turbulence_case.hpp"
#include "tests/support/random.hpp"

namespace crosskern::test {

using formats::TurbulenceCase;

/// In the order of MixingFields: one or four.
using Fields = std::vector<std::vector<float>>;

std::size_t output_count(const TurbulenceCase& problem);

/// What the routine makes of outputs that held `before`.
Fields reference_mixing(const TurbulenceCase& problem, Fields before);

struct Variant {
  Closure closure = Closure::mellor_yamada;
  std::optional<TracerAdvection> tracer{};
};

std::vector<Variant> all_variants();

struct GridSize {
  std::size_t nz;
  std::size_t nx;
  std::size_t ny;
};

/// A case that reaches every branch, and stays clear of the cut-off of Lilly's factor, where
/// rounding is amplified. It has every array, and no `fill`. Inactive cells hold NaN.
TurbulenceCase random_case(Random& random, const Variant& variant, const GridSize& size);

}  // namespace crosskern::test
