#include "tests/stress/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include "crosskern/crosskern.hpp"
#include "runtime/libraries.hpp"
#include "tests/layer/kernels.hpp"

namespace crosskern::test {
namespace {

using std::numbers::pi;

/// A NaN counts as an error of 1.
double worse(double so_far, double found, double exact, double scale) {
  const double error = std::abs(found - exact) / scale;
  return std::max(so_far, std::isnan(error) ? 1 : error);
}

constexpr Mesh mesh{8, 8, 8};

Matrix3 box(double length, double depth) { return {{{length, 0, 0}, {0, 10, 0}, {0, 0, depth}}}; }

std::vector<float> wave() {
  std::vector<float> values(mesh[0] * mesh[1] * mesh[2]);
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[at] = static_cast<float>(std::cos(2 * pi * static_cast<double>(at % 8) / 8));
  }
  return values;
}

/// The wave fills 8 planes of the 16 in the doubled cell, where the interaction ends at 8 Bohr.
double slab_kernel(int plane) {
  constexpr double along = 2 * pi / 10;
  double sum = 0;
  for (int m = -7; m <= 8; ++m) {
    const double across = 2 * pi * m / 16;
    const double kernel = 8 * pi / (along * along + across * across) *
                          (1 - std::exp(-8 * along) * std::cos(8 * across));
    for (int source = 0; source < 8; ++source) sum += kernel * std::cos(across * (plane - source));
  }
  return sum / 16;
}

/// `kernel` gives the potential over the density, for each plane.
double wave_error(HartreeSolver<float>& solver, const std::function<double(int)>& kernel) {
  const auto density = wave();
  std::vector<float> potential(density.size());
  solver.solve(density, potential);
  double error = 0;
  for (std::size_t at = 0; at < density.size(); ++at) {
    const double gain = kernel(static_cast<int>(at / 64));
    error = worse(error, potential[at], gain * density[at], gain);
  }
  return error;
}

constexpr std::size_t nz = 8;
constexpr std::size_t nx = 6;
constexpr std::size_t ny = 8;
constexpr std::size_t cells = nz * nx * ny;

/// Over the cells that are clear of every boundary.
double inner_error(const std::vector<float>& field, double exact) {
  double error = 0;
  for (std::size_t j = 1; j + 1 < ny; ++j) {
    for (std::size_t i = 1; i + 1 < nx; ++i) {
      for (std::size_t k = 2; k + 2 < nz; ++k) {
        error = worse(error, field[k + nz * (i + nx * j)], exact, exact);
      }
    }
  }
  return error;
}

}  // namespace

Job kernel_job() {
  return {"kernel", [](Context& context) -> Call {
            const auto kernel = Program{context, sample_source()}.kernel("accumulate");
            return [&context, kernel, side = Queue{context}]() mutable {
              constexpr std::size_t count = 2000;
              const auto terms = ramp(count);
              std::vector<float> sums(count, 1);
              PinnedBuffer<float> pinned{context, count};
              std::ranges::copy(terms, pinned.begin());
              Buffer<float> term{context, count};
              Buffer<float> sum{context, count};
              Buffer<float> copy{context, count};
              auto& queue = context.queue();
              side.upload_async(pinned, term);
              queue.upload(sums, sum);
              queue.wait_for(side.record());
              accumulate(queue, kernel, sum.view(), term.view(), 2);
              queue.copy(sum, copy);
              queue.record().wait();
              side.download(copy, sums);
              double error = 0;
              for (std::size_t at = 0; at < count; ++at) {
                error = worse(error, sums[at], 1 + 2 * terms[at], 1);
              }
              return error;
            };
          }};
}

Job hartree_job(const std::string& fft) {
  return {
      "hartree " + fft, [fft](Context& context) -> Call {
        const auto solver = std::make_shared<HartreeSolver<float>>(
            context, HartreeOptions{.cell = box(10, 10), .mesh = mesh, .fft = fft, .cutoff = true});
        return [solver, length = 10.0]() mutable {
          const double error = wave_error(*solver, [&](int) { return 2 * length * length / pi; });
          const double next = length == 10 ? 40 : 10;
          solver->set_cell(box(next, 10));
          length = next;
          return error;
        };
      }};
}

Job slab_job() {
  return {"slab", [](Context& context) -> Call {
            const auto solver = std::make_shared<HartreeSolver<float>>(
                context,
                HartreeOptions{
                    .cell = box(10, 8), .mesh = mesh, .boundary = Boundary::slab, .cutoff = false});
            return [solver] { return wave_error(*solver, slab_kernel); };
          }};
}

Job mxdefm_job() {
  return {"mxdefm", [](Context& context) -> Call {
            const std::vector<float> inverse_spacing(nx * ny, 1.F / 2000);
            const auto mxdefm = std::make_shared<Mxdefm>(
                context,
                TurbulenceGrid{.nz = nz, .nx = nx, .ny = ny, .inverse_spacing_x = inverse_spacing},
                MixingSettings{.horizontal_constant = 0.25F});
            return [mxdefm] {
              const std::vector<float> deformation(cells, 1e-4F);
              const std::vector<float> density(cells, 1.2F);
              std::vector<float> mixing(cells);
              mxdefm->run({.horizontal_deformation = deformation,
                           .density = density,
                           .horizontal_momentum = mixing});
              return inner_error(mixing, 1.2 * 500 * 500 * 0.01);
            };
          }};
}

Job step_job(bool in_background, const std::function<void()>& meanwhile) {
  return {in_background ? "background step" : "step",
          [in_background, meanwhile](Context& context) -> Call {
            const auto faces = ramp(nz, 0, 100);
            const auto centres = ramp(nz, -50, 100);
            const TerrainMetrics metrics{{.nx = nx,
                                          .ny = ny,
                                          .spacing_x = 2000,
                                          .spacing_y = 2000,
                                          .centre_heights = centres,
                                          .face_heights = faces}};
            const std::vector<float> density(cells, 1.2F);
            const auto step = std::make_shared<TurbulenceStep>(
                context, metrics.grid(),
                MixingSettings{.fill = 0, .moisture_level = 0, .slab_rows = 2},
                BaseState{.density = density});
            return [step, centres, in_background, meanwhile] {
              std::vector<float> u(cells);
              for (std::size_t at = 0; at < cells; ++at) u[at] = 0.01F * centres[at % nz];
              const std::vector<float> v(cells);
              const std::vector<float> theta(cells, 300);
              const std::vector<float> tke(cells, 0.5F);
              std::vector<float> deformation(cells);
              const StepFields fields{.u = u,
                                      .v = v,
                                      .potential_temperature = theta,
                                      .tke = tke,
                                      .vertical_deformation = deformation};
              in_background ? step->start(fields) : step->run(fields);
              meanwhile();
              step->wait();
              return inner_error(deformation, 1e-4);
            };
          }};
}

std::vector<Job> jobs_for(const DeviceInfo& device) {
  const auto libraries = detail::fft_libraries(device.backend);
  const auto library = std::ranges::find(libraries, "", &detail::FftLibraryInfo::reason);
  const std::string fft = library == libraries.end() ? "auto" : library->name;
  std::vector jobs{kernel_job(),    hartree_job(fft), slab_job(), mxdefm_job(),
                   step_job(false), step_job(true),   c_job()};
  if (device.dialect != Dialect::host) jobs.push_back(hartree_job("fused"));
  return jobs;
}

}  // namespace crosskern::test
