// The Hartree reduction against a device copy, and the library path against its library.
#include <fmt/format.h>

#include <algorithm>

#include "bench/speed/restorable.hpp"
#include "runtime/fft.hpp"
#include "runtime/libraries.hpp"
#include "workloads/hartree/benchmark/synthetic.hpp"
#include "workloads/hartree/reduction.hpp"

namespace crosskern::speed {
namespace {

template <class Real>
void reduction(benchmark::State& state, OpenDevice& open, const Mesh& mesh) {
  auto& context = open.context();
  const std::size_t size = (mesh[0] / 2 + 1) * 2 * mesh[1] * mesh[2];
  Restorable<Real> spectrum{open, size};
  const auto contestant = [&](hartree::Reduction<Real>& scheme) {
    const auto run = [&] {
      scheme.run(spectrum.view());
      context.queue().finish();
    };
    return Contestant{run, [&] { spectrum.restore(); }};
  };
  const auto cell = bench::synthetic_cell(mesh);
  hartree::Reduction<Real> ours{context, cell, mesh};
  hartree::Reduction<Real> interleaved{context, cell, mesh, hartree::Scheme::interleaved};

  const std::size_t bytes = 2 * size * sizeof(Real);
  auto contestants = copies(open, bytes);
  contestants.insert(contestants.begin(), {contestant(ours), contestant(interleaved)});
  const auto ms = median_times(state, context, contestants);

  const double copy_ms = std::min(ms[2], ms[3]);
  state.counters["ours_ms"] = ms[0];
  state.counters["interleaved_ms"] = ms[1];
  state.counters["copy_GBps"] = static_cast<double>(bytes) / copy_ms / 1e6;
  state.counters["of_copy"] = copy_ms / ms[0];
}

template <class Real>
void solve(benchmark::State& state, OpenDevice& open, const HartreeOptions& options) {
  auto& context = open.context();
  const seam::FftShape shape{options.mesh, options.layout, std::is_same_v<Real, double>};
  const auto held = [&] {
    context.trim();
    return static_cast<double>(context.counters().device_bytes);
  };
  const double before = held();
  HartreeSolver<Real> solver{context, options};
  const double solver_bytes = held() - before;
  const double library_bytes = [&] {
    const detail::Fft alone{context, shape, options.fft};
    return held() - before - solver_bytes;
  }();

  Restorable<Real> array{open, solver.size()};
  const auto ms =
      median_times(state, context,
                   {{[&] { solver.solve(array.view(), array.view()); }, [&] { array.restore(); }},
                    {open.fft_baselines().transforms(open.native_queue(), options.fft, shape),
                     [&] { array.restore(); }}},
                   0.4);  // clFFT takes 32 ms at 512^3 in double precision on an H100.
  state.counters["ours_ms"] = ms[0];
  state.counters["native_ms"] = ms[1];
  state.counters["ratio"] = ms[0] / ms[1];
  state.counters["added_memory"] =
      (solver_bytes - library_bytes) / static_cast<double>(shape.real_bytes());
}

template <class Real>
void add_hartree_cases_in(const DeviceInfo& device, const char* precision) {
  for (const std::size_t n : {256U, 512U}) {
    const Mesh mesh{n, n, n};
    add_contest(
        fmt::format("reduction/{}/{}", n, precision), device,
        [=](benchmark::State& state, OpenDevice& open) { reduction<Real>(state, open, mesh); });
    for (const auto& library : detail::fft_libraries(device.backend)) {
      for (const auto layout : {Layout::padded, Layout::dense}) {
        const HartreeOptions options{bench::synthetic_cell(mesh), mesh, layout, library.name};
        add_contest(fmt::format("hartree/{}/{}/{}/{}", library.name,
                                layout == Layout::padded ? "padded" : "dense", n, precision),
                    device, [=](benchmark::State& state, OpenDevice& open) {
                      solve<Real>(state, open, options);
                    });
      }
    }
  }
}

}  // namespace

void add_hartree_cases(const DeviceInfo& device) {
  add_hartree_cases_in<float>(device, "single");
  add_hartree_cases_in<double>(device, "double");
}

}  // namespace crosskern::speed
