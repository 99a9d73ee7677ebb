#include "runtime/transfer/bundle.hpp"

#include <algorithm>

#include "runtime/memory.hpp"
#include "runtime/state.hpp"

namespace crosskern::detail {
namespace {

/// From a mebibyte on, a copy's fixed cost is lost in its time.
constexpr std::size_t small_field = (std::size_t{1} << 20U) / sizeof(float);

/// No OpenCL device asks for more alignment than a page.
constexpr std::size_t page = 4096 / sizeof(float);

std::span<float> as_floats(std::span<std::byte> pinned) {
  return {reinterpret_cast<float*>(pinned.data()), pinned.size() / sizeof(float)};
}

}  // namespace

/// One copy that covers several fields, and the gaps between them.
template <class T>
class Bundle::JointCopy {
 public:
  JointCopy(std::size_t stride, Stretch stretch) : stride_{stride}, stretch_{stretch} {}

  /// In rising order of `index`.
  void add(std::size_t index, std::span<T> field) { members_.push_back({index, field}); }
  [[nodiscard]] bool empty() const { return members_.empty(); }

  [[nodiscard]] std::size_t offset() const { return start(members_.front()) * sizeof(float); }
  [[nodiscard]] std::size_t bytes() const {
    return (start(members_.back()) + stretch_.count) * sizeof(float) - offset();
  }

  /// Calls `visit(first, values, field)` for each field that has values in `pinned`.
  template <class Visit>
  [[nodiscard]] TransferEngine::Mover mover(Visit visit) const {
    return [this, visit](std::size_t at, std::span<std::byte> pinned) {
      const auto values = as_floats(pinned);
      const std::size_t base = (offset() + at) / sizeof(float);
      for (const auto& member : members_) {
        const std::size_t begin = std::max(base, start(member));
        const std::size_t end = std::min(base + values.size(), start(member) + stretch_.count);
        if (begin >= end) continue;
        visit(begin - member.index * stride_, values.subspan(begin - base, end - begin),
              member.field);
      }
    };
  }

 private:
  struct Member {
    std::size_t index;
    std::span<T> field;
  };
  [[nodiscard]] std::size_t start(const Member& member) const {
    return member.index * stride_ + stretch_.first;
  }

  std::size_t stride_;
  Stretch stretch_;
  std::vector<Member> members_;
};

Bundle::Bundle(Context& context, std::size_t fields, std::size_t field_size)
    : context_{context},
      field_size_{field_size},
      stride_{field_size < small_field ? (field_size + page - 1) / page * page : 0},
      own_(fields) {}

BufferView<float> Bundle::view(std::size_t field) {
  if (stride_ == 0) {
    if (own_.at(field).size() == 0) own_[field] = Buffer<float>{context_, field_size_};
    return own_[field].view();
  }
  auto& state = *Access::state(context_);
  const std::size_t bytes = field_size_ * sizeof(float);
  if (shared_.size() == 0) shared_ = Buffer<float>{context_, stride_ * own_.size()};
  while (parts_.size() <= field) {
    state.measure(Phase::alloc, [&] {
      const std::size_t offset = parts_.size() * stride_ * sizeof(float);
      parts_.push_back(state.backend.share(state.device->part_of(shared_.native(), offset, bytes)));
    });
  }
  auto location = shared_.raw().location;
  location.offset += field * stride_ * sizeof(float);
  return BufferView<float>{RawView{parts_[field]->handle(), bytes, &state, location}};
}

void Bundle::upload(std::span<const std::span<const float>> fields, Stretch stretch) {
  const TransferEngine::Burst burst{Access::state(context_)->transfers};
  const auto joins = [&](std::span<const float> field) {
    return stride_ > 0 && is_pageable(context_, field);
  };
  JointCopy<const float> joint{stride_, stretch};
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (fields[at].empty() || !joins(fields[at])) continue;
    view(at);
    joint.add(at, fields[at]);
  }
  // First, since its gaps may cover the other fields.
  if (!joint.empty()) {
    Access::state(context_)->transfers.gather(
        Access::state(context_.queue()), shared_.native(), joint.offset(), joint.bytes(),
        joint.mover([](std::size_t first, std::span<float> values, std::span<const float> field) {
          std::copy_n(&field[first], values.size(), values.data());
        }));
  }
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (fields[at].empty() || joins(fields[at])) continue;
    context_.queue().upload_async(fields[at].subspan(stretch.first, stretch.count), view(at),
                                  stretch.first);
  }
}

void Bundle::download(std::span<const std::span<float>> fields, Stretch stretch,
                      const Merge& merge) {
  const TransferEngine::Burst burst{Access::state(context_)->transfers};
  const auto bring = [&](const JointCopy<float>& joint, seam::Handle device) {
    Access::state(context_)->transfers.scatter(
        Access::state(context_.queue()), device, joint.offset(), joint.bytes(),
        joint.mover([&](std::size_t first, std::span<const float> values, std::span<float> field) {
          if (merge) return merge(first, values, field);
          std::copy_n(values.data(), values.size(), &field[first]);
        }));
  };
  JointCopy<float> together{stride_, stretch};
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (fields[at].empty()) continue;
    const auto device = view(at);
    if (stride_ > 0 && (merge || is_pageable(context_, fields[at]))) {
      together.add(at, fields[at]);
    } else if (merge) {
      JointCopy<float> alone{0, stretch};
      alone.add(0, fields[at]);
      bring(alone, device.native());
    } else {
      context_.queue().download_async(device, fields[at].subspan(stretch.first, stretch.count),
                                      stretch.first);
    }
  }
  if (!together.empty()) bring(together, shared_.native());
}

}  // namespace crosskern::detail
