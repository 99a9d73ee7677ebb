#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "crosskern/array.hpp"
#include "crosskern/context.hpp"
#include "crosskern/export.hpp"

namespace crosskern {

using Matrix3 = std::array<std::array<double, 3>, 3>;

/// Points along each cell vector. The first axis runs fastest in memory.
using Mesh = std::array<std::size_t, 3>;

enum class Layout {
  dense,   ///< Rows of N1 values, as Fortran and NumPy hold them
  padded,  ///< Rows of 2 (N1 / 2) + 2 values, which are solved in place with no work array
};

struct HartreeOptions {
  Matrix3 cell{};  ///< One cell vector in each row, in Bohr; any shape, either handedness
  Mesh mesh{};
  Layout layout = Layout::dense;
  std::string fft = "auto";  ///< Or "cufft", "vkfft", "clfft" or "fftw"
  bool tune = false;  ///< Spend seconds planning, for faster solves. Only FFTW makes use of it
};

struct HartreeResult {
  double charge = 0;  ///< Electrons
  double energy = 0;  ///< Ry
  Matrix3 stress{};   ///< Ry/Bohr^3, at fixed density values, as SIESTA defines it
};

/// The periodic Poisson solver of SIESTA (POISON), for `float` or `double`.
template <class Real>
class CROSSKERN_API HartreeSolver {
 public:
  /// Throws InputError for a singular cell or an empty mesh, and Unsupported where the device or
  /// the FFT library cannot take the mesh or the precision.
  HartreeSolver(Context& context, const HartreeOptions& options);
  HartreeSolver(HartreeSolver&&) noexcept;
  HartreeSolver& operator=(HartreeSolver&&) noexcept;
  ~HartreeSolver();

  /// Turns a density in electrons/Bohr^3 into its potential in Ry, and waits for it. The two may be
  /// the same array. Throws InputError for a wrong size or a density that is not finite; in that
  /// case a dense host potential is left as it was.
  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// Compiles, plans and allocates nothing. Throws InputError for a singular cell.
  void set_cell(const Matrix3& cell);

  /// The number of values in a density or a potential, padding included.
  [[nodiscard]] std::size_t size() const;

  /// The FFT library in use.
  [[nodiscard]] const std::string& fft() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

extern template class HartreeSolver<float>;
extern template class HartreeSolver<double>;

}  // namespace crosskern
