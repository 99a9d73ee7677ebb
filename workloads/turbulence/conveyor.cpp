#include "workloads/turbulence/conveyor.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/state.hpp"

namespace crosskern::turbulence {

std::size_t usual_slab_rows(std::size_t total_rows, std::size_t row_bytes, bool pageable) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  constexpr std::size_t least = 8;
  if (pageable) {
    // These wait for the host's own copies, which are slower in short runs, so the slabs are long
    // and even.
    const std::size_t rows = (detail::TransferEngine::full_rate_bytes + row_bytes - 1) / row_bytes;
    const std::size_t slabs = std::max<std::size_t>(total_rows / rows, 1);
    return std::max((total_rows + slabs - 1) / slabs, least);
  }
  // Small slabs pay for their copies' latency and their halos. Large ones leave the link idle one
  // way for longer, at the start and at the end.
  const std::size_t bytes = std::clamp(total_rows * row_bytes / 16, mebibyte, 8 * mebibyte);
  return std::max(bytes / row_bytes, least);
}

Conveyor::Conveyor(Context& context, std::size_t total_rows, std::size_t slab_rows)
    : context_{context}, total_rows_{total_rows}, slab_rows_{slab_rows} {}

void Conveyor::run(std::span<const Cargo> cargo, Rows rows, const Work& work) {
  const auto largest = std::ranges::max(cargo, {}, &Cargo::size).size();
  const bool alike = std::ranges::all_of(
      cargo, [&](const Cargo& each) { return each.size() == 0 || each.size() == largest; });
  if (alike && slab_rows_ >= total_rows_) return run_whole(cargo, rows, work);
  run_slabs(cargo, rows, work);
}

void Conveyor::finish() {
  if (up_) up_->finish();
  context_.queue().finish();
  if (down_) down_->finish();
}

Rows Conveyor::widened(Rows rows, std::size_t halo) const {
  return {rows.begin - std::min(rows.begin, halo), std::min(rows.end + halo, total_rows_)};
}

/// One queue spares a small grid the events, and a bundle most of the copies.
void Conveyor::run_whole(std::span<const Cargo> cargo, Rows rows, const Work& work) {
  // In this order, neither direction's copy has a gap.
  std::vector<std::size_t> order(cargo.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t at) { return cargo[at].size() == 0; });
  std::ranges::stable_sort(order, {}, [&](std::size_t at) {
    return std::pair{!cargo[at].fetched.empty(), cargo[at].sent.empty()};
  });
  const std::size_t size = cargo[order.front()].size();
  if (bundled_ < order.size()) {
    bundled_ = 0;
    bundle_.emplace(context_, order.size(), size);
    bundled_ = order.size();
  }

  std::vector<std::span<const float>> sent;
  std::vector<std::span<float>> fetched;
  std::vector<Berth> berths(cargo.size());
  for (const auto at : order) {
    berths[at].view = bundle_->view(sent.size()).raw();
    sent.push_back(cargo[at].sent);
    fetched.push_back(cargo[at].fetched);
  }
  const auto stretch = [row = size / total_rows_](Rows part) {
    return detail::Bundle::Stretch{part.begin * row, (part.end - part.begin) * row};
  };
  const auto halo = std::ranges::max(cargo, {}, &Cargo::halo).halo;
  context_.measure(Phase::copy, [&] { bundle_->upload(sent, stretch(widened(rows, halo))); });
  work(rows, berths);
  context_.measure(Phase::read, [&] { bundle_->download(fetched, stretch(rows)); });
}

void Conveyor::run_slabs(std::span<const Cargo> cargo, Rows rows, const Work& work) {
  if (!up_) up_.emplace(context_);
  if (!down_) down_.emplace(context_);
  for (auto& stage : stages_) {
    stage.buffers.resize(cargo.size());
    for (std::size_t at = 0; at < cargo.size(); ++at) {
      if (cargo[at].size() == 0 || stage.buffers[at].size() > 0) continue;
      const auto room = std::min(slab_rows_ + spare_rows, total_rows_);
      stage.buffers[at] = {context_, cargo[at].size() / total_rows_ * room};
    }
  }

  const detail::TransferEngine::Burst burst{detail::Access::state(context_)->transfers};
  auto& queue = context_.queue();
  up_->wait_for(queue.record());  // Queued work may yet write the host arrays.
  std::vector<Berth> berths(cargo.size());
  Stage* last = nullptr;
  for (std::size_t slab = 0, begin = rows.begin; begin < rows.end; ++slab) {
    auto& stage = stages_.at(slab % depth);
    const std::size_t left = rows.end - begin;
    const bool is_last = left <= slab_rows_ + (slab_rows_ > 1 ? 1 : 0);
    stage.rows = {begin, begin + (is_last ? left : slab_rows_)};
    begin = stage.rows.end;

    up_->wait_for(stage.emptied);
    context_.measure(Phase::copy, [&] { send(cargo, stage, berths); });
    queue.wait_for(up_->record());
    work(stage.rows, berths);
    stage.worked = queue.record();
    // One slab behind, since a download to pageable memory holds the host until it is done.
    if (last != nullptr) fetch(cargo, *last);
    last = &stage;
  }
  if (last != nullptr) fetch(cargo, *last);
}

void Conveyor::send(std::span<const Cargo> cargo, Stage& stage, std::span<Berth> berths) {
  for (std::size_t at = 0; at < cargo.size(); ++at) {
    const auto [begin, end] = widened(stage.rows, cargo[at].halo);
    berths[at] = {stage.buffers[at].raw(), begin};
    const std::size_t row = cargo[at].sent.size() / total_rows_;
    up_->upload_async(cargo[at].sent.subspan(begin * row, (end - begin) * row), stage.buffers[at]);
  }
}

void Conveyor::fetch(std::span<const Cargo> cargo, Stage& stage) {
  const auto rows = stage.rows;
  down_->wait_for(stage.worked);
  context_.measure(Phase::read, [&] {
    for (std::size_t at = 0; at < cargo.size(); ++at) {
      const std::size_t row = cargo[at].fetched.size() / total_rows_;
      down_->download_async(
          stage.buffers[at],
          cargo[at].fetched.subspan(rows.begin * row, (rows.end - rows.begin) * row));
    }
  });
  stage.emptied = down_->record();
}

}  // namespace crosskern::turbulence
