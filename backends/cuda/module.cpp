#include "backends/seam/module.hpp"

#include "backends/cuda/device.hpp"

namespace crosskern::cuda {
namespace {

CUdevice device_at(int index) {
  CUdevice device = 0;
  check(cuDeviceGet(&device, index), "find a device");
  return device;
}

class Backend final : public seam::Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    if (const auto status = cuInit(0); status != CUDA_SUCCESS) {
      throw DeviceError{fmt::format(
          "the driver does not start: {}; check that nvidia-smi shows a GPU", describe(status))};
    }
    int driver = 0;
    check(cuDriverGetVersion(&driver), "give its version");
    if (driver / 1000 < CUDA_VERSION / 1000) {
      throw DeviceError{
          fmt::format("the driver is for CUDA {}, and this build for CUDA {}; update the driver",
                      driver / 1000, CUDA_VERSION / 1000)};
    }
    int count = 0;
    check(cuDeviceGetCount(&count), "count its devices");
    if (count == 0) throw DeviceError{"the driver shows no GPU; check CUDA_VISIBLE_DEVICES"};
    std::vector<DeviceInfo> found;
    found.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) found.push_back(describe_device(device_at(index)));
    return found;
  }

  std::unique_ptr<seam::Device> open(std::size_t index,
                                     const ContextOptions& /*options*/) override {
    return open_device(device_at(static_cast<int>(index)), nullptr);
  }

  std::unique_ptr<seam::Device> adopt(void* native_queue) override {
    CUcontext context = nullptr;
    const auto status = cuStreamGetCtx(static_cast<CUstream>(native_queue), &context);
    // The default stream with no current context means device 0, as it does to the CUDA runtime.
    if (status == CUDA_ERROR_INVALID_CONTEXT) return open_device(device_at(0), nullptr);
    check(status, "find the borrowed stream's context");
    const Current current{context};
    CUdevice device = 0;
    check(cuCtxGetDevice(&device), "find the borrowed stream's device");
    return open_device(device, context);
  }
};

}  // namespace
}  // namespace crosskern::cuda

CROSSKERN_MODULE(crosskern::cuda::Backend)
