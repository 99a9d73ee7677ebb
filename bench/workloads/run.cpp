// From planned tasks to their results.
#include <fmt/format.h>

#include <algorithm>

#include "bench/micro/ceiling.hpp"
#include "bench/workloads/plan.hpp"
#include "compare/engine/devices.hpp"
#include "compare/engine/memory.hpp"

namespace crosskern::bench {
namespace {

constexpr double usual_seconds = 15;

/// A large size costs more to set up in each process.
constexpr double effort_of_large_size = 2;

Unsupported too_large(const Benchmark& benchmark, const std::string& reason) {
  return Unsupported{fmt::format("no device can run {} ({}): {}; try a smaller size",
                                 benchmark.name, benchmark.description, reason)};
}

void require_room(const Benchmark& benchmark, const std::vector<DeviceInfo>& devices,
                  const CompareOptions& options) {
  std::string reason = "no chosen device supports that --fft";
  for (const auto scenario : options.scenarios.empty() ? benchmark.scenarios : options.scenarios) {
    for (const auto& device : devices) {
      for (const auto& variant : benchmark.variants(device, scenario)) {
        const auto lack =
            engine::lack_of_room(variant.footprint, device, engine::available_host_bytes());
        if (!lack) return;
        reason = fmt::format("on {}, {}", device.id, *lack);
      }
    }
  }
  throw too_large(benchmark, reason);
}

/// Reads a density file whole, so that a bad one is refused before any row. Its values settle the
/// mesh.
void settle_mesh(Task& task, const std::function<void(const std::string&)>& note) {
  const auto density = formats::read_grid(task.input, formats::GridPart::all, task.reading);
  for (const auto& remarks : {density.notes, density.warnings}) {
    for (const auto& remark : remarks) note(fmt::format("{}: {}", task.input.string(), remark));
  }
  task.size = density.mesh;
}

/// It answers for throughput: on kept data, on GPUs, and on the CPU backend as their measure. A
/// device's first row is its quickest that every API has. Beside it stays the one with the same
/// text on each.
Benchmark for_gpus(Benchmark benchmark) {
  benchmark.scenarios = {Scenario::warm, Scenario::resident};
  benchmark.effort = effort_of_large_size;
  benchmark.variants = [all = benchmark.variants](const DeviceInfo& device, Scenario scenario) {
    const bool joins = device.type == DeviceType::gpu || is_cpu_backend(device);
    auto rows = all(device, scenario);
    const std::size_t kept = rows.size() > 1 && rows[1].library == "fused-same" ? 2 : 1;
    rows.resize(std::min(rows.size(), joins ? kept : 0));
    return rows;
  };
  return benchmark;
}

/// No device is to blame for data with which no row can run.
void refuse_bad_data(const Results& results) {
  const auto& records = results.records;
  const auto faulty = std::ranges::find_if(records, &Record::is_input_at_fault);
  if (faulty != records.end() && std::ranges::none_of(records, &Record::ok)) {
    throw InputError{faulty->reason};
  }
}

}  // namespace

void check_size(const PlannedTask& planned) {
  const auto& [workload, task, is_for_gpus] = planned;
  if (is_for_gpus) return;
  // What the rows share on the host is the same on every device and path.
  auto on_any_path = task;
  on_any_path.ffts.clear();
  DeviceInfo any_device;
  any_device.backend = "cpu";
  const auto benchmark = workload->make(on_any_path);
  for (const auto& variant : benchmark.variants(any_device, Scenario::resident)) {
    const auto lack = engine::lack_of_host_room(variant.footprint, engine::available_host_bytes());
    if (lack) throw too_large(benchmark, *lack);
  }
  if ((workload->has_levels ? task.size[0] : std::ranges::max(task.size)) >
      workload->longest_side) {
    throw InputError{fmt::format("--size of {} takes at most {} {}", workload->name,
                                 workload->longest_side,
                                 workload->has_levels ? "levels" : "points on an axis")};
  }
}

Results compare_workloads(std::vector<PlannedTask> tasks, CompareOptions options,
                          const std::function<void(const std::string&)>& note) {
  for (const auto& planned : tasks) check_size(planned);
  const auto devices = engine::choose_devices(options.devices).devices;
  const bool has_gpu = std::ranges::count(devices, DeviceType::gpu, &DeviceInfo::type) > 0;
  std::vector<Benchmark> benchmarks;
  for (auto& [workload, task, is_for_gpus] : tasks) {
    if (is_for_gpus) {
      if (has_gpu) benchmarks.push_back(for_gpus(workload->make(task)));
      continue;
    }
    auto benchmark = workload->make(task);
    require_room(benchmark, devices, options);
    if (benchmark.name == "hartree" && !task.input.empty()) {
      settle_mesh(task, note);
      benchmark = workload->make(task);
    }
    if (benchmark.name == "hartree-reduction") options.device_times = DeviceTimes::all;
    benchmarks.push_back(std::move(benchmark));
  }
  options.seconds = options.seconds.value_or(usual_seconds);
  auto results = compare(benchmarks, options);
  refuse_bad_data(results);
  micro::add_ceilings(results, options);
  return results;
}

}  // namespace crosskern::bench
