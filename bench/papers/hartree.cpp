// Silva et al.: the Hartree step against one core, in time, energy and peak power.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/papers/paper.hpp"

namespace crosskern::reproduce {
namespace {

using bench::cell_or_empty;
using bench::Listing;
using bench::Record;
using bench::Scenario;

/// The paper's table 1: the whole computer's largest current.
struct Peak {
  double points;
  double cpu_amperes;
  double gpu_amperes;
};
constexpr std::array peaks{Peak{25e6, 3.324, 4.332},  Peak{50e6, 3.522, 4.505},
                           Peak{100e6, 3.479, 4.634}, Peak{150e6, 3.481, 4.660},
                           Peak{200e6, 3.329, 4.606}, Peak{250e6, 3.259, 4.625}};

void add_published(Listing& listing, double points) {
  Listing::Line gpu{{"source", published},
                    {"contender", "Tesla C1060"},
                    {"speedup_one_core", 26.8},
                    {"efficiency_with_host", 19.75}};
  for (const auto& peak : peaks) {
    if (std::abs(points / peak.points - 1) > 0.05) continue;
    gpu["peak_amperes"] = peak.gpu_amperes;
    listing.lines.push_back({{"source", published},
                             {"contender", "Phenom II 1 core"},
                             {"peak_amperes", peak.cpu_amperes}});
  }
  listing.lines.push_back(gpu);
}

bool is_host(const Record& record) { return record.parameters.contains("threads"); }
bool is_one_core(const Record& record) { return record.contender.ends_with(" 1 core"); }

void add_energy(Listing::Line& line, const Record& record, const Record* one_core) {
  if (!record.energy) return;
  line["joules"] = cell_or_empty(record.energy->joules);
  line["peak_watts"] = cell_or_empty(record.energy->peak_watts);
  if (one_core == nullptr || record.energy->on_cpu) return;
  std::vector pair{*one_core, record};
  bench::add_gains(pair);
  const auto gain = pair.back().energy.value_or(bench::Energy{}).gain.value_or(bench::Gain{});
  line["efficiency"] = cell_or_empty(gain.efficiency);
  line["efficiency_with_host"] = cell_or_empty(gain.efficiency_with_host);
  if (gain.estimate) line["estimate"] = "est.";
}

std::vector<std::string> table(Listing listing) {
  for (auto& line : listing.lines) {
    if (line["source"] == bench::Cell{published}) line["transfers"] = "published";
    if (line.contains("reason")) line["wall_ms"] = line["status"];
  }
  return listing.text({{"contender", ""},
                       {"transfers", "transfers"},
                       {"wall_ms", "ms"},
                       {"speedup_one_core", "x 1 core"},
                       {"speedup_all_cores", "x all"},
                       {"joules", "J"},
                       {"efficiency", "x energy"},
                       {"efficiency_with_host", "with host"},
                       {"estimate", ""},
                       {"peak_watts", "peak W"},
                       {"peak_amperes", "peak A"}},
                      2);
}

}  // namespace

Listing hartree_listing(const Mesh& mesh, const std::vector<Record>& records) {
  Listing listing{{"size", "source", "contender", "transfers", "status", "wall_ms",
                   "speedup_one_core", "speedup_all_cores", "joules", "efficiency",
                   "efficiency_with_host", "estimate", "peak_watts", "peak_amperes", "reason"}};
  const Record* one_core = nullptr;
  const Record* all_cores = nullptr;
  for (const auto& record : records) {
    if (record.ok() && is_host(record)) (is_one_core(record) ? one_core : all_cores) = &record;
  }
  for (const auto& record : records) {
    auto& line = listing.lines.emplace_back(Listing::Line{
        {"source", measured}, {"contender", record.contender}, {"status", name(record.outcome)}});
    if (!is_host(record)) {
      line["transfers"] = record.scenario == name(Scenario::warm) ? "with" : "without";
    }
    if (!record.ok()) {
      line["reason"] = record.reason;
      continue;
    }
    const double ms = record.wall_ms.value;
    line["wall_ms"] = ms;
    if (one_core != nullptr) line["speedup_one_core"] = one_core->wall_ms.value / ms;
    if (all_cores != nullptr) line["speedup_all_cores"] = all_cores->wall_ms.value / ms;
    add_energy(line, record, one_core);
  }
  add_published(listing, bench::points_in(mesh));
  for (auto& line : listing.lines) line["size"] = fmt::to_string(fmt::join(mesh, "x"));
  return listing;
}

Reproduction run_hartree(const bench::Task& task, bench::ComparisonSettings settings) {
  settings.budget /= 2;
  settings.contenders = [&](Scenario scenario) {
    std::vector<bench::Contender> list;
    for (const auto& device : settings.devices) {
      auto contender = bench::usual_contender(task, device);
      if (device.dialect == Dialect::host) {
        if (scenario == Scenario::resident) continue;
        list.emplace_back(contender).one_core = true;
      }
      list.push_back(contender);
    }
    return list;
  };
  bench::Comparison comparison{task, bench::make_problem(task), settings};
  auto records = comparison.run(Scenario::warm);
  std::ranges::move(comparison.run(Scenario::resident), std::back_inserter(records));

  const auto listing = hartree_listing(task.size, records);
  return {comparison.description(), records, comparison.compiler_flags(), listing, table(listing)};
}

}  // namespace crosskern::reproduce
