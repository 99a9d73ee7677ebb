#pragma once
// A workload's rate beside the most that its device's memory gives.

#include "crosskern/compare.hpp"

namespace crosskern::micro {

/// Gives `ceiling_gb_s` to each resident row that has `gb_s`, from a brief run of `bandwidth`'s
/// copy on its device. `options` are those of the run; the findings are brought up to date. It does
/// nothing if there is no such row, or if the run was interrupted.
void add_ceilings(Results& results, const CompareOptions& options);

}  // namespace crosskern::micro
