#pragma once
// The predictions for every device, as figures and in words.

#include <filesystem>
#include <string>
#include <vector>

#include "bench/advice/model.hpp"
#include "compare/results/report.hpp"
#include "compare/results/table.hpp"

namespace crosskern::advice {

struct Advice {
  report::Table table;                ///< A row for each device and scenario
  std::vector<std::string> findings;  ///< Sentences, not folded
};

/// Throws InputError if the records let no call be predicted.
Advice advise(const Routine& routine, const std::vector<DeviceInfo>& devices,
              const std::vector<Record>& records);

/// Measures the costs on the devices of `options`, or on the usual ones. The report has the advice
/// as its findings and the extras `routine` and `advice`, unless the run was interrupted.
report::Report advise_from_measurements(const Routine& routine, CompareOptions options);

/// The same from what `bench` or `advise` saved. `devices` are ids or backends; none means all.
report::Report advise_from_file(const Routine& routine, const std::filesystem::path& file,
                                const std::vector<std::string>& devices);

/// Whether a report, new or read from a file, is one of `advise`. The functions below need that.
bool has_advice(const report::Report& report);

report::Table table_of(const report::Report& report);
std::string text_of(const report::Report& report);

}  // namespace crosskern::advice
