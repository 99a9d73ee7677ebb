#include "tests/workloads/hartree_reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <numeric>

namespace crosskern::test {
namespace {

using Wide = long double;
using Vector = std::array<Wide, 3>;
using Basis = std::array<Vector, 3>;
using Spectrum = std::vector<std::complex<Wide>>;

constexpr Wide pi = std::numbers::pi_v<Wide>;

Vector widen(const std::array<double, 3>& v) { return {v[0], v[1], v[2]}; }
Wide dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
Wide determinant(const Matrix3& cell) {
  return dot(widen(cell[0]), cross(widen(cell[1]), widen(cell[2])));
}

Basis reciprocal(const Matrix3& cell) {
  Basis basis;
  for (std::size_t i = 0; i < 3; ++i) {
    basis[i] = cross(widen(cell[(i + 1) % 3]), widen(cell[(i + 2) % 3]));
    for (auto& component : basis[i]) component *= 2 * pi / determinant(cell);
  }
  return basis;
}

Vector combine(const Basis& basis, const Index3& m) {
  Vector sum{};
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t c = 0; c < 3; ++c) sum[c] += static_cast<Wide>(m[i]) * basis[i][c];
  }
  return sum;
}

/// The sum over each axis in turn, term by term.
Spectrum transform(Spectrum values, const Mesh& mesh, Wide sign) {
  const Mesh strides{1, mesh[0], mesh[0] * mesh[1]};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t length = mesh[axis];
    Spectrum roots(length);
    for (std::size_t j = 0; j < length; ++j) roots[j] = std::polar(1.L, sign * 2 * pi * j / length);
    Spectrum sums(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      const auto k = static_cast<std::size_t>(coordinates(mesh, at)[axis]);
      const auto* const line = &values[at - k * strides[axis]];
      for (std::size_t j = 0; j < length; ++j) {
        sums[at] += line[j * strides[axis]] * roots[j * k % length];
      }
    }
    values = std::move(sums);
  }
  return values;
}

/// The energy and the stress, as sums over slots.
class Sums {
 public:
  /// `weight` is K |c|^2.
  void add(const Vector& g, Wide weight) {
    total_ += weight;
    for (std::size_t i = 0; i < 9; ++i) tensor_[i] += weight * g[i / 3] * g[i % 3] / dot(g, g);
  }

  [[nodiscard]] Solution finish(const Matrix3& cell, const Field& density, Field potential) const {
    Wide sum = 0;
    Wide magnitude = 0;
    for (const double value : density) {
      sum += value;
      magnitude += std::abs(value);
    }
    const Wide voxel = volume(cell) / static_cast<Wide>(density.size());
    Matrix3 stress{};
    for (std::size_t i = 0; i < 9; ++i) {
      stress[i / 3][i % 3] = static_cast<double>(tensor_[i] + (i % 4 == 0 ? total_ / 2 : 0));
    }
    const HartreeResult result{.charge = static_cast<double>(sum * voxel),
                               .energy = static_cast<double>(total_ * volume(cell) / 2),
                               .stress = stress};
    return {result, std::move(potential), static_cast<double>(magnitude * voxel)};
  }

 private:
  Wide total_ = 0;
  std::array<Wide, 9> tensor_{};
};

/// The Coulomb kernel as a function of G, which may be zero.
using Coulomb = std::function<Wide(const Vector&)>;

Solution periodic_sum(const HartreeOptions& options, const Field& density, const Coulomb& coulomb) {
  const auto& mesh = options.mesh;
  const auto basis = reciprocal(options.cell);
  const double cutoff =
      options.cutoff.value_or(true) ? cutoff_squared(options.cell, mesh) : HUGE_VAL;
  auto spectrum = transform({density.begin(), density.end()}, mesh, -1);
  Sums sums;
  for (std::size_t at = 0; at < spectrum.size(); ++at) {
    auto m = coordinates(mesh, at);
    for (std::size_t i = 0; i < 3; ++i) {
      if (const auto length = static_cast<long>(mesh[i]); m[i] > length / 2) m[i] -= length;
    }
    const auto g = combine(basis, m);
    const Wide kernel = dot(g, g) < cutoff ? coulomb(g) : 0;
    const auto coefficient = spectrum[at] / static_cast<Wide>(spectrum.size());
    if (kernel != 0) sums.add(g, kernel * std::norm(coefficient));
    spectrum[at] = kernel * coefficient;
  }
  Field potential;
  for (const auto& value : transform(std::move(spectrum), mesh, 1)) {
    potential.push_back(static_cast<double>(value.real()));
  }
  auto solution = sums.finish(options.cell, density, std::move(potential));
  if (options.boundary != Boundary::periodic) solution.result.stress.reset();
  return solution;
}

/// Doubles the third vector with zeros, and rolls nothing.
Solution slab_sum(HartreeOptions options, Field density) {
  const std::size_t count = density.size();
  density.resize(2 * count);
  options.mesh[2] *= 2;
  for (double& component : options.cell[2]) component *= 2;
  const auto across = widen(options.cell[2]);
  const Wide height = std::sqrt(dot(across, across));
  auto solution = periodic_sum(options, density, [&](const Vector& g) {
    if (dot(g, g) == 0) return -pi * height * height;
    const Wide along = dot(g, across) / height;
    const Wide flat = std::sqrt(dot(cross(g, across), cross(g, across))) / height;
    return 8 * pi / dot(g, g) * (1 - std::exp(-flat * height / 2) * std::cos(along * height / 2));
  });
  solution.potential.resize(count);
  return solution;
}

