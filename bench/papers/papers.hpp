#pragma once
// `crosskern reproduce`: a paper's experiment, and our figures beside the published ones.

#include <optional>
#include <string>
#include <vector>

#include "bench/workloads/plan.hpp"
#include "compare/results/report.hpp"
#include "compare/results/table.hpp"

namespace crosskern::papers {

/// The paper is `choice.workload`. `most_millions` leaves out the sizes with more points. The
/// report has the extra `reproduction`.
report::Report reproduce(bench::WorkloadChoice choice, std::optional<double> most_millions,
                         CompareOptions options);

/// These take a report from a run or from a file.
bool has_reproduction(const report::Report& report);
report::Table table_of(const report::Report& report);
std::string text_of(const report::Report& report);

}  // namespace crosskern::papers
