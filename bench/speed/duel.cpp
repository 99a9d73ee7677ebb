#include "bench/speed/duel.hpp"

#include <map>

#include "compare/engine/sampling.hpp"
#include "bench/speed/case.hpp"
#include "compare/engine/statistics.hpp"
#include "runtime/modules.hpp"

namespace crosskern::speed {
namespace {

seam::Interface& companion(const Context& context, const std::string& name) {
  return detail::load_companion(*detail::find_backend(context.device().backend), name,
                                "install all the FFT libraries");
}

/// Opening a GPU takes tenths of a second, so its cases share one context.
Arena& arena_of(const DeviceInfo& device) {
  static auto& arenas = *new std::map<std::string, Arena>;  // At exit, the driver may be gone.
  return arenas.try_emplace(device.id, device).first->second;
}

}  // namespace

Arena::Arena(const DeviceInfo& device)
    : context_{device.id}, native_queue_{context_.queue().native()}, sweep_{context_} {}

native::Baselines& Arena::baselines() const {
  return static_cast<native::Baselines&>(companion(context_, "native"));
}

native::FftBaselines& Arena::fft_baselines() const {
  return static_cast<native::FftBaselines&>(companion(context_, "native-fft"));
}

std::vector<double> duel(benchmark::State& state, const std::vector<Side>& sides) {
  const auto time = [](const Side& side) {
    side.prepare();
    const auto began = bench::steady_now();
    side.run();
    return (bench::steady_now() - began).count();
  };
  for (int warm_up = 0; warm_up < 3; ++warm_up) {
    for (const auto& side : sides) time(side);
  }
  std::vector<std::vector<double>> samples(sides.size());
  while (state.KeepRunning()) {
    const std::size_t first = samples.front().size();
    for (std::size_t turn = 0; turn < sides.size(); ++turn) {
      const std::size_t side = (first + turn) % sides.size();
      samples[side].push_back(time(sides[side]));
    }
    state.SetIterationTime(samples.front().back() / 1000);
  }
  std::vector<double> medians;
  medians.reserve(samples.size());
  for (const auto& times : samples) medians.push_back(bench::median(times));
  return medians;
}

std::vector<Side> copies(Arena& arena, std::size_t bytes) {
  const auto sweep = [&arena] { arena.sweep(); };
  return {{arena.baselines().driver_copy(arena.native_queue(), bytes / 2), sweep},
          {arena.baselines().kernel_copy(arena.native_queue(), bytes / 2), sweep}};
}

void add_case(const std::string& name, const DeviceInfo& device, int iterations,
              const std::function<void(benchmark::State&, Arena&)>& body) {
  const auto in_arena = [device, body](benchmark::State& state) {
    auto& arena = arena_of(device);
    body(state, arena);
    arena.context().trim();
  };
  add_guarded_case(name + "/" + device.id, iterations, in_arena, benchmark::kMillisecond);
}

}  // namespace crosskern::speed
