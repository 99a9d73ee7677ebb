// What `crosskern kernel` reports for the SAXPY example, against the same kernel run natively.
#include <fstream>
#include <nlohmann/json.hpp>

#include "compare/engine/process.hpp"
#include "bench/speed/duel.hpp"
#include "bench/speed/micro.hpp"
#include "crosskern/error.hpp"

namespace crosskern::speed {
namespace {

constexpr unsigned elements = 1U << 26U;

double reported_ms(const DeviceInfo& device, const std::filesystem::path& folder) {
  const std::filesystem::path command = command_path();
  const auto spec = command.parent_path() / "../share/crosskern/kernels/saxpy/saxpy.toml";
  bench::Process process{
      {command, "kernel", spec, "--set", "n=" + std::to_string(elements), "--device", device.id,
       "--scenario", "resident", "--seconds", "1", "--save", folder / "saxpy.json"},
      folder / "saxpy.log"};
  if (const auto ending = process.wait())
    throw DeviceError{"crosskern kernel ended with " + *ending};
  return nlohmann::json::parse(std::ifstream{folder / "saxpy.json"})
      .at("results")
      .at(0)
      .at("wall_ms");
}

}  // namespace

void add_harness_cases(const DeviceInfo& device, const std::filesystem::path& folder) {
  add_case("harness/saxpy", device, 200, [=](benchmark::State& state, Arena& arena) {
    const double reported = reported_ms(device, folder);
    const auto ms = duel(
        state, {{arena.baselines().saxpy(arena.native_queue(), elements), [&] { arena.sweep(); }}});
    state.counters["reported_ms"] = reported;
    state.counters["native_ms"] = ms[0];
    state.counters["ratio"] = reported / ms[0];
  });
}

}  // namespace crosskern::speed
