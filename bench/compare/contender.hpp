#pragma once
// The rows of a comparison, and which of them are alike.

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/task.hpp"
#include "compare/results/record.hpp"
#include "crosskern/device.hpp"

namespace crosskern::bench {

enum class Build {
  only,      ///< The device takes our kernels in one way
  run_time,  ///< By NVRTC
  ahead,     ///< By nvcc
};

/// What outlives a call of `per-call`.
enum class Keeps {
  nothing,
  buffers,   ///< In the pools
  binaries,  ///< Those, and binaries in our cache on disk
};

struct Contender {
  DeviceInfo device;
  Build build = Build::only;
  std::string fft{};         ///< Empty where the workload has no transform
  bool interleaved = false;  ///< Silva et al.'s reduction in place of ours
  std::string missing{};     ///< Why its FFT library cannot be loaded
  bool pinned = false;       ///< Its host arrays are page-locked
  bool one_core = false;     ///< The CPU backend with one thread
  bool untuned = false;      ///< Built ahead, where the others are compiled for the grid at hand
  bool banded = false;       ///< MXDEFM's pinned arrays go in bands, whose copies overlap
  Keeps keeps = Keeps::nothing;

  /// As "cuda:0 NVRTC VkFFT".
  [[nodiscard]] std::string label() const;
};

/// In the order of the table. Each device's VkFFT row comes first, since both APIs have it.
std::vector<Contender> contenders_for(const Task& task, Scenario scenario,
                                      const std::vector<DeviceInfo>& devices);

/// What a program would run there: kernels built ahead where they can be, and the default library.
Contender usual_contender(const Task& task, const DeviceInfo& device);

/// By id, UUID or PCI address. A name proves nothing: a machine may have two cards of one kind.
bool same_hardware(const DeviceInfo& a, const DeviceInfo& b);

Contrast contrast(const Contender& a, const Contender& b);

/// Gives each `ok` record its ratio to the first such, and to each earlier one that differs from it
/// in the API alone or in the scheme alone. The two lists are parallel.
void add_ratios(const std::vector<Contender>& contenders, std::vector<Record>& records);

}  // namespace crosskern::bench
