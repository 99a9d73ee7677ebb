#pragma once
// The energy of one table's rows: their gains over the CPU, and what to say about them.

#include <span>
#include <string>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::report {

/// Sets each row that has an Energy and is not on a CPU against the fastest row that is.
void add_gains(std::span<Record> records);

/// Sentences, not folded: what was not measured and why, the meters, and what to distrust.
std::vector<std::string> energy_remarks(const std::vector<const Record*>& records);

}  // namespace crosskern::report
