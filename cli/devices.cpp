#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "compare/results/system.hpp"
#include "cli/command.hpp"
#include "runtime/libraries.hpp"

namespace crosskern::cli {
namespace {

std::string label(std::string_view text = {}) { return fmt::format("{:<10} ", text); }

void print_device(const DeviceInfo& device, std::string_view type) {
  constexpr double gibibyte = 1 << 30;
  print_folded(label(device.id), device.name);
  print_folded(
      label(),
      fmt::format("{}, {} compute units, {:.1f} GiB, {}", type, device.compute_units,
                  static_cast<double>(device.memory_bytes) / gibibyte,
                  device.has_double ? "single and double precision" : "single precision only"));
  print_folded(label() + "driver: ", device.driver);
  for (const auto& library : detail::fft_libraries(device.backend)) {
    print_folded(label() + fmt::format("{:<8}", library.name + ":"),
                 library.version.empty() ? "unavailable: " + library.reason : library.version);
  }
}

Status run(bool json) {
  const auto found = discover();
  auto document = bench::document(found.devices);
  const auto described = document["system"]["devices"];
  if (json) {
    auto& devices = document["devices"] = nlohmann::ordered_json::array();
    for (const auto& device : described) {
      devices.push_back({{"id", device["id"]}, {"name", device["name"]}, {"type", device["type"]}});
    }
    auto& unavailable = document["unavailable"] = nlohmann::ordered_json::array();
    for (const auto& missing : found.unavailable) {
      unavailable.push_back({{"backend", missing.backend}, {"reason", missing.reason}});
    }
    print_json(document);
    return Status::done;
  }
  for (std::size_t i = 0; i < found.devices.size(); ++i) {
    print_device(found.devices[i], described[i]["type"].get<std::string>());
  }
  for (const auto& missing : found.unavailable) {
    print_folded(label(missing.backend), "unavailable: " + missing.reason);
  }
  return Status::done;
}

}  // namespace

void add_devices(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "devices", "List the devices, and say why a backend has none",
              [&invocation] { return run(invocation.json); });
}

}  // namespace crosskern::cli
