#include "workloads/hartree/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <optional>
#include <random>
#include <vector>

#include "crosskern/error.hpp"

namespace crosskern::hartree {
namespace {

using Clock = std::chrono::steady_clock;

/// Switches the context's timing off, so that no wait is added and no other phase is counted.
class Untimed {
 public:
  explicit Untimed(Context& context) : context_{context}, timing_{context.options().timing} {
    context.set_timing(Timing::off);
  }
  Untimed(const Untimed&) = delete;
  Untimed& operator=(const Untimed&) = delete;
  ~Untimed() { context_.set_timing(timing_); }

 private:
  Context& context_;
  Timing timing_;
};

template <class Real>
class PathTimer {
 public:
  struct TimedSolve {
    Clock::duration time;
    double energy;
    std::vector<Real> potential{};  ///< The last rows, since the energy does not test the inverse
  };

  PathTimer(Context& context, const seam::FftShape& shape)
      : queue_{context.queue()},
        shape_{shape},
        planes_{0, shape.mesh[2]},
        real_{context, shape.real_bytes() / sizeof(Real)},
        spectrum_{context, shape.in_place() ? 0 : shape.spectrum_bytes() / sizeof(Real)},
        noise_(std::min<std::size_t>(real_.size(), 4'000'037)) {
    std::minstd_rand random;
    std::uniform_real_distribution<Real> uniform{-1, 1};
    std::ranges::generate(noise_, [&] { return uniform(random); });
  }

  /// The best of several solves, since whatever else runs on the machine only adds time.
  TimedSolve best_solve(Path<Real>& path) {
    TimedSolve best = solve_once(path);  // Drivers put work off until the first launch.
    best.time = Clock::duration::max();
    const auto enough = Clock::now() + std::chrono::milliseconds{50};
    for (int solves = 0; solves < 3 || Clock::now() < enough; ++solves) {
      best.time = std::min(best.time, solve_once(path).time);
    }
    best.potential = last_rows();
    return best;
  }

 private:
  TimedSolve solve_once(Path<Real>& path) {
    for (std::size_t at = 0; at < real_.size(); at += noise_.size()) {
      queue_.upload(std::span{noise_}.first(std::min(noise_.size(), real_.size() - at)), real_, at);
    }
    queue_.finish();
    const auto spectrum =
        spectrum_.size() > 0 && path.needs_work_array() ? spectrum_.view() : real_.view();
    const auto start = Clock::now();
    path.forward(real_.view(), spectrum, planes_);
    path.reduce(spectrum);
    path.inverse(spectrum, real_.view(), planes_);
    const double energy = path.result().energy;
    return {Clock::now() - start, energy};
  }

  std::vector<Real> last_rows() {
    const std::size_t length = shape_.mesh[0];
    const std::size_t row = shape_.real_row();
    std::vector<Real> values(std::clamp<std::size_t>(4096 / length, 1, shape_.rows()) * row);
    queue_.download(real_, values, real_.size() - values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (at % row >= length) values[at] = 0;  // The padding
    }
    return values;
  }

  Queue& queue_;
  seam::FftShape shape_;
  Planes planes_;
  Buffer<Real> real_;
  Buffer<Real> spectrum_;
  std::vector<Real> noise_;
};

/// Far above rounding in single precision, and far below a fault.
constexpr double tolerance = 1e-3;

template <class Real>
bool agree(const std::vector<Real>& values, const std::vector<Real>& others) {
  const auto [lowest, highest] = std::ranges::minmax(others);
  const double limit = tolerance * std::max(-lowest, highest);
  return std::ranges::equal(values, others,
                            [&](Real a, Real b) { return std::abs(a - b) <= limit; });
}

template <class Real>
std::size_t time_paths(Context& context, const seam::FftShape& shape, std::size_t count,
                       const MakePath<Real>& make) {
  PathTimer<Real> timer{context, shape};
  std::optional<typename PathTimer<Real>::TimedSolve> best;
  std::size_t winner = 0;
  std::vector<std::exception_ptr> refusals;
  for (std::size_t at = 0; at < count; ++at) {
    try {
      const auto path = make(at);
      const auto solve = timer.best_solve(*path);
      if (best && !(std::abs(solve.energy - best->energy) <= tolerance * std::abs(best->energy))) {
        throw DeviceError{
            fmt::format("tuning on {}: {} gives an energy of {} Ry, and another path {}",
                        context.device().id, path->name(), solve.energy, best->energy)};
      }
      if (best && !agree(solve.potential, best->potential)) {
        throw DeviceError{fmt::format("tuning on {}: {} and another path give different potentials",
                                      context.device().id, path->name())};
      }
      if (best && best->time <= solve.time) continue;
      best = solve;
      winner = at;
    } catch (const Unsupported&) {
      refusals.push_back(std::current_exception());
    } catch (const OutOfMemory&) {
      refusals.push_back(std::current_exception());
    }
  }
  if (!best) std::rethrow_exception(refusals.at(0));
  return winner;
}

}  // namespace

template <class Real>
std::size_t fastest(Context& context, const seam::FftShape& shape, std::size_t count,
                    const MakePath<Real>& make) {
  std::size_t winner = 0;
  context.measure(Phase::compile, [&] {
    const Untimed untimed{context};
    winner = time_paths(context, shape, count, make);
  });
  return winner;
}

template std::size_t fastest(Context&, const seam::FftShape&, std::size_t, const MakePath<float>&);
template std::size_t fastest(Context&, const seam::FftShape&, std::size_t, const MakePath<double>&);

}  // namespace crosskern::hartree
