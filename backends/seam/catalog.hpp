#pragma once
// Everything that the rest of the project knows about an API without loading its module.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace crosskern::seam {

struct FftEntry {
  std::string name;   ///< As HartreeOptions::fft takes it: "vkfft"
  std::string label;  ///< As its authors write it: "VkFFT"
  std::string remedy{};
  bool compiles_slowly_on_cpu = false;  ///< A new plan takes many seconds on a CPU device
  bool takes_our_flags = false;         ///< Its kernels are compiled with the flags of ours
};

/// The environment variables that steer the caches of compiled kernels which a backend's drivers
/// keep for themselves.
struct DriverCaches {
  /// Variables that name a cache's folder, each with the subfolder that we give it.
  std::map<std::string, std::string> folders{};
  /// Variables with the values that switch the caches off.
  std::map<std::string, std::string> off{};
  /// Further settings of a user's that would change what is cached.
  std::vector<std::string> settings{};
};

struct BackendEntry {
  std::string name;                 ///< As in a device's id: "cuda"
  std::string label;                ///< As people write it: "CUDA"
  std::string compiler{};           ///< The run-time compiler, if it has a name of its own: "NVRTC"
  std::string prebuilt_compiler{};  ///< The compiler of the kernels built ahead, if any: "nvcc"

  /// Tried in turn. An FFT adapter's module is "<module>-<library>".
  std::vector<std::string> modules{};
  std::string build_remedy{};    ///< For a module that was not built
  std::string load_remedy{};     ///< For a module whose libraries are missing
  std::vector<FftEntry> ffts{};  ///< In the order in which "auto" tries them
  DriverCaches caches{};
  bool starts_when_loaded = true;  ///< Or else only when a device is opened

  /// The variable through which the driver loads the probe of `profile`, if it has one.
  std::string probe_variable{};

  /// What to do about each kind of cost that `profile` finds, in this API's own calls.
  std::map<std::string, std::string> remedies{};

  std::filesystem::path folder{};  ///< Holds the modules; empty for the library's own folder
  std::string fault{};             ///< What is wrong with an added backend's description
};

/// The backends of this project, in order of preference. The last needs no GPU.
std::vector<BackendEntry> built_in_backends();

/// The built-in backends, with those that description files add before the last. The list is fixed
/// when the library loads.
const std::vector<BackendEntry>& catalog();

}  // namespace crosskern::seam
