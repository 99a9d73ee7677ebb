#include "runtime/transfer/engine.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "runtime/affinity.hpp"
#include "runtime/environment.hpp"
#include "runtime/state.hpp"
#include "runtime/transfer/stream_copy.hpp"

namespace crosskern::detail {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;

// All were measured on H100s with PCIe 5 and 16 cores, with the helpers asleep at the start.
constexpr std::size_t least_bounced = 4 * kibibyte;
constexpr std::size_t most_bounced = 512 * kibibyte;
constexpr std::size_t least_for_team = mebibyte;
constexpr std::size_t large = 2 * mebibyte;
constexpr std::size_t least_piece = 512 * kibibyte;
constexpr std::size_t least_pieces = 8;
constexpr std::size_t most_piece = TransferEngine::full_rate_bytes / least_pieces;
constexpr std::size_t task_bytes = 32 * kibibyte;
constexpr std::size_t default_threads = 8;

/// How long a helper stays awake for more work. It covers the pause between two pieces of a copy.
constexpr std::chrono::microseconds patience{250};

/// The size from which so many threads beat the driver.
std::size_t break_even(std::size_t threads) {
  if (threads == 1) return std::numeric_limits<std::size_t>::max();
  return threads < 4 ? 2 * large : large;
}

/// 0 if the choice is left to us.
std::size_t wanted_threads(const ContextOptions& options) {
  if (options.transfer_threads > 0) return options.transfer_threads;
  return whole_number_in("CROSSKERN_TRANSFER_THREADS").value_or(0);
}

/// Copies `count` bytes of a transfer of `whole`.
void copy_part(std::byte* to, const std::byte* from, std::size_t count, std::size_t whole) {
  if (whole >= large) return stream_copy(to, from, count);
  std::memcpy(to, from, count);
}

}  // namespace

TransferEngine::TransferEngine(ContextState& context)
    : context_{context},
      threads_{wanted_threads(context.options)},
      stages_{!context.info().addresses_host_memory &&
              (threads_ > 0 || context.device->has_own_memory())} {
  const bool stated = threads_ > 0;
  if (!stated) threads_ = stages_ ? default_threads : 1;
  threads_ = std::min(threads_, Affinity{}.count());
  break_even_ = stated ? large : break_even(threads_);
}

TransferEngine::Burst::Burst(TransferEngine& engine) : engine_{engine}, usual_{engine.break_even_} {
  if (usual_ == large) engine.break_even_ = least_for_team;
}

void TransferEngine::upload(QueueState& queue, std::span<const std::byte> host, seam::Handle device,
                            std::size_t offset, bool wait) {
  const auto way = choose(queue, host, host.size() >= break_even_);
  if (way == Way::pageable && wait) {
    context_.command(queue, Phase::copy, {},
                     [&] { queue.queue->upload_and_wait(host, device, offset); });
    return queue.mark_idle();
  }
  if (way == Way::ring) {
    gather(queue, device, offset, host.size(), [&](std::size_t at, auto pinned) {
      copy_part(pinned.data(), &host[at], pinned.size(), host.size());
    });
  } else {
    context_.command(queue, Phase::copy, {}, [&] { queue.queue->upload(host, device, offset); });
  }
  if (wait) context_.measure(Phase::copy, [&] { queue.finish(); });
}

void TransferEngine::download(QueueState& queue, seam::Handle device, std::size_t offset,
                              std::span<std::byte> host, bool wait) {
  // While it fits the caller's cache, a download gains from the ring even with no helper.
  const bool bounces = host.size() >= least_bounced && host.size() <= most_bounced;
  const auto way = choose(queue, host, bounces || host.size() >= break_even_);
  if (way == Way::ring) {
    return scatter(queue, device, offset, host.size(), [&](std::size_t at, auto pinned) {
      copy_part(&host[at], pinned.data(), pinned.size(), host.size());
    });
  }
  if (way == Way::pageable && wait) {
    context_.command(queue, Phase::read, {},
                     [&] { queue.queue->download_and_wait(device, offset, host); });
    return queue.mark_idle();
  }
  context_.command(queue, Phase::read, {}, [&] { queue.queue->download(device, offset, host); });
  queue.writes_host = true;
  if (wait) context_.measure(Phase::read, [&] { queue.finish(); });
}

