// The CPU backend's Hartree solve: against MKL on one thread, and on all threads against one.
#include <fmt/format.h>

#include <algorithm>

#include "bench/speed/contest.hpp"
#include "runtime/modules.hpp"
#include "workloads/hartree/benchmark/synthetic.hpp"

namespace crosskern::speed {
namespace {

/// At 256^3 in double precision, one thread takes about 150 ms.
constexpr double seconds_each = 0.8;

/// Dense arrays are solved from one into another, and a padded one in place.
template <class Real>
Contestant solve_on(Context& context, std::size_t side, Layout layout, bool tune) {
  const Mesh mesh{side, side, side};
  const auto solver = std::make_shared<HartreeSolver<Real>>(
      context,
      HartreeOptions{
          .cell = bench::synthetic_cell(mesh), .mesh = mesh, .layout = layout, .tune = tune});
  const auto density = std::make_shared<Buffer<Real>>(context, solver->size());
  const auto potential = std::make_shared<Buffer<Real>>(context, solver->size());
  std::vector<Real> values(solver->size());
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = bench::noise(at);
  context.queue().upload(values, *density);
  if (layout == Layout::dense) return {[=] { solver->solve(*density, *potential); }};
  return {[=] { solver->solve(*potential, *potential); },
          [=, queue = context.queue()]() mutable { queue.copy(*density, *potential); }};
}

template <class Real>
void against_mkl(benchmark::State& state, std::size_t side) {
  auto& mkl = static_cast<native::HostFftBaselines&>(detail::load_companion(
      *detail::find_backend("cpu"), "native-fft", "set MKLROOT, and configure again"));
  Context context{"cpu", {.cpu_threads = 1}};
  // The plain solvers come first, since FFTW gives later plans what it has measured.
  std::vector<Contestant> contestants{solve_on<Real>(context, side, Layout::dense, false),
                                      solve_on<Real>(context, side, Layout::padded, false),
                                      solve_on<Real>(context, side, Layout::dense, true)};
  for (const auto layout : {Layout::dense, Layout::padded}) {
    for (const auto strides : {native::SpectrumStrides::packed, native::SpectrumStrides::aligned}) {
      contestants.push_back(
          {mkl.transforms({{side, side, side}, layout, std::is_same_v<Real, double>}, strides)});
    }
  }
  const auto ms = median_times(state, context, contestants, seconds_each);
  const double mkl_dense = std::min(ms[3], ms[4]);
  const double mkl_in_place = std::min(ms[5], ms[6]);
  state.counters["dense_ms"] = ms[0];
  state.counters["dense_speed"] = mkl_dense / ms[0];
  state.counters["padded_speed"] = mkl_in_place / ms[1];
  state.counters["tuned_speed"] = mkl_dense / ms[2];
  state.counters["dense_against_in_place"] = mkl_in_place / ms[0];
}

template <class Real>
void on_all_threads(benchmark::State& state, std::size_t side) {
  Context all{"cpu"};
  Context one{"cpu", {.cpu_threads = 1}};
  const auto ms = median_times(state, all,
                               {solve_on<Real>(all, side, Layout::dense, false),
                                solve_on<Real>(one, side, Layout::dense, false)},
                               seconds_each / 2);
  state.counters["all_ms"] = ms[0];
  state.counters["one_ms"] = ms[1];
  state.counters["threads"] = static_cast<double>(all.device().compute_units);
}

template <class Real>
void add_cpu_cases_in(const char* precision) {
  // Every length that SIESTA may choose in this range.
  for (const std::size_t side :
       {128U, 135U, 144U, 150U, 160U, 162U, 180U, 192U, 200U, 216U, 225U, 240U, 243U, 250U, 256U}) {
    add_guarded_case(
        fmt::format("cpu/mkl/{}/{}", side, precision), 1,
        [=](benchmark::State& state) { against_mkl<Real>(state, side); }, benchmark::kMillisecond);
  }
  for (const std::size_t side : {128U, 180U, 256U}) {
    add_guarded_case(
        fmt::format("cpu/threads/{}/{}", side, precision), 1,
        [=](benchmark::State& state) { on_all_threads<Real>(state, side); },
        benchmark::kMillisecond);
  }
}

}  // namespace

void add_cpu_hartree_cases() {
  add_cpu_cases_in<float>("single");
  add_cpu_cases_in<double>("double");
}

}  // namespace crosskern::speed
