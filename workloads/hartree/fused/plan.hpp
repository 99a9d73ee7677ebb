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

/// How the first two axes are transformed.
enum class PlaneScheme {
  by_library,
  two_passes,  ///< The rows, and then the columns
  chained,     ///< Both in one launch, with each plane in the device's cache between them
  whole,       ///< Each plane in the local memory of one group or cluster
};

/// The lines that one process takes of a distributed solve.
struct PartOfMesh {
  std::size_t planes = 0;  ///< Those of all processes. The rest of a line is zero
  std::size_t most_lines = 0;
};

/// What tuning may change. The rest, and what it leaves empty, follows rules.
struct FusedSettings {
  seam::Extras extras{};
  std::optional<std::size_t>
      most_radix{};  ///< Points in an item's registers, where the length allows
  std::optional<std::size_t> group_size{};  ///< The most
  std::optional<PlaneScheme> scheme{};      ///< Where the mesh allows it; by default the quickest
  std::string library = "auto";             ///< For PlaneScheme::by_library
  std::optional<PartOfMesh> part{};         ///< The box then holds this process's planes
};

struct AxisPlan {
  std::vector<std::size_t> radices;  ///< From the first stage to the last
  std::size_t lines = 1;             ///< In a tile. A power of two, unless planes are whole
  std::size_t group_size = 1;
  std::size_t registers = 0;  ///< The most for an item
};

/// Each is a program of its own. Its value is the kernels' PASS.
enum class Pass { rows = 1, columns, lines, chained, whole };

struct FusedPlan {
  seam::FftShape shape;
  seam::FftShape box;  ///< The real array's. If smaller and no part, the kernel is a table.
  std::optional<PartOfMesh> part{};
  std::array<AxisPlan, 3>
      axes{};  ///< The first two are empty where a library transforms the planes
  PlaneScheme scheme = PlaneScheme::by_library;
  std::string library{};
  std::string name = "fused";  ///< What the solver reports
  std::size_t align = 1;       ///< Slots; see workloads/hartree/kernels/fused_layout.h
  std::size_t cluster = 1;     ///< The groups that share a whole plane
  std::size_t lag = 0;         ///< The planes from a chained kernel's leaders to their followers

  /// How far ahead the cache is asked: planes for their two transforms, and rows for the lines.
  std::array<std::size_t, 3> ahead{};
  bool takes_ptx = false;
  bool starts_early = false;

  [[nodiscard]] bool is_tabulated() const { return !part && box.mesh != shape.mesh; }

  /// Whether the Nyquist column lies apart, so that the rest fits in a dense array.
  [[nodiscard]] bool is_split() const {
    return !part && scheme != PlaneScheme::by_library && !shape.in_place() &&
           shape.mesh[0] % 2 == 0;
  }

  /// Whether it pays to ask the cache for what is soon to be read.
  [[nodiscard]] bool outgrows_cache() const {
    return takes_ptx && shape.spectrum_bytes() / shape.mesh[2] * box.mesh[2] > (32U << 20U);
  }

  /// The groups of a pass: for each plane, or for Pass::lines in all.
  [[nodiscard]] std::size_t groups(Pass pass) const;

  [[nodiscard]] std::size_t tile_bytes(Pass pass) const;

  /// The plan as a line of text, which differs between any two plans for one shape.
  [[nodiscard]] std::string describe() const;

  /// Whether every access to the array covers whole sectors of 32 bytes.
  [[nodiscard]] bool is_coalesced() const;
};

/// Nothing where the third axis has a prime factor above 13, or does not fit in local memory. A
/// `box` that is smaller than the mesh needs the same of all three axes.
std::optional<FusedPlan> plan_fused(const DeviceInfo& device, const seam::FftShape& shape,
                                    const seam::FftShape& box, const FusedSettings& settings = {});

}  // namespace crosskern::hartree
