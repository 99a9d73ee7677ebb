#pragma once
// One interface to the solver in either precision and layout, and the comparison of its results.

#include <gtest/gtest.h>

#include <optional>
#include <variant>
#include <vector>

#include "tests/support/random.hpp"
#include "tests/workloads/guarded_array.hpp"
#include "tests/workloads/hartree_reference.hpp"

namespace crosskern::test {

enum class Precision { binary32, binary64 };

std::ostream& operator<<(std::ostream& out, Precision precision);

/// Those that the device has, the widest first.
std::vector<Precision> precisions(const DeviceInfo& device);

/// Of an error, relative to the largest value.
inline double bound(Precision precision) { return precision == Precision::binary64 ? 1e-12 : 1e-5; }

/// Several tests share this mesh, since a new one can take a library seconds to plan. In both cells
/// the sphere reaches through Nyquist planes.
inline constexpr Mesh small_mesh{12, 12, 16};
inline constexpr Matrix3 hexagonal_cell{{{5, 0, 0}, {-2.5, 4.330127018922193, 0}, {0, 0, 5}}};
inline constexpr Matrix3 triclinic_cell{{{0.3, 4.1, 3.9}, {4.2, -0.2, 4}, {5.2, 5.5, 0.4}}};

/// Its steps are near 0.4 Bohr on every axis, so that the sphere keeps a good part of the slots.
Matrix3 random_cell(Random& random, const Mesh& mesh, double skew);

/// Without those that compile at each launch, as PoCL does. They spend ten seconds on a new mesh.
std::vector<DeviceInfo> quick_devices();

struct Placement {
  Place density = Place::host;
  std::optional<Place> potential = Place::host;  ///< Nothing: the density's own array
};

/// Unless the options state otherwise, it has SIESTA's cutoff on every mesh.
class AnySolver {
 public:
  AnySolver(Context& context, const HartreeOptions& options, Precision precision);

  /// Starts with NaN in the potential and the padding, and checks that a separate density stays.
  Solution solve(const Field& density, const Placement& placement = {});

  void set_cell(const Matrix3& cell);
  [[nodiscard]] std::string fft() const;

 private:
  Context context_;
  HartreeOptions options_;
  std::variant<HartreeSolver<float>, HartreeSolver<double>> solver_;
};

/// One solve between dense host arrays, with `options` exactly as they are.
Solution solve_once(Context& context, const HartreeOptions& options, Precision precision,
                    const Field& density);

/// Succeeds if no value is further off than `limit` times `scale`, which is by default the largest
/// expected magnitude. NaN fails.
testing::AssertionResult near(const Field& actual, const Field& expected, double limit,
                              std::optional<double> scale = {});

/// Compares the charge, the energy, the stress and the potential.
testing::AssertionResult matches(const Solution& actual, const Solution& expected, double limit);

/// Empty for no matrix.
Field flatten(const std::optional<Matrix3>& matrix);

}  // namespace crosskern::test
