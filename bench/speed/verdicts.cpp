// How often compare() gives each verdict on a difference of a known size, with its usual options.
#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "bench/micro/experiments.hpp"
#include "bench/micro/tools.hpp"
#include "bench/speed/cases.hpp"
#include "compare/engine/registry.hpp"
#include "compare/engine/statistics.hpp"
#include "formats/sizes.hpp"

namespace crosskern::speed {
namespace {

using micro::Word;

/// A kernel of one item, whose time is in proportion to `turns`.
Variant spinning(Word turns) {
  const auto setup = [turns](Context& context, Scenario) {
    const auto tools = micro::DeviceTools::of(context);
    const auto result = std::make_shared<Buffer<Word>>(context, 1);
    const auto run = [tools, result, turns, kernel = tools->kernel("spin")] {
      tools->queue().launch(kernel, {}, *result, turns);
    };
    const auto check = [tools, result, turns] {
      Word value = 1;
      for (Word turn = 0; turn < turns; ++turn) value = micro::stir(value);
      return tools->first_word(*result) == value;
    };
    return Job{.run = run, .check = check};
  };
  return {.label = "kernel", .setup = setup};
}

/// `second` gets options that change nothing here, and so a context of its own, as another API has.
std::vector<Variant> pair_of(const Variant& first, Variant second) {
  second.label = "other";
  second.baseline = first.label;
  second.configure = [usual = second.configure](ContextOptions& options) {
    if (usual) usual(options);
    options.transfer_threads = 1;
  };
  return {first, second};
}

/// From the turns of both rows.
Benchmark make_spins(const std::string& arguments) {
  std::array<Word, 2> turns{};
  std::istringstream{arguments} >> turns[0] >> turns[1];
  return {.name = "spin",
          .scenarios = {Scenario::warm},
          .variants = [turns](const DeviceInfo&, Scenario) {
            return pair_of(spinning(turns[0]), spinning(turns[1]));
          }};
}

/// From the recipe of a benchmark with one variant.
Benchmark make_doubled(const std::string& recipe) {
  auto benchmark = engine::make_registered(recipe);
  benchmark.variants = [own = benchmark.variants](const DeviceInfo& device, Scenario scenario) {
    const auto variant = own(device, scenario).at(0);
    return pair_of(variant, variant);
  };
  return benchmark;
}

/// From a trial's number and the recipe of its benchmark.
Benchmark make_trial(const std::string& arguments) {
  const auto space = arguments.find(' ');
  auto benchmark = engine::make_registered(arguments.substr(space + 1));
  benchmark.parameters["trial"] = arguments.substr(0, space);
  return benchmark;
}

const engine::Registration spins{"spins", make_spins};
const engine::Registration doubled{"doubled", make_doubled};
const engine::Registration trial{"trial", make_trial};

std::size_t trial_count() {
  const char* const given = std::getenv("CROSSKERN_TRIALS");
  if (given == nullptr) return 100;
  const auto count = formats::parse_size(given, "CROSSKERN_TRIALS");
  if (count < 1 || count > 10'000) throw InputError{"CROSSKERN_TRIALS takes from 1 to 10000"};
  return count;
}

/// The trials are the tables of one run, so they share its workers as those of `bench` do.
std::vector<Record> measure(const std::string& recipe, const DeviceInfo& device, std::size_t trials,
                            std::optional<double> seconds = {}) {
  std::vector<Benchmark> benchmarks;
  for (std::size_t number = 0; number < trials; ++number) {
    const auto own = trial.recipe(fmt::format("{} {}", number, recipe));
    benchmarks.emplace_back(engine::make_registered(own)).recipe = own;
  }
  auto results = compare(
      benchmarks, {.devices = {device.id}, .seconds = seconds, .device_times = DeviceTimes::none});
  for (const auto& record : results.records) require_ok(record);
  return std::move(results.records);
}

void count_verdicts(benchmark::State& state, const std::string& recipe, const DeviceInfo& device) {
  for (const auto verdict : {Verdict::faster, Verdict::slower, Verdict::same, Verdict::unclear}) {
    state.counters[name(verdict)] = 0;
  }
  std::vector<double> ratios;
  std::vector<double> times;
  repeat(state, [&] {
    const auto records = measure(recipe, device, trial_count());
    for (std::size_t at = 0; at < records.size(); at += 2) {
      const auto& ratio = records.at(at + 1).ratios.at(0);
      ++state.counters[name(ratio.verdict)].value;
      ratios.push_back(ratio.estimate.value);
      times.push_back(records[at].wall_ms.value);
    }
  });
  state.counters["ratio"] = engine::median(ratios);
  state.counters["wall_ms"] = engine::median(times);
}

/// The first row's kernel takes a millisecond, and the second has `slowdown` times its work.
void count_for_kernels(benchmark::State& state, const DeviceInfo& device, double slowdown) {
  double turns = 100'000;
  const auto recipe = [&] {
    return spins.recipe(fmt::format("{:.0f} {:.0f}", turns, turns * slowdown));
  };
  for (int step = 0; step < 2; ++step) turns /= measure(recipe(), device, 1, 0).at(0).wall_ms.value;
  count_verdicts(state, recipe(), device);
}

void count_for_launches(benchmark::State& state, const DeviceInfo& device) {
  const auto planned = micro::plan(micro::find_experiment("launch"), {device},
                                   {.scenarios = {"round-trip"}, .variants = {"queue"}});
  count_verdicts(state, doubled.recipe(planned.at(0).recipe), device);
}

}  // namespace

void add_verdict_cases(const DeviceInfo& device) {
  using State = benchmark::State;
  const auto add = [&](const char* name, const std::function<void(State&)>& body) {
    add_guarded_case(fmt::format("accuracy/{}/{}", name, device.id), 1, body);
  };
  add("self/kernel", [=](State& state) { count_for_kernels(state, device, 1); });
  add("self/launch", [=](State& state) { count_for_launches(state, device); });
  add("planted", [=](State& state) { count_for_kernels(state, device, 1.05); });
}

}  // namespace crosskern::speed
