#include "workloads/hartree/plane_pipeline.hpp"

#include <algorithm>

#include "runtime/state.hpp"

namespace crosskern::hartree {

// The last part's forward transform and the first one's inverse overlap with nothing, which calls
// for many parts. A copy of under 8 MiB does not reach the link's rate.
template <class Real>
std::size_t PlanePipeline<Real>::part_for(const seam::FftShape& shape) {
  const std::size_t parts = std::min<std::size_t>(shape.real_bytes() >> 23U, 16);
  if (parts < 2) return 0;
  const std::size_t planes = (shape.mesh[2] + 2 * parts - 1) / (2 * parts) * 2;
  return planes < shape.mesh[2] ? planes : 0;
}

template <class Real>
PlanePipeline<Real>::PlanePipeline(Context& context, const seam::FftShape& shape)
    : context_{context},
      copies_{context},
      planes_{shape.mesh[2]},
      plane_size_{shape.real_row() * shape.mesh[1]},
      part_planes_{part_for(shape)},
      parts_{(planes_ + part_planes_ - 1) / part_planes_},
      buffers_{{{{context, part_planes_ * plane_size_}}, {{context, part_planes_ * plane_size_}}}} {
}

template <class Real>
Planes PlanePipeline<Real>::planes_of(std::size_t part) const {
  return {part * part_planes_, std::min((part + 1) * part_planes_, planes_)};
}

template <class Real>
void PlanePipeline<Real>::send(std::span<const Real> density, Path<Real>& path,
                               BufferView<Real> spectrum) {
  const detail::TransferEngine::Burst burst{detail::Access::state(context_)->transfers};
  auto& queue = context_.queue();
  copies_.wait_for(queue.record());  // Queued work may yet write the host array.
  for (std::size_t part = 0; part < parts_; ++part) {
    auto& buffer = buffers_.at(part % 2);
    copies_.wait_for(buffer.emptied);
    copies_.upload_async(values_of(density, planes_of(part)), buffer.values);
    queue.wait_for(copies_.record());
    path.forward(buffer.values.view(), spectrum, planes_of(part));
    buffer.emptied = queue.record();
  }
}

template <class Real>
void PlanePipeline<Real>::fetch(Path<Real>& path, BufferView<Real> spectrum,
                                std::span<Real> potential) {
  const detail::TransferEngine::Burst burst{detail::Access::state(context_)->transfers};
  auto& queue = context_.queue();
  const auto fill = [&](std::size_t part) {
    auto& buffer = buffers_.at(part % 2);
    queue.wait_for(buffer.emptied);
    path.inverse(spectrum, buffer.values.view(), planes_of(part));
    buffer.filled = queue.record();
  };
  fill(0);
  for (std::size_t part = 0; part < parts_; ++part) {
    // The transform runs one part ahead, since a download to pageable memory holds the host until
    // it is done.
    if (part + 1 < parts_) fill(part + 1);
    auto& buffer = buffers_.at(part % 2);
    copies_.wait_for(buffer.filled);
    copies_.download_async(buffer.values, values_of(potential, planes_of(part)));
    buffer.emptied = copies_.record();
  }
}

template class PlanePipeline<float>;
template class PlanePipeline<double>;

}  // namespace crosskern::hartree
