#pragma once
// How the fused solver cuts each axis of a mesh into stages, tiles and groups.

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backends/seam/fft.hpp"
#include "crosskern/device.hpp"
#include "crosskern/program.hpp"

namespace crosskern::hartree {

/// What tuning may change.
struct FusedSettings {
  std::size_t most_radix = 16;  ///< Points in an item's registers, where the length allows
  std::size_t group_size = 256;
  std::size_t tile_bytes =
      48 << 10;          ///< CUDA's limit on static shared memory, and NVIDIA's in OpenCL
  std::string planes{};  ///< A library for the first two axes; by default only where ours cannot
  std::optional<bool> chained{};  ///< See FusedPlan; by default wherever it is safe and pays
};

struct AxisPlan {
  std::vector<std::size_t> radices;  ///< The largest first
  std::size_t lines = 1;             ///< In a tile: a power of two
  std::size_t group_size = 1;

  [[nodiscard]] LaunchShape cover(std::size_t all_lines) const {
    return {LaunchShape::cover(all_lines, lines).groups, {group_size}};
  }
};

/// Each is a program of its own. Its value is the kernels' AXES.
enum class Pass { rows = 1, columns = 2, planes = 12, lines = 3 };

struct FusedPlan {
  seam::FftShape shape;
  std::array<AxisPlan, 3> axes;  ///< The first two are empty where a library transforms the planes
  std::string planes{};          ///< The library for the planes, or "auto"
  std::size_t align = 1;         ///< Slots; see workloads/hartree/kernels/fused_layout.h
  bool chained = false;          ///< The first two axes take one pass, and have one group size
  bool takes_ptx = false;

  [[nodiscard]] std::size_t pitch() const {
    return (shape.spectrum_row() + align - 1) / align * align;
  }

  /// The plan as a line of text, which differs between any two plans for one shape.
  [[nodiscard]] std::string describe() const;

  /// Whether every access to the array covers whole sectors of 32 bytes.
  [[nodiscard]] bool is_coalesced() const;

  /// workloads/hartree/kernels/fused.h, specialised.
  [[nodiscard]] Source source(Pass pass, Dialect dialect, bool any_physics = false) const;

  /// The factors that `twist()` in workloads/hartree/kernels/fft.h takes, as pairs of real numbers.
  [[nodiscard]] std::vector<double> roots(std::size_t axis) const;
};

/// Nothing where the third axis has a prime factor above 13, or does not fit in local memory.
std::optional<FusedPlan> plan_fused(const DeviceInfo& device, const seam::FftShape& shape,
                                    const FusedSettings& settings = {});

}  // namespace crosskern::hartree
