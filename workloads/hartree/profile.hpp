#pragma once
// What a density's sums over planes tell: whether it suits the boundary, and its dipole.

#include <optional>
#include <string>
#include <vector>

#include "crosskern/hartree.hpp"
#include "workloads/hartree/vacuum.hpp"

namespace crosskern::hartree {

/// Sums of the density's values, with one entry for each mesh plane. Its axes are the caller's.
struct Profile {
  /// All zero. It has the sums across `axis`, and across all axes if `options` recentre.
  explicit Profile(const HartreeOptions& options);

  /// Of a box that is not recentred, which needs no planes.
  Profile(double magnitudes, double of_faces) : gross{{{}, {}, {magnitudes}}}, on_faces{of_faces} {}

  void clear();

  /// The sum of all magnitudes.
  [[nodiscard]] double magnitudes() const { return total(gross.at(axis)); }

  std::size_t axis = 2;     ///< The third. Any axis serves an isolated box, which takes the slowest
  std::vector<double> net;  ///< Across `axis`
  std::array<PlaneSums, 3> gross;  ///< Across each axis
  double on_faces = 0;             ///< The magnitudes on all six faces of the box
};

/// Where a slab's or an isolated system's box is taken to begin.
Mesh corner_for(const Profile& profile, const HartreeOptions& options);

/// A warning, if the charge lies where the options need empty space.
std::optional<std::string> misfit(const Profile& profile, const HartreeOptions& options,
                                  const Mesh& corner);

/// A potential that rises evenly from plane to plane, and cancels the field of a slab's images.
class DipoleCorrection {
 public:
  /// Throws InputError for a density with a net charge.
  DipoleCorrection(const Profile& profile, const HartreeOptions& options);

  [[nodiscard]] std::size_t first_plane() const { return first_; }  ///< After the jump
  [[nodiscard]] double step() const { return step_; }               ///< In Ry

  /// Adds the dipole, its energy and its stress to a periodic solve's result.
  void add_to(HartreeResult& result) const;

 private:
  std::size_t first_;
  Dipole dipole_;
  double step_;
  double energy_;
  Matrix3 stress_{};
};

}  // namespace crosskern::hartree
