#include "crosskern/context.hpp"

#include "runtime/discovery.hpp"
#include "runtime/state.hpp"
#include "runtime/trace/session.hpp"

namespace crosskern {
namespace {

using detail::Access;

template <class Open, class MakeQueue>
Queue first_queue(const ContextOptions& options, Open open, MakeQueue make_queue) {
  const seam::Range range{"context"};
  const auto recorder = detail::current_recorder();
  const auto began = detail::PhaseClock::Clock::now();
  auto opened = std::make_unique<detail::ContextState>(open(), options);
  const auto& backend = opened->backend;
  const auto state = backend.share(std::move(opened));
  if (recorder) {
    state->tracer =
        std::make_unique<detail::Tracer>(recorder, state->info().id, began.time_since_epoch());
  }
  auto queue = Access::make_queue(state, make_queue(*state));
  state->clock.report.context = detail::PhaseClock::Clock::now() - began;
  return queue;
}

}  // namespace

Context::Context(std::string_view device, const ContextOptions& options)
    : queue_{first_queue(
          options, [&] { return detail::open_device(device, options); },
          [](const detail::ContextState& opened) { return opened.new_queue(); })} {}

Context Context::borrow(std::string_view backend, void* native_queue,
                        const ContextOptions& options) {
  Context context{first_queue(
      options, [&] { return detail::adopt_device(backend, native_queue); },
      [&](const detail::ContextState& adopted) {
        return adopted.device->borrow_queue(native_queue);
      })};
  Access::state(context.queue_).shared_with_host = true;
  return context;
}

const DeviceInfo& Context::device() const { return Access::state(*this)->info(); }

const ContextOptions& Context::options() const { return Access::state(*this)->options; }

std::string Context::compiler_flags() const {
  const auto& state = *Access::state(*this);
  state.backend.refuse_if_inherited();
  return state.device->compiler_flags(options().math);
}

Counters Context::counters() const {
  const auto& state = *Access::state(*this);
  return {.device_allocations = state.device_pool.allocations(),
          .pinned_allocations = state.pinned_pool.allocations() + state.shared_pool.allocations(),
          .compiles = state.programs.compiles(),
          .binary_loads = state.programs.binary_loads(),
          .device_bytes = state.device_pool.held_bytes(),
          .pinned_bytes = state.pinned_pool.held_bytes() + state.shared_pool.held_bytes()};
}

// NOLINTBEGIN(readability-make-member-function-const): they change the shared state
void Context::trim() {
  auto& state = *Access::state(*this);
  state.measure(Phase::free, [&] {
    state.release_idle_memory();
    state.programs.trim();
  });
}

void Context::set_timing(Timing timing) { Access::state(*this)->options.timing = timing; }

PhaseReport Context::phases() const { return Access::state(*this)->clock.report; }

void Context::reset_phases() { Access::state(*this)->clock.reset(); }

void Context::measure(Phase phase, const std::function<void()>& work) {
  Access::state(*this)->measure(phase, work);
}
// NOLINTEND(readability-make-member-function-const)

}  // namespace crosskern
