// The fused Hartree path against the library paths, against the copies alone, and past 2^31 points.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "bench/speed/restorable.hpp"
#include "compare/engine/clock.hpp"
#include "crosskern/error.hpp"
#include "runtime/libraries.hpp"

namespace crosskern::speed {
namespace {

/// The geometric mean of the speed-ups of one group of cases on one device, with this one.
double mean_with(const std::string& group, double speed_up) {
  static std::map<std::string, std::pair<double, int>> logs;
  auto& [sum, count] = logs[group];
  sum += std::log(speed_up);
  return std::exp(sum / ++count);
}

template <class Real>
void resident(benchmark::State& state, OpenDevice& open, HartreeOptions options,
              const std::string& group) {
  auto& context = open.context();
  std::vector<HartreeSolver<Real>> solvers;
  solvers.emplace_back(context, options);
  for (const auto& library : detail::fft_libraries(context.device().backend)) {
    // The cases of hartree.cpp show that clFFT is never the quickest.
    if (library.version.empty() || library.name == "clfft") continue;
    options.fft = library.name;
    solvers.emplace_back(context, options);
  }

  Restorable<Real> array{open, solvers.front().size()};
  std::vector<double> energies(solvers.size());
  std::vector<Contestant> contestants;
  contestants.reserve(solvers.size());
  for (std::size_t at = 0; at < solvers.size(); ++at) {
    contestants.push_back(
        {[&, at] { energies[at] = solvers[at].solve(array.view(), array.view()).energy; },
         [&] { array.restore(); }});
  }
  for (auto& copy : copies(open, 2 * array.view().size() * sizeof(Real)))
    contestants.push_back(copy);
  const auto ms = median_times(state, context, contestants);

  double quickest = HUGE_VAL;
  for (std::size_t at = 0; at < solvers.size(); ++at) {
    if (std::abs(energies[at] / energies[0] - 1) > (sizeof(Real) == 8 ? 1e-12 : 1e-5)) {
      throw Error{fmt::format("the paths disagree on the energy: {}", energies)};
    }
    state.counters[solvers[at].fft() + "_ms"] = ms[at];
    if (at > 0) quickest = std::min(quickest, ms[at]);
  }
  state.counters["floor_ms"] = 3 * std::min(ms[ms.size() - 2], ms.back());
  state.counters["speed_up"] = quickest / ms[0];
  state.counters["mean_so_far"] = mean_with(group + context.device().id, quickest / ms[0]);

  array.restore();
  context.set_timing(Timing::device);
  context.reset_phases();
  contestants.front().run();
  context.set_timing(Timing::off);
  for (const auto& [kernel, time] : context.phases().kernels) state.counters[kernel] = time.count();
}

template <class Real>
void warm(benchmark::State& state, OpenDevice& open, const HartreeOptions& options) {
  auto& context = open.context();
  HartreeSolver<Real> solver{context, options};
  PinnedBuffer<Real> density{context, solver.size()};
  PinnedBuffer<Real> potential{context, solver.size()};
  Buffer<Real> device{context, solver.size()};
  for (std::size_t at = 0; at < density.size(); ++at) density[at] = bench::noise(at);
  const auto ms = median_times(state, context, {{[&] { solver.solve(density, potential); }}, {[&] {
                                                  context.queue().upload_async(density, device);
                                                  context.queue().download(device, potential);
                                                }}},
                               0.6);  // A run moves 1 or 2 GiB over the link.
  state.counters["ours_ms"] = ms[0];
  state.counters["copies_ms"] = ms[1];
  state.counters["over_copies"] = ms[0] / ms[1];
}

/// Three plane waves in a cube, a plane at a time. Each gives the same potential.
class Waves {
 public:
  Waves(std::size_t n, double edge) : n_{n}, edge_{edge} {
    for (std::size_t j = 0; j < n; ++j) {
      turns_.push_back(
          std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(j) / static_cast<double>(n)));
    }
  }

  void plane(std::size_t j3, bool is_potential, std::vector<float>& values) const {
    values.assign(n_ * n_, 0);
    for (const auto& m : waves_) {
      const double amplitude = is_potential ? 8 * std::numbers::pi / g2(m) : 1;
      std::vector<float> cosines;
      std::vector<float> sines;
      for (std::size_t j1 = 0; j1 < n_; ++j1) {
        cosines.push_back(static_cast<float>(turns_[m[0] * j1 % n_].real()));
        sines.push_back(static_cast<float>(turns_[m[0] * j1 % n_].imag()));
      }
      for (std::size_t j2 = 0; j2 < n_; ++j2) {
        // The second frequency is negative.
        const std::complex<float> start{amplitude * turns_[((n_ - m[1]) * j2 + m[2] * j3) % n_]};
        float* const row = &values[j2 * n_];
        for (std::size_t j1 = 0; j1 < n_; ++j1) {
          row[j1] += start.real() * cosines[j1] - start.imag() * sines[j1];
        }
      }
    }
  }

