#pragma once
// What an FFT adapter module implements.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "backends/seam/backend.hpp"
#include "crosskern/hartree.hpp"

namespace crosskern::seam {

/// An unnormalised real 3-D transform pair. The spectrum has rows of N1 / 2 + 1 complex values.
/// A padded array is transformed in place, and a dense one out of place.
struct FftShape {
  Mesh mesh{};
  Layout layout = Layout::dense;
  bool is_double = false;
  bool tune = false;
  bool planes_only = false;  ///< Leaves the third axis alone

  [[nodiscard]] bool in_place() const { return layout == Layout::padded; }
  [[nodiscard]] std::size_t spectrum_row() const { return mesh[0] / 2 + 1; }
  [[nodiscard]] std::size_t real_row() const { return in_place() ? 2 * spectrum_row() : mesh[0]; }
  [[nodiscard]] std::size_t rows() const { return mesh[1] * mesh[2]; }
  [[nodiscard]] std::size_t value_bytes() const { return is_double ? 8 : 4; }
  [[nodiscard]] std::size_t real_bytes() const { return real_row() * rows() * value_bytes(); }
  [[nodiscard]] std::size_t spectrum_bytes() const {
    return 2 * spectrum_row() * rows() * value_bytes();
  }

  /// The first axis and those others that are longer than 1, which libraries handle badly.
  [[nodiscard]] std::vector<std::size_t> lengths() const {
    std::vector<std::size_t> kept{mesh[0]};
    if (mesh[1] > 1) kept.push_back(mesh[1]);
    if (mesh[2] > 1 && !planes_only) kept.push_back(mesh[2]);
    return kept;
  }

  /// How many transforms of those lengths lie one after another.
  [[nodiscard]] std::size_t batch() const { return planes_only ? mesh[2] : 1; }
};

/// What the runtime lends to a library. It outlives the plan.
class FftServices : public Interface {
 public:
  virtual Device& device() = 0;
  virtual Queue& queue() = 0;

  /// Pooled device memory; the pointer's value is its handle.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  /// Compiles through the program cache.
  virtual std::shared_ptr<Program> build(const std::string& name, const std::string& text) = 0;
};

/// Runs on the services' queue.
class FftPlan : public Interface {
 public:
  /// Out of place, `real` is left as it was.
  virtual void forward(Handle real, Handle spectrum) = 0;

  /// Destroys `spectrum`, which must be Hermitian.
  virtual void inverse(Handle spectrum, Handle real) = 0;
};

/// An unnormalised complex transform of one row in host memory, for the CPU backend's kernels to
/// call. Several threads may do so at once. Both arrays hold pairs of a real and an imaginary part
/// and start on a multiple of 64 bytes. They must differ, and `from` is destroyed.
class RowFft : public Interface {
 public:
  virtual void forward(void* from, void* to) const = 0;
  virtual void inverse(void* from, void* to) const = 0;
};

class FftLibrary : public Interface {
 public:
  [[nodiscard]] virtual std::string version() const = 0;

  /// Throws Unsupported, with the reason alone, for a shape that the library cannot do.
  virtual std::unique_ptr<FftPlan> plan(const FftShape& shape, FftServices& services) = 0;

  /// For the first axis of `shape`. Null unless the library works on the host.
  virtual std::unique_ptr<RowFft> plan_row(const FftShape& /*shape*/) { return nullptr; }
};

}  // namespace crosskern::seam
