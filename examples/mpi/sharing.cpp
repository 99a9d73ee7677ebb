// What it costs to share one device. The work is the same for any number of ranks, so a time that
// grows with them is that cost. Usage: mpirun -n RANKS example-mpi-sharing DEVICE [SIZE]

#include <algorithm>
#include <charconv>
#include <cmath>
#include <crosskern/crosskern.hpp>
#include <crosskern/mpi.hpp>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <vector>

namespace {

using crosskern::Buffer;
using crosskern::Context;

constexpr std::size_t levels = 45;

double most(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

/// The ranks start together, and the slowest one's milliseconds count.
template <class Work>
double once(Work work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  return most(1e3 * (MPI_Wtime() - start));
}

constexpr std::size_t samples = 21;

template <class Work>
double median(Work work) {
  std::vector<double> times(samples);
  for (double& time : times) time = once(work);
  std::sort(times.begin(), times.end());
  return times[samples / 2];
}

void print(const std::string& what, double value, const char* unit = "ms") {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) return;
  std::cout << std::left << std::setw(52) << what << std::right << std::setw(10) << std::fixed
            << std::setprecision(3) << value << ' ' << unit << '\n';
}

Buffer<float> on_device(Context& context, const std::vector<float>& values) {
  Buffer<float> buffer{context, values.size()};
  context.queue().upload(values, buffer);
  return buffer;
}

/// The step on `rows` rows of `columns` columns, with the fields on the device.
double time_turbulence(Context& context, std::size_t columns, std::size_t rows) {
  constexpr float shear = 0.01F;
  std::vector<float> faces(levels);
  std::vector<float> centres(levels);
  for (std::size_t k = 0; k < levels; ++k) {
    faces[k] = 100 * static_cast<float>(k);
    centres[k] = faces[k] - 50;
  }
  const crosskern::TerrainMetrics metrics{{.nx = columns + 2,
                                           .ny = rows + 2,
                                           .spacing_x = 2000,
                                           .spacing_y = 2000,
                                           .centre_heights = centres,
                                           .face_heights = faces}};
  const std::size_t cells = levels * (columns + 2) * (rows + 2);
  std::vector<float> wind(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) wind[cell] = shear * centres[cell % levels];
  const auto u = on_device(context, wind);
  const auto v = on_device(context, std::vector<float>(cells));
  const auto theta = on_device(context, std::vector<float>(cells, 300));
  const auto ones = on_device(context, std::vector<float>(cells, 1));
  Buffer<float> horizontal{context, cells};
  Buffer<float> vertical{context, cells};
  Buffer<float> deformation{context, cells};

  crosskern::TurbulenceStep step{
      context, metrics.grid(), {.fill = 0, .moisture_level = 0}, {.density = ones}};
  const auto run = [&] {
    step.run({.u = u,
              .v = v,
              .potential_temperature = theta,
              .tke = ones,
              .horizontal_momentum = horizontal,
              .vertical_momentum = vertical,
              .vertical_deformation = deformation});
    context.queue().finish();
  };
  run();
  const double time = median(run);
  std::array<float, 1> probe{};
  context.queue().download(deformation, probe, 5 + levels * (columns + 3));
  if (!(std::abs(std::sqrt(probe[0]) / shear - 1) < 1e-5)) throw std::runtime_error{"wrong shear"};
  return time;
}

void time_hartree(Context& context, std::size_t n) {
  constexpr double pi = std::numbers::pi;
  const auto slab = crosskern::mpi::even_slab(MPI_COMM_WORLD, n);
  const crosskern::HartreeOptions options{.cell = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                          .mesh = {n, n, n}};
  std::optional<crosskern::mpi::HartreeSolver<float>> solver;
  print("Hartree: compile and plan",
        once([&] { solver.emplace(context, MPI_COMM_WORLD, options, slab); }));
  std::vector<float> wave(solver->size());
  for (std::size_t at = 0; at < wave.size(); ++at) {
    const std::size_t plane = slab.first + at / (n * n);
    wave[at] =
        static_cast<float>(std::cos(2 * pi * static_cast<double>(plane) / static_cast<double>(n)));
  }
  const auto density = on_device(context, wave);
  Buffer<float> potential{context, wave.size()};
  double energy = solver->solve(density, potential).energy;
  solver->reset_exchange();
  print("Hartree: solve", median([&] { energy = solver->solve(density, potential).energy; }));
  if (!(std::abs(2 * pi * energy - 1) < 1e-5)) throw std::runtime_error{"wrong Hartree energy"};

  const auto exchange = solver->exchange();
  print(exchange.staged ? "  exchange, staged (mean)" : "  exchange, direct (mean)",
        most(exchange.time.count() / samples));
  print("  waiting for other ranks (mean)", most(exchange.waiting.count() / samples));
  print("  sent by a rank", most(static_cast<double>(exchange.bytes_sent) / samples / 0x1p20),
        "MiB");
  print("  device memory of a rank, with its two arrays",
        most(static_cast<double>(context.counters().device_bytes) / 0x1p20), "MiB");

  context.set_timing(crosskern::Timing::device);
  context.reset_phases();
  solver->solve(density, potential);
  print("  the first rank's kernels, in one solve",
        context.phases().device[crosskern::Phase::execute].count());
  context.set_timing(crosskern::Timing::off);

  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) return;
  crosskern::HartreeSolver<float> plain{context, options};
  plain.solve(density, potential);
  print("Hartree: the solver without MPI", median([&] { plain.solve(density, potential); }));
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string_view text = argc > 2 ? argv[2] : "256";
  std::size_t size = 0;
  const auto* const end = std::from_chars(text.data(), text.data() + text.size(), size).ptr;
  if (argc < 2 || argc > 3 || end != text.data() + text.size() || size < 8 || size > 4096 ||
      2 * size < static_cast<std::size_t>(ranks)) {
    if (rank == 0) {
      std::cerr << "usage: example-mpi-sharing DEVICE [SIZE]\n"
                   "SIZE is from 8 to 4096, and at least half the number of ranks\n";
    }
    MPI_Finalize();
    return 2;
  }

  std::optional<Context> context;
  const double opening = once([&] { context.emplace(argv[1]); });
  if (rank == 0) {
    std::cout << ranks << " on " << context->device().id << ", " << context->device().name << '\n'
              << "Hartree on " << size << "^3 in single precision, turbulence on " << levels
              << " x " << 2 * size << " x " << 2 * size << '\n';
  }
  print("Open the device", opening);
  time_hartree(*context, size);
  print("Turbulence step, a share for each rank",
        time_turbulence(*context, 2 * size,
                        crosskern::mpi::even_slab(MPI_COMM_WORLD, 2 * size).count));
  print("Turbulence step, one column for each rank", time_turbulence(*context, 1, 1));
  MPI_Finalize();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  MPI_Abort(MPI_COMM_WORLD, 2);
  return 2;
}
