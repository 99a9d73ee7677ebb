#include "runtime/memory.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/state.hpp"

namespace crosskern::detail {
namespace {

std::string in_units(double bytes) {
  constexpr double mebibyte = 1 << 20U;
  return bytes < 1024 * mebibyte ? fmt::format("{:.4g} MiB", bytes / mebibyte)
                                 : fmt::format("{:.4g} GiB", bytes / 1024 / mebibyte);
}

/// A block on loan from its pool.
class Loan {
 public:
  Loan(std::shared_ptr<ContextState> context, Memory memory, std::size_t bytes)
      : context_{std::move(context)}, memory_{memory} {
    try {
      context_->measure(Phase::alloc, [&] { block_ = context_->take(memory_, bytes); });
    } catch (...) {
      context_->pool(memory_).discard(std::move(block_));
      throw;
    }
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    context_->release([&] {
      // One queue orders a block's users by itself. The host and other queues need events.
      if (memory_ != Memory::device || context_->queues.size() > 1) {
        for (auto* const queue : context_->queues) {
          if (queue->may_be_busy()) block_.last_uses.push_back(queue->queue->record());
        }
      }
      context_->pool(memory_).give_back(std::exchange(block_, {}));
    });
    context_->pool(memory_).discard(std::move(block_));  // It is still here if a call failed.
  }

  [[nodiscard]] const seam::Memory& memory() const { return *block_.memory; }

 private:
  std::shared_ptr<ContextState> context_;
  Memory memory_;
  Block block_;
};

/// For queries, whose failure leaves nothing to recover from.
seam::Device& device_of(const Context& context) {
  const auto& state = *Access::state(context);
  state.backend.refuse_if_inherited();
  return *state.device;
}

}  // namespace

Allocation::Allocation(Context& context, Memory memory, std::size_t count,
                       std::size_t element_bytes) {
  const auto& state = Access::state(context);
  const auto& device = state->info();
  if (count > device.max_buffer_bytes / element_bytes) {
    throw OutOfMemory{
        fmt::format("a buffer on {} holds at most {} bytes, not {} values of {} bytes", device.id,
                    device.max_buffer_bytes, count, element_bytes)};
  }
  if (count == 0) {
    block_ = state;
    view_ = {nullptr, 0, state.get()};
    return;
  }
  auto loan = state->backend.share(std::make_unique<Loan>(state, memory, count * element_bytes));
  view_ = {loan->memory().handle(), count * element_bytes, state.get(), loan->memory().location()};
  block_ = std::move(loan);
}

RawView borrow(Context& context, void* native, std::size_t count, std::size_t element_bytes) {
  auto& state = *Access::state(context);
  if (count > state.info().max_buffer_bytes / element_bytes) {
    throw InputError{fmt::format("no buffer on {} holds {} values of {} bytes", state.info().id,
                                 count, element_bytes)};
  }
  if (count == 0) return {nullptr, 0, &state};
  if (native == nullptr) throw InputError{"the borrowed buffer is null"};
  const std::size_t bytes = count * element_bytes;
  return {native, bytes, &state, device_of(context).borrow(native, bytes)};
}

bool is_vector_aligned(const Context& context, const RawView& view) {
  return device_of(context).is_aligned(view.handle, 16);
}

bool is_pageable(const Context& context, std::span<const float> array) {
  return device_of(context).pinning(std::as_bytes(array)) == seam::Pinning::none;
}

void release_device_memory(Context& context) {
  auto& state = *Access::state(context);
  state.measure(Phase::free, [&] {
    state.drain();
    state.pool(Memory::device).trim();
  });
}

void check_owner(const Context& context, const RawView& view, std::string_view what) {
  if (view.owner != nullptr && view.owner != Access::state(context).get()) {
    throw InputError{fmt::format("{} belongs to another context", what)};
  }
}

void check_capacity(const Context& context, double largest, double total, std::string_view what) {
  const auto& device = context.device();
  const auto refuse = [&](double needed, std::size_t limit, const char* where) {
    if (needed <= static_cast<double>(limit)) return;
    throw Unsupported{fmt::format("{} is too large for {}: it needs {}{}, and the limit is {}",
                                  what, device.id, in_units(needed), where,
                                  in_units(static_cast<double>(limit)))};
  };
  refuse(total, device.memory_bytes, " of memory");
  refuse(largest, device.max_buffer_bytes, " in one buffer");
}

}  // namespace crosskern::detail
