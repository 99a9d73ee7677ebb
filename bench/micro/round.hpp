#pragma once
// The unit of every experiment: contenders that do the same work in turns.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compare/results/record.hpp"
#include "crosskern/device.hpp"

namespace crosskern::micro {

/// One for each of a round's scenarios.
using Times = std::vector<Milliseconds>;

/// A contender that has been set up. It owns its memory.
struct Probe {
  std::function<Times()> sample;

  /// Runs after the samples. It returns the largest relative error, or throws bench::WrongResult.
  std::function<double()> check;

  bench::Parameters parameters{};
  bool warms_up = true;  ///< False where no call leaves anything behind for the next
};

struct Entry {
  DeviceInfo device;
  std::string variant;
  std::function<Probe()> open;        ///< Throws Unsupported for what the device lacks
  std::string baseline{};             ///< The variant, on the same device, that it is held against
  bool alike_across_apis = true;      ///< Whether every API does it by the same method
  std::optional<double> most_gb_s{};  ///< What the hardware can carry
};

struct Round {
  std::string experiment;
  std::vector<std::string> scenarios;  ///< The steps of one call; an empty name is not reported
  std::size_t size = 0;                ///< In bytes, or a mesh's edge; 0 for none
  std::size_t bytes = 0;               ///< Moved by one call; 0 where a rate means nothing
  double effort = 1;                   ///< Its contenders' time, beside that of others
  std::vector<Entry> entries{};
};

/// The time that a contender of effort 1 gets, unless the user sets it.
inline constexpr Milliseconds usual_share{80};

/// Many short turns, since the interval comes from the turns and not from the samples in one.
bench::SamplingRule sampling_rule(Milliseconds share, std::size_t contenders);

/// Sets up, samples and checks. Whatever a contender throws ends up in its records. `goes_on` is
/// asked between steps: once it is false, those that have samples are checked and returned.
std::vector<bench::Record> run(
    const Round& round, Milliseconds share = usual_share,
    const std::function<bool()>& goes_on = [] { return true; });

template <class Work>
Milliseconds timed(Work&& work) {
  const auto began = bench::steady_now();
  work();
  return bench::steady_now() - began;
}

/// Something that several entries use, which lives only as long as their probes.
template <class T>
class Shared {
 public:
  template <class... Arguments>
  std::shared_ptr<T> get(Arguments&&... arguments) const {
    auto alive = weak_->lock();
    if (!alive) *weak_ = alive = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    return alive;
  }

 private:
  std::shared_ptr<std::weak_ptr<T>> weak_ = std::make_shared<std::weak_ptr<T>>();
};

const std::string& variant_of(const bench::Record& record);
std::size_t size_of(const bench::Record& record);

}  // namespace crosskern::micro
