#pragma once

#include <algorithm>
#include <vector>

#include "bench/speed/contest.hpp"
#include "workloads/hartree/benchmark/synthetic.hpp"

namespace crosskern::speed {

/// An array that is worked on in place, and the noise with which each run starts.
template <class Real>
class Restorable {
 public:
  Restorable(OpenDevice& open, std::size_t size)
      : open_{open}, original_{open.context(), size}, working_{open.context(), size} {
    std::vector<Real> piece(std::min(size, std::size_t{1} << 22U));
    for (std::size_t at = 0; at < piece.size(); ++at) piece[at] = Real{bench::noise(at)} / 3;
    for (std::size_t at = 0; at < size; at += piece.size()) {
      open.context().queue().upload(std::span{piece}.first(std::min(piece.size(), size - at)),
                                    original_, at);
    }
  }

  BufferView<Real> view() { return working_.view(); }
  void restore() {
    open_.context().queue().copy(original_, working_);
    open_.sweep();
  }

 private:
  OpenDevice& open_;
  Buffer<Real> original_;
  Buffer<Real> working_;
};

}  // namespace crosskern::speed
