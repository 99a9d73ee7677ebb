#pragma once

#include <chrono>

#include "crosskern/phases.hpp"

namespace crosskern::engine {

/// A monotonic clock's reading.
inline Milliseconds steady_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

template <class Work>
Milliseconds time_of(Work&& work) {
  const auto began = steady_now();
  work();
  return steady_now() - began;
}

}  // namespace crosskern::engine
