#pragma once
// The parts of findings_of(). Each adds what the run has rows for.

#include <string>
#include <vector>

#include "compare/results/gaps.hpp"
#include "compare/results/rows.hpp"

namespace crosskern::report {

using Findings = std::vector<std::string>;

/// The rows, on all devices, that show one kind of cost.
struct Cost {
  std::string topic;    ///< The kind: "Large copies"
  std::string subject;  ///< What the rows time: "a pinned upload of 256 MiB"
  Rows rows;            ///< They have times, and are of one problem and scenario
};

/// What the findings rest on, from the costs of much work to those of starting.
std::vector<Cost> costs_of(const std::vector<Experiment>& experiments);

/// Each cost through two APIs or two drivers, or where the run has no such pair, its time.
void add_costs(Findings& findings, const Results& results, const std::vector<Cost>& costs);

/// What follows the verdict on a pair: the parts of a clear gap, and that its flags differ. Each is
/// empty where there is nothing to say.
std::string gap_remark(const Pair& pair);
std::string flags_remark(const Results& results, const Pair& pair);

/// How each of the gap's kernels differs between the APIs, unless a finding says the same already.
void add_differences(Findings& findings, const Results& results, const std::string& subject,
                     const Gap& gap);

/// Why machine code is missing, once.
void add_uncounted(Findings& findings, const Results& results);

/// What other installed drivers add to start-up, and the verdicts on builds, libraries and methods.
void add_contrasts(Findings& findings, const Results& results,
                   const std::vector<Experiment>& experiments);

/// What a program gains by keeping things between calls.
void add_remedies(Findings& findings, const Results& results,
                  const std::vector<Experiment>& experiments);

void add_offloading(Findings& findings, const Results& results, const Experiment& experiment);
void add_best_settings(Findings& findings, const Results& results, const Experiment& experiment);
void add_best_pairs(Findings& findings, const Results& results, const Experiment& experiment);
void add_energy(Findings& findings, const Experiment& experiment);

}  // namespace crosskern::report
