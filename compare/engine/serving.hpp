#pragma once
// What serve_workers() has noted in the first process.

#include <optional>
#include <string>

#include "compare/engine/process.hpp"
#include "crosskern/compare.hpp"

namespace crosskern::engine {

/// Holds the descriptor of the socket in a process that is to be a worker.
inline constexpr const char* worker_variable = "CROSSKERN_WORKER";

/// What makes a worker build `benchmark`, or nothing if none can.
std::optional<std::string> recipe_for(const Benchmark& benchmark);

/// It is known wherever there is a recipe.
const Launch& worker_launch();

}  // namespace crosskern::engine
