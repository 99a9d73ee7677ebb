#pragma once
// What no query tells of a driver.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "backends/opencl/driver.hpp"

namespace crosskern::opencl {

/// A driver that keeps no compiled programs, or whose cache the catalog can switch off.
struct KnownDriver {
  std::string_view platform;
  bool is_from_device_maker;
  bool aborts_if_ended_in_first_launch = false;
};

inline std::optional<KnownDriver> known_driver(std::string_view platform) {
  constexpr std::array<KnownDriver, 9> drivers{{
      {nvidia_platform, true},
      {"AMD Accelerated Parallel Processing", true},
      {"Intel(R) OpenCL Graphics", true},
      {"Intel(R) OpenCL HD Graphics", true},
      {"Intel(R) OpenCL", true},  // The CPU runtime, which has no cache
      {.platform = "Portable Computing Language",
       .is_from_device_maker = false,
       .aborts_if_ended_in_first_launch = true},
      {"rusticl", false},
      {"Clover", false},
      {"Oclgrind", false},
  }};
  const auto* const found = std::ranges::find(drivers, platform, &KnownDriver::platform);
  return found == drivers.end() ? std::nullopt : std::optional{*found};
}

}  // namespace crosskern::opencl
