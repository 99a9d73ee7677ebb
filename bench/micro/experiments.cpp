#include "bench/micro/experiments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "backends/seam/catalog.hpp"
#include "compare/engine/devices.hpp"
#include "compare/engine/registry.hpp"
#include "formats/sizes.hpp"

namespace crosskern::micro {
namespace {

/// Beyond this the pattern repeats, and a check would miss misplaced data.
constexpr std::size_t most_bytes = 16 * gib;
constexpr std::size_t longest_edge = 2048;

bool keeps(const Names& chosen, const std::string& name) {
  return chosen.empty() || std::ranges::count(chosen, name) != 0;
}

/// All that a worker needs to make a benchmark again.
struct Recipe {
  std::string experiment{};
  Part part{};
  bool skips_host = false;
  Names variants{};

  /// A line of numbers, and then a line for each name.
  [[nodiscard]] std::string text() const {
    return fmt::format("{} {} {:d} {:d} {}\n{}\n{}", experiment, part.size, part.thorough,
                       skips_host, part.steps.size(), fmt::join(part.steps, "\n"),
                       fmt::join(variants, "\n"));
  }

  static Recipe from(const std::string& text) {
    Recipe recipe;
    std::istringstream lines{text};
    std::size_t steps = 0;
    lines >> recipe.experiment >> recipe.part.size >> recipe.part.thorough >> recipe.skips_host >>
        steps;
    lines.ignore();
    for (std::string name; std::getline(lines, name);) {
      (recipe.part.steps.size() < steps ? recipe.part.steps : recipe.variants).push_back(name);
    }
    return recipe;
  }
};

Benchmark make_benchmark(const std::string& arguments);

const engine::Registration registration{"bench", make_benchmark};

Benchmark make_benchmark(const std::string& arguments) {
  const auto recipe = Recipe::from(arguments);
  const auto& experiment = find_experiment(recipe.experiment);
  auto benchmark = experiment.make(recipe.part);
  benchmark.name = experiment.name;
  benchmark.description = experiment.summary;
  benchmark.steps = recipe.part.steps;
  benchmark.recipe = registration.recipe(arguments);
  if (recipe.part.size != 0) benchmark.parameters["size"] = recipe.part.size;
  benchmark.variants = [recipe, all = std::move(benchmark.variants)](const DeviceInfo& device,
                                                                     Scenario scenario) {
    if (recipe.skips_host && device.dialect == Dialect::host) return std::vector<Variant>{};
    auto variants = all(device, scenario);
    std::erase_if(variants, [&](const auto& each) { return !keeps(recipe.variants, each.label); });
    return variants;
  };
  return benchmark;
}

void check_names(const char* option, const Names& given, const Experiment& experiment,
                 const Names& known) {
  for (const auto& name : given) {
    if (keeps(known, name)) continue;
    throw InputError{fmt::format("{} of {} takes {}, not '{}'", option, experiment.name,
                                 fmt::join(known, ", "), name)};
  }
}

void check_selection(const Experiment& experiment, const Selection& selection) {
  check_names("--scenario", selection.scenarios, experiment, experiment.scenarios);
  check_names("--variant", selection.variants, experiment, experiment.variants);
}

/// The steps of each benchmark at one size. A scenario that is not chosen has an empty name.
std::vector<Names> steps_at(const Experiment& experiment, std::size_t size, const Names& chosen) {
  std::vector<Names> calls;
  for (const auto& scenario : experiment.scenarios) {
    const bool joins = experiment.shares_call != nullptr && experiment.shares_call(scenario, size);
    if (calls.empty() || !joins) calls.emplace_back();
    calls.back().push_back(keeps(chosen, scenario) ? scenario : "");
  }
  std::erase_if(calls,
                [](const Names& steps) { return std::ranges::all_of(steps, &std::string::empty); });
  return calls;
}

template <class T>
T parameter(const Parameters& parameters, const char* name) {
  const auto found = parameters.find(name);
  const auto* const value = found == parameters.end() ? nullptr : std::get_if<T>(&found->second);
  return value == nullptr ? T{} : *value;
}

}  // namespace

double effort_for(const Part& part, double least, std::size_t bytes_per_unit) {
  return (part.thorough ? 2 : 1) * least +
         static_cast<double>(part.size) / static_cast<double>(bytes_per_unit);
}

const std::vector<Experiment>& experiments() {
  static const std::vector<Experiment> all{
      launch_experiment(),  bandwidth_experiment(), alloc_experiment(), transfer_experiment(),
      context_experiment(), compile_experiment(),   fft_experiment()};
  return all;
}

const Experiment& find_experiment(const std::string& name) {
  for (const auto& experiment : experiments()) {
    if (experiment.name == name) return experiment;
  }
  throw InputError{fmt::format("there is no experiment '{}'", name)};
}

std::vector<Benchmark> plan(const Experiment& experiment, const std::vector<DeviceInfo>& devices,
                            const Selection& selection) {
  check_selection(experiment, selection);
  auto measured = devices;
  std::erase_if(measured, [&](const DeviceInfo& device) {
    return selection.skips_host && device.dialect == Dialect::host;
  });
  auto sizes = selection.sizes;
  if (experiment.unit == SizeUnit::none) sizes = {0};
  if (sizes.empty()) sizes = experiment.usual_sizes(measured, selection.thorough);

  std::vector<Benchmark> benchmarks;
  for (const auto size : std::set<std::size_t>{sizes.begin(), sizes.end()}) {
    for (const auto& steps : steps_at(experiment, size, selection.scenarios)) {
      const Recipe recipe{experiment.name,
                          {steps, size, selection.thorough},
                          selection.skips_host,
                          selection.variants};
      auto benchmark = make_benchmark(recipe.text());
      // On a CPU every set-up touches its memory anew, and no verdict on the APIs is at stake.
      if (!selection.thorough && !has_gpu(measured)) benchmark.effort /= 3;
      const bool has_row = std::ranges::any_of(measured, [&](const DeviceInfo& device) {
        return !benchmark.variants(device, benchmark.scenarios.front()).empty();
      });
      if (has_row) benchmarks.push_back(std::move(benchmark));
    }
  }
  return benchmarks;
}

Results run(const Experiment* experiment, const Selection& selection, CompareOptions options) {
  if (experiment != nullptr) check_selection(*experiment, selection);
  auto found = engine::choose_usual_devices(options.devices);
  if (found.devices.empty()) throw DeviceError{"there is no device; `crosskern devices` says why"};
  const char* const variable = std::getenv("CROSSKERN_DEVICE");
  const bool is_chosen = !options.devices.empty() || (variable != nullptr && *variable != '\0');
  const bool adds_host = !is_chosen && has_gpu(found.devices) &&
                         (experiment == nullptr || experiment->compares_with_host);
  if (adds_host) {
    const auto host = engine::choose_devices({seam::catalog().back().name}).devices;
    found.devices.insert(found.devices.end(), host.begin(), host.end());
  }

  std::vector<Benchmark> benchmarks;
  for (const auto& each : experiments()) {
    if (experiment != nullptr && experiment != &each) continue;
    auto own = selection;
    own.thorough = experiment != nullptr;
    own.skips_host = adds_host && !each.compares_with_host;
    std::ranges::move(plan(each, found.devices, own), std::back_inserter(benchmarks));
  }
  if (benchmarks.empty()) {
    throw InputError{"on these devices, no row has that --variant in that --scenario"};
  }
  options.devices = engine::ids_of(found.devices);
  auto results = compare(benchmarks, options);
  results.unavailable = found.unavailable;
  return results;
}

std::size_t parse_size(const Experiment& experiment, const std::string& text) {
  if (experiment.unit == SizeUnit::none) {
    throw InputError{fmt::format("{} has no sizes; leave --size out", experiment.name)};
  }
  const auto size = formats::parse_size(text, "--size of " + experiment.name);
  if (experiment.unit == SizeUnit::edges) {
    if (size >= 2 && size <= longest_edge) return size;
    throw InputError{fmt::format("--size of {} takes a cube's edge from 2 to {}, not '{}'",
                                 experiment.name, longest_edge, text)};
  }
  if (size > 0 && size <= most_bytes && size % experiment.granule == 0) return size;
  throw InputError{fmt::format(
      "--size of {} takes a multiple of {} up to {}, as in 65536, 64KiB, 256MiB or 1GiB, not '{}'",
      experiment.name, formats::size_label(experiment.granule), formats::size_label(most_bytes),
      text)};
}

std::string size_label(const Experiment& experiment, std::size_t size) {
  if (size == 0) return {};
  return experiment.unit == SizeUnit::edges ? fmt::format("{}^3", size) : formats::size_label(size);
}

std::size_t size_of(const Parameters& parameters) {
  return parameter<std::size_t>(parameters, "size");
}

std::string variant_of(const Parameters& parameters) {
  return parameter<std::string>(parameters, "variant");
}

bool has_gpu(const std::vector<DeviceInfo>& devices) {
  return std::ranges::any_of(devices,
                             [](const auto& each) { return each.type != DeviceType::cpu; });
}

}  // namespace crosskern::micro
