#include "workloads/hartree/distributed/kept_lines.hpp"

#include <vector>

#include "workloads/hartree/fused/lines.hpp"

namespace crosskern::hartree {
namespace {

std::size_t lines_of(const Mesh& mesh) { return (mesh[0] / 2 + 1) * mesh[1]; }

/// A multiple of four, so that each plane of a process's lines begins on a sector of 32 bytes.
std::size_t share_of(std::size_t lines, std::size_t ranks) {
  return (lines + 4 * ranks - 1) / (4 * ranks) * 4;
}

}  // namespace

std::size_t KeptLines::most_for(const Mesh& mesh, std::size_t ranks) {
  return share_of(lines_of(mesh), ranks);
}

KeptLines::KeptLines(Context& context, const Mesh& mesh, std::size_t rank, std::size_t ranks)
    : context_{context}, rank_{rank}, ranks_{ranks}, order_{context, lines_of(mesh)} {}

void KeptLines::set_cell(const Problem& problem) {
  const auto reach = reach_of({problem.cell, problem.mesh}, problem, 1);
  const std::size_t rows = problem.mesh[1];
  std::vector<std::uint32_t> order(order_.size());
  auto kept = order.begin();
  auto dropped = order.rbegin();
  for (std::uint32_t slot = 0; slot < order.size(); ++slot) {
    const auto [first, count] = reach[slot % reach.size()];
    const std::size_t from_first = (slot / reach.size() + rows - first) % rows;
    (from_first < static_cast<std::size_t>(count) ? *kept++ : *dropped++) = slot;
  }
  context_.queue().upload(order, order_);
  kept_ = kept - order.begin();
  share_ = share_of(kept_, ranks_);
}

}  // namespace crosskern::hartree
