#pragma once
// A report for a terminal or as Markdown, and the pieces that commands with tables of their own
// reuse. Each text is empty or ends with a line end, and one for a terminal is within 100 columns.

#include <optional>
#include <string>
#include <vector>

#include "compare/results/report.hpp"

namespace crosskern::report {

/// The findings, the devices, and the tables that the findings rest on. With `details`, every
/// table. It shows no extras.
std::string to_text(const Report& report, bool details);

/// Every table with its key, and no findings or devices. It starts with an empty line.
std::string tables_text(const Report& report);

/// The findings, the devices, and a table for each experiment.
std::string to_markdown(const Report& report);

/// Any sentences, as the block that opens a report. One that starts with a short "Topic: " has the
/// topic in a column of its own. findings_of() gives the failed rows and the doubts too.
std::string findings_text(const std::vector<std::string>& findings);

/// The same as a list.
std::string findings_markdown(const std::vector<std::string>& findings);

/// A line for each device, and for each backend that is absent.
std::string devices_text(const Results& results);

/// Findings: the rows that are `wrong` or `error`, and what casts doubt on the times, such as other
/// programs' load or an interruption. findings_of() holds them too.
std::vector<std::string> failures_and_doubts(const Results& results);

/// The doubt about other programs' load alone, as a sentence; empty if the load was low.
std::string load_warning(std::optional<double> other_load);

/// A device by what it is: "NVIDIA H100 through OpenCL".
std::string device_title(const DeviceInfo& device);

/// The catalog's label of a backend, as "OpenCL", or else its name.
std::string api_label(const std::string& backend);

}  // namespace crosskern::report
