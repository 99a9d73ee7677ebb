#include "compare/energy/trace.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace crosskern::energy {
namespace {

/// A counter that is silent for this long counts nothing, as in many virtual machines.
constexpr Milliseconds patience{3000};

/// A tick is seen up to one reading late, which would inflate the peak of a shorter span.
constexpr std::ptrdiff_t ticks_in_peak = 10;

template <class Points>
auto first_from(const Points& points, Milliseconds time) {
  return std::partition_point(points.begin(), points.end(),
                              [&](const auto& point) { return point.time < time; });
}

template <class Iterator>
double counted_watts(Iterator first, Iterator last) {
  return (*last->reading.joules - *first->reading.joules) / seconds(last->time - first->time);
}

template <class Iterator>
double integrated_watts(Iterator first, Iterator last) {
  double joules = 0;
  for (auto at = first; at != last; ++at) {
    joules += (*at->reading.watts + *at[1].reading.watts) / 2 * seconds(at[1].time - at->time);
  }
  return joules / seconds(last->time - first->time);
}

}  // namespace

void Trace::add(Milliseconds time, seam::Reading reading) {
  if (!failure_.empty()) return;
  if (!points_.empty()) {
    const auto& before = points_.back().reading.joules;
    if (reading.joules < before) return fail("the energy counter went backwards");
    if (reading.joules != before) ticks_.push_back({time, reading});
  }
  points_.push_back({time, std::move(reading)});
}

void Trace::fail(const std::string& reason) {
  if (failure_.empty()) failure_ = reason;
}

bool Trace::has_since(Milliseconds time, std::size_t ticks) const {
  if (!failure_.empty()) return true;
  if (points_.empty() || points_.back().time < time) return false;
  const auto count = [&](const auto& points) {
    return static_cast<std::size_t>(points.end() - first_from(points, time));
  };
  const auto moved = ticks_.empty() ? points_.front().time : ticks_.back().time;
  const bool counts = points_.back().reading.joules && points_.back().time - moved < patience;
  return count(counts ? ticks_ : points_) >= ticks;
}

Draw Trace::draw(Milliseconds begin, Milliseconds end) const {
  if (!failure_.empty()) return {failure_};
  Draw result;
  const auto first_tick = first_from(ticks_, begin);
  const auto last_tick = first_from(ticks_, end);
  if (last_tick != ticks_.end() && first_tick != last_tick) {
    begin = first_tick->time;
    end = last_tick->time;
    result.counter_watts = counted_watts(first_tick, last_tick);
    result.period = (end - begin) / (last_tick - first_tick);
    const auto span = std::min(ticks_in_peak, last_tick - first_tick);
    for (auto at = first_tick; last_tick - at >= span; ++at) {
      result.peak_watts = std::max(result.peak_watts, counted_watts(at, at + span));
    }
  }

  const auto first = first_from(points_, begin);
  const auto last = first_from(points_, end);
  if (last == points_.end() || first == last) return {"the meter gave too few readings"};
  if (first->reading.watts) {
    result.integrated_watts = integrated_watts(first, last);
    result.peak_watts = 0;
  }
  for (auto at = first; at <= last; ++at) {
    result.peak_watts = std::max(result.peak_watts, at->reading.watts.value_or(0));
    result.throttling.insert(at->reading.throttling.begin(), at->reading.throttling.end());
  }
  // Readings sample the power, so all of them may lie under the counter's mean.
  result.peak_watts = std::max(result.peak_watts, result.watts());
  if (result.watts() > 0) return result;
  return {first->reading.joules ? "the energy counter stands still" : "the meter reads no power"};
}

}  // namespace crosskern::energy
