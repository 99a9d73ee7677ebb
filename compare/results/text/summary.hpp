#pragma once
// The short form of a run whose tables are too many to read.

#include <string>
#include <vector>

#include "compare/results/rows.hpp"

namespace crosskern::report {

/// An empty line, the rows that the findings rest on, and how to read them and get the rest. It
/// leaves rows out to keep within `room` lines, but never the first table.
std::string summary_text(const Results& results, const std::vector<Experiment>& experiments,
                         std::size_t room);

}  // namespace crosskern::report
