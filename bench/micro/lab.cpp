#include "bench/micro/lab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "bench/compare/contender.hpp"
#include "compare/engine/memory.hpp"
#include "compare/engine/trial.hpp"
#include "bench/native/baselines.hpp"
#include "crosskern/error.hpp"
#include "runtime/modules.hpp"

namespace crosskern::micro {

std::size_t group_size(const DeviceInfo& device) {
  return std::min<std::size_t>(256, std::bit_floor(device.max_group_size));
}

double require(bool right) {
  if (!right) throw bench::WrongResult{1};
  return 0;
}

void require_host_room(std::size_t bytes) {
  // The rest is for the drivers' own staging.
  if (2 * static_cast<double>(bytes) > bench::available_host_bytes()) {
    throw Unsupported{"the host has too little free memory for this size"};
  }
}

void fill_host(std::span<Word> words, Word seed) {
  for (std::size_t at = 0; at < words.size(); ++at) words[at] = pattern(at, seed);
}

bool host_holds(std::span<const Word> words, Word seed) {
  Word difference = 0;
  for (std::size_t at = 0; at < words.size(); ++at) difference |= words[at] ^ pattern(at, seed);
  return difference == 0;
}

Station::Station(const DeviceInfo& device)
    : context_{device.id, {.caching = Caching::memory}},
      program_{context_, kernel_source(group_size(device))},
      fill_{program_.kernel("fill")},
      flag_{context_, 1} {}

LaunchShape Station::cover(std::size_t items) const {
  return LaunchShape::cover(items, group_size(context_.device()));
}

native::Driver& Station::driver() {
  if (driver_) return *driver_;
  const auto& device = context_.device();
  // A queue whose handle has been given out waits more often, so ours keeps its own.
  const Queue spare{context_};
  if (spare.native() == nullptr) {
    throw Unsupported{fmt::format("the {} backend has no driver to call", device.backend)};
  }
  auto& module = detail::load_companion(*detail::find_backend(device.backend), "native",
                                        "build crosskern again");
  driver_ = static_cast<native::Baselines&>(module).driver(spare.native());
  return *driver_;
}

void Station::require_room(std::size_t bytes) const {
  const auto& device = context_.device();
  if (bytes > device.max_buffer_bytes) {
    throw Unsupported{fmt::format("a buffer holds at most {} bytes", device.max_buffer_bytes)};
  }
  if (device.type == DeviceType::cpu) require_host_room(bytes);
}

Buffer<Word> Station::allocate(std::size_t bytes) {
  require_room(bytes);
  return {context_, bytes / sizeof(Word)};
}

void Station::fill(BufferView<Word> words, Word seed, std::size_t stride) {
  const std::uint64_t count = (words.size() + stride - 1) / stride;
  queue().launch(fill_, cover(count), words, count, std::uint64_t{stride}, seed);
  queue().finish();
}

bool Station::holds(BufferView<Word> words, Word seed, std::size_t stride) {
  const std::uint64_t count = (words.size() + stride - 1) / stride;
  queue().upload(std::array{Word{0}}, flag_);
  queue().launch(kernel("differ"), cover(count), words, count, std::uint64_t{stride}, seed, flag_);
  return first_word(flag_) == 0;
}

Word Station::first_word(const Buffer<Word>& words) {
  std::array<Word, 1> word{};
  queue().download(words, word);
  return word[0];
}

void Station::sweep() {
  if (!sweep_) sweep_.emplace(context_);
  sweep_->run();
}

std::vector<DeviceInfo> usual_devices(const std::vector<DeviceInfo>& all) {
  auto candidates = all;
  std::erase_if(candidates, [](const auto& device) { return device.type == DeviceType::cpu; });
  if (candidates.empty()) candidates = all;
  std::vector<DeviceInfo> chosen;
  for (const auto& device : candidates) {
    if (chosen.empty() || chosen.back().backend != device.backend) {
      chosen.push_back(device);
    } else if (bench::same_hardware(device, chosen.front())) {
      chosen.back() = device;
    }
  }
  return chosen;
}

bool Lab::has_gpu() const {
  return std::any_of(settings_.devices.begin(), settings_.devices.end(),
                     [](const auto& device) { return device.type != DeviceType::cpu; });
}

std::vector<std::size_t> Lab::sizes(const std::vector<std::size_t>& quick,
                                    const std::vector<std::size_t>& thorough) const {
  if (!settings_.sizes.empty()) return settings_.sizes;
  return settings_.thorough ? thorough : quick;
}

Station& Lab::station(const DeviceInfo& device) {
  return stations_.try_emplace(device.id, device).first->second;
}

void Lab::trim() {
  for (auto& each : stations_) each.second.context().trim();
}

std::map<std::string, std::string> Lab::compiler_flags() {
  std::map<std::string, std::string> flags;
  for (auto& each : stations_) flags[each.first] = each.second.context().compiler_flags();
  return flags;
}

}  // namespace crosskern::micro
