#pragma once
// The parts of `compare`: its arguments, its run, and its text.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bench/compare/problem.hpp"
#include "compare/energy/gauge.hpp"
#include "compare/results/record.hpp"
#include "cli/command.hpp"
#include "crosskern/device.hpp"

namespace crosskern::cli {

/// As they were typed. Empty means not given.
struct CompareArguments {
  std::string workload;
  std::string input;
  formats::ReadOptions reading;
  std::vector<std::string> sizes;
  std::vector<std::string> scenarios;
  std::vector<std::string> devices;
  std::string precision;
  std::vector<std::string> ffts;
  std::optional<int> closure;
  std::string math = "matched";
  double seconds = 15;
  bool kernels = false;
  bool energy = false;
  std::optional<double> host_watts;
};

struct ComparePlan {
  std::vector<bench::Task> tasks;
  std::vector<bench::Scenario> scenarios;  ///< Child processes first, while no device is open here
};

/// The options that `kernel` takes too. `scenarios` describes --scenario.
void add_measuring_options(CLI::App& command, CompareArguments& arguments,
                           const std::string& scenarios);

/// Throws InputError for a value of those that is out of range.
void check_measuring_options(const CompareArguments& arguments);

/// All for no names. Child processes come first.
std::vector<bench::Scenario> scenarios_named(const std::vector<std::string>& names);
Math math_named(const std::string& name);

/// The reference data and the example kernels.
std::filesystem::path data_folder();

/// Throws InputError for arguments that are malformed or do not go together.
ComparePlan plan_comparison(const CompareArguments& arguments);

/// Throws InputError for a size that no device could take. It starts no driver and makes no data.
void check_size(const bench::Task& task, const bench::Problem& problem);

CLI::Option& add_host_watts_option(CLI::App& command, CompareArguments& arguments);

/// Null unless energy is wanted.
std::shared_ptr<bench::EnergyGauge> gauge_for(const CompareArguments& arguments);

Status run_comparison(const CompareArguments& arguments, const Invocation& invocation);

/// The option under which the program runs as a child of run_comparison().
inline constexpr const char* child_option = "--child";

void print_devices_compared(const Discovery& found);
void print_workload(const bench::Task& task, const std::string& description);
void print_scenario(bench::Scenario scenario, const std::vector<bench::Record>& records,
                    bool kernels);
void print_errors(const bench::Task& task, const std::vector<bench::Record>& records);
void print_key(const std::vector<bench::Record>& records, std::optional<double> other_load);

}  // namespace crosskern::cli
