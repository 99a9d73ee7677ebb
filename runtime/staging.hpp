#pragma once
// Downloads through pinned memory, for a caller that wants only parts of the data.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "crosskern/context.hpp"

namespace crosskern::detail {

template <class T>
class Staging {
 public:
  /// Brings `count` values from `offset` on, and calls `sink(first, values)` on each piece in turn,
  /// while the next piece travels.
  template <class Sink>
  void download(Context& context, BufferView<const T> device, std::size_t offset, std::size_t count,
                Sink sink) {
    const std::size_t piece = std::min(count, piece_bytes / sizeof(T));
    const std::size_t pieces = (count + piece - 1) / piece;
    const std::size_t needed = piece * std::min(pieces, slots);
    if (ring_.size() < needed) ring_ = PinnedBuffer<T>{context, needed};

    const auto slot = [&](std::size_t index) {
      return std::span<T>{ring_}.subspan(index % slots * piece,
                                         std::min(piece, count - index * piece));
    };
    std::array<Event, slots> arrived;
    const auto request = [&](std::size_t index) {
      context.queue().download_async(device, slot(index), offset + index * piece);
      if (index + 1 < pieces) arrived.at(index % slots) = context.queue().record();
    };
    context.measure(Phase::read, [&] {
      request(0);
      for (std::size_t index = 0; index < pieces; ++index) {
        if (index + 1 < pieces) {
          request(index + 1);
          arrived.at(index % slots).wait();
        } else {
          context.queue().finish();
        }
        sink(offset + index * piece, std::span<const T>{slot(index)});
      }
    });
  }

 private:
  static constexpr std::size_t slots = 2;
  static constexpr std::size_t piece_bytes = std::size_t{1} << 20U;

  PinnedBuffer<T> ring_;
};

}  // namespace crosskern::detail
