// Our Hartree solve on each API against the fastest peer, a fused solve on cuFFTDx.
#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <numbers>

#include "bench/speed/restorable.hpp"
#include "compare/engine/clock.hpp"
#include "crosskern/error.hpp"

namespace crosskern::speed {
namespace {

/// A step to a neighbour along each axis has this weight in the isolated peer's check.
constexpr std::array<double, 3> step_weights{0.2, 0.3, 0.4};

/// The peer's time does not depend on its factors. These make a stencil, whose result is known.
std::vector<double> stencil_factors(std::size_t n) {
  std::vector<double> cosines;
  for (std::size_t k = 0; k <= n; ++k) {
    cosines.push_back(2 *
                      std::cos(std::numbers::pi * static_cast<double>(k) / static_cast<double>(n)));
  }
  std::vector<double> factors;
  for (const double first : cosines) {
    for (const double second : cosines) {
      for (const double third : cosines) {
        factors.push_back(1 + step_weights[0] * first + step_weights[1] * second +
                          step_weights[2] * third);
      }
    }
  }
  return factors;
}

template <class Real>
std::vector<Real> by_stencil(const std::vector<Real>& values, std::size_t n) {
  auto result = values;
  for (std::size_t axis = 0, step = 1; axis < 3; ++axis, step *= n) {
    const auto weight = static_cast<Real>(step_weights.at(axis));
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (at / step % n + 1 == n) continue;
      result[at] += weight * values[at + step];
      result[at + step] += weight * values[at];
    }
  }
  return result;
}

/// One of our solvers, with its array.
template <class Real>
struct Ours {
  Ours(OpenDevice& device, const HartreeOptions& options)
      : open{device},
        held_before{held()},
        solver{open.context(), options},
        bytes{held() - held_before},
        array{open, solver.size()} {}

  [[nodiscard]] double held() const {
    open.context().trim();
    return static_cast<double>(open.context().counters().device_bytes);
  }

  /// The first planes, or at 256^3 and below all.
  std::vector<Real> values() {
    std::vector<Real> all(std::min<std::size_t>(solver.size(), 1 << 24U));
    open.context().queue().download(array.view(), all);
    return all;
  }

  Contestant contestant() {
    return {[this] { solver.solve(array.view(), array.view()); }, [this] { array.restore(); }};
  }

  OpenDevice& open;
  double held_before;
  HartreeSolver<Real> solver;
  double bytes;
  Restorable<Real> array;
};

template <class Real>
void require_near(const std::vector<Real>& actual, const std::vector<Real>& expected,
                  const std::string& whose) {
  const auto [lowest, highest] = std::ranges::minmax(expected);
  const double limit = (sizeof(Real) == 8 ? 1e-12 : 1e-5) * std::max(-lowest, highest);
  if (!std::ranges::equal(actual, expected,
                          [&](Real a, Real b) { return std::abs(a - b) <= limit; })) {
    throw Error{whose + " potential is wrong"};
  }
}

template <class Real>
void against_peer(benchmark::State& state, const std::vector<DeviceInfo>& devices, std::size_t n,
                  Boundary boundary) {
  // In this cube, 8 pi / G^2 is 1 / m^2.
  const double edge = std::sqrt(std::numbers::pi / 2);
  HartreeOptions options{.cell = {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}},
                         .mesh = {n, n, n},
                         .boundary = boundary};
  std::deque<Ours<Real>> all;
  std::vector<std::string> labels;
  for (const std::string fft : {"auto", "fused-same"}) {
    for (const auto& device : devices) {
      options.fft = fft;
      all.emplace_back(opened(device), options);
      labels.push_back(device.backend + (fft == "auto" ? "" : "_same"));
    }
  }

  auto& first = all.front();
  const bool is_isolated = boundary == Boundary::isolated;
  const auto factors = is_isolated ? stencil_factors(n) : std::vector<double>{};
  first.array.restore();
  const auto density = first.values();
  const auto peer = first.open.dx_baselines().solve(
      first.open.native_queue(), {first.array.view().native(), n, sizeof(Real) == 8, factors});
  std::vector<Contestant> contestants;
  std::vector<Real> potential;
  for (auto& ours : all) {
    const auto& own = contestants.emplace_back(ours.contestant());
    own.prepare();
    own.run();
    if (potential.empty()) potential = ours.values();
    require_near(ours.values(), potential, "one API's");
  }
  contestants.push_back({peer.run, contestants.front().prepare});
  first.array.restore();
  peer.run();
  require_near(first.values(), is_isolated ? by_stencil(density, n) : potential, "the peer's");

  const auto ms = median_times(state, first.open.context(), contestants, 0.1);
  state.counters["peer_ms"] = ms.back();
  for (std::size_t at = 0; at < all.size(); ++at) state.counters[labels[at]] = ms.back() / ms[at];
  state.counters["MiB"] = first.bytes / (1 << 20U);
  state.counters["peer_MiB"] = static_cast<double>(peer.bytes) / (1 << 20U);
  state.SetLabel(peer.shapes);
  if (!is_isolated) return;

  // With the programs loaded.
  options.fft = "auto";
  const auto set_up = [&] { const HartreeSolver<Real> again{first.open.context(), options}; };
  state.counters["set_up_ms"] = std::min(engine::time_of(set_up), engine::time_of(set_up)).count();
}

template <class Real>
void add_peer_cases_in(const std::vector<DeviceInfo>& devices, const char* precision) {
  const auto add = [&](const char* kind, Boundary boundary, std::size_t n) {
    add_guarded_case(
        fmt::format("peer/{}/{}/{}", kind, n, precision), 1,
        [=](benchmark::State& state) { against_peer<Real>(state, devices, n, boundary); },
        benchmark::kMillisecond);
  };
  for (const std::size_t n : {128U, 256U, 480U, 512U}) add("periodic", Boundary::periodic, n);
  for (const std::size_t n : {128U, 256U}) add("isolated", Boundary::isolated, n);
}

}  // namespace

void add_peer_cases(const std::vector<DeviceInfo>& devices) {
  if (devices.front().dialect != Dialect::cuda) return;
  auto same_card = devices;
  std::erase_if(same_card,
                [&](const DeviceInfo& each) { return each.uuid != devices.front().uuid; });
  add_peer_cases_in<float>(same_card, "single");
  add_peer_cases_in<double>(same_card, "double");
}

}  // namespace crosskern::speed
