#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "crosskern/array.hpp"
#include "crosskern/context.hpp"
#include "crosskern/export.hpp"

namespace crosskern {

using Matrix3 = std::array<std::array<double, 3>, 3>;

/// Points along each cell vector.
using Mesh = std::array<std::size_t, 3>;

/// The order of an array's indices, as C and NumPy write them: the last runs fastest in memory.
/// The letters x, y and z stand for the first, second and third cell vectors.
enum class AxisOrder {
  zyx,  ///< The shape (N3, N2, N1), which is Fortran's (N1, N2, N3), as in SIESTA
  xyz,  ///< The shape (N1, N2, N3), as in PySCF and ASE
};

/// A row runs along the fastest axis. Under AxisOrder::xyz, read N3 for N1 here.
enum class Layout {
  dense,   ///< Rows of N1 values, as Fortran and NumPy hold them
  padded,  ///< Rows of 2 (N1 / 2) + 2 values, which every path solves with no work array
};

enum class Boundary {
  periodic,  ///< Along all three cell vectors, with a uniform background against any net charge
  slab,      ///< Along the first two. The third is normal to them, and crosses a vacuum
  isolated,  ///< The box is alone in empty space. Its set-up takes 20 times its size or more
};

struct HartreeOptions {
  Matrix3 cell{};  ///< One cell vector in each row, in Bohr; any shape, either handedness
  Mesh mesh{};
  Layout layout = Layout::dense;
  std::string fft = "auto";  ///< Or "fused", "fused-same", "cufft", "vkfft", "clfft" or "fftw"
  bool tune = false;         ///< Spend seconds on finding the quickest path, once for each mesh
  Boundary boundary = Boundary::periodic;

  /// Whether to drop the waves outside the mesh's sphere, as SIESTA does. Unless stated, they are
  /// dropped only where the mesh's steps are within 1.5 times of each other, as SIESTA's are.
  std::optional<bool> cutoff{};

  bool dipole_correction = false;  ///< For a neutral, periodic slab in the first two vectors' plane
  bool recentre = false;  ///< Join an isolated molecule that wraps round the faces of its box

  /// Of the density and the potential. All other options, and the result, count axes by the cell's
  /// vectors in either order.
  AxisOrder axis_order = AxisOrder::zyx;
};

/// What the dipole correction found.
struct Dipole {
  double moment = 0;  ///< Electrons times Bohr, along the slab's normal on the third vector's side
  double jump = 0;    ///< Where the potential jumps, as a fraction of the third vector
};

struct HartreeResult {
  double charge = 0;  ///< Electrons
  double energy = 0;  ///< Ry

  /// Ry/Bohr^3, at fixed density values, as SIESTA defines it. Only a periodic boundary has one.
  std::optional<Matrix3> stress{};
  std::optional<Dipole> dipole{};
  std::vector<std::string> warnings{};  ///< Where the density does not suit the options
  bool cutoff = false;                  ///< Whether the waves outside the sphere were dropped

  /// The mesh point at which the box was taken to begin, so that its faces lay in the vacuum. It is
  /// zero except for a slab or a recentred molecule. The potential lies as the density did.
  Mesh corner{};
};

/// A Poisson solver for `float` or `double`. With `cutoff = true` it is SIESTA's (POISON).
template <class Real>
class CROSSKERN_API HartreeSolver {
 public:
  /// Throws InputError for a singular cell, an empty mesh or options that conflict, and Unsupported
  /// where the device or the FFT library cannot take the mesh or the precision.
  HartreeSolver(Context& context, const HartreeOptions& options);
  HartreeSolver(HartreeSolver&&) noexcept;
  HartreeSolver& operator=(HartreeSolver&&) noexcept;
  ~HartreeSolver();

  /// Turns a density in electrons/Bohr^3 into its potential in Ry, and waits for it. The two may be
  /// the same array. Throws InputError for a wrong size, a density that is not finite, or a net
  /// charge under the dipole correction; a dense host potential is then left as it was.
  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// Compiles, plans and allocates nothing, unless the new shape changes what an unstated `cutoff`
  /// comes to. An isolated box is set up anew, as by the constructor.
  /// Throws as the constructor does, and then keeps the old cell.
  void set_cell(const Matrix3& cell);

  /// The number of values in a density or a potential, padding included.
  [[nodiscard]] std::size_t size() const;

  /// The path in use: "fused", "fused-same" or the FFT library's name.
  [[nodiscard]] const std::string& fft() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

extern template class HartreeSolver<float>;
extern template class HartreeSolver<double>;

}  // namespace crosskern
