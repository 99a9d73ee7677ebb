#pragma once
// A device and a call in, an Energy out.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "compare/energy/loop.hpp"
#include "compare/energy/meters.hpp"
#include "crosskern/results.hpp"

namespace crosskern::energy {

/// Both have finished on the device when they return.
struct SteadyWork {
  std::function<void()> call;

  /// Must precede each call, and is no part of it. It is also metered alone, and taken out.
  std::function<void()> restore{};
};

struct GaugeSettings {
  std::optional<double> host_watts{};  ///< Used only where the CPU has no meter
  LoopRule load{};
  LoopRule idle{.duration = Milliseconds{1000}, .ticks = 4};
  std::shared_ptr<Clock> clock = std::make_shared<Clock>();
  std::function<std::unique_ptr<Meter>(const DeviceInfo&)> open = [](const DeviceInfo& device) {
    return open_meter(device);
  };
};

/// Keep one for a whole run: it opens each meter and takes its idle power once, at first use.
class EnergyGauge {
 public:
  explicit EnergyGauge(GaugeSettings settings = {}) : settings_{std::move(settings)} {}

  /// Repeats the work for a few seconds, or not at all where nothing can be measured or estimated.
  /// Throws only what the work throws.
  Energy measure(const DeviceInfo& device, const SteadyWork& work);

 private:
  struct OpenMeter {
    std::unique_ptr<Meter> meter{};
    std::string reason{};  ///< Why there is no meter
    std::optional<double> idle_watts{};
  };

  const OpenMeter& meter_of(const DeviceInfo& device);

  GaugeSettings settings_;
  std::map<std::string, OpenMeter> meters_;  ///< By hardware, which two APIs may share
};

}  // namespace crosskern::energy
