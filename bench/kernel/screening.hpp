#pragma once
// The untimed runs that a kernel must pass before it is timed.

#include <functional>
#include <memory>
#include <vector>

#include "bench/kernel/problem.hpp"

namespace crosskern::user {

/// The steps for Variant::screening. They check the signature, run the kernel between guard zones
/// with each poison, and check the zones, the inputs and the outputs. An output with no `expect`
/// becomes its own reference on the first device that passes, and is compared with other settings'.
/// The problem must be loaded by then, if it has data.
std::vector<std::function<void(Context&)>> screening_of(
    const std::shared_ptr<const Problem>& problem);

}  // namespace crosskern::user
