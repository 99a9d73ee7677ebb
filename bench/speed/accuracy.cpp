// Whether the figures of `crosskern bench` are right: against other measurements, and against
// themselves.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "bench/micro/experiments.hpp"
#include "bench/micro/tools.hpp"
#include "bench/speed/cases.hpp"
#include "compare/engine/devices.hpp"
#include "compare/engine/statistics.hpp"

namespace crosskern::speed {
namespace {

using Devices = std::vector<DeviceInfo>;
using micro::mib;
using micro::Selection;

/// As the command does it, in new processes.
std::vector<Record> measure(const char* experiment, const Selection& selection,
                            const Devices& devices) {
  const auto& found = micro::find_experiment(experiment);
  return micro::run(&found, selection, {.devices = engine::ids_of(devices)}).records;
}

double rate_of(const Record& record) {
  require_ok(record);
  return record.gb_s.value_or(0);
}

/// The API's calls in a plain loop, with none of our layer and none of our sampling. Like `bench`,
/// it takes the median, since a mean would lose to every stall of a shared link.
double native_loop_gb_s(const DeviceInfo& device, std::size_t bytes, bool up) {
  micro::DeviceTools tools{Context{device.id}};
  std::vector<std::byte> array(bytes);
  auto buffer = tools.allocate(bytes);
  tools.fill(buffer.view(), 1);
  const auto route = tools.driver().route(native::HostMemory::pinned, array, buffer.native());
  route.download(native::CopyCall::blocking);
  const auto& copy = up ? route.upload : route.download;
  const std::size_t copies = 2 * micro::gib / bytes;
  double best = 0;
  for (const auto call : {native::CopyCall::blocking, native::CopyCall::queued}) {
    copy(call);
    std::vector<double> ms(copies);
    for (double& each : ms) each = engine::time_of([&] { copy(call); }).count();
    best = std::max(best, static_cast<double>(bytes) / engine::median(ms) / 1e6);
  }
  return best;
}

void pinned(benchmark::State& state, const DeviceInfo& device, std::size_t bytes, bool up) {
  const Selection row{.scenarios = {up ? "up" : "down"}, .variants = {"pinned"}, .sizes = {bytes}};
  std::vector<double> ours;
  std::vector<double> loop;
  repeat(state, [&] {
    ours.push_back(rate_of(measure("transfer", row, {device}).at(0)));
    loop.push_back(native_loop_gb_s(device, bytes, up));
  });
  state.counters["ours_GBps"] = engine::median(ours);
  state.counters["native_GBps"] = engine::median(loop);
  state.counters["of_native"] = engine::median(ours) / engine::median(loop);
}

/// By the device's name, the best of clpeak's vector widths. It counts only the bytes read.
std::map<std::string, double> run_clpeak(const std::filesystem::path& folder) {
  run_program({"clpeak", "--global-bandwidth"}, folder / "clpeak.log");
  std::ifstream output{folder / "clpeak.log"};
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

void against_clpeak(benchmark::State& state, const Devices& devices,
                    const std::filesystem::path& folder) {
  repeat(state, [&] {
    const auto peaks = run_clpeak(folder);
    for (const auto& device : devices) {
      const auto peak = peaks.find(device.name);
      if (peak == peaks.end()) throw Unsupported{"clpeak gives no figure for " + device.name};
      state.counters[device.id + "/clpeak_GBps"] = peak->second;
      const Selection loops{.scenarios = {"read", "copy", "triad"}, .variants = {"kernel"}};
      for (const auto& record : measure("bandwidth", loops, {device})) {
        state.counters[device.id + "/" + record.scenario] = rate_of(record) / peak->second;
      }
    }
  });
}

/// Each iteration is a new run. A counter is a row's slowest median over its fastest, less 1.
void repeats(benchmark::State& state, const char* experiment, const Selection& selection,
             const Devices& devices) {
  std::map<std::string, std::vector<double>> medians;
  repeat(state, [&] {
    for (const auto& row : measure(experiment, selection, devices)) {
      if (!row.ok()) continue;
      medians[fmt::format("{}/{}/{}", row.device, row.scenario, micro::variant_of(row.parameters))]
          .push_back(row.wall_ms.value);
    }
  });
  for (const auto& [name, times] : medians) {
    state.counters[name] = std::ranges::max(times) / std::ranges::min(times) - 1;
  }
}

}  // namespace

void add_accuracy_cases(const Devices& devices, const std::filesystem::path& folder) {
  using State = benchmark::State;
  const auto add = [](const std::string& name, int count, const std::function<void(State&)>& body) {
    add_guarded_case("accuracy/" + name, count, body);
  };
  add("clpeak", 1, [=](State& state) { against_clpeak(state, devices, folder); });
  add("repeats/transfer", 5, [=](State& state) {
    repeats(state, "transfer",
            {.variants = {"pinned", "native-pinned", "staged", "pageable", "copy"},
             .sizes = {256 * mib}},
            devices);
  });
  add("repeats/launch", 5, [=](State& state) {
    repeats(state, "launch", {.scenarios = {"round-trip", "back-to-back"}}, devices);
  });
  for (const auto& device : devices) {
    for (const std::size_t size : {16, 256}) {
      for (const bool up : {true, false}) {
        add(fmt::format("pinned/{}/{}MiB/{}", up ? "up" : "down", size, device.id), 3,
            [=](State& state) { pinned(state, device, size * mib, up); });
      }
    }
    add_verdict_cases(device);
  }
}

}  // namespace crosskern::speed
