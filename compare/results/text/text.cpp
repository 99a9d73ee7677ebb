// What `compare` prints without --json.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compare/results/text/offload.hpp"
#include "compare/results/text/phases.hpp"
#include "bench/micro/ceiling.hpp"
#include "cli/compare.hpp"
#include "cli/long_run.hpp"

namespace crosskern::cli {
namespace {

void print_lines(const std::vector<std::string>& lines, const char* indent = "") {
  for (const auto& line : lines) fmt::print("{}{}\n", indent, line);
}

void print_energy_key(const std::vector<bench::Record>& records) {
  const auto any = [&](auto holds) {
    return std::any_of(records.begin(), records.end(),
                       [&](const auto& record) { return record.energy && holds(*record.energy); });
  };
  if (any([](const bench::Energy& energy) { return energy.call.has_value(); })) {
    print_folded("",
                 "Energy is that of calls run back to back for seconds, with no sweep between "
                 "them, and includes idle power.");
  }
  if (any([](const bench::Energy& energy) { return energy.gain && energy.gain->speedup; })) {
    print_folded("",
                 "Speed-up and energy efficiency are the CPU's wall time and energy over the "
                 "GPU's. 'With the host' adds to the GPU's energy what the host spends meanwhile.");
  }
  if (any([](const bench::Energy& energy) { return energy.host_estimate; })) {
    print_folded("", "est. marks an estimate: the host's energy is --host-watts times the time.");
  }
}

void print_step_key(const std::vector<bench::Record>& records) {
  if (records.front().experiment != name(bench::Workload::turbulence)) return;
  print_folded(
      "",
      "Offloading wins where a speed-up is over 1; cpu is the CPU backend on all cores. "
      "Only warm overlaps copies with kernels: cold, cached and per-call wait between "
      "them, so that their phases add up. A row marked pinned has page-locked host arrays.");
}

}  // namespace

void print_devices_compared(const Discovery& found) {
  for (const auto& device : found.devices) {
    print_folded(fmt::format("{:<10}", device.id),
                 fmt::format("{} ({})", device.name, device.driver));
  }
  for (const auto& backend : found.unavailable) {
    print_folded(fmt::format("{:<10}", backend.backend), "absent: " + backend.reason);
  }
}

void print_workload(const bench::Task& task, const std::string& description) {
  fmt::print("\n");
  print_folded(fmt::format("== {}: ", name(task.workload)),
               fmt::format("{}, {} math", description, bench::name(task.math)));
}

void print_scenario(bench::Scenario scenario, const std::vector<bench::Record>& records,
                    bool kernels) {
  constexpr std::array meanings{
      "a new process, with our cache and the driver's switched off",
      "a new process, with our cache and the driver's filled",
      "the context stays; every call allocates, builds or loads its kernels, and frees",
      "programs, plans and buffers stay; pageable host arrays go in and out",
      "the data stay on the device too; a sweep of 128 MiB empties its cache before each call"};
  fmt::print("\n{}: {}\n", name(scenario), meanings.at(static_cast<std::size_t>(scenario)));
  print_lines(bench::phase_table(records));
  for (const auto& sentence : bench::findings(records)) print_folded("  ", sentence);
  if (kernels) print_lines(bench::kernel_table(records), "    ");
  for (const auto& table : {bench::offload_table(records), micro::ceiling_table(records),
                            bench::energy_table(records), bench::gain_table(records)}) {
    if (!table.empty()) fmt::print("\n");
    print_lines(table);
  }
  for (const auto& sentence : bench::energy_findings(records)) print_folded("  ", sentence);
}

void print_errors(const bench::Task& task, const std::vector<bench::Record>& records) {
  const auto lines = bench::error_table(records);
  if (lines.empty()) return;
  fmt::print("\nLargest error against {} in double precision, relative to the largest value\n",
             is_brams(task.workload) ? "plain loops" : "the CPU backend");
  print_lines(lines);
}

void print_key(const std::vector<bench::Record>& records, std::optional<double> other_load) {
  const auto on_apis = [](const bench::Record& record) {
    return std::any_of(record.ratios.begin(), record.ratios.end(),
                       [](const auto& ratio) { return ratio.contrast == bench::Contrast::api; });
  };
  fmt::print("\n");
  print_folded("",
               "Times are those of the median call, and +- is the reach of its 95% interval. n= "
               "counts samples too few for one: raise --seconds. Ratio and verdict (beyond 2%) set "
               "a row against the first.");
  print_folded("",
               std::any_of(records.begin(), records.end(), on_apis)
                   ? "Only the lines marked APIs set CUDA against OpenCL on one device with one "
                     "library. Other rows differ in hardware, FFT library or build."
                   : "No two rows are CUDA and OpenCL on one device with one library, so there "
                     "is no verdict on the APIs.");
  print_step_key(records);
  print_energy_key(records);
  print_load_warning(other_load);
}

}  // namespace crosskern::cli
