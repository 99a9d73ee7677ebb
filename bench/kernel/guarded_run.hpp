#pragma once
// One untimed run of a kernel, on buffers between guard zones.

#include <map>
#include <optional>

#include "bench/kernel/problem.hpp"

namespace crosskern::user {

struct GuardedResult {
  std::map<std::size_t, Bytes> buffers;  ///< By argument, as the kernel left them
  std::optional<std::string> trespass;   ///< The first write to a guard, in words
};

/// The guards and the `out` buffers hold `poison`. `inputs` has an entry for each argument. Throws
/// Unsupported for a shape that the device cannot launch, and whatever the library throws.
GuardedResult run_between_guards(const KernelProblem& problem, Context& context,
                                 const Kernel& kernel, const std::vector<Bytes>& inputs,
                                 Poison poison);

/// For each argument, from a few runs on slightly changed inputs. The list is empty unless it is a
/// real output, and the kernel has a real input or scalar.
std::vector<Sensitivity> measure_sensitivity(const KernelProblem& problem, Context& context);

}  // namespace crosskern::user
