#pragma once
// What a sweep found: the best setting on each device.

#include <string>
#include <vector>

#include "compare/results/rows.hpp"

namespace crosskern::report {

struct Best {
  const Record* record;
  Rows rivals;                       ///< The timed rows of its device, itself among them
  std::vector<std::string> close{};  ///< The other settings that are not clearly slower
};

/// Whether the rows, which are of one size, have several settings.
bool is_sweep(const Rows& rows);

/// One for each scenario, size and device that has a timed row with a `setting`, in their order.
std::vector<Best> best_of(const Rows& rows);

}  // namespace crosskern::report
