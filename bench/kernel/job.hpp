#pragma once
// What a timed call of a user's kernel does.

#include <memory>

#include "bench/kernel/problem.hpp"

namespace crosskern::user {

/// The problem must be loaded, and have passed its screening on this device.
Job make_job(const std::shared_ptr<const Problem>& problem, Context& context, Scenario scenario);

}  // namespace crosskern::user
