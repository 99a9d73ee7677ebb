#pragma once

#include "backends/cuda/driver.hpp"

namespace crosskern::cuda {

/// Borrows `stream`, or creates one.
std::unique_ptr<seam::Queue> make_queue(CUcontext context, std::optional<CUstream> stream);

}  // namespace crosskern::cuda
