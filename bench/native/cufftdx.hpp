#pragma once
// The fastest Hartree solve that we can write on a vendor's library: cuFFTDx's transforms, fused
// and pruned in five kernels. It takes a cube, and forms neither the energy nor the stress.

#include <cstddef>
#include <span>
#include <string>

#include "backends/seam/backend.hpp"
#include "bench/native/driver.hpp"

namespace crosskern::native {

struct DxProblem {
  void* array;  ///< Dense, on the device, and solved in place
  std::size_t length;
  bool is_double;

  /// An isolated box's factors at frequencies from 0 to `length`, with the third axis fastest. If
  /// there are none, the cube is periodic, and its factor is 1 / m^2 within the cutoff sphere.
  std::span<const double> factors{};
};

struct DxSolve {
  Run run;             ///< Waits
  std::size_t bytes;   ///< The device memory that it holds
  std::string shapes;  ///< What tuning chose
};

class DxBaselines : public seam::Interface {
 public:
  /// Times each kernel's shapes, which overwrites the array. `queue` is a `CUstream`.
  virtual DxSolve solve(void* queue, const DxProblem& problem) = 0;
};

}  // namespace crosskern::native
