#pragma once
// The parts of `kernel`: its arguments and its run.

#include "cli/compare.hpp"

namespace crosskern::cli {

struct KernelArguments {
  std::string spec;
  std::vector<std::string> overrides;
  std::optional<double> time_limit;
  CompareArguments measuring;  ///< Those that add_measuring_options() sets
};

/// The option under which the program runs as a worker of run_kernel().
inline constexpr const char* worker_option = "--worker";

/// The spec, its sources and its arrays. Throws InputError where it cannot read them.
std::vector<std::filesystem::path> kernel_inputs(const KernelArguments& arguments);

Status run_kernel(const KernelArguments& arguments, const Invocation& invocation);

}  // namespace crosskern::cli
