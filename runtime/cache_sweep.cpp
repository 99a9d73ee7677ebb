#include "runtime/cache_sweep.hpp"

#include <algorithm>
#include <bit>

#include "runtime/prelude.hpp"

namespace crosskern {
namespace {

/// The store, which the compiler cannot rule out, keeps the loads.
constexpr const char* portable_sweep = R"(
KERNEL sweep(GLOBAL uint4* data) {
  GLOBAL uint4* const own = data + GLOBAL_ID(0);
  const uint4 value = *own;
  if ((value.x ^ value.y ^ value.z ^ value.w) == 0x9e3779b9U) own->x = ~value.x;
}
)";

/// Reads one word of each cache line.
void host_sweep(const WorkGroup& group, const volatile std::uint32_t* data) {
  const std::size_t words = 4 * group.shape.group_size.x;
  for (std::size_t at = 0; at < words; at += 16) {
    [[maybe_unused]] const std::uint32_t value = data[group.index.x * words + at];
  }
}

}  // namespace

Source CacheSweep::source() {
  return {.name = "sweep",
          .cuda = std::string{detail::prelude(Dialect::cuda)} + portable_sweep,
          .opencl = std::string{detail::prelude(Dialect::opencl)} + portable_sweep,
          .host = {{"sweep", host_sweep}}};
}

CacheSweep::CacheSweep(Context& context)
    : context_{context},
      kernel_{Program{context, source()}.kernel("sweep")},
      words_{context, std::size_t{32} << 20U} {}

void CacheSweep::run() {
  // A host thread needs some microseconds of work to be worth waking.
  const std::size_t wanted = context_.device().dialect == Dialect::host ? 2048 : 256;
  const auto group_size = std::bit_floor(std::min(wanted, kernel_.max_group_size()));
  context_.queue().launch(kernel_, LaunchShape::cover(words_.size() / 4, group_size), words_);
  context_.queue().finish();
}

}  // namespace crosskern
