#include "bench/micro/experiments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "crosskern/error.hpp"

namespace crosskern::micro {
namespace {

/// Beyond this the pattern repeats, and a check would miss misplaced data.
constexpr std::size_t most_bytes = 16 * gib;
constexpr std::size_t longest_edge = 2048;

}  // namespace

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

std::vector<Round> plan(const Experiment& experiment, Lab& lab, const Selection& selection) {
  const auto dropped = [](const std::vector<std::string>& kept, const std::string& name) {
    return !kept.empty() && std::find(kept.begin(), kept.end(), name) == kept.end();
  };
  std::vector<Round> rounds;
  for (auto& round : experiment.plan(lab)) {
    std::erase_if(round.entries,
                  [&](const Entry& entry) { return dropped(selection.variants, entry.variant); });
    bool reports = false;
    for (auto& scenario : round.scenarios) {
      if (dropped(selection.scenarios, scenario)) scenario.clear();
      reports = reports || !scenario.empty();
    }
    if (reports && !round.entries.empty()) rounds.push_back(std::move(round));
  }
  return rounds;
}

Milliseconds share_of(Milliseconds total, const std::vector<Round>& rounds) {
  double effort = 0;
  for (const auto& round : rounds) {
    effort += round.effort * static_cast<double>(round.entries.size());
  }
  return total / effort;
}

std::size_t parse_size(const Experiment& experiment, const std::string& text) {
  if (experiment.sizes == Sizes::none) {
    throw InputError{fmt::format("{} has no sizes; leave --size out", experiment.name)};
  }
  std::size_t count = 0;  // It stays so where there is no number, or too large a one.
  const char* const end = text.data() + text.size();
  std::string suffix{std::from_chars(text.data(), end, count).ptr, end};
  if (experiment.sizes == Sizes::edges) {
    if (suffix.empty() && count >= 2 && count <= longest_edge) return count;
    throw InputError{fmt::format("--size of {} takes a cube's edge from 2 to {}, not '{}'",
                                 experiment.name, longest_edge, text)};
  }
  static const std::map<std::string, std::size_t> units{{"", 1},      {"B", 1},    {"K", kib},
                                                        {"KiB", kib}, {"M", mib},  {"MiB", mib},
                                                        {"G", gib},   {"GiB", gib}};
  if (suffix.starts_with(' ')) suffix.erase(0, 1);
  const auto unit = units.find(suffix);
  if (unit != units.end() && count > 0 && count <= most_bytes / unit->second &&
      count * unit->second % experiment.granule == 0) {
    return count * unit->second;
  }
  throw InputError{fmt::format(
      "--size of {} takes a multiple of {} up to {}, as in 65536, 64KiB, 256MiB or 1GiB, not '{}'",
      experiment.name, size_label(experiment, experiment.granule),
      size_label(experiment, most_bytes), text)};
}

std::string size_label(const Experiment& experiment, std::size_t size) {
  if (size == 0) return {};
  if (experiment.sizes == Sizes::edges) return fmt::format("{}^3", size);
  if (size % gib == 0) return fmt::format("{} GiB", size / gib);
  if (size % mib == 0) return fmt::format("{} MiB", size / mib);
  return size % kib == 0 ? fmt::format("{} KiB", size / kib) : fmt::format("{} B", size);
}

}  // namespace crosskern::micro
