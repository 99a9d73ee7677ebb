#pragma once
// Every experiment, once. `crosskern bench`, `crosskern advise` and crosskern-speed all run these.

#include <cstddef>
#include <string>
#include <vector>

#include "crosskern/compare.hpp"

namespace crosskern::micro {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

using Names = std::vector<std::string>;

enum class SizeUnit { none, bytes, edges };

/// What tells one benchmark of an experiment from the others.
struct Part {
  Names steps;           ///< The scenarios that one call times; an empty name is not reported
  std::size_t size = 0;  ///< In bytes, or a mesh's edge; 0 for none
  bool thorough = true;  ///< As in Selection
};

/// The effort for rows whose set-up grows with their size, and which would otherwise sit out passes
/// at large sizes: `least`, twice that in a thorough run, and 1 more for each `bytes_per_unit`.
double effort_for(const Part& part, double least, std::size_t bytes_per_unit);

struct Experiment {
  std::string name;
  std::string summary;
  Names scenarios;
  Names variants;

  /// Gives a benchmark its scenario, variants, bytes and effort. plan() adds the rest.
  Benchmark (*make)(const Part& part) = nullptr;

  /// Whether the call that times the scenario before this one times this one too. By default, no.
  bool (*shares_call)(const std::string& scenario, std::size_t size) = nullptr;

  SizeUnit unit = SizeUnit::none;
  std::size_t granule = 4;  ///< A size in bytes is a multiple of this
  std::vector<std::size_t> (*usual_sizes)(const std::vector<DeviceInfo>& devices,
                                          bool thorough) = nullptr;

  bool compares_with_host = false;  ///< The CPU backend joins the usual GPUs
};

Experiment transfer_experiment();
Experiment launch_experiment();
Experiment alloc_experiment();
Experiment bandwidth_experiment();
Experiment compile_experiment();
Experiment context_experiment();
Experiment fft_experiment();

/// The quickest come first.
const std::vector<Experiment>& experiments();

/// Throws InputError for an unknown name.
const Experiment& find_experiment(const std::string& name);

/// An empty list keeps all scenarios or variants, or takes the experiment's usual sizes.
struct Selection {
  Names scenarios{};
  Names variants{};
  std::vector<std::size_t> sizes{};
  bool thorough = true;     ///< All sizes and more time for each row, rather than a quick few
  bool skips_host = false;  ///< The CPU backend gets no rows
};

/// The benchmarks that have a row on one of `devices`, for compare() on those devices. It starts no
/// driver. Each is named after the experiment, has `steps`, a `recipe` for engine::make_registered
/// and the parameter `size` if it has one, and labels its variants as Experiment::variants does.
///
/// Throws InputError for a scenario or a variant that the experiment lacks.
std::vector<Benchmark> plan(const Experiment& experiment, const std::vector<DeviceInfo>& devices,
                            const Selection& selection = {});

/// What `crosskern bench` measures: one experiment thoroughly, or for null a few sizes of each.
/// With no device in `options` it takes the usual ones.
Results run(const Experiment* experiment, const Selection& selection, CompareOptions options);

/// Reads "4096", "64KiB", "1MB" or a mesh's edge. Throws InputError for what it cannot run.
std::size_t parse_size(const Experiment& experiment, const std::string& text);

/// As "256 MiB" or "128^3"; empty for 0.
std::string size_label(const Experiment& experiment, std::size_t size);

/// 0 where the parameters of a benchmark or a record have none.
std::size_t size_of(const Parameters& parameters);

/// Empty where a record's parameters have none.
std::string variant_of(const Parameters& parameters);

bool has_gpu(const std::vector<DeviceInfo>& devices);

}  // namespace crosskern::micro
