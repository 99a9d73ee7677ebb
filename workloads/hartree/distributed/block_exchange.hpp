#pragma once
// The all-to-all exchange between the processes' planes and their lines.

#include <vector>

#include "crosskern/context.hpp"
#include "workloads/hartree/distributed/exchange.hpp"

namespace crosskern::hartree {

/// A run of an array's complex values.
struct Block {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// One end of an exchange.
template <class Real>
struct Side {
  BufferView<Real> device;
  PinnedBuffer<Real> staged;  ///< The same layout on the host, if the exchange is staged
  std::vector<Block> blocks;  ///< For each process
};

/// A process's own block never leaves its device. Staged blocks travel in pieces, so that the
/// copies to and from the device run while MPI sends.
template <class Real>
class BlockExchange {
 public:
  BlockExchange(Context& context, detail::Exchange& exchange, bool staged)
      : context_{context}, exchange_{exchange}, staged_{staged} {}

  /// Waits until the first piece can be sent. It talks to no other process.
  void prepare(Side<Real>& from, Side<Real>& to);

  /// Collective. The queue's later work sees all the blocks.
  void run(Side<Real>& from, Side<Real>& to);

 private:
  [[nodiscard]] Block piece_of(const Block& block, std::size_t index) const;
  detail::Message message(Side<Real>& side, std::size_t rank, const Block& piece) const;

  Context context_;
  detail::Exchange& exchange_;
  bool staged_;
  std::vector<Event> downloads_;  // One for each piece, in the order of sending
};

extern template class BlockExchange<float>;
extern template class BlockExchange<double>;

}  // namespace crosskern::hartree
