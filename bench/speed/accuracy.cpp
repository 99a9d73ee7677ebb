// Whether the figures of `crosskern bench` are right: against other measurements, against
// themselves, and on differences of a known size.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/micro/experiments.hpp"
#include "compare/engine/process.hpp"
#include "bench/speed/micro.hpp"
#include "crosskern/error.hpp"

namespace crosskern::speed {
namespace {

using bench::Record;
using bench::Verdict;
using micro::Lab;
using micro::mib;
using micro::Round;
using micro::Settings;
using micro::Word;
using Words = std::vector<std::string>;

constexpr int trials = 100;

Round round_of(Lab& lab, const char* experiment, const char* scenario, const char* variant) {
  return micro::plan(micro::find_experiment(experiment), lab, {{scenario}, {variant}}).at(0);
}

/// Sampled as the command does it.
std::vector<Record> measure(const Round& round) {
  auto records = micro::run(round);
  for (const auto& record : records) {
    if (!record.ok()) throw DeviceError{record.reason};
  }
  return records;
}

/// Runs `trial` for each iteration.
void repeat(benchmark::State& state, const std::function<void()>& trial) {
  while (state.KeepRunning()) state.SetIterationTime(micro::timed(trial).count() / 1000);
}

std::ifstream output_of(const Words& command, const Settings& settings) {
  const auto log = settings.folder / "output";
  if (const auto ending = bench::Process{command, log}.wait()) {
    throw DeviceError{fmt::format("{} ended with {}", command.at(0), *ending)};
  }
  return std::ifstream{log};
}

/// The API's calls in a plain loop under one clock: none of our layer, and none of our sampling.
double native_loop_gb_s(micro::Station& station, std::size_t bytes, bool up) {
  std::vector<std::byte> array(bytes);
  auto buffer = station.allocate(bytes);
  station.fill(buffer.view(), 1);
  const auto route = station.driver().route(native::HostMemory::pinned, array, buffer.native());
  route.download(native::Call::blocking);
  const auto& copy = up ? route.upload : route.download;
  const std::size_t copies = 2 * micro::gib / bytes;
  double best = 0;
  for (const auto call : {native::Call::blocking, native::Call::queued}) {
    copy(call);
    const auto time = micro::timed([&] {
      for (std::size_t at = 0; at < copies; ++at) copy(call);
    });
    best = std::max(best, static_cast<double>(copies * bytes) / time.count() / 1e6);
  }
  return best;
}

void pinned(benchmark::State& state, Settings settings, std::size_t bytes, bool up) {
  settings.sizes = {bytes};
  Lab lab{settings};
  const auto round = round_of(lab, "transfer", up ? "up" : "down", "pinned");
  std::vector<double> ours;
  std::vector<double> loop;
  repeat(state, [&] {
    ours.push_back(measure(round).at(0).gb_s.value_or(0));
    loop.push_back(native_loop_gb_s(lab.station(settings.devices[0]), bytes, up));
  });
  state.counters["ours_GBps"] = bench::median(ours);
  state.counters["native_GBps"] = bench::median(loop);
  state.counters["of_native"] = bench::median(ours) / bench::median(loop);
}

/// By the device's name, the best of clpeak's vector widths. It counts only the bytes read.
std::map<std::string, double> run_clpeak(const Settings& settings) {
  auto output = output_of({"/usr/bin/env", "clpeak", "--global-bandwidth"}, settings);
  std::map<std::string, double> best;
  std::string device;
  for (std::string label; std::getline(output >> std::ws, label);) {
    const auto colon = label.find(": ");
    if (colon == std::string::npos) continue;
    const auto value = label.substr(colon + 2);
    if (label.starts_with("Device")) device = value;
    if (label.starts_with("float")) best[device] = std::max(best[device], std::stod(value));
  }
  return best;
}

void against_clpeak(benchmark::State& state, const Settings& settings) {
  repeat(state, [&] {
    const auto peaks = run_clpeak(settings);
    for (const auto& device : settings.devices) {
      const auto peak = peaks.find(device.name);
      if (peak == peaks.end()) throw Unsupported{"clpeak gives no figure for " + device.name};
      Lab lab{{.devices = {device}}};
      state.counters[device.id + "/clpeak_GBps"] = peak->second;
      for (const char* loop : {"read", "copy", "triad"}) {
        const auto ours = measure(round_of(lab, "bandwidth", loop, "kernel")).at(0).gb_s;
        state.counters[device.id + "/" + loop] = ours.value_or(0) / peak->second;
      }
    }
  });
}

/// Each iteration is a new run of the command. A counter is a row's slowest median over its
/// fastest, less 1.
void repeats(benchmark::State& state, const Settings& settings, Words command) {
  command.insert(command.begin(), {command_path(), "bench", "--json"});
  for (const auto& device : settings.devices)
    command.insert(command.end(), {"--device", device.id});
  std::map<std::string, std::vector<double>> medians;
  repeat(state, [&] {
    const auto document = nlohmann::json::parse(output_of(command, settings));
    for (const auto& row : document.at("results")) {
      if (row.at("status") != "ok") continue;
      const auto name = fmt::format("{}/{}/{}", row.at("device").get<std::string>(),
                                    row.at("scenario").get<std::string>(),
                                    row.at("parameters").at("variant").get<std::string>());
      medians[name].push_back(row.at("wall_ms"));
    }
  });
  for (const auto& [name, times] : medians) {
    const auto [least, most] = std::minmax_element(times.begin(), times.end());
    state.counters[name] = *most / *least - 1;
  }
}

/// A kernel whose time is in proportion to `turns`.
micro::Probe spin(micro::Station& station, Word turns) {
  const auto result = std::make_shared<Buffer<Word>>(station.context(), 1);
  const auto run = [&station, result, turns, kernel = station.kernel("spin")] {
    station.queue().launch(kernel, LaunchShape::cover(1, 1), *result, turns);
    station.queue().finish();
  };
  return {[run] { return micro::Times{micro::timed(run)}; },
          [&station, result, turns] {
            Word value = 1;
            for (Word turn = 0; turn < turns; ++turn) value = micro::stir(value);
            return micro::require(station.first_word(*result) == value);
          }};
}

Round spin_round(Lab& lab, Word turns) {
  const auto& device = lab.settings().devices.at(0);
  const auto open = [&lab, device, turns] { return spin(lab.station(device), turns); };
  return {.experiment = "spin", .scenarios = {"spin"}, .entries = {{device, "kernel", open}}};
}

Word turns_in_a_millisecond(Lab& lab) {
  Word turns = 100'000;
  for (int step = 0; step < 2; ++step) {
    turns = static_cast<Word>(turns / measure(spin_round(lab, turns)).at(0).wall_ms.value);
  }
  return turns;
}

/// Counts the verdicts on the one contender of `other` against that of `round`.
void count_verdicts(benchmark::State& state, Round round, const Round& other) {
  auto& second = round.entries.emplace_back(other.entries.at(0));
  second.baseline = std::exchange(second.variant, "other");
  for (const auto verdict : {Verdict::faster, Verdict::slower, Verdict::same, Verdict::unclear}) {
    state.counters[name(verdict)] = 0;
  }
  std::vector<double> ratios;
  std::vector<double> times;
  repeat(state, [&] {
    const auto records = measure(round);
    const auto& ratio = records.at(1).ratios.at(0).estimate;
    ++state.counters[name(bench::verdict(ratio))].value;
    ratios.push_back(ratio.value);
    times.push_back(records[0].wall_ms.value);
  });
  state.counters["ratio"] = bench::median(ratios);
  state.counters["wall_ms"] = bench::median(times);
}

/// Here and below, the device is opened twice, as it is when two APIs are compared.
void spins(benchmark::State& state, const Settings& settings, double slowdown) {
  Lab first{settings};
  Lab second{settings};
  const auto turns = turns_in_a_millisecond(first);
  count_verdicts(state, spin_round(first, turns),
                 spin_round(second, static_cast<Word>(turns * slowdown)));
}

void round_trips(benchmark::State& state, const Settings& settings) {
  Lab first{settings};
  Lab second{settings};
  count_verdicts(state, round_of(first, "launch", "round-trip", "queue"),
                 round_of(second, "launch", "round-trip", "queue"));
}

}  // namespace

void add_accuracy_cases(const Settings& settings) {
  using State = benchmark::State;
  const auto add = [](const std::string& name, int count, const std::function<void(State&)>& body) {
    add_guarded_case("accuracy/" + name, count, body);
  };
  add("clpeak", 1, [=](State& state) { against_clpeak(state, settings); });
  add("repeats/transfer", 5, [=](State& state) {
    repeats(state, settings,
            {"transfer", "--size", "256MiB", "--variant", "pinned", "--variant", "native-pinned",
             "--variant", "staged", "--variant", "pageable", "--variant", "copy"});
  });
  add("repeats/launch", 5, [=](State& state) {
    repeats(state, settings, {"launch", "--scenario", "round-trip", "--scenario", "back-to-back"});
  });
  for (const auto& device : settings.devices) {
    const Settings one{.devices = {device}};
    for (const std::size_t size : {16, 256}) {
      for (const bool up : {true, false}) {
        add(fmt::format("pinned/{}/{}MiB/{}", up ? "up" : "down", size, device.id), 3,
            [=](State& state) { pinned(state, one, size * mib, up); });
      }
    }
    add("self/kernel/" + device.id, trials, [=](State& state) { spins(state, one, 1); });
    add("self/launch/" + device.id, trials, [=](State& state) { round_trips(state, one); });
    add("planted/" + device.id, trials, [=](State& state) { spins(state, one, 1.05); });
  }
}

}  // namespace crosskern::speed
