#pragma once
// A paper's experiment at one size: our records, and our figures beside the published ones.

#include <string>
#include <vector>

#include "bench/compare/comparison.hpp"
#include "compare/results/listing.hpp"

namespace crosskern::reproduce {

struct Reproduction {
  std::string description;
  std::vector<bench::Record> records;
  bench::CompilerFlags compiler_flags;
  bench::Listing listing;
  std::vector<std::string> text{};  ///< The tables, with their titles
};

/// What a line's `source` says.
inline constexpr const char* measured = "measured";
inline constexpr const char* published = "published, other hardware";

/// Both take the CPU backend and the devices to offload to in `settings.devices`, and share
/// `settings.budget` among their tables.
Reproduction run_mxdefm(const bench::Task& task, bench::ComparisonSettings settings);
Reproduction run_hartree(const bench::Task& task, bench::ComparisonSettings settings);

/// The first step of a new process, the mean of all its steps, and that of the later ones.
std::vector<bench::Listing::Line> step_lines(const std::vector<bench::Sample>& steps);

/// Each record's time, and what it saves against the last one before it that has a time.
std::vector<bench::Listing::Line> remedy_lines(const std::vector<bench::Record>& records);

/// `records` are of one mesh, with `threads` among the parameters of the CPU backend's.
bench::Listing hartree_listing(const Mesh& mesh, const std::vector<bench::Record>& records);

}  // namespace crosskern::reproduce
