#include "compare/energy/gauge.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "crosskern/error.hpp"

namespace crosskern::energy {
namespace {

/// Each loop is good to about 1%, so a smaller share of one would be mostly noise.
constexpr double least_share = 0.1;

DeviceInfo any_cpu() {
  DeviceInfo device;
  device.type = DeviceType::cpu;
  return device;
}

/// The work's loop, and that of its restoring alone.
class Loops {
 public:
  Loops(const std::vector<Meter*>& meters, const SteadyWork& work, const GaugeSettings& settings) {
    const auto loop = [&](const std::function<void()>& call) {
      return meter_loop(meters, call, settings.load, *settings.clock);
    };
    whole = loop([&] {
      if (work.restore) work.restore();
      work.call();
    });
    if (work.restore) restoring = loop(work.restore);
  }

  [[nodiscard]] std::optional<Milliseconds> call() const {
    const auto time = whole.call - (restoring ? restoring->call : Milliseconds{});
    if (time < least_share * whole.call) return std::nullopt;
    return time;
  }

  /// Of one call, by one of a Draw's ways to tell the power.
  template <class Watts>
  [[nodiscard]] std::optional<double> joules(std::size_t meter, Watts watts) const {
    const auto of = [&](const Loop& loop) -> std::optional<double> {
      const std::optional<double> power = std::invoke(watts, loop.draws[meter]);
      if (!power || !loop.draws[meter].failure.empty()) return std::nullopt;
      return *power * seconds(loop.call);
    };
    const auto all = of(whole);
    const auto overhead = restoring ? of(*restoring) : 0.0;
    if (!all || !overhead || !call() || *all - *overhead < least_share * *all) return std::nullopt;
    return *all - *overhead;
  }

  [[nodiscard]] std::string why_no_joules(std::size_t meter) const {
    auto failure = whole.draws[meter].failure;
    if (failure.empty() && restoring) failure = restoring->draws[meter].failure;
    return failure.empty() ? "resetting the input takes most of each iteration; use a larger --size"
                           : failure;
  }

  Loop whole;
  std::optional<Loop> restoring;
};

/// The device's own meter is the first.
void add_device(Energy& result, const Loops& loops) {
  result.joules = loops.joules(0, &Draw::watts);
  if (!result.joules) {
    result.reason = loops.why_no_joules(0);
    return;
  }
  const auto& draw = loops.whole.draws.front();
  result.counter_joules = loops.joules(0, &Draw::counter_watts);
  result.integrated_joules = loops.joules(0, &Draw::integrated_watts);
  result.mean_watts = *result.joules / seconds(*loops.call());
  // No meter is quick enough to tell the call's peak from that of the restoring.
  if (!loops.restoring) result.peak_watts = draw.peak_watts;
  result.period = draw.period;
  result.throttling = draw.throttling;
}

}  // namespace

const EnergyGauge::OpenMeter& EnergyGauge::meter_of(const DeviceInfo& device) {
  const bool is_host = device.type == DeviceType::cpu;
  const auto& board = device.uuid.empty() ? device.id : device.uuid;
  const auto [entry, is_new] = meters_.try_emplace(is_host ? "host" : board);
  auto& found = entry->second;
  if (!is_new) return found;
  try {
    found.meter = settings_.open(device);
  } catch (const Error& error) {
    found.reason = error.what();
    return found;
  }
  auto& clock = *settings_.clock;
  const auto rest = [&] { clock.sleep(settings_.idle.pause); };
  const auto idle = meter_loop({found.meter.get()}, rest, settings_.idle, clock).draws[0];
  if (idle.failure.empty()) {
    found.idle_watts = idle.watts();
  } else if (is_host) {
    // A GPU may sleep, but a CPU that runs this draws power.
    found = {.reason = idle.failure};
  }
  return found;
}

Energy EnergyGauge::measure(const DeviceInfo& device, const SteadyWork& work) {
  const auto& own = meter_of(device);
  const auto& host = meter_of(any_cpu());
  const bool estimates = !host.meter && settings_.host_watts;
  Energy result{.on_cpu = &own == &host, .reason = own.reason};
  if (!own.meter && !(result.on_cpu && estimates)) return result;

  std::vector<Meter*> meters;
  if (own.meter) meters.push_back(own.meter.get());
  if (host.meter && !result.on_cpu) meters.push_back(host.meter.get());
  const Loops loops{meters, work, settings_};
  result.calls = loops.whole.calls;
  result.call = loops.call();
  if (own.meter) {
    result.meter = own.meter->name();
    result.idle_watts = own.idle_watts;
    add_device(result, loops);
  }
  if (host.meter) result.host_joules = loops.joules(meters.size() - 1, &Draw::watts);
  if (estimates && result.call) {
    result.host_joules = *settings_.host_watts * seconds(*result.call);
    result.host_estimate = true;
  }
  return result;
}

}  // namespace crosskern::energy
