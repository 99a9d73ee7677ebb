// For tests of what a process settles as it starts: the catalog, and which drivers are loaded.
//
//   layer-probe list                  Every device, and every backend that is unavailable
//   layer-probe entry BACKEND         Its labels, and its changes to an environment
//   layer-probe find ID               That device
//   layer-probe run ID                The id of a context on it, and what a kernel computes there
//   layer-probe alone ID COMMAND...   Becomes that command, under only_driver_of(ID)

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/driver_environment.hpp"
#include "runtime/modules.hpp"
#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"

namespace crosskern::test {
namespace {

void print(const DeviceInfo& device) {
  // PoCL's own memory follows what is free.
  const auto memory = device.name.starts_with("stand-in") ? device.memory_bytes : 0;
  fmt::print("{} is {} with {}\n", device.id, device.name, memory);
}

void print_entry(const seam::BackendEntry& entry) {
  fmt::print("labels {} {} {}\n", entry.label, entry.compiler, entry.ffts.at(0).label);
  for (const auto& [name, value] : detail::private_caches("/private")) {
    fmt::print("private {}={}\n", name, value.value_or("unset"));
  }
  for (const auto& [name, value] : detail::caches_off("/scratch")) {
    fmt::print("off {}={}\n", name, value.value_or("unset"));
  }
}

void run_kernel(const std::string& id) {
  Context context{id};
  auto sum = to_device<float>(context, {7});
  const auto kernel = Program{context, sample_source()}.kernel("accumulate");
  accumulate(context.queue(), kernel, sum.view(), sum.view(), 5);
  fmt::print("{} computes {}\n", context.device().id, to_host(context.queue(), sum).front());
}

void become_alone(const std::string& id, char** command) {
  const auto changes = detail::only_driver_of(find_device(id));
  for (const auto& [name, value] : changes) setenv(name.c_str(), value.value_or("").c_str(), 1);
  fmt::print("{}\n", changes.empty() ? "no changes" : "new process");
  std::fflush(stdout);
  execvp(*command, command);
  throw Error{"cannot start the command"};
}

}  // namespace
}  // namespace crosskern::test

int main(int count, char** words) try {
  using namespace crosskern;
  const std::string action = count > 1 ? words[1] : "";
  const std::string name = count > 2 ? words[2] : "";
  if (action == "entry") test::print_entry(*detail::find_backend(name));
  if (action == "find") test::print(find_device(name));
  if (action == "run") test::run_kernel(name);
  if (action == "alone" && count > 3) test::become_alone(name, words + 3);
  if (action == "list") {
    const auto found = discover();
    for (const auto& device : found.devices) test::print(device);
    for (const auto& [backend, reason] : found.unavailable) {
      fmt::print("{} is unavailable: {}\n", backend, reason);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::printf("error: %s\n", error.what());
  return 1;
}
