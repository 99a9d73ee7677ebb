#include "workloads/hartree/distributed/block_exchange.hpp"

#include "backends/nvtx/range.hpp"
#include "crosskern/error.hpp"
#include "runtime/memory.hpp"

namespace crosskern::hartree {
namespace {

template <class Real>
std::span<Real> staged_values(Side<Real>& side, std::size_t rank) {
  auto& block = side.staged[rank];
  Real* const values = block.own.size() > 0 ? block.own.data()
                                            : reinterpret_cast<Real*>(block.shared.bytes().data());
  return {values, 2 * side.blocks[rank].count};
}

}  // namespace

// The process that has a block's planes offers the memory, and the one that has its lines answers.
template <class Real>
void BlockExchange<Real>::connect(Side<Real>& plane_side, Side<Real>& line_side,
                                  std::span<const Planes> slabs, std::size_t lines) {
  const auto bytes_for = [&](std::size_t rank) {
    return staged_ ? 2 * sizeof(Real) * lines * (slabs[rank].end - slabs[rank].begin) : 0;
  };
  const std::size_t own_bytes = bytes_for(exchange_.rank());
  exchange_.in_pairs([&](std::size_t receiver, std::size_t sender, detail::Attempts& attempts) {
    auto& offered = plane_side.staged[receiver];
    auto& taken = line_side.staged[sender];
    if (own_bytes > 0) attempts.run([&] { offered.shared = NodeMemory{own_bytes}; });
    NodeAddress offer = offered.shared.address();
    NodeAddress other_offer;
    exchange_.swap({receiver, &offer, 1}, {sender, &other_offer, 1}, {sizeof offer});
    if (staged_) attempts.run([&] { taken.shared = NodeMemory{other_offer, bytes_for(sender)}; });
    std::int32_t accepts = taken.shared.bytes().empty() ? 0 : 1;
    std::int32_t is_accepted = 0;
    exchange_.swap({sender, &accepts, 1}, {receiver, &is_accepted, 1}, {sizeof accepts});
    offered.shared.end_offer();
    if (is_accepted == 0) offered.shared = {};
    attempts.run([&] {
      lock_or_allocate(offered, own_bytes);
      lock_or_allocate(taken, bytes_for(sender));
    });
  });
}

template <class Real>
void BlockExchange<Real>::lock_or_allocate(StagedBlock<Real>& block, std::size_t bytes) {
  if (block.shared.bytes().empty()) {
    block.own = PinnedBuffer<Real>{context_, bytes / sizeof(Real)};
    return;
  }
  try {
    block.lock = PinnedRange{context_, block.shared.bytes()};
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the copies are then only slower
  }
}

template <class Real>
void BlockExchange<Real>::prepare(Side<Real>& from, Side<Real>& to) {
  const std::size_t own = exchange_.rank();
  constexpr std::size_t bytes = 2 * sizeof(Real);
  detail::copy_range(context_, from.device.raw(), from.blocks[own].first * bytes, to.device.raw(),
                     to.blocks[own].first * bytes, from.blocks[own].count * bytes);
  for (std::size_t other = 0; staged_ && other < exchange_.ranks(); ++other) {
    if (other == own) continue;
    context_.queue().download_async(from.device, staged_values(from, other),
                                    2 * from.blocks[other].first);
  }
}

template <class Real>
void BlockExchange<Real>::run(Side<Real>& from, Side<Real>& to) {
  const seam::Range range{"exchange"};
  exchange_.in_pairs([&](std::size_t receiver, std::size_t sender, detail::Attempts& attempts) {
    exchange_.swap(message(from, receiver), message(to, sender), {2 * sizeof(Real), !staged_});
    if (!staged_) return;
    attempts.run([&] {
      context_.queue().upload_async(staged_values(to, sender), to.device,
                                    2 * to.blocks[sender].first);
    });
  });
}

template <class Real>
detail::Message BlockExchange<Real>::message(Side<Real>& side, std::size_t rank) const {
  const auto [first, count] = side.blocks[rank];
  if (!staged_) return {rank, static_cast<Real*>(side.device.native()) + 2 * first, count};
  return {rank, staged_values(side, rank).data(), count, !side.staged[rank].shared.bytes().empty()};
}

template class BlockExchange<float>;
template class BlockExchange<double>;

}  // namespace crosskern::hartree