  [[nodiscard]] double energy() const {
    double sum = 0;
    for (const auto& m : waves_) sum += 2 * std::numbers::pi * edge_ * edge_ * edge_ / g2(m);
    return sum;
  }

 private:
  [[nodiscard]] double g2(const Mesh& m) const {
    return std::pow(2 * std::numbers::pi / edge_, 2) *
           static_cast<double>(m[0] * m[0] + m[1] * m[1] + m[2] * m[2]);
  }

  std::size_t n_;
  double edge_;
  std::vector<std::complex<double>> turns_;
  std::array<Mesh, 3> waves_{{{3, 50, 41}, {61, 7, 17}, {29, 37, 43}}};
};

void huge(benchmark::State& state, OpenDevice& open) {
  constexpr std::size_t n = 1350;
  const Mesh mesh{n, n, n};
  const auto cell = bench::synthetic_cell(mesh);
  auto& queue = open.context().queue();
  HartreeSolver<float> solver{open.context(), {.cell = cell, .mesh = mesh, .fft = "fused"}};
  Buffer<float> array{open.context(), solver.size()};
  const Waves waves{n, cell[0][0]};
  std::vector<float> expected;
  for (std::size_t j3 = 0; j3 < n; ++j3) {
    waves.plane(j3, false, expected);
    queue.upload(expected, array, j3 * n * n);
  }

  // The solve is checked, not sampled: its input takes seconds to make, and is overwritten.
  double energy = 0;
  const auto time = engine::time_of([&] { energy = solver.solve(array, array).energy; });
  while (state.KeepRunning()) state.SetIterationTime(time.count() / 1000);

  std::vector<float> actual(n * n);
  float largest = 0;
  float worst = 0;
  for (std::size_t j3 = 0; j3 < n; ++j3) {
    waves.plane(j3, true, expected);
    queue.download(array, actual, j3 * n * n);
    largest = std::max(largest, std::ranges::max(expected));
    for (std::size_t at = 0; at < actual.size(); ++at) {
      const float error = std::abs(actual[at] - expected[at]);
      worst = std::max(worst, std::isnan(error) ? HUGE_VALF : error);
    }
  }
  const double potential_error = worst / largest;
  const double energy_error = std::abs(energy / waves.energy() - 1);
  constexpr double tolerance = 1e-5;  // As in `compare`
  if (!(potential_error <= tolerance && energy_error <= tolerance)) {
    throw Error{fmt::format("the potential is off by {:.1e}, and the energy by {:.1e}",
                            potential_error, energy_error)};
  }
  state.counters["potential_error"] = potential_error;
  state.counters["energy_error"] = energy_error;
}

template <class Real>
void add_fused_cases_in(const DeviceInfo& device, const char* precision) {
  const auto add = [&](const std::string& group, const Mesh& mesh, Layout layout) {
    HartreeOptions options{
        .cell = bench::synthetic_cell(mesh), .mesh = mesh, .layout = layout, .fft = "fused"};
    if (group == "hexagonal")
      options.cell[1] = {-options.cell[0][0] / 2, options.cell[0][0] * std::sqrt(0.75), 0};
    add_contest(fmt::format("fused/{}/{}/{}", group, fmt::join(mesh, "x"), precision), device,
                [=](benchmark::State& state, OpenDevice& open) {
                  if (group == "warm") return warm<Real>(state, open, options);
                  resident<Real>(state, open, options, group);
                });
  };
  for (const std::size_t n : {48U, 72U, 90U, 120U, 150U, 180U})
    add("everyday", {n, n, n}, Layout::dense);
  for (const std::size_t n : {256U, 300U, 480U, 512U, 630U}) {
    add("padded", {n, n, n}, Layout::padded);
    add("dense", {n, n, n}, Layout::dense);
  }
  add("hexagonal", {480, 480, 480}, Layout::padded);
  add("long", {360, 360, 960}, Layout::padded);
  add("warm", {512, 512, 512}, Layout::dense);
}

}  // namespace

void add_fused_cases(const DeviceInfo& device) {
  add_fused_cases_in<float>(device, "single");
  add_fused_cases_in<double>(device, "double");
  add_contest("fused/huge", device, huge);
}

}  // namespace crosskern::speed
