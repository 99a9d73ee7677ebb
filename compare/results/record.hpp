#pragma once
// One row of results, which every printer takes.

#include <array>
#include <cstddef>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compare/results/energy.hpp"
#include "compare/engine/sampling.hpp"
#include "compare/engine/statistics.hpp"

namespace crosskern::bench {

enum class Outcome { ok, wrong, unsupported, error };

inline constexpr std::array outcome_names{"ok", "wrong", "unsupported", "error"};

const char* name(Outcome outcome);

/// What sets two rows apart, and so what their ratio is a verdict on.
enum class Contrast {
  api,      ///< The same physical device, library and algorithm
  build,    ///< Kernels compiled at run time against those built ahead
  library,  ///< The FFT library, on one physical device
  scheme,   ///< The algorithm alone
  mixed,    ///< The algorithm or the host memory, and the API or the build
  device,   ///< Not known to be the same hardware
  memory,   ///< Pinned host arrays against pageable ones
  threads,  ///< One core against all
};

inline constexpr std::array contrast_names{"api",   "build",  "library", "scheme",
                                           "mixed", "device", "memory",  "threads"};

struct Ratio {
  std::string against;  ///< The other row's contender
  Contrast contrast = Contrast::device;
  Estimate estimate;  ///< This row's wall time over the other's
};

using Parameters =
    std::map<std::string, std::variant<std::string, std::size_t, std::vector<std::size_t>>>;

/// Only a row that is `ok` has times.
struct Record {
  std::string experiment;
  std::string scenario;
  std::string device;
  std::string contender;  ///< Unique within an experiment, a scenario and a size
  Parameters parameters;

  Outcome outcome = Outcome::ok;
  std::string reason{};
  std::optional<double> max_error{};
  std::size_t bytes = 0;  ///< Of the inputs and the outputs

  Blocks samples_ms{};
  Estimate wall_ms{};
  Sample median{};                       ///< Its `wall` is zero where the row has no phases
  std::optional<PhaseReport> profile{};  ///< From separate calls, under Timing::device
  std::vector<Ratio> ratios{};           ///< The first is against the scenario's first `ok` row
  std::optional<double> gb_s{};          ///< `bytes` over the wall time, where that is a rate
  std::optional<double> ceiling_gb_s{};  ///< The rate of a copy on the same device
  std::string warning{};                 ///< Why the time is not to be trusted
  std::optional<Energy> energy{};        ///< Where it was asked for
  std::vector<Ratio> offload{};          ///< Against each row of the CPU backend

  /// Set where the timed calls overlap their phases, so that `median` has none: a separate call
  /// that waits between them.
  std::optional<Sample> serial{};

  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
};

/// An element of a document's `results`.
nlohmann::ordered_json to_json(const Record& record);

}  // namespace crosskern::bench
