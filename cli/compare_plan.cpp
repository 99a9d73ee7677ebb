// From the arguments of `compare` to its tasks.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "compare/engine/memory.hpp"
#include "cli/compare.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"
#include "formats/turbulence_parameters.hpp"

namespace crosskern::cli {
namespace {

using bench::Scenario;
using bench::Workload;

/// `name` is one of `names`, which the parser has checked.
template <class Enum, class Names>
Enum named(const Names& names, const std::string& name) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
}

Mesh parse_size(const std::string& text) {
  const auto refusal = [&] {
    return InputError{fmt::format(
        "--size takes N or AxBxC with positive whole numbers, as in 128 or 45x200x200, not '{}'",
        text)};
  };
  std::vector<std::size_t> sides;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();; ++at) {
    const auto parsed = std::from_chars(at, end, sides.emplace_back());
    if (parsed.ec != std::errc{} || sides.back() == 0) throw refusal();
    at = parsed.ptr;
    if (at == end) break;
    if (*at != 'x' && *at != 'X') throw refusal();
  }
  if (sides.size() == 1) return {sides[0], sides[0], sides[0]};
  if (sides.size() != 3) throw refusal();
  return {sides[0], sides[1], sides[2]};
}

std::vector<Workload> workloads_of(const CompareArguments& arguments) {
  if (!arguments.workload.empty()) {
    return {named<Workload>(bench::workload_names, arguments.workload)};
  }
  if (arguments.input.empty()) return {Workload::hartree, Workload::mxdefm};
  const std::filesystem::path input{arguments.input};
  if (!is_directory(input)) return {Workload::hartree};
  const bool step =
      formats::read_turbulence_parameters(formats::file_in(input, "params.json")).whole_step();
  return {step ? Workload::turbulence : Workload::mxdefm};
}

bench::Task task_for(Workload workload, std::optional<Mesh> size,
                     const CompareArguments& arguments) {
  bench::Task task{.workload = workload,
                   .input = arguments.input,
                   .is_double = arguments.precision != "single",
                   .math = math_named(arguments.math),
                   .closure = static_cast<Closure>(
                       arguments.closure.value_or(workload == Workload::mxdefm ? 2 : 1)),
                   .reading = arguments.reading,
                   .ffts = arguments.ffts};
  const auto data = data_folder();
  if (size) {
    task.size = *size;
  } else if (task.input.empty()) {
    if (workload == Workload::hartree) task.input = data / "siesta/cnt_3_3/cnt_3_3.DRHO";
    if (workload == Workload::mxdefm) task.input = data / "brams/mxdefm_idiffk2";
    // On a small mesh, two launches would be all that is measured.
    if (workload == Workload::hartree_reduction) task.size = {256, 256, 256};
    if (workload == Workload::turbulence) task.size = {45, 200, 200};
  }
  return task;
}

std::vector<Scenario> scenarios_of(const CompareArguments& arguments, Workload workload) {
  const auto& asked = arguments.scenarios;
  if (workload == Workload::hartree_reduction) {
    const auto other = std::find_if(asked.begin(), asked.end(),
                                    [](const auto& each) { return each != "resident"; });
    if (other == asked.end()) return {Scenario::resident};
    throw InputError{fmt::format(
        "hartree-reduction times kernels on resident data; for --scenario {}, compare hartree",
        *other)};
  }
  return scenarios_named(asked);
}

}  // namespace

void check_measuring_options(const CompareArguments& arguments) {
  if (!(arguments.seconds >= 0)) {
    throw InputError{fmt::format("--seconds takes 0 or more, not {}", arguments.seconds)};
  }
  if (const auto watts = arguments.host_watts; watts && !(*watts >= 1 && *watts <= 100000)) {
    throw InputError{fmt::format("--host-watts takes from 1 to 100000, not {}", *watts)};
  }
}

std::vector<Scenario> scenarios_named(const std::vector<std::string>& names) {
  std::vector<Scenario> scenarios;
  for (const char* name : bench::scenario_names) {
    if (names.empty() || std::find(names.begin(), names.end(), name) != names.end()) {
      scenarios.push_back(named<Scenario>(bench::scenario_names, name));
    }
  }
  return scenarios;
}

Math math_named(const std::string& name) { return named<Math>(bench::math_names, name); }

std::filesystem::path data_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/crosskern";
}

void check_size(const bench::Task& task, const bench::Problem& problem) {
  const auto footprint = problem.footprint(Scenario::warm);
  if (const auto lack = bench::lack_of_host_room(footprint, bench::available_host_bytes())) {
    throw Unsupported{fmt::format("no device can run {} ({}): {}; try a smaller size",
                                  name(task.workload), problem.description(), *lack)};
  }
  const bool has_levels = is_brams(task.workload);
  std::size_t most = std::size_t{1} << 24U;
  if (has_levels) most = task.workload == Workload::mxdefm ? 65536 : 1024;
  if ((has_levels ? task.size[0] : std::ranges::max(task.size)) <= most) return;
  throw InputError{fmt::format("--size of {} takes at most {} {}", name(task.workload), most,
                               has_levels ? "levels" : "points on an axis")};
}

ComparePlan plan_comparison(const CompareArguments& arguments) {
  check_measuring_options(arguments);
  const auto workloads = workloads_of(arguments);
  if (is_brams(workloads.front()) && arguments.precision == "double") {
    throw InputError{
        fmt::format("{} works in single precision, as BRAMS does; leave --precision out",
                    name(workloads.front()))};
  }
  const auto& reading = arguments.reading;
  if ((reading.cell || reading.density_unit || reading.end_planes || !reading.grids.empty()) &&
      (arguments.input.empty() || is_brams(workloads.front()))) {
    throw InputError{
        "--cell, --density-unit, --end-planes and --grid go with a density file as --input"};
  }
  if (!arguments.ffts.empty() && workloads.front() != Workload::hartree) {
    throw InputError{"--fft goes with the workload hartree"};
  }
  const bool is_synthetic = workloads.front() == Workload::turbulence ||
                            (workloads.front() == Workload::mxdefm && !arguments.sizes.empty());
  if (arguments.closure && !is_synthetic) {
    throw InputError{"--idiffk goes with the workload turbulence, or with mxdefm and --size"};
  }
  ComparePlan plan{{}, scenarios_of(arguments, workloads.front())};
  std::vector<std::optional<Mesh>> sizes;
  for (const auto& text : arguments.sizes) {
    const auto size = parse_size(text);
    if (std::find(sizes.begin(), sizes.end(), size) == sizes.end()) sizes.emplace_back(size);
  }
  if (sizes.empty()) sizes.emplace_back();
  for (const auto workload : workloads) {
    for (const auto& size : sizes) plan.tasks.push_back(task_for(workload, size, arguments));
  }
  return plan;
}

}  // namespace crosskern::cli
