#pragma once
// What each of the two papers supplies.

#include <string>
#include <vector>

#include "compare/results/table.hpp"
#include "workloads/benchmark/task.hpp"

namespace crosskern::papers {

/// What a line's `source` says.
inline constexpr const char* measured = "measured";
inline constexpr const char* published = "published, other hardware";

struct Paper {
  std::vector<std::string> usual_sizes;
  std::vector<std::string> keys;  ///< Of its lines, in the order of their table

  /// Those of one size. They take the CPU backend and the devices to offload to.
  std::vector<Benchmark> (*benchmarks)(const bench::Task& task);

  /// Adds the lines for the records of one size.
  void (*add_lines)(report::Table& lines, const Mesh& size, const std::vector<Record>& records);

  /// The tables of one size, from all lines.
  std::string (*text)(const report::Table& lines, const std::string& size);

  const char* key;  ///< How to read them
};

/// Bernardi et al. (2013): MXDEFM set up anew at every time step, and then each remedy in turn.
const Paper& mxdefm_paper();

/// Silva et al.: the Hartree step against one core, in time, energy and peak power.
const Paper& hartree_paper();

/// As "40x50x50".
std::string size_text(const Mesh& size);

}  // namespace crosskern::papers
