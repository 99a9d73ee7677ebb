#pragma once
// The energy of one row of results. What was not measured is empty, never zero.

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "crosskern/phases.hpp"

namespace crosskern::bench {

struct Record;

/// The ratios of Silva et al.: the CPU's figure over the GPU's.
struct Gain {
  std::string against{};  ///< The CPU's contender
  std::optional<double> speedup{};
  std::optional<double> efficiency{};            ///< Over the GPU's own joules
  std::optional<double> efficiency_with_host{};  ///< Over those and the host's meanwhile
  bool estimate = false;                         ///< The efficiencies rest on stated watts
  std::string reason{};                          ///< Why there is no efficiency
};

/// Joules are those of one call, idle power included.
struct Energy {
  bool on_cpu = false;
  std::string reason{};  ///< Why there are no `joules`
  std::string meter{};
  std::optional<double> joules{};  ///< The counter's where there is one, else the integrated
  std::optional<double> counter_joules{};
  std::optional<double> integrated_joules{};
  std::optional<double> mean_watts{};
  std::optional<double> peak_watts{};
  std::optional<double> idle_watts{};
  std::optional<Milliseconds> period{};
  std::set<std::string> throttling{};

  std::size_t calls = 0;
  std::optional<Milliseconds> call{};  ///< The mean in the metered loop

  std::optional<double> host_joules{};  ///< For a CPU device, the same as `joules`
  bool host_estimate = false;           ///< `host_joules` rests on stated watts
  std::optional<Gain> gain{};           ///< Absent for a CPU device
};

/// Sets each row that has an Energy and is not on a CPU against the fastest row that is.
void add_gains(std::vector<Record>& records);

/// Adds `joules` and `energy` to an element of a document's `results`.
void add_energy(nlohmann::ordered_json& result, const Energy& energy);

/// A heading and a line for each record with an Energy; nothing if none was looped.
std::vector<std::string> energy_table(const std::vector<Record>& records);

/// A heading and a line for each record with a speed-up; nothing if none has one.
std::vector<std::string> gain_table(const std::vector<Record>& records);

/// Sentences, not folded: what was not measured and why, the meters, and what to distrust.
std::vector<std::string> energy_findings(const std::vector<Record>& records);

}  // namespace crosskern::bench
