#pragma once

#include "backends/opencl/driver.hpp"

namespace crosskern::opencl {

std::unique_ptr<seam::Queue> make_queue(cl::CommandQueue queue);

}  // namespace crosskern::opencl
