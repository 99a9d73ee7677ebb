// What `crosskern kernel` reports for the SAXPY example, against the same kernel run natively.
#include "bench/speed/contest.hpp"
#include "compare/results/result_file.hpp"

namespace crosskern::speed {
namespace {

constexpr unsigned elements = 1U << 26U;

double reported_ms(const DeviceInfo& device, const std::filesystem::path& folder) {
  const std::filesystem::path command = command_path();
  const auto spec = command.parent_path() / "../share/crosskern/kernels/saxpy/saxpy.toml";
  run_program(
      {command, "kernel", spec, "--set", "n=" + std::to_string(elements), "--device", device.id,
       "--scenario", "resident", "--seconds", "1", "--save", folder / "saxpy.json"},
      folder / "saxpy.log");
  return report::read_results(folder / "saxpy.json").report.results.records.at(0).wall_ms.value;
}

}  // namespace

void add_harness_cases(const DeviceInfo& device, const std::filesystem::path& folder) {
  add_contest("harness/saxpy", device, [=](benchmark::State& state, OpenDevice& open) {
    const double reported = reported_ms(device, folder);
    const auto ms = median_times(
        state, open.context(),
        {{open.baselines().saxpy(open.native_queue(), elements), [&] { open.sweep(); }}});
    state.counters["reported_ms"] = reported;
    state.counters["native_ms"] = ms[0];
    state.counters["ratio"] = reported / ms[0];
  });
}

}  // namespace crosskern::speed
