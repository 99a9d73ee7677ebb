#pragma once
// From a selector to an open device.

#include <memory>
#include <string_view>

#include "backends/seam/backend.hpp"

namespace crosskern::detail {

/// Both throw what find_device() throws.
std::unique_ptr<seam::Device> open_device(std::string_view selector, const ContextOptions& options);
std::unique_ptr<seam::Device> adopt_device(std::string_view backend, void* native_queue);

}  // namespace crosskern::detail
