// Bernardi et al. (2013): MXDEFM set up anew at every time step, and then each remedy in turn.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "bench/papers/paper.hpp"

namespace crosskern::reproduce {
namespace {

using bench::Contender;
using bench::Keeps;
using bench::Listing;
using bench::Record;
using bench::Sample;
using bench::Scenario;

constexpr std::size_t time_steps = 23;

struct Remedy {
  const char* name;
  Scenario scenario;
  Keeps keeps = Keeps::nothing;
  bool pinned = false;
  bool banded = false;

  [[nodiscard]] Contender on(const bench::Task& task, const DeviceInfo& device) const {
    auto contender = bench::usual_contender(task, device);
    contender.keeps = keeps;
    contender.pinned = pinned;
    contender.banded = banded;
    return contender;
  }
};

/// Each comes on top of those before it.
constexpr std::array remedies{Remedy{"none", Scenario::per_call},
                              Remedy{"persistent buffers", Scenario::per_call, Keeps::buffers},
                              Remedy{"cached binaries", Scenario::per_call, Keeps::binaries},
                              Remedy{"routine kept", Scenario::warm},
                              Remedy{"pinned memory", Scenario::warm, Keeps::nothing, true},
                              Remedy{"overlap", Scenario::warm, Keeps::nothing, true, true},
                              Remedy{"residency", Scenario::resident}};

/// The paper's table 1 and the text beside it, as printed: its rows do not add up to their totals.
std::vector<Listing::Line> published_lines() {
  const auto line = [](const char* who, const char* what, Listing::Line figures) {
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

Listing::Line mean_line(const char* row, std::span<const Sample> samples) {
  const auto mean = [&](const auto& part) {
    Milliseconds sum{};
    for (const auto& sample : samples) sum += part(sample);
    return sum.count() / static_cast<double>(samples.size());
  };
  Listing::Line line{{"row", row},
                     {"context_ms", mean([](const Sample& each) { return each.phases.context; })},
                     {"wall_ms", mean([](const Sample& each) { return each.wall; })}};
  for (const auto phase : all_phases) {
    line[std::string{name(phase)} + "_ms"] =
        mean([&](const Sample& each) { return each.phases.host[phase]; });
  }
  return line;
}

void add_lines(Listing& listing, std::vector<Listing::Line> lines, const char* part,
               const std::string& contender) {
  for (auto& line : lines) {
    line.insert({{"part", part}, {"source", measured}, {"contender", contender}});
    listing.lines.push_back(std::move(line));
  }
}

/// `pattern` is the same contender's row without a remedy, which has been checked or refused.
void add_steps(Reproduction& result, const bench::Task& task, const Contender& contender,
               const Record& pattern, const bench::ComparisonSettings& settings) {
  if (!pattern.ok()) return;
  Record record{pattern.experiment, "first-step", pattern.device, pattern.contender,
                pattern.parameters};
  record.bytes = pattern.bytes;
  bench::ChildTrial child{settings.launcher, task, contender, Scenario::per_call};
  settings.progress("mxdefm: a new process, " + contender.label());
  std::vector<Sample> steps;
  try {
    child.sample(Timing::host);  // It leaves the driver's cache as an earlier run would.
    steps = child.steps(time_steps);
  } catch (...) {
    const auto failure = bench::classify(std::current_exception());
    record.outcome = failure.outcome;
    record.reason = failure.reason;
    return result.records.push_back(record);
  }
  const auto add_record = [&](const std::vector<Sample>& samples) {
    const bench::Series series{{samples}, nullptr};
    record.max_error = child.max_error();
    record.samples_ms = series.wall_ms();
    record.wall_ms = bench::estimate_median(record.samples_ms);
    record.median = series.median_sample();
    result.records.push_back(record);
  };
  add_record({steps.front()});
  record.scenario = "later-steps";
  add_record({steps.begin() + 1, steps.end()});
  add_lines(result.listing, step_lines(steps), "steps", contender.label());
}

std::vector<std::string> tables(const Listing& listing) {
  std::vector<Listing::Column> columns{{"contender", "ms"}, {"row", ""}, {"context_ms", "context"}};
  for (const auto phase : all_phases) {
    columns.push_back({std::string{name(phase)} + "_ms", name(phase)});
  }
  columns.push_back({"wall_ms", "total"});
  std::vector<std::string> text;
  const auto add = [&](const std::string& title, const Listing& part) {
    if (part.lines.empty()) return;
    const auto lines = part.text(columns, 2);
    text.insert(text.end(), {"", title});
    text.insert(text.end(), lines.begin(), lines.end());
  };
  const auto steps = listing.where("part", "steps");
  add(fmt::format("{} steps in a new process; each allocates, builds or loads, copies and frees",
                  time_steps),
      steps.where("source", measured));
  add("Published in 2013, on other hardware (Tesla M2050) and a grid that is not stated",
      steps.where("source", published));
  columns.erase(columns.begin() + 2);
  columns.insert(columns.end(), {{"saved_ms", "saves"}, {"verdict", "verdict"}});
  add("Each remedy on top of those above it: the median step", listing.where("part", "remedies"));
  return text;
}

}  // namespace

std::vector<Listing::Line> step_lines(const std::vector<Sample>& steps) {
  const std::span all{steps};
  return {mean_line("first step", all.first(1)), mean_line("mean of all", all),
          mean_line("mean of later", all.subspan(1))};
}

std::vector<Listing::Line> remedy_lines(const std::vector<Record>& records) {
  std::vector<Listing::Line> lines;
  const Record* before = nullptr;
  for (const auto& record : records) {
    const auto& remedy = std::get<std::string>(record.parameters.at("remedy"));
    if (!record.ok()) {
      lines.push_back(
          {{"row", remedy}, {"verdict", name(record.outcome)}, {"reason", record.reason}});
      continue;
    }
    // Phases that overlap do not add up.
    auto& line = lines.emplace_back(record.serial ? Listing::Line{{"row", remedy}}
                                                  : mean_line(remedy.c_str(), {&record.median, 1}));
    line["wall_ms"] = record.wall_ms.value;
    if (before != nullptr) {
      line["saved_ms"] = before->wall_ms.value - record.wall_ms.value;
      line["verdict"] = name(verdict(bench::estimate_ratio(record.samples_ms, before->samples_ms)));
    }
    before = &record;
  }
  return lines;
}

Reproduction run_mxdefm(const bench::Task& task, bench::ComparisonSettings settings) {
  const auto is_host = [](const DeviceInfo& device) { return device.dialect == Dialect::host; };
  settings.budget /= 3;
  settings.contenders = [&](Scenario scenario) {
    std::vector<Contender> list;
    for (const auto& device : settings.devices) {
      if (is_host(device) && scenario == Scenario::warm) {
        list.push_back({.device = device, .one_core = true});
      }
      for (const auto& remedy : remedies) {
        if (!is_host(device) && remedy.scenario == scenario)
          list.push_back(remedy.on(task, device));
      }
    }
    return list;
  };
  bench::Comparison comparison{task, bench::make_problem(task), settings};
  Reproduction result{comparison.description(),
                      {},
                      {},
                      {{"size", "part", "source", "contender", "row", "context_ms", "alloc_ms",
                        "copy_ms", "compile_ms", "execute_ms", "read_ms", "free_ms", "wall_ms",
                        "saved_ms", "verdict", "reason"}}};
  for (const auto scenario : {Scenario::per_call, Scenario::warm, Scenario::resident}) {
    const auto rows = comparison.run(scenario);
    result.records.insert(result.records.end(), rows.begin(), rows.end());
  }
  result.compiler_flags = comparison.compiler_flags();

  for (const auto& device : settings.devices) {
    std::vector<Record> own;  // In the order of the remedies.
    for (auto& record : result.records) {
      if (record.device != device.id) continue;
      if (!is_host(device)) record.parameters["remedy"] = remedies.at(own.size()).name;
      own.push_back(record);
    }
    const auto& first = own.front();
    if (!is_host(device)) {
      add_steps(result, task, remedies.front().on(task, device), first, settings);
      add_lines(result.listing, remedy_lines(own), "remedies", first.contender);
    } else if (first.ok()) {
      add_lines(result.listing, {{{"row", "serial"}, {"wall_ms", first.wall_ms.value}}}, "steps",
                first.contender);
    }
  }
  for (auto& line : result.listing.lines) line["size"] = fmt::to_string(fmt::join(task.size, "x"));
  std::ranges::move(published_lines(), std::back_inserter(result.listing.lines));
  result.text = tables(result.listing);
  return result;
}

}  // namespace crosskern::reproduce