/// Pads as the manual says: to the next length made of 2, 3, 5 and 7, and even on the first axis.
Solution isolated_sum(const HartreeOptions& box, const Field& density) {
  const Basis edges{widen(box.cell[0]), widen(box.cell[1]), widen(box.cell[2])};
  Wide radius = 0;
  for (const Index3 corner : {Index3{1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}}) {
    radius = std::max(radius, std::sqrt(dot(combine(edges, corner), combine(edges, corner))));
  }
  auto wide = box;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto b = reciprocal(box.cell)[i];
    const Wide least = box.mesh[i] * (1 + radius * std::sqrt(dot(b, b)) / (2 * pi));
    constexpr std::size_t smooth = 1024UL * 729 * 625 * 343;
    auto& length = wide.mesh[i];
    while (length < least || smooth % length != 0 || (i == 0 && length % 2 != 0)) ++length;
    for (auto& x : wide.cell[i])
      x *= static_cast<double>(length) / static_cast<double>(box.mesh[i]);
  }
  const auto place = [&](std::size_t at) {
    const auto j = coordinates(box.mesh, at);
    return j[0] + wide.mesh[0] * (j[1] + wide.mesh[1] * j[2]);
  };
  Field padded(points(wide.mesh));
  for (std::size_t at = 0; at < density.size(); ++at) padded[place(at)] = density[at];
  auto solution = periodic_sum(wide, padded, [&](const Vector& g) {
    if (dot(g, g) == 0) return 4 * pi * radius * radius;
    return 8 * pi / dot(g, g) * (1 - std::cos(std::sqrt(dot(g, g)) * radius));
  });
  Field potential(density.size());
  for (std::size_t at = 0; at < density.size(); ++at) potential[at] = solution.potential[place(at)];
  solution.potential = potential;
  return solution;
}

}  // namespace

Index3 coordinates(const Mesh& mesh, std::size_t index) {
  return {static_cast<long>(index % mesh[0]), static_cast<long>(index / mesh[0] % mesh[1]),
          static_cast<long>(index / mesh[0] / mesh[1])};
}

double volume(const Matrix3& cell) { return static_cast<double>(std::abs(determinant(cell))); }

double cutoff_squared(const Matrix3& cell, const Mesh& mesh) {
  auto lattice = reciprocal(cell);
  Wide shortest = HUGE_VALL;
  for (std::size_t i = 0; i < 3; ++i) {
    for (auto& component : lattice[i]) component *= static_cast<Wide>(mesh[i]);
    shortest = std::min(shortest, dot(lattice[i], lattice[i]));
  }
  // A vector v has the coefficients v.a / (2 pi N), which bounds those of any shorter one.
  const auto reach = [&](std::size_t i) {
    return std::lround(std::sqrt(shortest * dot(widen(cell[i]), widen(cell[i]))) /
                       (2 * pi * static_cast<Wide>(mesh[i])));
  };
  for (long i = 0; i <= reach(0); ++i) {
    for (long j = -reach(1); j <= reach(1); ++j) {
      if (i == 0 && j == 0) continue;
      const auto along = dot(combine(lattice, {i, j, 0}), lattice[2]) / dot(lattice[2], lattice[2]);
      const auto nearest = combine(lattice, {i, j, -std::lround(along)});
      shortest = std::min(shortest, dot(nearest, nearest));
    }
  }
  return static_cast<double>(shortest / 4 - 1e-8L);
}

Solution direct_solution(const Matrix3& cell, const Mesh& mesh, const Field& density) {
  return direct_solution({.cell = cell, .mesh = mesh}, density);
}

Solution direct_solution(const HartreeOptions& options, const Field& density) {
  if (options.boundary == Boundary::slab) return slab_sum(options, density);
  if (options.boundary == Boundary::isolated) return isolated_sum(options, density);
  return periodic_sum(options, density,
                      [](const Vector& g) { return dot(g, g) > 1e-15L ? 8 * pi / dot(g, g) : 0; });
}

Field density_of(const Mesh& mesh, const std::vector<Wave>& waves) {
  // The angle is a whole number of steps, so that it loses nothing on a large mesh.
  const auto steps = static_cast<long>(std::lcm(std::lcm(mesh[0], mesh[1]), mesh[2]));
  if (steps <= 0) return {};
  Field density(points(mesh));
  for (const auto& wave : waves) {
    Field table;
    for (long i = 0; i < steps; ++i) {
      table.push_back(static_cast<double>(std::cos(2 * pi * i / steps + wave.phase)));
    }
    const auto step = [&](std::size_t i) {
      return (wave.m[i] * (steps / static_cast<long>(mesh[i])) % steps + steps) % steps;
    };
    const long along = step(0);
    for (std::size_t row = 0; row < density.size(); row += mesh[0]) {
      const auto j = coordinates(mesh, row);
      long angle = j[1] * step(1) + j[2] * step(2);
      for (std::size_t i = 0; i < mesh[0]; ++i, angle += along) {
        density[row + i] += wave.amplitude * table[angle % steps];
      }
    }
  }
  return density;
}

Solution solution_of(const Matrix3& cell, const Mesh& mesh, const std::vector<Wave>& waves) {
  Sums sums;
  auto scaled = waves;
  for (auto& wave : scaled) {
    const auto g = combine(reciprocal(cell), wave.m);
    const Wide kernel = 8 * pi / dot(g, g);
    sums.add(g, kernel * wave.amplitude * wave.amplitude / 2);
    wave.amplitude *= static_cast<double>(kernel);
  }
  return sums.finish(cell, density_of(mesh, waves), density_of(mesh, scaled));
}

}  // namespace crosskern::test
