#include "crosskern/queue.hpp"

#include <fmt/format.h>

#include "runtime/memory.hpp"
#include "runtime/state.hpp"

namespace crosskern {
namespace {

using detail::Access;

/// Returns the offset in bytes.
std::size_t check_range(const detail::ContextState& context, const detail::RawView& device,
                        std::size_t offset, std::size_t element_bytes, std::size_t bytes) {
  if (device.owner != nullptr && device.owner != &context) {
    throw InputError{"the buffer of a copy belongs to another context"};
  }
  const std::size_t size = device.bytes / element_bytes;
  const std::size_t count = bytes / element_bytes;
  if (offset > size || count > size - offset) {
    throw InputError{fmt::format("a copy of {} {} at offset {} does not fit a buffer of {}", count,
                                 element_bytes == 1 ? "bytes" : "values", offset, size)};
  }
  return offset * element_bytes;
}

}  // namespace

void Event::wait() const {
  if (event_) context_->guard([&] { event_->wait(); });
}

bool Event::done() const {
  return !event_ || context_->guard([&] { return event_->done(); });
}

Queue::Queue(Context& context)
    : Queue{Access::state(context)->guard([&state = Access::state(context)] {
        return Access::make_queue(state, state->new_queue());
      })} {}

Queue Queue::borrow(Context& context, void* native_queue) {
  const auto& state = Access::state(context);
  auto queue = state->guard(
      [&] { return Access::make_queue(state, state->device->borrow_queue(native_queue)); });
  queue.state_->shared_with_host = true;
  return queue;
}

void Queue::upload_bytes(std::span<const std::byte> host, const detail::RawView& device,
                         Offset offset, bool wait) {
  const auto at =
      check_range(*context_, device, offset.elements, offset.element_bytes, host.size());
  if (host.empty()) return;
  context_->transfers.upload(*state_, host, device.handle, at, wait);
}

void Queue::download_bytes(const detail::RawView& device, std::span<std::byte> host, Offset offset,
                           bool wait) {
  const auto at =
      check_range(*context_, device, offset.elements, offset.element_bytes, host.size());
  if (host.empty()) return;
  context_->transfers.download(*state_, device.handle, at, host, wait);
}

void Queue::copy_bytes(const detail::RawView& from, const detail::RawView& to) {
  check_range(*context_, from, 0, 1, from.bytes);
  check_range(*context_, to, 0, 1, from.bytes);
  const auto shared = detail::overlap(from, {to.handle, from.bytes, to.owner, to.location});
  if (from.bytes == 0 || shared == detail::Overlap::same) return;
  if (shared == detail::Overlap::partial) throw InputError{"a copy's source and target overlap"};
  context_->command(*state_, Phase::execute, {},
                    [&] { state_->queue->copy({from.handle}, {to.handle}, from.bytes); });
}

void detail::copy_range(Context& context, const RawView& from, std::size_t from_offset,
                        const RawView& to, std::size_t to_offset, std::size_t bytes) {
  auto& state = *Access::state(context);
  auto& queue = Access::state(context.queue());
  check_range(state, from, from_offset, 1, bytes);
  check_range(state, to, to_offset, 1, bytes);
  if (bytes == 0) return;
  state.command(queue, Phase::execute, {}, [&] {
    queue.queue->copy({from.handle, from_offset}, {to.handle, to_offset}, bytes);
  });
}

Event Queue::record() {
  // The deleter keeps the device open, in whichever order an Event's members are replaced.
  Event event;
  event.context_ = context_;
  event.event_ = {context_->guard([&] { return state_->queue->record(); }).release(),
                  [context = context_](seam::Event* passed) {
                    if (!context->backend.is_inherited()) delete passed;
                  }};
  return event;
}

void Queue::wait_for(const Event& event) {
  if (!event.event_) return;
  if (event.context_ != context_) throw InputError{"the event belongs to another context"};
  state_->busy = true;
  for (const auto* const other : context_->queues) state_->writes_host |= other->may_write_host();
  context_->guard([&] { state_->queue->wait_for(*event.event_); });
}

void Queue::finish() {
  context_->guard([&] { state_->finish(); });
}

void* Queue::native() const {
  state_->shared_with_host = true;
  return state_->queue->native();
}

}  // namespace crosskern
