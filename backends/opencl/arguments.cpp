#include "backends/opencl/arguments.hpp"

#include <atomic>
#include <cstring>

namespace crosskern::opencl {
namespace {

std::atomic<std::uint64_t> buffers_noted = 0;

}  // namespace

void note_new_buffer() { ++buffers_noted; }

void HeldArguments::set(cl_kernel kernel, std::span<const detail::Argument> arguments) {
  values_.resize(arguments.size());
  if (const std::uint64_t noted = buffers_noted; noted != buffers_seen_) {
    buffers_seen_ = noted;
    for (auto& held : values_) {
      if (held.size() == sizeof(cl_mem)) held.clear();
    }
  }
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const auto& given = arguments[index];
    const auto* const bytes = static_cast<const std::byte*>(given.value);
    auto& held = values_[index];
    // A `local` parameter has a size and no value.
    const bool comparable = bytes != nullptr && !held.empty() && held.size() == given.bytes;
    if (comparable && std::memcmp(held.data(), bytes, given.bytes) == 0) continue;

    held.clear();  // What the kernel holds after a refusal is up to the driver.
    const auto status = clSetKernelArg(kernel, index, given.bytes, bytes);
    if (status != CL_SUCCESS) {
      throw InputError{fmt::format("OpenCL refuses argument {}, of {} bytes: {}", index + 1,
                                   given.bytes, describe(status))};
    }
    if (bytes != nullptr) held.assign(bytes, bytes + given.bytes);
  }
}

}  // namespace crosskern::opencl
