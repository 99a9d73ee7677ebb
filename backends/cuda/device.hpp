#pragma once

#include "backends/cuda/driver.hpp"

namespace crosskern::cuda {

DeviceInfo describe_device(CUdevice device);

/// Works in `borrowed`, or if that is null in the device's primary context, which the CUDA
/// runtime uses too.
std::unique_ptr<seam::Device> open_device(CUdevice device, CUcontext borrowed);

}  // namespace crosskern::cuda
