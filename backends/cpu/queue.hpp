#pragma once

#include "backends/cpu/threads.hpp"
#include "backends/seam/backend.hpp"

namespace crosskern::cpu {

/// A queue that does each command before it returns.
std::unique_ptr<seam::Queue> make_queue(Threads& threads);

}  // namespace crosskern::cpu
