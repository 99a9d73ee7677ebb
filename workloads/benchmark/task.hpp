#pragma once
// What the benchmarks of both workloads share: the data that they are asked to take, and their
// rows.

#include <cmath>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "compare/engine/devices.hpp"
#include "crosskern/compare.hpp"
#include "crosskern/hartree.hpp"
#include "crosskern/turbulence.hpp"
#include "formats/grid.hpp"

namespace crosskern::bench {

using engine::is_cpu_backend;

struct Task {
  std::filesystem::path input{};  ///< Empty for synthetic data

  /// N1, N2, N3, or nz, nx, ny. With a density file it may stay zero, for that of the header.
  Mesh size{};

  bool is_double = true;  ///< The turbulence routines are single whatever this says
  Math math = Math::matched;
  Closure closure = Closure::mellor_yamada;  ///< Of synthetic turbulence
  formats::ReadOptions reading{};            ///< Of a density file
  std::vector<std::string> ffts{};           ///< The solver's paths; empty for the usual ones
};

/// A task as a part of a recipe, and back.
std::string text_of(const Task& task);
Task task_from(const std::string& text);

/// What an engine::Registration takes, for a benchmark that is made from a task.
template <Benchmark (*Make)(const Task&)>
Benchmark from_task(const std::string& text) {
  return Make(task_from(text));
}

/// A row for each way in which the device takes our kernels: compiled at run time, and then built
/// ahead if they can be. Where there is a choice, the label names the compiler.
std::vector<Variant> builds_for(const DeviceInfo& device, Math math);

/// `variant` with `word` at the end of its label.
Variant labelled(Variant variant, const std::string& word);

/// `variant`, which is the CPU backend's, with one thread.
Variant on_one_core(Variant variant);

/// Adds the parameters by which rows differ in their host memory or their threads.
void note_host_use(std::vector<Variant>& variants, const DeviceInfo& device, Scenario scenario);

/// As a double, so that no size overflows.
inline double points_in(const Mesh& size) {
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
}

/// Infinite for a NaN, which a maximum would otherwise lose.
inline double deviation(double found, double expected) {
  const double difference = std::abs(found - expected);
  return std::isnan(difference) ? std::numeric_limits<double>::infinity() : difference;
}

inline double relative(double difference, double scale) {
  return difference == 0 ? 0 : difference / scale;
}

}  // namespace crosskern::bench
