#pragma once
// Which options are in range, and what each scenario asks of a process and its context.

#include "crosskern/compare.hpp"

namespace crosskern::engine {

/// Throws InputError for an option that is out of range. The messages name the command's flags.
void check_options(const CompareOptions& options);

constexpr bool needs_new_process(Scenario scenario) {
  return scenario == Scenario::cold || scenario == Scenario::cached;
}

/// Whether a job outlives its calls.
constexpr bool keeps_job(Scenario scenario) {
  return scenario == Scenario::warm || scenario == Scenario::resident;
}

ContextOptions options_for(const Variant& variant, Scenario scenario, Math math);

}  // namespace crosskern::engine
