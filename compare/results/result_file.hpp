#pragma once
// A saved document, read back. docs/results.md describes it.

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "compare/results/record.hpp"
#include "crosskern/device.hpp"

namespace crosskern::bench {

struct ResultFile {
  std::filesystem::path path;
  nlohmann::ordered_json document;  ///< Whole, with the keys that this version does not know

  /// Those of `system`, with what it says of them: `id`, `backend`, `name`, `type`, `driver`,
  /// `uuid`, `pci_address`, `memory_bytes` and `compute_units`. Every record's device is here.
  std::vector<DeviceInfo> devices{};

  /// Parallel to the document's `results`. A parameter of a kind that `Parameters` lacks is its
  /// JSON text. An `ok` record has a positive time, and samples.
  std::vector<Record> records{};

  bool interrupted = false;
  std::optional<double> other_load{};

  /// `id` is that of a record's device.
  [[nodiscard]] const DeviceInfo& device(const std::string& id) const;
};

/// Throws InputError for a file that is damaged, too large, of a newer schema or without `results`.
ResultFile read_results(const std::filesystem::path& path);

}  // namespace crosskern::bench
