#pragma once
// Who is measured when, and for how long. It knows nothing of what is measured.

#include <cstddef>
#include <exception>
#include <functional>
#include <vector>

#include "compare/engine/statistics.hpp"
#include "crosskern/phases.hpp"

namespace crosskern::bench {

struct Sample {
  Milliseconds wall{};
  PhaseReport phases{};  ///< Its `context` is a part of `wall`, and zero if none was opened
  std::vector<Milliseconds> steps{};  ///< Where one call times several things

  /// The wall time that is in neither the context nor a phase.
  [[nodiscard]] Milliseconds other() const { return wall - phases.context - phases.host.total(); }
};

/// One contender's samples.
struct Series {
  std::vector<std::vector<Sample>> turns;
  std::exception_ptr failure;  ///< What ended it early

  [[nodiscard]] Blocks wall_ms() const;

  /// The sample with the median wall time, or the mean of the two in the middle. Unlike the medians
  /// of the single phases, its parts add up. There must be a sample.
  [[nodiscard]] Sample median_sample() const;
};

/// A monotonic clock's reading.
Milliseconds steady_now();

struct SamplingRule {
  Milliseconds budget{};  ///< Shared equally; each contender gets one turn whatever it costs

  /// One with too few turns for an interval goes on past its share, until it has spent this much.
  Milliseconds patience{};

  /// A contender whose call is shorter than this opens each turn with calls that are thrown away.
  /// They pay for the GPU's switch of context, and outlast the last contender's spinning threads.
  Milliseconds quick{50};
  Milliseconds settling{5};

  Milliseconds turn{10};
  std::size_t most_samples_in_turn = 16;
  std::size_t most_turns = 200;
  double tight = 0.005;  ///< Sampling ends once every median's spread is under this

  std::function<Milliseconds()> now = steady_now;
  std::function<void(std::size_t)> before_turn = [](std::size_t) {};  ///< May throw, to stop it all
  std::function<bool()> goes_on = [] { return true; };  ///< False ends it with the turns so far
};

/// Gives the contenders turns, in a new seeded order each round. One that throws drops out.
std::vector<Series> interleave(const std::vector<std::function<Sample()>>& contenders,
                               const SamplingRule& rule);

}  // namespace crosskern::bench
