#include "runtime/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "runtime/state.hpp"

namespace crosskern::detail {

void Misfit::lower(DeviceInfo& limits) const {
  constexpr std::size_t least_local_bytes = 1024;
  const bool can_shrink = lacks_local_memory_ ? limits.local_memory_bytes > least_local_bytes
                                              : most_items_ < limits.max_group_size;
  if (!can_shrink || most_items_ == 0) throw Unsupported{what()};
  limits.max_group_size = std::min(limits.max_group_size, most_items_);
  if (lacks_local_memory_) limits.local_memory_bytes = limits.local_memory_bytes / 4 * 3;
}

void require_fit(const Context& context, const Program& program, std::size_t group_size) {
  const auto& device = context.device();
  // NVIDIA's compilers are given the groups' size, and fit the registers to it.
  if (device.dialect == Dialect::host || device.ptx_architecture != 0) return;
  auto& state = Access::state(program);
  for (const auto& name : state.owner.guard([&] { return state.program->kernel_names(); })) {
    const auto* const kernel = state.kernel(name);
    if (kernel == nullptr) continue;
    if (kernel->max_group_size < group_size) {
      throw Misfit{fmt::format("on {}, kernel {} takes groups of at most {} items, and needs {}",
                               device.id, name, kernel->max_group_size, group_size),
                   kernel->max_group_size, false};
    }
    // A driver may add local memory of its own. Most of our arrays there shrink with the group.
    const auto bytes = kernel->kernel->usage().local_bytes.value_or(0);
    if (bytes <= device.local_memory_bytes) continue;
    throw Misfit{
        fmt::format("on {}, kernel {} needs {} bytes of local memory, and the device has {}",
                    device.id, name, bytes, device.local_memory_bytes),
        std::max<std::size_t>(group_size / 2, 32), true};
  }
}

FittedProgram fit_program(Context& context, std::size_t wanted,
                          const std::function<Source(std::size_t group_size)>& source) {
  return within_real_limits(context, [&](const DeviceInfo& limits) {
    const std::size_t group_size = std::bit_floor(std::min(wanted, limits.max_group_size));
    const Program program{context, source(group_size)};
    require_fit(context, program, group_size);
    return FittedProgram{program, group_size};
  });
}

}  // namespace crosskern::detail
