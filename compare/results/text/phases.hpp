#pragma once
// One scenario's records, as a table and in words.

#include <string>
#include <vector>

#include "compare/results/record.hpp"

namespace crosskern::bench {

/// A heading and one line for each record. Labels of up to 19 characters fit in 100 columns.
std::vector<std::string> phase_table(const std::vector<Record>& records);

/// One line for each kernel of each record that has a profile.
std::vector<std::string> kernel_table(const std::vector<Record>& records);

/// Sentences, not folded: why a row has no times, where phases overlap, which
/// dominates, and the verdicts on the APIs and on the schemes.
std::vector<std::string> findings(const std::vector<Record>& records);

/// One line for each contender, with its largest error in the records of any scenarios.
std::vector<std::string> error_table(const std::vector<Record>& records);

}  // namespace crosskern::bench
