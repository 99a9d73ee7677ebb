#pragma once
/// @file
/// Listing and choosing devices.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "crosskern/export.hpp"

namespace crosskern {

/// The kind of a device's hardware.
enum class DeviceType {
  gpu,          ///< A graphics processor.
  accelerator,  ///< Any other OpenCL device, such as an FPGA or its emulator.
  cpu           ///< The host's processor, through OpenCL or the CPU backend.
};

/// The language in which a device takes its kernels.
enum class Dialect {
  cuda,    ///< CUDA C++, from Source::cuda.
  opencl,  ///< OpenCL C, from Source::opencl.
  host     ///< C++ functions, from Source::host.
};

/// A device as one backend sees it. A card that serves both APIs is two devices.
struct DeviceInfo {
  std::string id;  ///< The selector that names this device, such as "cuda:0", "opencl:1" or "cpu".
  std::string backend;                ///< The backend's name: "cuda", "opencl" or "cpu".
  std::string name;                   ///< The hardware's name.
  DeviceType type = DeviceType::cpu;  ///< The kind of hardware.
  Dialect dialect = Dialect::host;    ///< The language of its kernels.
  std::string driver;                 ///< The versions of the driver and the compiler.
  std::string uuid;                   ///< The hardware's UUID, or empty if the driver gives none.
  std::string pci_address;  ///< An address such as "0000:3b:00.0", or empty if it is not certain.
  std::size_t memory_bytes = 0;      ///< The size of the device's memory.
  std::size_t max_buffer_bytes = 0;  ///< The size of the largest buffer that it can allocate.
  std::size_t compute_units = 0;   ///< The number of multiprocessors, compute units or CPU threads.
  std::size_t max_group_size = 0;  ///< The most items in a group. A kernel may allow fewer.
  bool has_double = false;         ///< Whether kernels can compute in double precision.
  bool addresses_host_memory = false;  ///< Whether kernels work on host arrays, with no copy.

  /// Whether the driver has been seen to compile at a kernel's first launch. It is set only in
  /// Context::device(), and only after timed launches.
  bool compiles_at_launch = false;

  /// The local memory that a kernel may declare for each group. It is 0 on the CPU backend.
  std::size_t local_memory_bytes = 0;

  /// The architecture of an NVIDIA GPU, such as 90 for sm_90. It is 0 where kernels cannot hold
  /// PTX.
  std::size_t ptx_architecture = 0;

  /// Whether the driver can round single-precision division and square roots correctly. If it
  /// cannot, as with Intel's CPU runtime and rusticl, Math::matched and Math::strict leave both
  /// operations as the driver has them.
  bool rounds_correctly = true;

  /// Whether the driver is known to come from the device's maker. It is false for PoCL, Mesa,
  /// Oclgrind and unknown OpenCL drivers. A ratio against another API on the same card then
  /// compares drivers, not APIs: see Contrast::driver.
  bool has_makers_driver = true;

  /// Whether the library knows how to switch off the driver's own program cache. It is false for
  /// unknown OpenCL drivers, where under Caching::none each build gets a text of its own.
  bool has_known_cache = true;
};

/// A backend that has no device on this machine.
struct UnavailableBackend {
  std::string backend;  ///< The backend's name.
  std::string reason;   ///< What is missing, and how to get it.
};

/// What discover() finds.
struct Discovery {
  std::vector<DeviceInfo> devices;              ///< The devices of all backends.
  std::vector<UnavailableBackend> unavailable;  ///< The backends that have no device.
};

/// Lists the devices of every backend, and says why any backend is unavailable. This starts every
/// driver. Any thread may call it at any time.
CROSSKERN_API Discovery discover();

/// Returns the device that `selector` names, and starts only the backends that it needs.
///
/// - An id, such as "cuda:0", "opencl:1" or "cpu", names that device.
/// - "cuda" or "opencl" names that API's first GPU, or else its first CPU, or else its first
///   accelerator.
/// - An empty selector means `CROSSKERN_DEVICE`, or else the first GPU, or else "cpu".
///
/// Any thread may call it at any time. Throws InputError for an unknown device, and DeviceError if
/// its backend is unavailable.
CROSSKERN_API DeviceInfo find_device(std::string_view selector);

}  // namespace crosskern
