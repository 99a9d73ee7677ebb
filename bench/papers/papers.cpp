#include "bench/papers/papers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/papers/paper.hpp"
#include "compare/engine/devices.hpp"
#include "compare/results/energy.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::papers {
namespace {

constexpr double usual_seconds = 6;
constexpr const char* extra = "reproduction";

const Paper& paper_of(const std::string& workload) {
  return workload == "hartree" ? hartree_paper() : mxdefm_paper();
}

std::vector<bench::PlannedTask> tasks_of(bench::WorkloadChoice choice,
                                         std::optional<double> most_millions) {
  if (choice.sizes.empty()) choice.sizes = paper_of(choice.workload).usual_sizes;
  if (choice.workload == "mxdefm") choice.closure = 1;
  if (choice.precision.empty()) choice.precision = "single";
  const auto points = [](const bench::PlannedTask& each) {
    return bench::points_in(each.task.size);
  };
  auto tasks = bench::plan_tasks(choice, {}, {});
  for (const auto& each : tasks) each.workload->make(each.task);  // It refuses too small a grid.
  std::erase_if(tasks, [&](const auto& each) {
    return most_millions && !(std::floor(points(each) / 1e6) <= *most_millions);
  });
  if (tasks.empty()) throw InputError{"--max-points leaves no size; raise it, or give a --size"};
  // The larger ones are skipped, if the smallest can run.
  bench::check_size(*std::ranges::min_element(tasks, {}, points));
  return tasks;
}

Mesh mesh_of(const Record& record) {
  const auto size = record.parameters.find("size");
  const auto* const sides = size == record.parameters.end()
                                ? nullptr
                                : std::get_if<std::vector<std::size_t>>(&size->second);
  return sides != nullptr && sides->size() == 3 ? Mesh{(*sides)[0], (*sides)[1], (*sides)[2]}
                                                : Mesh{};
}

/// The records of each size, in the order of the sizes' first records.
std::vector<std::vector<Record>> by_size(const std::vector<Record>& records) {
  std::vector<std::vector<Record>> parts;
  for (const auto& record : records) {
    if (parts.empty() || mesh_of(parts.back().front()) != mesh_of(record)) parts.emplace_back();
    parts.back().push_back(record);
  }
  return parts;
}

std::string remarks_on(const std::vector<Record>& records) {
  std::map<std::pair<Outcome, std::string>, std::vector<std::string>> untimed;
  std::vector<const Record*> warm;
  for (const auto& record : records) {
    if (record.scenario == name(Scenario::warm)) warm.push_back(&record);
    if (record.ok()) continue;
    untimed[{record.outcome, record.reason}].push_back(
        fmt::format("{} ({})", record.contender, record.scenario));
  }
  std::string text;
  for (const auto& [why, rows] : untimed) {
    text += report::folded(
        "  ",
        fmt::format("{} {} on {}: {}.", why.first == Outcome::unsupported ? "Skipped" : "FAILED at",
                    size_text(mesh_of(records.front())), fmt::join(rows, ", "), why.second));
  }
  for (const auto& sentence : report::energy_remarks(warm)) text += report::folded("  ", sentence);
  return text;
}

}  // namespace

std::string size_text(const Mesh& size) { return fmt::to_string(fmt::join(size, "x")); }

report::Report reproduce(bench::WorkloadChoice choice, std::optional<double> most_millions,
                         CompareOptions options) {
  const auto& paper = paper_of(choice.workload);
  if (&paper == &mxdefm_paper()) {
    if (options.host_watts) throw InputError{"only hartree is metered; leave --host-watts out"};
    options.energy = false;
  }
  const auto tasks = tasks_of(std::move(choice), most_millions);
  auto [devices, unavailable] = engine::choose_usual_devices(options.devices);
  std::erase_if(devices, bench::is_cpu_backend);
  devices.insert(devices.begin(), find_device("cpu"));
  options.devices = engine::ids_of(devices);
  options.seconds = options.seconds.value_or(usual_seconds);
  options.device_times = DeviceTimes::none;

  std::vector<Benchmark> benchmarks;
  for (const auto& each : tasks) {
    std::ranges::move(paper.benchmarks(each.task), std::back_inserter(benchmarks));
  }
  report::Report report{compare(benchmarks, options)};
  report.results.unavailable = std::move(unavailable);
  report::Table lines{paper.keys};
  for (const auto& part : by_size(report.results.records)) {
    paper.add_lines(lines, mesh_of(part.front()), part);
  }
  report.extras[extra] = to_json(lines);
  return report;
}

bool has_reproduction(const report::Report& report) { return report.extras.contains(extra); }

report::Table table_of(const report::Report& report) {
  return report::table_from_json(report.extras.at(extra));
}

std::string text_of(const report::Report& report) {
  const auto& results = report.results;
  auto text = report::findings_text(results.findings) + '\n' + report::devices_text(results);
  if (results.records.empty()) return text;
  const auto& paper = paper_of(results.records.front().experiment);
  const auto lines = table_of(report);
  for (const auto& part : by_size(results.records)) {
    const auto& first = part.front();
    const auto size = size_text(mesh_of(first));
    text += '\n' + report::folded(fmt::format("== {}: ", first.experiment),
                                  first.description.empty() ? size : first.description);
    text += paper.text(lines, size) + remarks_on(part);
  }
  return text + '\n' + report::folded("", paper.key);
}

}  // namespace crosskern::papers
