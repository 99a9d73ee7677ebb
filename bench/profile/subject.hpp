#pragma once
// One command with all that its runs have shown, and what the document and the findings make of it.

#include <optional>
#include <string>
#include <vector>

#include "bench/profile/diagnoses.hpp"
#include "compare/results/report.hpp"

namespace crosskern::profile {

struct NamedKernel : KernelUse {
  std::string name;
};

struct Subject {
  const Command* command;
  std::string label{};      ///< "A" or "B" if there are two
  std::vector<Run> runs{};  ///< Those that the figures rest on
  std::size_t started = 0;
  int exit_status = 0;
  std::string failure{};
  bool works_only_once = false;  ///< A later run used no device

  Breakdown breakdown{};
  std::vector<Usage> usages{};      ///< One for each device
  std::vector<std::size_t> rows{};  ///< Their places among the records
  std::vector<Diagnosis> diagnoses{};

  /// As "A" or "The program".
  [[nodiscard]] std::string name() const { return label.empty() ? "The program" : label; }
};

/// The longest first.
std::vector<NamedKernel> kernels_of(const Usage& usage);

Amount moved(const DeviceUse& use, Role direction);

/// Adds the subject's rows, with their own keys, and notes where they are.
void add_rows(report::Report& report, Subject& subject);

/// The key `diagnoses`.
void add_diagnoses(report::Report& report, const std::vector<Subject>& subjects);

/// Gives the second's first row its ratio to the first's, and adds the keys `phase_ratios` and
/// `kernel_pairs`. Returns the findings on that. Both must have times.
std::vector<std::string> add_comparison(report::Report& report, const Subject& first,
                                        const Subject& second,
                                        const std::vector<DeviceInfo>& installed);

std::vector<std::string> findings_on(const Subject& subject, const Results& results);

/// What casts doubt on the figures, and how often the command ran.
std::vector<std::string> remarks_on(const Subject& subject);

}  // namespace crosskern::profile
