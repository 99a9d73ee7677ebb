#include "crosskern/buffer.hpp"
#include "runtime/state.hpp"

namespace crosskern {

void PinnedRange::pin(Context& context, std::span<std::byte> host) {
  if (host.empty()) return;
  const auto& state = detail::Access::state(context);
  std::unique_ptr<seam::Memory> lock;
  state->measure(Phase::alloc, [&] { lock = state->device->pin(host); });
  if (!lock) return;
  lock_ = {lock.release(), [state](seam::Memory* passed) {
             if (state->backend.is_inherited()) return;
             std::unique_ptr<seam::Memory> ending{passed};
             state->release([&] {
               state->drain();
               ending.reset();
             });
           }};
}

}  // namespace crosskern
