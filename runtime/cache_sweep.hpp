#pragma once

#include <cstdint>

#include "crosskern/context.hpp"

namespace crosskern {

/// Empties a device's caches, so that the next kernel finds its data in memory. It only reads,
/// since lines that it wrote would be written back at that kernel's cost.
class CacheSweep {
 public:
  explicit CacheSweep(Context& context);

  /// Reads 128 MiB, and waits.
  void run();

  /// The kernel, in every dialect.
  static Source source();

 private:
  Context context_;
  Kernel kernel_;
  Buffer<std::uint32_t> words_;
};

}  // namespace crosskern
