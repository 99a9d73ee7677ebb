#include "backends/seam/module.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>

#include "backends/opencl/device.hpp"
#include "backends/opencl/division.hpp"

namespace crosskern::opencl {
namespace {

std::vector<cl::Platform> all_platforms() {
  // Some Khronos loaders split this list in place, which hides drivers from child processes.
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers == nullptr ? "" : drivers;
  std::vector<cl::Platform> platforms;
  const auto status = cl::Platform::get(&platforms);
  if (drivers != nullptr && whole != drivers) whole.copy(drivers, whole.size());
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check(status, "list its platforms");
  return platforms;
}

bool is_too_old(const std::string& version) {
  return version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
}

bool is_usable(const cl::Device& device) {
  return !is_too_old(property<CL_DEVICE_VERSION>(device)) &&
         property<CL_DEVICE_AVAILABLE>(device) != CL_FALSE &&
         property<CL_DEVICE_COMPILER_AVAILABLE>(device) != CL_FALSE;
}

std::vector<cl::Device> all_devices() {
  std::vector<cl::Device> all;
  for (const auto& platform : all_platforms()) {
    // The bindings retain each device that they list, and an older driver has no such call.
    if (is_too_old(platform.getInfo<CL_PLATFORM_VERSION>())) continue;
    // A platform whose hardware is absent fails here, and must not hide the others.
    std::vector<cl::Device> devices;
    if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) == CL_SUCCESS) {
      std::ranges::copy_if(devices, std::back_inserter(all), is_usable);
    }
    remember_division_handler();
  }
  return all;
}

class Backend final : public seam::Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> found;
    for (const auto& device : all_devices()) found.push_back(describe_device(device, found.size()));
    if (found.empty()) {
      throw DeviceError{
          "no OpenCL platform has a device with version 1.2 and a compiler; install your GPU's "
          "driver, or pocl-opencl-icd for the CPU, which needs a writable home or POCL_CACHE_DIR"};
    }
    return found;
  }

  std::unique_ptr<seam::Device> open(std::size_t index,
                                     const ContextOptions& /*options*/) override {
    const auto device = all_devices().at(index);
    const cl::Platform platform{property<CL_DEVICE_PLATFORM>(device)};
    // Without this, the choice of platform is the loader's.
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform()), 0};
    return open_device(
        create<cl::Context>("create a context", device, properties.data(), nullptr, nullptr),
        device, index);
  }

  std::unique_ptr<seam::Device> adopt(void* native_queue) override {
    if (native_queue == nullptr) throw InputError{"the borrowed OpenCL queue is null"};
    const cl::CommandQueue queue{static_cast<cl_command_queue>(native_queue), true};
    const auto device = property<CL_QUEUE_DEVICE>(queue);
    const auto all = all_devices();
    const auto found = std::find_if(all.begin(), all.end(),
                                    [&](const cl::Device& other) { return other() == device(); });
    if (found == all.end()) {
      throw Unsupported{
          "the borrowed OpenCL queue is on a sub-device, or on one without version 1.2 and a "
          "compiler"};
    }
    return open_device(property<CL_QUEUE_CONTEXT>(queue), device,
                       static_cast<std::size_t>(found - all.begin()));
  }
};

}  // namespace
}  // namespace crosskern::opencl

CROSSKERN_MODULE(crosskern::opencl::Backend)
