#pragma once

#include "backends/seam/backend.hpp"

namespace crosskern::cpu {

/// `threads` may be 0, for OpenMP's default.
DeviceInfo describe_device(std::size_t threads);
std::unique_ptr<seam::Device> open_device(std::size_t threads);

}  // namespace crosskern::cpu
