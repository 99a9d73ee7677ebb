// The Hartree reduction against a device copy, and the library path against its library.
#include <fmt/format.h>

#include <algorithm>

#include "bench/speed/restorable.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"
#include "runtime/fft.hpp"
#include "runtime/libraries.hpp"
#include "workloads/hartree/reduction.hpp"

namespace crosskern::speed {
namespace {

template <class Real>
void reduction(benchmark::State& state, Arena& arena, const Mesh& mesh) {
  auto& context = arena.context();
  const std::size_t size = (mesh[0] / 2 + 1) * 2 * mesh[1] * mesh[2];
  Restorable<Real> spectrum{arena, size};
  const auto side = [&](hartree::Reduction<Real>& scheme) {
    const auto run = [&] {
      scheme.run(spectrum.view());
      context.queue().finish();
    };
    return Side{run, [&] { spectrum.restore(); }};
  };
  const auto cell = bench::synthetic_cell(mesh);
  hartree::Reduction<Real> ours{context, cell, mesh};
  hartree::Reduction<Real> interleaved{context, cell, mesh, hartree::Scheme::interleaved};

  const std::size_t bytes = 2 * size * sizeof(Real);
  auto sides = copies(arena, bytes);
  sides.insert(sides.begin(), {side(ours), side(interleaved)});
  const auto ms = duel(state, sides);

  const double copy_ms = std::min(ms[2], ms[3]);
  state.counters["ours_ms"] = ms[0];
  state.counters["interleaved_ms"] = ms[1];
  state.counters["copy_GBps"] = static_cast<double>(bytes) / copy_ms / 1e6;
  state.counters["of_copy"] = copy_ms / ms[0];
}

template <class Real>
void solve(benchmark::State& state, Arena& arena, const HartreeOptions& options) {
  auto& context = arena.context();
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

  Restorable<Real> array{arena, solver.size()};
  const auto ms =
      duel(state, {{[&] { solver.solve(array.view(), array.view()); }, [&] { array.restore(); }},
                   {arena.fft_baselines().transforms(arena.native_queue(), options.fft, shape),
                    [&] { array.restore(); }}});
  state.counters["ours_ms"] = ms[0];
  state.counters["native_ms"] = ms[1];
  state.counters["ratio"] = ms[0] / ms[1];
  state.counters["added_memory"] =
      (solver_bytes - library_bytes) / static_cast<double>(shape.real_bytes());
}

template <class Real>
void add_cases(const DeviceInfo& device, const char* precision) {
  for (const std::size_t n : {256U, 512U}) {
    const Mesh mesh{n, n, n};
    add_case(fmt::format("reduction/{}/{}", n, precision), device, 100,
             [=](benchmark::State& state, Arena& arena) { reduction<Real>(state, arena, mesh); });
    for (const auto& library : detail::fft_libraries(device.backend)) {
      for (const auto layout : {Layout::padded, Layout::dense}) {
        const HartreeOptions options{bench::synthetic_cell(mesh), mesh, layout, library.name};
        add_case(fmt::format("hartree/{}/{}/{}/{}", library.name,
                             layout == Layout::padded ? "padded" : "dense", n, precision),
                 device, n == 256 ? 100 : 20, [=](benchmark::State& state, Arena& arena) {
                   solve<Real>(state, arena, options);
                 });
      }
    }
  }
}

}  // namespace

void add_hartree_cases(const DeviceInfo& device) {
  add_cases<float>(device, "single");
  add_cases<double>(device, "double");
}

}  // namespace crosskern::speed
