#pragma once
// The HTML report. The scripts in this folder draw it from the rows that the page carries.

#include <string>
#include <vector>

#include "compare/results/result_file.hpp"

namespace crosskern::report {

/// A whole page, which loads nothing else.
std::string report_page(const std::vector<ResultFile>& files);

}  // namespace crosskern::report
