#include "bench/speed/micro.hpp"

#include <fmt/format.h>

#include "compare/engine/failure.hpp"
#include "bench/micro/experiments.hpp"

namespace crosskern::speed {
namespace {

/// The case's time is that of all the steps, and each of several is a counter too.
void measure(benchmark::State& state, const micro::Round& round, const micro::Entry& entry) {
  const auto probe = entry.open();
  if (probe.warms_up) probe.sample();
  while (state.KeepRunning()) {
    const auto times = probe.sample();
    Milliseconds total{};
    for (std::size_t step = 0; step < times.size(); ++step) {
      total += times[step];
      if (times.size() == 1) continue;
      auto& counter = state.counters[round.scenarios[step] + "_ms"];
      counter = {counter + times[step].count(), benchmark::Counter::kAvgIterations};
    }
    state.SetIterationTime(total.count() / 1000);
  }
  probe.check();
  if (round.bytes != 0) state.SetBytesProcessed(state.iterations() * round.bytes);
}

std::string case_name(const micro::Experiment& experiment, const micro::Round& round,
                      const micro::Entry& entry) {
  std::vector<std::string> parts{"bench", experiment.name};
  if (round.scenarios.size() == 1) parts.push_back(round.scenarios.front());
  parts.push_back(entry.variant);
  if (round.size != 0) parts.push_back(micro::size_label(experiment, round.size));
  auto name = fmt::format("{}/{}", fmt::join(parts, "/"), entry.device.id);
  std::erase(name, ' ');
  return name;
}

}  // namespace

std::string command_path() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosskern");
}

void add_experiment_cases(micro::Lab& lab) {
  for (const auto& experiment : micro::experiments()) {
    for (const auto& round : micro::plan(experiment, lab)) {
      for (const auto& entry : round.entries) {
        // Left to choose, the library would fill its time with the timed part of a sample alone.
        const int iterations = experiment.starts_processes ? 3 : 20;
        add_guarded_case(case_name(experiment, round, entry), iterations,
                         [&lab, round, entry](benchmark::State& state) {
                           lab.trim();
                           measure(state, round, entry);
                         });
      }
    }
  }
}

}  // namespace crosskern::speed
