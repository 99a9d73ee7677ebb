// Energy as tables.
#include "compare/results/text/tables.hpp"

namespace crosskern::report {
namespace {

std::string cell(const std::optional<double>& value, double scale = 1) {
  return value ? figures(*value * scale) : "-";
}

std::string marked(const std::optional<double>& value, bool estimate, double scale = 1) {
  if (!value) return "not measured";
  return (estimate ? "est. " : "") + figures(*value * scale);
}

bool was_looped(const Record& row) { return row.energy && row.energy->call; }

bool has_gain(const Record& row) {
  return row.energy && row.energy->gain && row.energy->gain->speedup;
}

}  // namespace

std::string energy_table(const Rows& rows) {
  if (!any(rows, was_looped)) return {};
  Table table{{"energy of a call", "ms", " mJ", " integrated mJ", " mean W", " peak W", " idle W"}};
  for (const auto* row : rows) {
    if (!row->energy) continue;
    const auto& energy = *row->energy;
    auto& cells = table.rows.emplace_back(
        Row{full_name(*row), energy.call ? figures(energy.call->count()) : "-"});
    if (energy.joules) {
      cells.insert(cells.end(),
                   {cell(energy.joules, 1000), cell(energy.integrated_joules, 1000),
                    cell(energy.mean_watts), cell(energy.peak_watts), cell(energy.idle_watts)});
    } else {
      cells.emplace_back(
          marked(energy.on_cpu ? energy.host_joules : std::nullopt, energy.host_estimate, 1000));
    }
  }
  return to_text(table);
}

std::string gain_table(const Rows& rows) {
  Table table;
  for (const auto* row : only(rows, has_gain)) {
    const auto& gain = *row->energy->gain;
    table.heading = {"against " + gain.against, " speed-up", " energy efficiency",
                     "  with the host"};
    table.rows.push_back({full_name(*row), cell(gain.speedup),
                          marked(gain.efficiency, gain.estimate),
                          marked(gain.efficiency_with_host, gain.estimate)});
  }
  return to_text(table);
}

std::vector<std::string> energy_key(const Rows& rows) {
  std::vector<std::string> sentences;
  if (any(rows, was_looped)) {
    sentences.emplace_back(
        "Energy is that of calls run back to back for seconds, with no cache emptied between them, "
        "and includes idle power.");
  }
  if (any(rows, has_gain)) {
    sentences.emplace_back(
        "Speed-up and energy efficiency are the CPU's wall time and energy over the GPU's. 'With "
        "the host' adds to the GPU's energy what the host spends meanwhile.");
  }
  if (any(rows, [](const Record& row) { return row.energy && row.energy->host_estimate; })) {
    sentences.emplace_back(
        "est. marks an estimate: the host's energy is --host-watts times the time.");
  }
  return sentences;
}

}  // namespace crosskern::report
