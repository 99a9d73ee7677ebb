#pragma once

#include "backends/opencl/driver.hpp"

namespace crosskern::opencl {

/// `index` counts the devices of all platforms, in the loader's order.
DeviceInfo describe_device(const cl::Device& device, std::size_t index);

std::unique_ptr<seam::Device> open_device(const cl::Context& context, const cl::Device& device,
                                          std::size_t index);

}  // namespace crosskern::opencl
