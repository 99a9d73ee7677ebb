#pragma once

#include <algorithm>
#include <vector>

#include "bench/speed/duel.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::speed {

/// An array that is worked on in place, and the noise with which each run starts.
template <class Real>
class Restorable {
 public:
  Restorable(Arena& arena, std::size_t size)
      : arena_{arena}, original_{arena.context(), size}, working_{arena.context(), size} {
    std::vector<Real> piece(std::min(size, std::size_t{1} << 22U));
    for (std::size_t at = 0; at < piece.size(); ++at) piece[at] = Real{bench::noise(at)} / 3;
    for (std::size_t at = 0; at < size; at += piece.size()) {
      arena.context().queue().upload(std::span{piece}.first(std::min(piece.size(), size - at)),
                                     original_, at);
    }
  }

  BufferView<Real> view() { return working_.view(); }
  void restore() {
    arena_.context().queue().copy(original_, working_);
    arena_.sweep();
  }

 private:
  Arena& arena_;
  Buffer<Real> original_;
  Buffer<Real> working_;
};

}  // namespace crosskern::speed