TransferEngine::Way TransferEngine::choose(QueueState& queue, std::span<const std::byte> host,
                                           bool ring_pays) {
  if (!stages_) return Way::pageable;
  const auto pinning = context_.guard([&] { return context_.device->pinning(host); });
  if (pinning == seam::Pinning::whole) return Way::pinned;
  if (pinning == seam::Pinning::part) {
    // CUDA refuses such a copy. The ring takes it, once no other can be writing the pinned part.
    context_.guard([&] { queue.finish(); });
    return Way::ring;
  }
  if (!ring_pays) return Way::pageable;
  try {
    prepare(host.size());
    return Way::ring;
  } catch (const OutOfMemory&) {
    return Way::pageable;
  }
}

void TransferEngine::gather(QueueState& queue, seam::Handle device, std::size_t offset,
                            std::size_t bytes, const Mover& fill) {
  const std::size_t piece = prepare(bytes);
  context_.command(queue, Phase::copy, {}, [&] {
    // Queued work may yet write what `fill` reads.
    if (queue.may_write_host()) queue.queue->finish();
    queue.writes_host = false;
    for (std::size_t at = 0; at < bytes; at += piece) {
      auto& slot = slots_.at(next_slot_++ % slots_.size());
      const auto pinned = slot.memory.first(std::min(piece, bytes - at));
      slot.wait();
      move(at, pinned, bytes >= least_for_team, fill);
      queue.queue->upload(pinned, device, offset + at);
      slot.last_use = queue.queue->record();
    }
  });
}

void TransferEngine::scatter(QueueState& queue, seam::Handle device, std::size_t offset,
                             std::size_t bytes, const Mover& drain) {
  const std::size_t piece = prepare(bytes);
  const auto slot_at = [&](std::size_t at) -> Slot& {
    return slots_.at(at / piece % slots_.size());
  };
  const auto pinned_at = [&](std::size_t at) {
    return slot_at(at).memory.first(std::min(piece, bytes - at));
  };
  context_.command(queue, Phase::read, {}, [&] {
    std::size_t asked = 0;
    for (std::size_t at = 0; at < bytes; at += piece) {
      for (; asked < std::min(bytes, at + slots_.size() * piece); asked += piece) {
        slot_at(asked).wait();
        queue.queue->download(device, offset + asked, pinned_at(asked));
        if (asked + piece < bytes) slot_at(asked).last_use = queue.queue->record();
      }
      at + piece < bytes ? slot_at(at).wait() : queue.queue->finish();
      move(at, pinned_at(at), bytes >= least_for_team, drain);
    }
  });
  queue.mark_idle();
}

void TransferEngine::trim() {
  release_ring();
  team_.reset();
}

void TransferEngine::Slot::wait() {
  if (const auto event = std::move(last_use)) event->wait();
}

/// Grows the ring for a copy of `bytes`, and returns the size of its pieces.
std::size_t TransferEngine::prepare(std::size_t bytes) {
  const std::size_t piece =
      std::clamp(std::bit_floor(bytes / least_pieces), least_piece, most_piece);
  const std::size_t needed = std::min(piece, std::bit_ceil(bytes));
  if (slots_.front().memory.size() >= needed) return piece;
  context_.measure(Phase::alloc, [&] {
    release_ring();
    ring_ = context_.take(Memory::pinned, needed * slots_.size());
    auto* const start = static_cast<std::byte*>(ring_.memory->handle());
    for (std::size_t at = 0; at < slots_.size(); ++at) {
      slots_.at(at).memory = {start + at * needed, needed};
    }
  });
  return piece;
}

void TransferEngine::release_ring() {
  for (auto& slot : slots_) slot.wait();
  slots_ = {};
  if (ring_.memory) context_.pinned_pool.give_back(std::exchange(ring_, {}));
}

void TransferEngine::move(std::size_t offset, std::span<std::byte> pinned, bool with_team,
                          const Mover& mover) {
  if (!with_team || threads_ == 1) return mover(offset, pinned);
  if (!team_) team_ = std::make_unique<seam::Team>(seam::Team::Settings{threads_, patience});
  team_->run((pinned.size() + task_bytes - 1) / task_bytes, [&](std::size_t task) {
    const std::size_t at = task * task_bytes;
    mover(offset + at, pinned.subspan(at, std::min(task_bytes, pinned.size() - at)));
  });
}

}  // namespace crosskern::detail
