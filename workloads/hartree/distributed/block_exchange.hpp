#pragma once
// The all-to-all exchange between the processes' planes and their lines.

#include <vector>

#include "crosskern/context.hpp"
#include "workloads/hartree/distributed/exchange.hpp"
#include "workloads/hartree/distributed/node_memory.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// A run of an array's complex values.
struct Block {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Where a block lies on the host between two devices.
template <class Real>
struct StagedBlock {
  NodeMemory shared;  ///< If the other process maps it too. It then serves both ways
  PinnedRange lock;
  PinnedBuffer<Real> own;  ///< Otherwise
};

/// One end of an exchange. The vectors have an entry for each process.
template <class Real>
struct Side {
  BufferView<Real> device;
  std::vector<Block> blocks;
  std::vector<StagedBlock<Real>> staged;
};

/// A process's own block never leaves its device. A staged block goes to the device while the next
/// is received. All blocks leave the device first, since an event for each is slow
/// where processes share a GPU through OpenCL.
template <class Real>
class BlockExchange {
 public:
  BlockExchange(Context& context, detail::Exchange& exchange, bool staged)
      : context_{context}, exchange_{exchange}, staged_{staged} {}

  /// Collective. Gives the sides their host memory, for a process that has `lines` lines at most.
  void connect(Side<Real>& plane_side, Side<Real>& line_side, std::span<const Planes> slabs,
               std::size_t lines);

  /// Queues the copies that `run` needs, for which the caller then waits. It talks to no other
  /// process.
  void prepare(Side<Real>& from, Side<Real>& to);

  /// Collective. The queue's later work sees all the blocks.
  void run(Side<Real>& from, Side<Real>& to);

 private:
  void lock_or_allocate(StagedBlock<Real>& block, std::size_t bytes);
  detail::Message message(Side<Real>& side, std::size_t rank) const;

  Context context_;
  detail::Exchange& exchange_;
  bool staged_;
};

extern template class BlockExchange<float>;
extern template class BlockExchange<double>;

}  // namespace crosskern::hartree
