#pragma once
// A report as a document: its text, saving it, and reading it back. docs/results.md describes it.

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "compare/results/report.hpp"
#include "compare/results/table.hpp"

namespace crosskern::report {

inline constexpr std::size_t most_result_rows = 20'000;

struct ResultFile {
  std::filesystem::path path{};

  /// Whole, with the keys that this version does not know. It has the `findings` and the
  /// contrasts of `report`, even where the file is older.
  std::shared_ptr<const nlohmann::ordered_json> document{};

  /// The records are parallel to the document's `results`, and an `ok` one has a positive time and
  /// samples. A parameter of a kind that `Parameters` lacks is its JSON text. Every record's device
  /// is among the devices, which have `id`, `backend`, `name`, `type`, `driver`, `uuid`,
  /// `pci_address`, `memory_bytes` and `compute_units`. The extras hold `system`, and every key
  /// that is not derived from the results.
  Report report{};

  bool traced = false;  ///< The run wrote a trace, which slows it
};

/// Throws InputError for a file that is damaged, too large, of a newer schema or without `results`.
ResultFile read_results(const std::filesystem::path& path);

/// Throws InputError unless `id` is among the devices, as that of every record is.
const DeviceInfo& device_of(const Results& results, const std::string& id);

/// Works out the key `system` now, so that printing and saving start no backend and agree in it.
void note_system(Report& report);

/// The document, with its last line end. An extra replaces the key of its name. It starts the
/// backends of the devices to ask for their libraries, unless `system` is an extra or noted.
std::string to_json(const Report& report);

/// The same with no white space.
std::string to_compact_json(const Report& report);

/// A row's `parameters`, as JSON text.
std::string to_json(const Parameters& parameters);

/// One row for each record, with the columns of --csv.
Table results_table(const Results& results);

/// The same for a document's text, which this program wrote. It is exported for the Python module.
/// Throws InputError.
CROSSKERN_API Table rows_of_document(const std::string& json_text);

/// Writes the document, and returns where. That is `path`, unless the run is interrupted or has no
/// `ok` row and `path` holds measured results: then it is a free name beside it, such as
/// run.partial.json. A run that is interrupted before its first row is not saved, and the path
/// returned is empty. Throws InputError if the file cannot be written or holds anything but
/// results.
std::filesystem::path save(const Report& report, const std::filesystem::path& path);

}  // namespace crosskern::report
