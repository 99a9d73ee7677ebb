#include "bench/speed/contest.hpp"

#include <map>

#include "compare/engine/clock.hpp"
#include "crosskern/compare.hpp"
#include "runtime/modules.hpp"

namespace crosskern::speed {
namespace {

seam::Interface& companion(const Context& context, const std::string& name,
                           const char* remedy = "install all the FFT libraries") {
  return detail::load_companion(*detail::find_backend(context.device().backend), name, remedy);
}

/// The job times its own step, so that no wait of ours is added to a native baseline. It leaves
/// the engine's context unused, since the contestants share their data.
Variant variant_of(const Contestant& contestant, const std::string& label) {
  const auto time_steps = [&contestant] {
    contestant.prepare();
    return std::vector<Call>{{.wall = engine::time_of(contestant.run)}};
  };
  return {.label = label,
          .setup = [time_steps](Context&, Scenario) { return Job{.time_steps = time_steps}; }};
}

}  // namespace

OpenDevice& opened(const DeviceInfo& device) {
  static auto& all = *new std::map<std::string, OpenDevice>;  // At exit, the driver may be gone.
  return all.try_emplace(device.id, device).first->second;
}

OpenDevice::OpenDevice(const DeviceInfo& device)
    : context_{device.id}, native_queue_{context_.queue().native()}, sweep_{context_} {}

native::Baselines& OpenDevice::baselines() const {
  return static_cast<native::Baselines&>(companion(context_, "native"));
}

native::FftBaselines& OpenDevice::fft_baselines() const {
  return static_cast<native::FftBaselines&>(companion(context_, "native-fft"));
}

native::DxBaselines& OpenDevice::dx_baselines() const {
  return static_cast<native::DxBaselines&>(
      companion(context_, "native-dx", "set CROSSKERN_MATHDX"));
}

std::vector<double> median_times(benchmark::State& state, const Context& context,
                                 const std::vector<Contestant>& contestants, double seconds_each) {
  std::vector<Variant> variants;
  variants.reserve(contestants.size());
  for (const auto& contestant : contestants) {
    variants.push_back(variant_of(contestant, std::to_string(variants.size())));
  }
  const Benchmark contest{.name = "contest",
                          .scenarios = {Scenario::warm},
                          .variants = [&](const DeviceInfo&, Scenario) { return variants; },
                          .steps = {"run"}};
  const auto results =
      compare(contest, {.devices = {context.device().id},
                        .seconds = seconds_each * static_cast<double>(variants.size()),
                        .device_times = DeviceTimes::none});
  std::vector<double> medians;
  for (const auto& record : results.records) {
    require_ok(record);
    medians.push_back(record.wall_ms.value);
  }
  while (state.KeepRunning()) state.SetIterationTime(medians.front() / 1000);
  return medians;
}

std::vector<Contestant> copies(OpenDevice& open, std::size_t bytes) {
  const auto sweep = [&open] { open.sweep(); };
  return {{open.baselines().driver_copy(open.native_queue(), bytes / 2), sweep},
          {open.baselines().kernel_copy(open.native_queue(), bytes / 2), sweep}};
}

void add_contest(const std::string& name, const DeviceInfo& device,
                 const std::function<void(benchmark::State&, OpenDevice&)>& body) {
  const auto on_device = [device, body](benchmark::State& state) {
    auto& open = opened(device);
    body(state, open);
    open.context().trim();
  };
  add_guarded_case(name + "/" + device.id, 1, on_device, benchmark::kMillisecond);
}

}  // namespace crosskern::speed
