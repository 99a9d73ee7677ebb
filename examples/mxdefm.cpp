// Computes horizontal mixing coefficients over a few time steps, with the density kept on the
// device. Usage: example-mxdefm [DEVICE]

#include <cmath>
#include <crosskern/crosskern.hpp>
#include <iostream>
#include <vector>

int main(int argc, char** argv) try {
  constexpr std::size_t nz = 40;
  constexpr std::size_t nx = 30;
  constexpr std::size_t ny = 20;
  constexpr std::size_t cells = nz * nx * ny;
  constexpr std::size_t probe = 5 + nz * (7 + nx * 9);
  constexpr float spacing = 2000;  // m
  constexpr float smagorinsky = 0.25F;
  constexpr float air = 1.2F;  // kg/m^3

  crosskern::Context context{argc > 1 ? argv[1] : ""};
  const std::vector<float> inverse_spacing(nx * ny, 1 / spacing);
  crosskern::Mxdefm mxdefm{context,
                           {.nz = nz, .nx = nx, .ny = ny, .inverse_spacing_x = inverse_spacing},
                           {.horizontal_constant = smagorinsky}};

  crosskern::Buffer<float> density{context, cells};
  context.queue().upload(std::vector<float>(cells, air), density);

  std::vector<float> mixing(cells);
  for (const float strain : {0.01F, 0.02F, 0.03F}) {  // 1/s, enough to rise above the floor
    const std::vector<float> deformation(cells, strain * strain);
    mxdefm.run(
        {.horizontal_deformation = deformation, .density = density, .horizontal_momentum = mixing});

    const float exact = air * std::pow(smagorinsky * spacing, 2.F) * strain;
    std::cout << mixing[probe] << " kg/(m s) (exact: " << exact << ")\n";
    if (!(std::abs(mixing[probe] / exact - 1) < 1e-5)) return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
