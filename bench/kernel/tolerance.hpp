#pragma once
// Whether an output is close enough to its reference. docs/kernel.md gives the rule.

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "bench/kernel/data.hpp"

namespace crosskern::user {

/// For each element of an output, the change in it over a relative change in the inputs. Rounding
/// errors grow with this size, which cancellation hides from the element's own value.
using Sensitivity = std::vector<double>;

/// The element that is furthest past its limit.
struct Mismatch {
  std::string found;     ///< As "y[3] is 0"
  std::string expected;  ///< As "2.5"
  std::string excess;    ///< As "off by 2.5, where the tolerance of 1e-05 allows 4e-05"
};

struct Judgement {
  double error = 0;  ///< The largest, relative to the largest expected magnitude
  std::optional<Mismatch> mismatch{};
};

/// Expression::rounding() of the expected formula, for one element.
using Rounding = std::function<double(std::size_t)>;

/// Calls `sensitivity`, which may give an empty list, and `rounding` only if an element would be
/// wrong without them.
Judgement judge(const ArgumentSpec& argument, std::span<const std::byte> found,
                std::span<const std::byte> expected,
                const std::function<const Sensitivity&()>& sensitivity,
                const Rounding& rounding = {});

}  // namespace crosskern::user
