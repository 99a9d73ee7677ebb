// MXDEFM on the operational grid, resident, against a device copy of as many bytes.
#include <algorithm>

#include "bench/speed/contest.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::speed {
namespace {

void mxdefm(benchmark::State& state, OpenDevice& open, Closure closure, bool fills) {
  auto& context = open.context();
  static auto input = bench::synthetic_turbulence(45, 1360, 1480, Closure::anisotropic);
  input.settings.closure = closure;
  input.settings.fill = fills ? std::optional{0.0F} : std::nullopt;
  const std::size_t size = input.density.size();
  const bool horizontal = closure == Closure::mellor_yamada;

  const auto on_device = [&](const std::vector<float>& values, bool used) {
    Buffer<float> buffer{context, used ? size : 0};
    if (used) context.queue().upload(values, buffer);
    return buffer;
  };
  const std::array in{on_device(input.horizontal_deformation, true), on_device(input.density, true),
                      on_device(input.vertical_deformation, !horizontal),
                      on_device(input.buoyancy, !horizontal)};
  std::array<Buffer<float>, 4> out;
  for (std::size_t at = 0; at < (horizontal ? 1 : 4); ++at) out.at(at) = {context, size};
  Mxdefm routine{context, input.grid(), input.settings};

  const std::size_t bytes = size * (horizontal ? 12 : 32);
  auto contestants = copies(open, bytes);
  const auto ours = [&] {
    routine.run({in[0], in[1], in[2], in[3], out[0], out[1], out[2], out[3]});
    context.queue().finish();
  };
  contestants.insert(contestants.begin(), {ours, [&] { open.sweep(); }});
  const auto ms = median_times(state, context, contestants);

  const double copy_ms = std::min(ms[1], ms[2]);
  const double active = static_cast<double>((input.nz - 2) * (input.nx - 2) * (input.ny - 2)) /
                        static_cast<double>(size);
  state.counters["ours_ms"] = ms[0];
  state.counters["copy_GBps"] = static_cast<double>(bytes) / copy_ms / 1e6;
  state.counters["of_copy"] = copy_ms / ms[0];
  state.counters["of_copy_active"] = copy_ms / ms[0] * active;
}

}  // namespace

void add_mxdefm_cases(const DeviceInfo& device) {
  for (const auto closure : {Closure::mellor_yamada, Closure::anisotropic, Closure::isotropic}) {
    for (const bool fills : {false, true}) {
      const auto name = "mxdefm/option_" + std::to_string(static_cast<int>(closure));
      add_contest(
          name + (fills ? "/fill" : "/keep"), device,
          [=](benchmark::State& state, OpenDevice& open) { mxdefm(state, open, closure, fills); });
    }
  }
}

}  // namespace crosskern::speed
