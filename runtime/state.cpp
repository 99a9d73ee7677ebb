#include "runtime/state.hpp"

#include <fmt/format.h>

#include "backends/seam/signals.hpp"
#include "runtime/cache_folder.hpp"

namespace crosskern::detail {

QueueState::QueueState(std::shared_ptr<ContextState> owner,
                       std::unique_ptr<seam::Queue> driver_queue)
    : context{std::move(owner)}, queue{std::move(driver_queue)} {
  if (context->tracer) queue = context->tracer->wrap(std::move(queue));
  // While there was one queue, its order alone made pooled blocks safe to reuse.
  if (context->queues.size() == 1) context->drain();
  context->queues.push_back(this);
}

QueueState::~QueueState() {
  context->release([&] { finish(); });
  std::erase(context->queues, this);
}

ContextState::ContextState(std::unique_ptr<seam::Device> open_device,
                           const ContextOptions& context_options)
    : device{std::move(open_device)},
      device_info{device->info()},
      backend{BackendStatus::of(info().backend)},
      options{context_options},
      device_pool{*device, Memory::device, options.pooling},
      pinned_pool{*device, Memory::pinned, options.pooling},
      shared_pool{*device, Memory::shared, options.pooling},
      transfers{*this},
      programs{*this},
      first_launches{*this} {
  if (options.caching == Caching::disk && info().dialect != Dialect::host) {
    cache_folder::check_settings();
  }
}

void ContextState::compile(const std::function<void()>& work) const {
  // With no compiler there is nothing to undo, and OpenMP's threads would keep the guard's mask.
  if (info().dialect == Dialect::host) return work();
  const seam::HostSignalGuard signals;
  work();
}

void ContextState::release_idle_memory() {
  transfers.trim();
  device_pool.trim();
  pinned_pool.trim();
  shared_pool.trim();
}

std::string ContextState::describe_shortage(Memory memory, std::size_t bytes,
                                            const OutOfMemory& error) {
  const std::size_t held = pool(memory).held_bytes();
  if (memory != Memory::device) {
    return fmt::format("{} cannot pin {} bytes beside the {} that this context has pinned: {}",
                       info().id, bytes, held, error.what());
  }
  return fmt::format(
      "{} has no room for {} bytes; at most {} are available beside the {} that this context "
      "holds: {}",
      info().id, bytes, info().memory_bytes - std::min(held, info().memory_bytes), held,
      error.what());
}

void ContextState::recover(const DeviceError& error) {
  if (loss_ || backend.is_inherited()) return;
  try {
    for (auto* const queue : queues) {
      queue->busy = true;
      queue->finish();
    }
  } catch (const DeviceError&) {
    loss_ = error.what();
    throw_lost();
  }
}

void ContextState::throw_lost() const {
  throw DeviceLost{fmt::format("this context on {} is lost: {}", info().id, *loss_)};
}

void ContextState::add_device_time(Phase phase, std::string_view kernel, Milliseconds time) {
  clock.report.device[phase] += time;
  if (!kernel.empty()) clock.report.kernels[std::string{kernel}] += time;
}

void ContextState::measure_traced(Phase phase, const Tracer::Work& work) {
  // The wait that opens a timed phase is for the work before it.
  if (options.timing != Timing::off && !clock.in(phase)) drain();
  tracer->phase(phase, [&] { count(phase, work); });
}

void ContextState::command_traced(QueueState& queue, Phase phase, std::string_view kernel,
                                  const Tracer::Work& enqueue) {
  measure_traced(phase, [&] {
    submit(queue, phase, kernel,
           [&] { kernel.empty() ? enqueue() : Tracer::kernel(*queue.queue, kernel, enqueue); });
  });
}

Queue Access::make_queue(const std::shared_ptr<ContextState>& context,
                         std::unique_ptr<seam::Queue> driver_queue) {
  Queue queue;
  queue.context_ = context;
  queue.state_ =
      context->backend.share(std::make_unique<QueueState>(context, std::move(driver_queue)));
  return queue;
}

}  // namespace crosskern::detail
