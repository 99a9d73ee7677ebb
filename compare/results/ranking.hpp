#pragma once
// What a sweep found: the best setting on each device, and all of them in a table.

#include <string>
#include <vector>

#include "compare/results/record.hpp"

namespace crosskern::user {

struct Best {
  const bench::Record* record;
  std::vector<std::string> close{};  ///< The other settings that are not clearly slower
};

/// One for each scenario, size and device that has an `ok` row, in the order of the records.
std::vector<Best> best_of(const std::vector<bench::Record>& records);

/// Its defines and its group's shape.
const std::string& setting_of(const bench::Record& record);

/// A heading and a line for each record of one scenario and size.
std::vector<std::string> sweep_table(const std::vector<bench::Record>& records);

}  // namespace crosskern::user
