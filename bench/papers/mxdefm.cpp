#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bench/papers/paper.hpp"
#include "compare/engine/options.hpp"
#include "compare/engine/registry.hpp"
#include "compare/engine/statistics.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"

namespace crosskern::papers {
namespace {

using Line = std::map<std::string, report::Cell>;

constexpr std::size_t time_steps = 23;

Benchmark remedies_for(const bench::Task& task);
Benchmark steps_for(const bench::Task& task);

const engine::Registration remedies_registration{"paper-remedies", bench::from_task<remedies_for>};
const engine::Registration steps_registration{"paper-steps", bench::from_task<steps_for>};

/// What a program would run there: kernels built ahead where they can be.
Variant usual_row(const bench::MxdefmWays& ways, const DeviceInfo& device) {
  auto row = ways.benchmark.variants(device, Scenario::per_call).back();
  row.setup = ways.benchmark.setup;
  return row;
}

Variant remedy(Variant row, const char* name, const std::string& label = {}) {
  row.parameters["remedy"] = row.method = name;
  return bench::labelled(std::move(row), label);
}

Variant keeping_buffers(Variant row, Caching caching) {
  row.configure = [caching, before = row.configure](ContextOptions& options) {
    if (before) before(options);
    options.pooling = true;
    options.caching = caching;
  };
  return row;
}

/// Each comes on top of those before it.
std::vector<Variant> remedy_rows(const bench::MxdefmWays& ways, const DeviceInfo& device,
                                 Scenario scenario) {
  const auto row = usual_row(ways, device);
  if (bench::is_cpu_backend(device)) {
    if (scenario != Scenario::warm) return {};
    return {bench::on_one_core(row)};
  }
  if (scenario == Scenario::resident) return {remedy(row, "residency")};
  if (scenario == Scenario::per_call) {
    return {remedy(row, "none"),
            remedy(keeping_buffers(row, Caching::driver), "persistent buffers", "pooled"),
            remedy(keeping_buffers(row, Caching::disk), "cached binaries", "cached")};
  }
  const auto pinned = [&](const Setup& setup) {
    auto own = row;
    own.setup = setup;
    own.pinned = true;
    own.footprint.own_host = row.footprint.host;
    return own;
  };
  return {remedy(row, "routine kept"), remedy(pinned(ways.pinned), "pinned memory", "pinned"),
          remedy(pinned(ways.banded), "overlap", "pinned banded")};
}

Benchmark remedies_for(const bench::Task& task) {
  const auto ways = bench::mxdefm_ways(task);
  auto benchmark = ways.benchmark;
  benchmark.scenarios = {Scenario::per_call, Scenario::warm, Scenario::resident};
  benchmark.variants = [ways](const DeviceInfo& device, Scenario scenario) {
    auto rows = remedy_rows(ways, device, scenario);
    bench::note_host_use(rows, device, scenario);
    return rows;
  };
  benchmark.recipe = remedies_registration.recipe(text_of(task));
  return benchmark;
}

void add_share(Call& sum, const Call& call, double share) {
  sum.wall += call.wall * share;
  sum.phases.context += call.phases.context * share;
  for (const auto phase : all_phases) sum.phases.host[phase] += call.phases.host[phase] * share;
}

/// Its times are the first step's, with the context, the mean of the later ones, and each of those.
Job steps_job(const Setup& setup, Context& context) {
  const auto check = std::make_shared<Check>(true);
  const auto time_all = [setup, context, check, opening = context.phases().context] {
    std::vector calls{time_call(setup, context, check.get()), Call{}};
    calls[0].phases.context = opening;
    calls[0].wall += opening;
    for (std::size_t step = 2; step <= time_steps; ++step) {
      calls.push_back(time_call(setup, context, step == time_steps ? check.get() : nullptr));
      add_share(calls[1], calls.back(), 1.0 / (time_steps - 1));
    }
    return calls;
  };
  return {.check = [check] { return *check; }, .time_steps = time_all};
}

/// The steps without a remedy in a new process, with the driver's cache filled by an earlier one.
Benchmark steps_for(const bench::Task& task) {
  const auto ways = bench::mxdefm_ways(task);
  auto benchmark = ways.benchmark;
  benchmark.scenarios = {Scenario::cached};
  benchmark.steps = {"first-step", "mean-later-step", "later-steps"};
  benchmark.variants = [ways](const DeviceInfo& device, Scenario) {
    if (bench::is_cpu_backend(device)) return std::vector<Variant>{};
    const auto step = remedy(usual_row(ways, device), "none");
    const auto options = engine::options_for(step, Scenario::per_call, Math::matched);
    auto row = step;
    row.configure = [options](ContextOptions& own) { own = options; };
    row.setup = [step](Context& context, Scenario) { return steps_job(step.setup, context); };
    row.parameters.insert({{"math", name(options.math)},
                           {"build", options.prebuilt ? "ahead" : "run-time"},
                           {"memory", "pageable"}});
    return std::vector{row};
  };
  // A step's bytes over its time are no rate of anything.
  benchmark.review = [](std::vector<Record>& records) {
    for (auto& record : records) record.gb_s.reset();
  };
  benchmark.recipe = steps_registration.recipe(text_of(task));
  return benchmark;
}

/// The paper's table 1 and the text beside it, as printed: its rows do not add up to their totals.
std::vector<Line> published_lines() {
  const auto line = [](const char* who, const char* what, Line figures) {
    figures.insert({{"part", "steps"}, {"source", published}, {"contender", who}, {"row", what}});
    return figures;
  };
  return {line("M2050 CUDA", "mean of all",
               {{"alloc_ms", 52.397},
                {"copy_ms", 0.353},
                {"execute_ms", 0.019},
                {"read_ms", 0.319},
                {"free_ms", 0.174},
                {"wall_ms", 53.003}}),
          line("M2050 CUDA", "mean of later", {{"alloc_ms", 0.228}, {"wall_ms", 1.11}}),
          line("M2050 OpenCL", "context apart", {{"context_ms", 1000.0}}),
          line("M2050 OpenCL", "mean of all",
               {{"alloc_ms", 0.012},
                {"compile_ms", 0.337},
                {"execute_ms", 0.045},
                {"read_ms", 0.380},
                {"free_ms", 0.267},
                {"wall_ms", 1.263}}),
          line("their CPU", "serial", {{"wall_ms", 2.549}})};
}

Line line_of(const std::string& row, const Call& call) {
  Line line{
      {"row", row}, {"context_ms", call.phases.context.count()}, {"wall_ms", call.wall.count()}};
  for (const auto phase : all_phases) {
    line[std::string{name(phase)} + "_ms"] = call.phases.host[phase].count();
  }
  return line;
}

std::vector<Line> step_lines(const Call& first, const Call& later) {
  Call all;
  add_share(all, first, 1.0 / time_steps);
  add_share(all, later, 1 - 1.0 / time_steps);
  return {line_of("first step", first), line_of("mean of all", all),
          line_of("mean of later", later)};
}

/// Each record's time, and what it saves against the last one before it that has a time.
std::vector<Line> remedy_lines(const std::vector<const Record*>& records) {
  std::vector<Line> lines;
  const Record* before = nullptr;
  for (const auto* const record : records) {
    const auto& remedy = std::get<std::string>(record->parameters.at("remedy"));
    if (!record->ok()) {
      lines.push_back(
          {{"row", remedy}, {"verdict", name(record->outcome)}, {"reason", record->reason}});
      continue;
    }
    // Phases that overlap do not add up.
    auto& line = lines.emplace_back(record->median ? line_of(remedy, *record->median)
                                                   : Line{{"row", remedy}});
    line["wall_ms"] = record->wall_ms.value;
    if (before != nullptr) {
      line["saved_ms"] = before->wall_ms.value - record->wall_ms.value;
      line["verdict"] =
          name(engine::verdict(engine::estimate_ratio(record->samples, before->samples)));
    }
    before = record;
  }
  return lines;
}

void add_lines(report::Table& lines, const Mesh& size, const std::vector<Record>& records) {
  const bool is_first_size = lines.rows.empty();
  std::vector<std::string> devices;
  for (const auto& record : records) {
    if (std::ranges::count(devices, record.device) == 0) devices.push_back(record.device);
  }
  for (const auto& device : devices) {
    std::vector<const Record*> own;
    std::vector<Call> steps;
    for (const auto& record : records) {
      if (record.device != device) continue;
      if (record.scenario.find("step") == std::string::npos) {
        own.push_back(&record);
      } else if (record.median) {
        steps.push_back(*record.median);
      }
    }
    if (own.empty()) continue;
    const auto& first = *own.front();
    const auto add = [&](const char* part, std::vector<Line> more) {
      for (auto& line : more) {
        line.insert({{"size", size_text(size)},
                     {"part", part},
                     {"source", measured},
                     {"contender", first.contender}});
        lines.add(line);
      }
    };
    if (steps.size() >= 2) add("steps", step_lines(steps[0], steps[1]));
    if (first.parameters.contains("remedy")) {
      add("remedies", remedy_lines(own));
    } else if (first.ok()) {
      add("steps", {{{"row", "serial"}, {"wall_ms", first.wall_ms.value}}});
    }
  }
  if (!is_first_size) return;
  for (const auto& line : published_lines()) lines.add(line);
}

std::string text(const report::Table& lines, const std::string& size) {
  std::vector<report::Table::Column> columns{
      {"contender", "ms"}, {"row", ""}, {"context_ms", "context"}};
  for (const auto phase : all_phases) {
    columns.push_back({std::string{name(phase)} + "_ms", name(phase)});
  }
  columns.push_back({"wall_ms", "total"});
  std::string all;
  const auto add = [&](const std::string& title, const report::Table& part) {
    if (!part.rows.empty()) all += fmt::format("\n{}\n{}", title, to_text(part.select(columns), 2));
  };
  const auto own = lines.where("size", size);
  add(fmt::format("{} steps in a new process; each allocates, builds or loads, copies and frees",
                  time_steps),
      own.where("part", "steps"));
  add("Published in 2013, on other hardware (Tesla M2050) and a grid that is not stated",
      lines.where("source", published));
  columns.erase(columns.begin() + 2);
  columns.insert(columns.end(), {{"saved_ms", "saves"}, {"verdict", "verdict"}});
  add("Each remedy on top of those above it: the median step", own.where("part", "remedies"));
  return all;
}

}  // namespace

const Paper& mxdefm_paper() {
  static const Paper paper{
      {"40x50x50", "45x300x300"},
      {"size", "part", "source", "contender", "row", "context_ms", "alloc_ms", "copy_ms",
       "compile_ms", "execute_ms", "read_ms", "free_ms", "wall_ms", "saved_ms", "verdict",
       "reason"},
      [](const bench::Task& task) {
        return std::vector{remedies_for(task), steps_for(task)};
      },
      add_lines,
      text,
      "The published figures are Bernardi et al.'s. Their CUDA alloc holds the first step's "
      "start-up, and their OpenCL total leaves the context out. Overlapping phases do not add up, "
      "so "
      "that row has only a total."};
  return paper;
}

}  // namespace crosskern::papers
