#pragma once
// `crosskern compare`: from what is asked to the workloads' benchmarks, and their results.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "workloads/benchmark/task.hpp"

namespace crosskern::bench {

/// As they were typed. Empty means not given.
struct WorkloadChoice {
  std::string workload{};
  std::string input{};
  formats::ReadOptions reading{};
  std::vector<std::string> sizes{};
  std::string precision{};
  std::vector<std::string> ffts{};
  std::optional<int> closure{};
};

struct Workload {
  const char* name;
  Benchmark (*make)(const Task&);
  bool has_levels;           ///< It is one of BRAMS' routines, on a grid of columns
  std::size_t longest_side;  ///< In levels, or else in points on any axis
  const char* usual_input;   ///< In the data folder; empty where the usual data are synthetic
  Mesh usual_size;

  /// One at which a GPU's kernels take far longer than their launches; zero for none.
  Mesh large_size;
};

const std::vector<Workload>& workloads();

struct PlannedTask {
  const Workload* workload;
  Task task;
  bool is_for_gpus = false;  ///< A large size that nobody has asked for by name
};

/// Throws InputError for choices that are malformed or do not go together. It reads no data.
std::vector<PlannedTask> plan_tasks(const WorkloadChoice& choice, const CompareOptions& options,
                                    const std::filesystem::path& data_folder);

/// Throws InputError for a bad file, or a size that no device could take. It starts no driver and
/// makes no data.
void check_size(const PlannedTask& planned);

/// `note` hears what the reader of a density file has to say. Throws InputError for bad data, and
/// Unsupported, having run nothing, if no device can take one of the tasks.
Results compare_workloads(std::vector<PlannedTask> tasks, CompareOptions options,
                          const std::function<void(const std::string&)>& note);

}  // namespace crosskern::bench
