#pragma once

#include "backends/seam/backend.hpp"

namespace crosskern::cpu {

/// A queue that does each command before it returns.
std::unique_ptr<seam::Queue> make_queue(int threads);

}  // namespace crosskern::cpu
