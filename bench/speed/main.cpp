// The speed targets, on every GPU or on the device that CROSSKERN_DEVICE names.
#include <fmt/core.h>

#include <cstdlib>

#include "bench/speed/duel.hpp"
#include "crosskern/error.hpp"

namespace {

std::vector<crosskern::DeviceInfo> chosen_devices() {
  if (std::getenv("CROSSKERN_DEVICE") != nullptr) return {crosskern::find_device({})};
  auto devices = crosskern::discover().devices;
  std::erase_if(devices, [](const auto& each) { return each.type == crosskern::DeviceType::cpu; });
  if (devices.empty()) {
    throw crosskern::DeviceError{"there is no GPU; CROSSKERN_DEVICE=opencl runs on the processor"};
  }
  return devices;
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const auto& device : chosen_devices()) {
    benchmark::AddCustomContext(device.id, device.name + ", " + device.driver);
    crosskern::speed::add_launch_cases(device);
    crosskern::speed::add_mxdefm_cases(device);
    crosskern::speed::add_hartree_cases(device);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::fputs(fmt::format("crosskern-speed: {}\n", error.what()).c_str(), stderr);
  return dynamic_cast<const crosskern::InputError*>(&error) != nullptr ? 2 : 3;
}
