#pragma once
// Copies between pageable memory and the device, through a ring of pinned memory. While one piece
// crosses the link, several threads copy the next.

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "backends/seam/backend.hpp"
#include "backends/seam/team.hpp"
#include "runtime/pool.hpp"

namespace crosskern::detail {

class ContextState;
struct QueueState;

class TransferEngine {
 public:
  /// Moves the bytes from `offset` on, counted from the start of the copy, into or out of `pinned`.
  /// Several threads call it at once, on different bytes. It must not throw.
  using Mover = std::function<void(std::size_t offset, std::span<std::byte> pinned)>;

  /// A shorter copy goes through the ring in smaller pieces, and so more slowly.
  static constexpr std::size_t full_rate_bytes = std::size_t{32} << 20U;

  /// While one lives, copies follow each other closely. That keeps the helpers awake, and so the
  /// ring pays from a smaller size.
  class Burst {
   public:
    explicit Burst(TransferEngine& engine);
    Burst(const Burst&) = delete;
    Burst& operator=(const Burst&) = delete;
    ~Burst() { engine_.break_even_ = usual_; }

   private:
    TransferEngine& engine_;
    std::size_t usual_;
  };

  /// Throws InputError for a bad `CROSSKERN_TRANSFER_THREADS`.
  explicit TransferEngine(ContextState& context);

  /// Each takes the quicker of the ring and the driver's own way. `wait` finishes the queue.
  void upload(QueueState& queue, std::span<const std::byte> host, seam::Handle device,
              std::size_t offset, bool wait);
  void download(QueueState& queue, seam::Handle device, std::size_t offset,
                std::span<std::byte> host, bool wait);

  /// Each goes through the ring, and has made its last call of the mover when it returns.
  void gather(QueueState& queue, seam::Handle device, std::size_t offset, std::size_t bytes,
              const Mover& fill);
  void scatter(QueueState& queue, seam::Handle device, std::size_t offset, std::size_t bytes,
               const Mover& drain);

  /// Gives the ring back to the pool, and ends the threads.
  void trim();

  [[nodiscard]] std::size_t threads() const { return threads_; }

 private:
  struct Slot {
    std::span<std::byte> memory;
    std::unique_ptr<seam::Event> last_use;

    void wait();
  };

  enum class Way { pinned, pageable, ring };

  Way choose(QueueState& queue, std::span<const std::byte> host, bool ring_pays);
  std::size_t prepare(std::size_t bytes);
  void release_ring();
  void move(std::size_t offset, std::span<std::byte> pinned, bool with_team, const Mover& mover);

  ContextState& context_;
  std::size_t threads_;
  bool stages_;
  std::size_t break_even_ = 0;
  Block ring_;
  std::array<Slot, 4> slots_;
  std::size_t next_slot_ = 0;
  std::unique_ptr<seam::Team> team_;
};

}  // namespace crosskern::detail
