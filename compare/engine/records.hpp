#pragma once
// From what was measured to the records of the results.

#include <span>
#include <vector>

#include "compare/engine/plan.hpp"

namespace crosskern::engine {

/// `tables` are those of one benchmark. Rows that were never reached are left out.
std::vector<Record> records_of(std::span<const Table> tables);

}  // namespace crosskern::engine
