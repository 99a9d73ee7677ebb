#pragma once
// OpenCL keeps a kernel's arguments between launches, so only those that change need a call.

#include <cstdint>
#include <span>
#include <vector>

#include "backends/opencl/driver.hpp"

namespace crosskern::opencl {

/// Call this for each `cl_mem` that is made or borrowed. A driver may give a new buffer the handle
/// of a released one, so from then on an equal handle no longer proves an unchanged argument.
void note_new_buffer();

/// What one `cl_kernel` holds, whichever queue launches it. Nothing else may set its arguments.
class HeldArguments {
 public:
  /// Throws InputError where the driver refuses one.
  void set(cl_kernel kernel, std::span<const detail::Argument> arguments);

 private:
  std::vector<seam::Bytes> values_;  // Empty where the kernel's value is unknown
  std::uint64_t buffers_seen_ = 0;
};

}  // namespace crosskern::opencl
