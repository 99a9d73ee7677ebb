#include "workloads/hartree/distributed/block_exchange.hpp"

#include <algorithm>

#include "backends/nvtx/range.hpp"
#include "runtime/memory.hpp"

namespace crosskern::hartree {
namespace {

constexpr std::size_t piece_bytes = 2 << 20;

template <class Real>
std::span<Real> staged_values(Side<Real>& side, const Block& piece) {
  return std::span{side.staged}.subspan(2 * piece.first, 2 * piece.count);
}

}  // namespace

template <class Real>
void BlockExchange<Real>::prepare(Side<Real>& from, Side<Real>& to) {
  auto& queue = context_.queue();
  const Block own = from.blocks[exchange_.rank()];
  constexpr std::size_t bytes = 2 * sizeof(Real);
  detail::copy_range(context_, from.device.raw(), own.first * bytes, to.device.raw(),
                     to.blocks[exchange_.rank()].first * bytes, own.count * bytes);
  downloads_.clear();
  for (std::size_t round = 1; staged_ && round < exchange_.ranks(); ++round) {
    for (std::size_t index = 0;; ++index) {
      const Block piece = piece_of(from.blocks[exchange_.receiver_in(round)], index);
      if (piece.count == 0) break;
      queue.download_async(from.device, staged_values(from, piece), 2 * piece.first);
      downloads_.push_back(queue.record());
    }
  }
  downloads_.empty() ? queue.finish() : downloads_.front().wait();
}

template <class Real>
void BlockExchange<Real>::run(Side<Real>& from, Side<Real>& to) {
  const seam::Range range{"exchange"};
  auto download = downloads_.begin();
  exchange_.in_pairs([&](std::size_t receiver, std::size_t sender, detail::Attempts& attempt) {
    for (std::size_t index = 0;; ++index) {
      const Block leaving = piece_of(from.blocks[receiver], index);
      const Block coming = piece_of(to.blocks[sender], index);
      if (leaving.count + coming.count == 0) return;
      if (staged_ && leaving.count > 0) attempt([&] { (download++)->wait(); });
      exchange_.swap(message(from, receiver, leaving), message(to, sender, coming),
                     {2 * sizeof(Real), !staged_});
      if (!staged_ || coming.count == 0) continue;
      attempt([&] {
        context_.queue().upload_async(staged_values(to, coming), to.device, 2 * coming.first);
      });
    }
  });
}

/// Empty past the block's end.
template <class Real>
Block BlockExchange<Real>::piece_of(const Block& block, std::size_t index) const {
  const std::size_t length = staged_ ? piece_bytes / (2 * sizeof(Real)) : block.count;
  const std::size_t skipped = std::min(index * length, block.count);
  return {block.first + skipped, std::min(length, block.count - skipped)};
}

template <class Real>
detail::Message BlockExchange<Real>::message(Side<Real>& side, std::size_t rank,
                                             const Block& piece) const {
  Real* const values = staged_ ? side.staged.data() : static_cast<Real*>(side.device.native());
  return {rank, values + 2 * piece.first, piece.count};
}

template class BlockExchange<float>;
template class BlockExchange<double>;

}  // namespace crosskern::hartree
