#pragma once
// The Hartree solver's definition, written out with no FFT and none of the library's code.

#include <array>
#include <cstddef>
#include <vector>

#include "crosskern/hartree.hpp"

namespace crosskern::test {

using Field = std::vector<double>;  ///< Dense, first axis fastest
using Index3 = std::array<long, 3>;

struct Solution {
  HartreeResult result;
  Field potential;
  double charge_scale = 0;  ///< The integral of the density's magnitude
};

inline std::size_t points(const Mesh& mesh) { return mesh[0] * mesh[1] * mesh[2]; }
Index3 coordinates(const Mesh& mesh, std::size_t index);

double volume(const Matrix3& cell);

/// The square of the cutoff sphere's radius, by exhaustive search.
double cutoff_squared(const Matrix3& cell, const Mesh& mesh);

/// Sums over the full spectrum, in `long double`.
Solution direct_solution(const Matrix3& cell, const Mesh& mesh, const Field& density);

/// The same for any boundary, with the cutoff unless that is off. It makes no dipole correction.
Solution direct_solution(const HartreeOptions& options, const Field& density);

/// cos(G.r + phase), with G = m1 b1 + m2 b2 + m3 b3.
struct Wave {
  Index3 m;
  double amplitude = 1;
  double phase = 0;
};

Field density_of(const Mesh& mesh, const std::vector<Wave>& waves);

/// The closed form, for distinct waves that are inside the sphere and on no Nyquist plane.
Solution solution_of(const Matrix3& cell, const Mesh& mesh, const std::vector<Wave>& waves);

}  // namespace crosskern::test
