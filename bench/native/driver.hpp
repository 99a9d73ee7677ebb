#pragma once
// What `crosskern bench` measures, and our layer does not expose.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "backends/seam/backend.hpp"

namespace crosskern::native {

/// Does the work and waits for it.
using Run = std::function<void()>;

enum class HostMemory { pageable, pinned, registered, mapped, use_host_ptr };

/// Which is quicker depends on the driver, the size and the direction.
enum class CopyCall { blocking, queued };

/// Copies between one host array and one device buffer. On return, the bytes have arrived.
struct Route {
  std::span<std::byte> host;
  std::function<void(CopyCall)> upload;
  std::function<void(CopyCall)> download;
  std::string method;     ///< In the API's own words
  bool has_calls = true;  ///< Whether CopyCall makes a difference
};

/// It must outlive what it returns. Each function throws Unsupported for what the API lacks.
class Driver : public seam::Interface {
 public:
  /// `array` is page-aligned, and outlives the route. Pinned memory takes only its size.
  virtual Route route(HostMemory memory, std::span<std::byte> array, seam::Handle device) = 0;

  /// The API's call and nothing else. The pointer's value is the buffer's handle.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  /// Launches a graph of `count` kernels in a row, each of which adds 1 to the word at `counter`.
  virtual Run graph(seam::Handle counter, std::size_t count) = 0;
};

/// Each API's module defines this for itself.
std::unique_ptr<Driver> open_driver(void* queue);

}  // namespace crosskern::native
