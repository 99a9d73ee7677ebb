#pragma once
// Devices that do not exist, and contenders that only claim a time.

#include "bench/micro/round.hpp"

namespace crosskern::micro {

/// Devices with the same `card` are the same hardware. With none, it is a CPU.
inline DeviceInfo fake_device(const std::string& id, const std::string& card = {}) {
  DeviceInfo device;
  device.id = id;
  device.backend = id.substr(0, id.find(':'));
  device.uuid = card;
  device.type = card.empty() ? DeviceType::cpu : DeviceType::gpu;
  return device;
}

inline Probe claiming(double ms) {
  return {[ms] { return Times{Milliseconds{ms}}; }, [] { return 0.0; }};
}

/// Slow enough for one call a turn, and so for a run that takes no real time.
inline constexpr double slow_ms = 100;

}  // namespace crosskern::micro
