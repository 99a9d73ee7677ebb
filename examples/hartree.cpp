// Solves for the potential of one plane wave, whose energy is known in closed form.
// Usage: example-hartree [DEVICE]

#include <cmath>
#include <crosskern/crosskern.hpp>
#include <iostream>
#include <numbers>
#include <vector>

int main(int argc, char** argv) try {
  using std::numbers::pi;
  constexpr std::size_t n = 16;
  constexpr double side = 10;  // Bohr

  crosskern::Context context{argc > 1 ? argv[1] : ""};
  crosskern::HartreeSolver<double> solver{
      context, {.cell = {{{side, 0, 0}, {0, side, 0}, {0, 0, side}}}, .mesh = {n, n, n}}};

  std::vector<double> density(solver.size());
  for (std::size_t i = 0; i < density.size(); ++i) {
    density[i] = std::cos(2 * pi * static_cast<double>(i % n) / n);
  }
  std::vector<double> potential(solver.size());
  const auto result = solver.solve(density, potential);

  const double exact = std::pow(side, 5) / (2 * pi);
  std::cout << context.device().name << ", " << solver.fft() << ": " << result.energy
            << " Ry (exact: " << exact << ")\n";
  return std::abs(result.energy / exact - 1) < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
