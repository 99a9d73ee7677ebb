#pragma once
// The devices of a run, opened when first needed, and the means to check data on them.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/micro/kernels.hpp"
#include "bench/native/driver.hpp"
#include "crosskern/context.hpp"
#include "runtime/cache_sweep.hpp"

namespace crosskern::micro {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

std::size_t group_size(const DeviceInfo& device);

/// Throws bench::WrongResult unless `right`. An exact check has no error to return but 0.
double require(bool right);

/// Throws Unsupported, since a host grants more memory than it has and then kills the process.
void require_host_room(std::size_t bytes);

void fill_host(std::span<Word> words, Word seed);
bool host_holds(std::span<const Word> words, Word seed);

/// An open device.
class Station {
 public:
  explicit Station(const DeviceInfo& device);

  Context& context() { return context_; }
  Queue& queue() { return context_.queue(); }
  [[nodiscard]] Kernel kernel(const std::string& name) const { return program_.kernel(name); }
  [[nodiscard]] LaunchShape cover(std::size_t items) const;

  /// Throws Unsupported where the backend has none.
  native::Driver& driver();

  /// Throws Unsupported or OutOfMemory.
  Buffer<Word> allocate(std::size_t bytes);
  void require_room(std::size_t bytes) const;

  /// Both run on the device, and so do not rely on a large copy. They wait.
  void fill(BufferView<Word> words, Word seed, std::size_t stride = 1);
  bool holds(BufferView<Word> words, Word seed, std::size_t stride = 1);

  Word first_word(const Buffer<Word>& words);

  /// One that no earlier call gave.
  Word new_seed() { return ++seed_; }

  /// Empties the device's caches, and waits.
  void sweep();

 private:
  Context context_;
  Program program_;
  Kernel fill_;
  Buffer<Word> flag_;
  Word seed_ = 0;
  std::optional<CacheSweep> sweep_;
  std::unique_ptr<native::Driver> driver_;
};

/// The first GPU through each API that reaches it, and any other API's own first GPU. Where there
/// is no GPU, each backend's first device.
std::vector<DeviceInfo> usual_devices(const std::vector<DeviceInfo>& all);

struct Settings {
  std::vector<DeviceInfo> devices;
  std::optional<DeviceInfo> host{};  ///< Joins `fft` alone
  bool thorough = true;              ///< All sizes, rather than a quick few
  std::vector<std::size_t> sizes{};  ///< In place of either

  /// Starts a child process. It gets one more argument, which it must hand to serve_child().
  std::vector<std::string> child_command{};
  std::filesystem::path folder{};  ///< Private, for the children's files
  std::filesystem::path sysfs = "/sys";
};

/// It must outlive the rounds that are planned in it.
class Lab {
 public:
  explicit Lab(Settings settings) : settings_{std::move(settings)} {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] bool has_gpu() const;
  [[nodiscard]] std::vector<std::size_t> sizes(const std::vector<std::size_t>& quick,
                                               const std::vector<std::size_t>& thorough) const;

  Station& station(const DeviceInfo& device);

  /// Empties the pools, so that one round's memory is not held through the next.
  void trim();

  [[nodiscard]] std::map<std::string, std::string> compiler_flags();

 private:
  Settings settings_;
  std::map<std::string, Station> stations_;
};

}  // namespace crosskern::micro
