#include "bench/workloads/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/input_file.hpp"
#include "formats/sizes.hpp"
#include "formats/turbulence_parameters.hpp"
#include "workloads/hartree/benchmark/benchmarks.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"

namespace crosskern::bench {
namespace {

const Workload* workload_named(const std::string& name) {
  return &*std::ranges::find(workloads(), name, &Workload::name);
}

Mesh parse_mesh(const std::string& text) {
  const auto refusal = [&] {
    return InputError{fmt::format(
        "--size takes N or AxBxC with positive whole numbers, as in 128 or 45x200x200, not '{}'",
        text)};
  };
  std::vector<std::size_t> sides;
  for (std::size_t first = 0; first <= text.size();) {
    const auto end = std::min(text.find_first_of("xX", first), text.size());
    try {
      sides.push_back(formats::parse_size(text.substr(first, end - first), "--size"));
    } catch (const InputError&) {
      throw refusal();
    }
    first = end + 1;
  }
  if (sides.size() == 1) sides.resize(3, sides.front());
  if (sides.size() != 3 || std::ranges::count(sides, 0) > 0) throw refusal();
  return {sides[0], sides[1], sides[2]};
}

std::vector<const Workload*> workloads_of(const WorkloadChoice& choice) {
  if (!choice.workload.empty()) return {workload_named(choice.workload)};
  if (choice.input.empty()) return {workload_named("hartree"), workload_named("mxdefm")};
  const std::filesystem::path input{choice.input};
  if (!is_directory(input)) return {workload_named("hartree")};
  const bool is_step =
      formats::read_turbulence_parameters(formats::file_in(input, "params.json")).whole_step();
  return {workload_named(is_step ? "turbulence" : "mxdefm")};
}

void check_choice(const WorkloadChoice& choice, const Workload& first,
                  const CompareOptions& options) {
  const std::string name = first.name;
  if (first.has_levels && choice.precision == "double") {
    throw InputError{
        fmt::format("{} works in single precision, as BRAMS does; leave --precision out", name)};
  }
  const auto& reading = choice.reading;
  if ((reading.cell || reading.axis_order || reading.density_unit || reading.end_planes ||
       !reading.grids.empty()) &&
      (choice.input.empty() || first.has_levels)) {
    throw InputError{
        "--cell, --axis-order, --density-unit, --end-planes and --grid go with a density file as "
        "--input"};
  }
  if (!choice.ffts.empty() && name != "hartree") {
    throw InputError{"--fft goes with the workload hartree"};
  }
  if (choice.closure && name != "turbulence" && (name != "mxdefm" || choice.sizes.empty())) {
    throw InputError{"--idiffk goes with the workload turbulence, or with mxdefm and --size"};
  }
  for (const auto scenario : options.scenarios) {
    if (name != "hartree-reduction" || scenario == Scenario::resident) continue;
    throw InputError{fmt::format(
        "hartree-reduction times kernels on resident data; for --scenario {}, compare hartree",
        crosskern::name(scenario))};
  }
}

}  // namespace

const std::vector<Workload>& workloads() {
  constexpr std::size_t longest_axis = std::size_t{1} << 24U;
  static const std::vector<Workload> all{
      {"hartree",
       solver_benchmark,
       false,
       longest_axis,
       "siesta/cnt_3_3/cnt_3_3.DRHO",
       {},
       {256, 256, 256}},
      // On a small mesh, two launches would be all that is measured.
      {"hartree-reduction", reduction_benchmark, false, longest_axis, "", {256, 256, 256}, {}},
      {"mxdefm", mxdefm_benchmark, true, 65536, "brams/mxdefm_idiffk2", {}, {45, 600, 600}},
      {"turbulence", step_benchmark, true, 1024, "", {45, 200, 200}, {}}};
  return all;
}

std::vector<PlannedTask> plan_tasks(const WorkloadChoice& choice, const CompareOptions& options,
                                    const std::filesystem::path& data_folder) {
  const auto chosen = workloads_of(choice);
  check_choice(choice, *chosen.front(), options);
  std::vector<Mesh> sizes;
  for (const auto& text : choice.sizes) {
    const auto size = parse_mesh(text);
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
  std::vector<PlannedTask> tasks;
  for (const auto* const workload : chosen) {
    const int usual_closure = workload->make == mxdefm_benchmark ? 2 : 1;
    Task task{.input = choice.input,
              .is_double = choice.precision != "single",
              .math = options.math,
              .closure = static_cast<Closure>(choice.closure.value_or(usual_closure)),
              .reading = choice.reading,
              .ffts = choice.ffts};
    const auto add = [&](const Mesh& size) -> PlannedTask& {
      task.size = size;
      return tasks.emplace_back(PlannedTask{workload, task});
    };
    for (const auto& size : sizes) add(size);
    if (!sizes.empty()) continue;
    if (!choice.input.empty()) {
      add({});
    } else if (*workload->usual_input == '\0') {
      add(workload->usual_size);
    } else {
      add({}).task.input = data_folder / workload->usual_input;
    }
    if (chosen.size() == 1) continue;
    add(workload->large_size).is_for_gpus = true;
  }
  return tasks;
}

}  // namespace crosskern::bench
