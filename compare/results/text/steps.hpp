#pragma once
// An experiment's records as tables for a terminal.

#include <string>
#include <vector>

#include "bench/micro/experiments.hpp"

namespace crosskern::micro {

/// One table for each scenario, with as many devices side by side as 100 columns hold, and then
/// the fits.
std::vector<std::string> tables(const Experiment& experiment,
                                const std::vector<bench::Record>& records);

/// What the ratios are against, and each reason and warning once.
std::vector<std::string> notes(const std::vector<bench::Record>& records);

}  // namespace crosskern::micro
