#include "bench/profile/habits.hpp"

#include <algorithm>
#include <utility>

namespace crosskern::profile {
namespace {

constexpr std::size_t most_remembered = 100'000;

/// A freed buffer could have served for one that is up to this much smaller.
constexpr double like_size = 1.25;

/// Smaller uploads are mostly flags and counters, which a program resets on purpose.
constexpr std::size_t least_resent_bytes = 4096;

template <class Table>
Table& with_room(Table& table) {
  if (table.size() >= most_remembered) table.clear();
  return table;
}

}  // namespace

Repeat Habits::note(TextId function, const probe::Facts& call, DeviceUse& use) {
  const auto counted = [&](bool repeats, Repeat kind) {
    if (repeats) ++use.repeats[kind][function];
    return repeats ? kind : Repeat::none;
  };
  const auto opening = call.role == Role::open_context || call.role == Role::close_context
                           ? Role::open_context
                           : Role::open_queue;
  switch (call.role) {
    case Role::build:
      use.builds_source = use.builds_source || call.from_source;
      build_repeats_ = call.content != 0 && !with_room(built_).insert(call.content).second;
      return counted(build_repeats_, Repeat::rebuild);
    case Role::load:
    case Role::unload:
      return build_repeats_ ? Repeat::rebuild : Repeat::none;
    case Role::alloc:
      if (call.bytes == 0) return alloc_repeats_ ? Repeat::realloc : Repeat::none;
      alloc_repeats_ = takes_freed_buffer(call);
      return counted(alloc_repeats_, Repeat::realloc);
    case Role::free:
      return frees_repeat(call) ? Repeat::realloc : Repeat::none;
    case Role::open_context:
    case Role::open_queue: {
      auto& closed = closed_[{opening, call.device}];
      opening_repeats_[opening] = closed > 0;
      if (closed > 0) --closed;
      return counted(opening_repeats_[opening], Repeat::recreate);
    }
    case Role::close_context:
    case Role::close_queue:
      ++closed_[{opening, call.device}];
      return opening_repeats_[opening] ? Repeat::recreate : Repeat::none;
    case Role::upload:
    case Role::download:
      if (call.bytes > 0) note_copy(call, use);
      return Repeat::none;
    case Role::launch:
      series_length_ = 0;
      return Repeat::none;
    default:
      return Repeat::none;
  }
}

Bin Habits::bin_for(probe::Deferred work) const {
  if (work == probe::Deferred::compile) {
    return bin_of(Part::compile, build_repeats_ ? Repeat::rebuild : Repeat::none);
  }
  if (work == probe::Deferred::copy) return bin_of(Part::copy);
  return bin_of(Part::alloc, alloc_repeats_ ? Repeat::realloc : Repeat::none);
}

bool Habits::takes_freed_buffer(const probe::Facts& call) {
  const std::pair kind{call.memory, call.bytes};
  const auto freed = freed_.lower_bound(kind);
  const bool fits =
      freed != freed_.end() && freed->first == call.memory &&
      static_cast<double>(freed->second) <= like_size * static_cast<double>(call.bytes);
  if (fits) freed_.erase(freed);
  with_room(live_)[call.object] = {kind, fits};
  return fits;
}

bool Habits::frees_repeat(const probe::Facts& call) {
  const auto buffer = live_.extract(call.object);
  if (!buffer) return false;
  with_room(freed_).insert(buffer.mapped().kind);
  return buffer.mapped().is_repeat;
}

/// An upload is hashed as it is queued, when a download before it may not have arrived.
bool Habits::is_filled_by_device(const probe::Facts& upload) const {
  const auto after = read_into_.lower_bound(upload.object + upload.bytes);
  return after != read_into_.begin() && std::prev(after)->second > upload.object;
}

void Habits::note_copy(const probe::Facts& call, DeviceUse& use) {
  auto& copies = use.copies[{call.role, call.memory, size_class(call.bytes)}];
  copies.asked.add(call.bytes);
  if (call.role == Role::download && !call.blocks) {
    auto& end = with_room(read_into_)[call.object];
    end = std::max(end, call.object + call.bytes);
  }
  if (call.content != 0 && call.bytes >= least_resent_bytes && !is_filled_by_device(call) &&
      !with_room(sent_).insert(call.content + call.device).second) {
    copies.resent.add(call.bytes);
  }
  if (call.memory == Memory::pageable && call.bytes >= large_copy_bytes) {
    auto& known = with_room(pageable_arrays_)[call.object];
    use.pageable_bytes += std::max(known, call.bytes) - known;
    known = std::max(known, call.bytes);
  }
  if (call.bytes >= small_copy_bytes) return;
  if (std::exchange(series_direction_, call.role) != call.role) series_length_ = 0;
  if (++series_length_ == 2) ++use.small_copy_series;
  if (series_length_ >= 2) copies.following.add(call.bytes);
  use.longest_series = std::max(use.longest_series, series_length_);
}

}  // namespace crosskern::profile
