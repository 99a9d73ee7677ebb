#include <algorithm>
#include <array>
#include <cmath>

#include "bench/papers/paper.hpp"
#include "compare/engine/registry.hpp"
#include "compare/results/energy.hpp"
#include "runtime/libraries.hpp"
#include "workloads/hartree/benchmark/benchmarks.hpp"

namespace crosskern::papers {
namespace {

using report::Cell;
using report::cell_or_empty;
using HartreeLine = std::map<std::string, Cell>;

Benchmark benchmark_for(const bench::Task& task);

const engine::Registration registration{"paper-hartree", bench::from_task<benchmark_for>};

/// What a program would run there: the default library, and kernels built ahead where they can be.
std::vector<Variant> library_row(std::vector<Variant> all, const DeviceInfo& device) {
  auto libraries = detail::fft_libraries(device.backend);
  if (libraries.empty()) return {};
  std::ranges::stable_partition(libraries, [](const auto& each) { return each.reason.empty(); });
  std::erase_if(all, [&](const Variant& each) { return each.library != libraries.front().name; });
  if (all.empty()) return {};
  return {all.back()};
}

Benchmark benchmark_for(const bench::Task& task) {
  auto benchmark = bench::solver_benchmark(task);
  benchmark.scenarios = {Scenario::warm, Scenario::resident};
  benchmark.variants = [all = benchmark.variants](const DeviceInfo& device, Scenario scenario) {
    auto rows = library_row(all(device, scenario), device);
    if (bench::is_cpu_backend(device) && !rows.empty()) {
      if (scenario == Scenario::resident) return std::vector<Variant>{};
      rows.insert(rows.begin(), bench::on_one_core(rows.front()));
    }
    bench::note_host_use(rows, device, scenario);
    return rows;
  };
  benchmark.recipe = registration.recipe(text_of(task));
  return benchmark;
}

/// The paper's table 1: the whole computer's largest current.
struct Peak {
  double points;
  double cpu_amperes;
  double gpu_amperes;
};
constexpr std::array peaks{Peak{25e6, 3.324, 4.332},  Peak{50e6, 3.522, 4.505},
                           Peak{100e6, 3.479, 4.634}, Peak{150e6, 3.481, 4.660},
                           Peak{200e6, 3.329, 4.606}, Peak{250e6, 3.259, 4.625}};

void add_published(report::Table& lines, const Mesh& size) {
  HartreeLine gpu{{"size", size_text(size)},
                  {"source", published},
                  {"contender", "Tesla C1060"},
                  {"speedup_one_core", 26.8},
                  {"efficiency_with_host", 19.75}};
  for (const auto& peak : peaks) {
    if (std::abs(bench::points_in(size) / peak.points - 1) > 0.05) continue;
    gpu["peak_amperes"] = peak.gpu_amperes;
    lines.add({{"size", size_text(size)},
               {"source", published},
               {"contender", "Phenom II 1 core"},
               {"peak_amperes", peak.cpu_amperes}});
  }
  lines.add(gpu);
}

bool is_host(const Record& record) { return record.parameters.contains("threads"); }
bool is_one_core(const Record& record) { return record.contender.ends_with(" 1 core"); }

void add_energy(HartreeLine& line, const Record& record, const Record* one_core) {
  if (!record.energy) return;
  line["joules"] = cell_or_empty(record.energy->joules);
  line["peak_watts"] = cell_or_empty(record.energy->peak_watts);
  if (one_core == nullptr || record.energy->on_cpu) return;
  std::vector pair{*one_core, record};
  report::add_gains(pair);
  const auto gain = pair.back().energy.value_or(Energy{}).gain.value_or(Gain{});
  line["efficiency"] = cell_or_empty(gain.efficiency);
  line["efficiency_with_host"] = cell_or_empty(gain.efficiency_with_host);
  if (gain.estimate) line["estimate"] = "est.";
}

void add_hartree_lines(report::Table& lines, const Mesh& size, const std::vector<Record>& records) {
  const Record* one_core = nullptr;
  const Record* all_cores = nullptr;
  for (const auto& record : records) {
    if (record.ok() && is_host(record)) (is_one_core(record) ? one_core : all_cores) = &record;
  }
  for (const auto& record : records) {
    HartreeLine line{{"size", size_text(size)},
                     {"source", measured},
                     {"contender", record.contender},
                     {"status", name(record.outcome)}};
    if (!is_host(record)) {
      line["transfers"] = record.scenario == name(Scenario::warm) ? "with" : "without";
    }
    if (record.ok()) {
      const double ms = record.wall_ms.value;
      line["wall_ms"] = ms;
      if (one_core != nullptr) line["speedup_one_core"] = one_core->wall_ms.value / ms;
      if (all_cores != nullptr) line["speedup_all_cores"] = all_cores->wall_ms.value / ms;
      add_energy(line, record, one_core);
    } else {
      line["reason"] = record.reason;
    }
    lines.add(line);
  }
  add_published(lines, size);
}

std::string hartree_text(const report::Table& lines, const std::string& size) {
  report::Table shown{lines.heading};
  const auto own = lines.where("size", size);
  for (const auto& row : own.rows) {
    HartreeLine line;
    for (const auto& key : lines.heading) line[key] = lines.at(row, key);
    if (lines.at(row, "source") == Cell{published}) line["transfers"] = "published";
    if (lines.at(row, "reason") != Cell{}) line["wall_ms"] = lines.at(row, "status");
    shown.add(line);
  }
  return to_text(shown.select({{"contender", ""},
                               {"transfers", "transfers"},
                               {"wall_ms", "ms"},
                               {"speedup_one_core", "x 1 core"},
                               {"speedup_all_cores", "x all"},
                               {"joules", "J"},
                               {"efficiency", "x energy"},
                               {"efficiency_with_host", "with host"},
                               {"estimate", ""},
                               {"peak_watts", "peak W"},
                               {"peak_amperes", "peak A"}}),
                 2);
}

}  // namespace

const Paper& hartree_paper() {
  static const Paper paper{
      {"300x300x280", "480x480x432", "630"},
      {"size", "source", "contender", "transfers", "status", "wall_ms", "speedup_one_core",
       "speedup_all_cores", "joules", "efficiency", "efficiency_with_host", "estimate",
       "peak_watts", "peak_amperes", "reason"},
      [](const bench::Task& task) { return std::vector{benchmark_for(task)}; },
      add_hartree_lines,
      hartree_text,
      "Rows marked published are Silva et al.'s, on other hardware, with a meter on the whole "
      "computer; their ratios are means over 25 to 250 million points. 'x' is the CPU backend's "
      "time, or one core's energy, divided by the row's. J and W are the device's alone, and 'with "
      "host' adds what the processor spends meanwhile."};
  return paper;
}

}  // namespace crosskern::papers
