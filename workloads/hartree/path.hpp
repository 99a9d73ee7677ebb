#pragma once
// One way from a density on the device to its potential there.

#include <cstddef>
#include <string>

#include "workloads/hartree/problem.hpp"

namespace crosskern::hartree {

/// A range of planes across the third axis.
struct Planes {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Sums of a density's absolute values.
struct Magnitudes {
  double all = 0;
  double on_faces = 0;
};

/// A solve is `forward`, `reduce` and `inverse`, each on the context's queue. A padded array is its
/// own spectrum.
template <class Real>
class Path {
 public:
  Path() = default;
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;
  virtual ~Path() = default;

  /// "fused", "fused-same" or the library's name.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Whether the two transforms take the planes in parts that begin at even planes, and a padded
  /// density that is not the spectrum. Otherwise they take all planes at once.
  [[nodiscard]] virtual bool takes_parts() const = 0;

  /// Whether a dense array needs another for its spectrum. Otherwise the potential serves.
  [[nodiscard]] virtual bool needs_work_array() const { return true; }

  /// The problem has the same mesh, layout and kind of physics as before.
  virtual void set_cell(const Problem& problem) = 0;

  /// The density and the potential start at the first of the planes; the spectrum is always whole.
  virtual void forward(BufferView<const Real> density, BufferView<Real> spectrum,
                       Planes planes) = 0;
  virtual void reduce(BufferView<Real> spectrum) = 0;
  virtual void inverse(BufferView<Real> spectrum, BufferView<Real> potential, Planes planes) = 0;

  /// Waits for the last `reduce`, and reads its sums.
  virtual HartreeResult result() = 0;

  /// Null, unless the path sums these too. Each `result` then renews them.
  [[nodiscard]] virtual const Magnitudes* magnitudes() const { return nullptr; }
};

}  // namespace crosskern::hartree
