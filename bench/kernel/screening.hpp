#pragma once
// The untimed runs that a kernel must pass before it is timed.

#include <array>

#include "bench/kernel/problem.hpp"

namespace crosskern::user {

/// In the order in which a kernel meets them.
inline constexpr std::array screening_poisons{Poison::invalid, Poison::highest, Poison::lowest};

/// Checks the signature, runs the kernel on buffers between guard zones, and checks the zones, the
/// inputs and the outputs. Throws bench::ChildFailure with what it finds, and whatever the library
/// throws. Outputs with no reference become it.
bench::Check screen(KernelProblem& problem, Context& context, Poison poison);

}  // namespace crosskern::user
