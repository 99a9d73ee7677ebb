#include "backends/seam/module.hpp"

#include <algorithm>
#include <cstdlib>

#include "backends/opencl/device.hpp"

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

std::vector<cl::Device> all_devices() {
  std::vector<cl::Device> all;
  for (const auto& platform : all_platforms()) {
    // A platform whose hardware is absent fails here, and must not hide the others.
    std::vector<cl::Device> devices;
    if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) == CL_SUCCESS) {
      all.insert(all.end(), devices.begin(), devices.end());
    }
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
          "no OpenCL platform has a device; install your GPU's driver, or pocl-opencl-icd for the "
          "CPU"};
    }
    return found;
  }

  std::unique_ptr<seam::Device> open(std::size_t index,
                                     const ContextOptions& /*options*/) override {
    const auto device = all_devices().at(index);
    return open_device(create<cl::Context>("create a context", device, nullptr, nullptr, nullptr),
                       device, index);
  }

  std::unique_ptr<seam::Device> adopt(void* native_queue) override {
    if (native_queue == nullptr) throw InputError{"the borrowed OpenCL queue is null"};
    const cl::CommandQueue queue{static_cast<cl_command_queue>(native_queue), true};
    const auto device = property<CL_QUEUE_DEVICE>(queue);
    const auto all = all_devices();
    const auto found = std::find_if(all.begin(), all.end(),
                                    [&](const cl::Device& other) { return other() == device(); });
    if (found == all.end()) throw Unsupported{"the borrowed OpenCL queue is on a sub-device"};
    return open_device(property<CL_QUEUE_CONTEXT>(queue), device,
                       static_cast<std::size_t>(found - all.begin()));
  }
};

}  // namespace
}  // namespace crosskern::opencl

CROSSKERN_MODULE(crosskern::opencl::Backend)
