#pragma once
// A few values that a kernel leaves for the host.

#include <bit>

#include "crosskern/context.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::hartree {

/// The kernel writes straight to the host's memory where it can, which saves a copy's latency.
template <class Real>
class Readback {
 public:
  Readback(Context& context, std::size_t count)
      : context_{context},
        is_shared_{kernels::extras_of(context).shares_memory},
        target_{context, is_shared_ ? detail::Memory::shared : detail::Memory::device, count,
                sizeof(Real)},
        copy_{context, is_shared_ ? 0 : count} {}

  [[nodiscard]] BufferView<Real> target() const { return BufferView<Real>{target_.view()}; }

  /// Waits for the context's queue.
  const Real* read() {
    if (is_shared_) {
      context_.queue().finish();
      return std::bit_cast<const Real*>(target_.view().location.offset);
    }
    context_.queue().download(target(), copy_);
    return copy_.data();
  }

 private:
  Context context_;
  bool is_shared_;
  detail::Allocation target_;
  PinnedBuffer<Real> copy_;  // A driver may take 0.2 ms to read into pageable memory.
};

}  // namespace crosskern::hartree
