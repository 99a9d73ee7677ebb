#include "workloads/turbulence/slab_pipeline.hpp"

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

SlabPipeline::SlabPipeline(Context& context, std::size_t total_rows, std::size_t slab_rows)
    : context_{context}, total_rows_{total_rows}, slab_rows_{slab_rows} {}

void SlabPipeline::run(std::span<const HostField> fields, Rows rows, const Work& work) {
  const auto largest = std::ranges::max(fields, {}, &HostField::size).size();
  const bool alike = std::ranges::all_of(
      fields, [&](const HostField& each) { return each.size() == 0 || each.size() == largest; });
  if (alike && slab_rows_ >= total_rows_) return run_whole(fields, rows, work);
  run_slabs(fields, rows, work);
}

void SlabPipeline::finish() {
  if (up_) up_->finish();
  context_.queue().finish();
  if (down_) down_->finish();
}

Rows SlabPipeline::widened(Rows rows, std::size_t halo) const {
  return {rows.begin - std::min(rows.begin, halo), std::min(rows.end + halo, total_rows_)};
}

/// A small grid takes one queue, which needs no events, and a bundle, which joins most copies.
void SlabPipeline::run_whole(std::span<const HostField> fields, Rows rows, const Work& work) {
  // In this order, neither direction's copy has a gap.
  std::vector<std::size_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t at) { return fields[at].size() == 0; });
  std::ranges::stable_sort(order, {}, [&](std::size_t at) {
    return std::pair{!fields[at].fetched.empty(), fields[at].sent.empty()};
  });
  const std::size_t size = fields[order.front()].size();
  if (bundled_ < order.size()) {
    bundled_ = 0;
    bundle_.emplace(context_, order.size(), size);
    bundled_ = order.size();
  }

  std::vector<std::span<const float>> sent;
  std::vector<std::span<float>> fetched;
  std::vector<DeviceSlice> slices(fields.size());
  for (const auto at : order) {
    slices[at].view = bundle_->view(sent.size()).raw();
    sent.push_back(fields[at].sent);
    fetched.push_back(fields[at].fetched);
  }
  const auto stretch = [row = size / total_rows_](Rows part) {
    return detail::Bundle::Stretch{part.begin * row, (part.end - part.begin) * row};
  };
  const auto halo = std::ranges::max(fields, {}, &HostField::halo).halo;
  context_.measure(Phase::copy, [&] { bundle_->upload(sent, stretch(widened(rows, halo))); });
  work(rows, slices);
  context_.measure(Phase::read, [&] { bundle_->download(fetched, stretch(rows)); });
}

void SlabPipeline::run_slabs(std::span<const HostField> fields, Rows rows, const Work& work) {
  if (!up_) up_.emplace(context_);
  if (!down_) down_.emplace(context_);
  for (auto& stage : stages_) {
    stage.buffers.resize(fields.size());
    for (std::size_t at = 0; at < fields.size(); ++at) {
      if (fields[at].size() == 0 || stage.buffers[at].size() > 0) continue;
      const auto room = std::min(slab_rows_ + spare_rows, total_rows_);
      stage.buffers[at] = {context_, fields[at].size() / total_rows_ * room};
    }
  }

  const detail::TransferEngine::Burst burst{detail::Access::state(context_)->transfers};
  auto& queue = context_.queue();
  up_->wait_for(queue.record());  // Queued work may yet write the host arrays.
  std::vector<DeviceSlice> slices(fields.size());
  Stage* last = nullptr;
  for (std::size_t slab = 0, begin = rows.begin; begin < rows.end; ++slab) {
    auto& stage = stages_.at(slab % depth);
    const std::size_t left = rows.end - begin;
    const bool is_last = left <= slab_rows_ + (slab_rows_ > 1 ? 1 : 0);
    stage.rows = {begin, begin + (is_last ? left : slab_rows_)};
    begin = stage.rows.end;

    up_->wait_for(stage.emptied);
    context_.measure(Phase::copy, [&] { send(fields, stage, slices); });
    queue.wait_for(up_->record());
    work(stage.rows, slices);
    stage.worked = queue.record();
    // Downloads run one slab behind, since one to pageable memory holds the host until it is done.
    if (last != nullptr) fetch(fields, *last);
    last = &stage;
  }
  if (last != nullptr) fetch(fields, *last);
}

void SlabPipeline::send(std::span<const HostField> fields, Stage& stage,
                        std::span<DeviceSlice> slices) {
  for (std::size_t at = 0; at < fields.size(); ++at) {
    const auto [begin, end] = widened(stage.rows, fields[at].halo);
    slices[at] = {stage.buffers[at].raw(), begin};
    const std::size_t row = fields[at].sent.size() / total_rows_;
    up_->upload_async(fields[at].sent.subspan(begin * row, (end - begin) * row), stage.buffers[at]);
  }
}

void SlabPipeline::fetch(std::span<const HostField> fields, Stage& stage) {
  const auto rows = stage.rows;
  down_->wait_for(stage.worked);
  context_.measure(Phase::read, [&] {
    for (std::size_t at = 0; at < fields.size(); ++at) {
      const std::size_t row = fields[at].fetched.size() / total_rows_;
      down_->download_async(
          stage.buffers[at],
          fields[at].fetched.subspan(rows.begin * row, (rows.end - rows.begin) * row));
    }
  });
  stage.emptied = down_->record();
}

}  // namespace crosskern::turbulence
