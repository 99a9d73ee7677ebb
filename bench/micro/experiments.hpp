#pragma once
// Every experiment, once. `crosskern bench` and crosskern-speed both run these.

#include <string>
#include <vector>

#include "bench/micro/lab.hpp"
#include "bench/micro/round.hpp"

namespace crosskern::micro {

enum class Sizes { none, bytes, edges };

struct Experiment {
  std::string name;
  std::string summary;
  std::vector<std::string> scenarios;
  std::vector<std::string> variants;
  Sizes sizes = Sizes::none;

  /// Lists the rounds, and touches no device.
  std::vector<Round> (*plan)(Lab& lab) = nullptr;

  std::size_t granule = sizeof(Word);  ///< A size in bytes is a multiple of this
  bool starts_processes = false;       ///< Each sample is a new one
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

/// An empty list keeps all.
struct Selection {
  std::vector<std::string> scenarios{};
  std::vector<std::string> variants{};
};

std::vector<Round> plan(const Experiment& experiment, Lab& lab, const Selection& selection = {});

/// The time for each contender of effort 1, such that all of `rounds` together take `total`.
Milliseconds share_of(Milliseconds total, const std::vector<Round>& rounds);

/// Reads "4096", "64KiB", "1 G" or a mesh's edge. Throws InputError for what it cannot run.
std::size_t parse_size(const Experiment& experiment, const std::string& text);

/// As "256 MiB" or "128^3"; empty for 0.
std::string size_label(const Experiment& experiment, std::size_t size);

/// The option of `crosskern bench` that leads to serve_child().
inline constexpr const char* child_option = "--child";

/// The other end of `compile` and `context`: reads the request in `folder`, and replies there.
void serve_child(const std::filesystem::path& folder);

}  // namespace crosskern::micro
