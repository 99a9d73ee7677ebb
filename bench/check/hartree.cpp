// The Hartree solver against SIESTA's results, and against closed forms where SIESTA has none.
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "bench/check/items.hpp"
#include "formats/input_file.hpp"
#include "runtime/modules.hpp"
#include "workloads/hartree/benchmark/data.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::check {
namespace {

using std::numbers::pi;

/// A problem with its right result.
struct Known {
  HartreeOptions options;
  std::vector<double> density{};
  std::vector<double> potential{};
  double energy = 0;
  std::optional<Matrix3> stress{};
  double uncertainty = 0;  ///< Of a closed form on a finite mesh, relative to its largest value
};

struct Case {
  std::string name;
  std::function<Known()> make;
};

Known siesta_case(const std::filesystem::path& folder) {
  auto grid = formats::read_grid(folder / (folder.filename().string() + ".DRHO"));
  const auto all = nlohmann::json::parse(formats::InputFile{folder / "expected.json"}.bytes());
  const formats::InputFile file{folder / "potential.f64"};
  std::vector<double> potential(grid.values.size());
  file.bytes().copy(reinterpret_cast<char*>(potential.data()), potential.size() * sizeof(double));
  return {{.cell = all.at("cell_bohr"), .mesh = grid.mesh, .cutoff = true},
          std::move(grid.values),
          std::move(potential),
          all.at("drho").at("energy_ry"),
          all.at("drho").at("stress_ry_bohr3").get<Matrix3>()};
}

constexpr double step = 0.25;  ///< Bohr between the points of a closed form

/// `at` gives the density and the potential at a place, which counts from the box's middle.
template <class At>
Known closed_form(const Mesh& mesh, Boundary boundary, double uncertainty, At at) {
  Known known{.options = {.mesh = mesh, .boundary = boundary, .cutoff = false},
              .uncertainty = uncertainty};
  const auto place = [&](std::size_t axis, std::size_t index) {
    return step * (static_cast<double>(index) - static_cast<double>(mesh.at(axis)) / 2);
  };
  for (std::size_t axis = 0; axis < 3; ++axis)
    known.options.cell.at(axis).at(axis) = -2 * place(axis, 0);
  for (std::size_t index = 0; index < mesh[0] * mesh[1] * mesh[2]; ++index) {
    const auto [density, potential] =
        at(place(0, index % mesh[0]), place(1, index / mesh[0] % mesh[1]),
           place(2, index / mesh[0] / mesh[1]));
    known.density.push_back(density);
    known.potential.push_back(potential);
    known.energy += density * potential * step * step * step / 2;
  }
  return known;
}

/// One of the longest waves, so that rounding in the others stays small beside it.
Known wave(const Mesh& mesh) {
  const auto number = [&](std::size_t axis) {
    return 2 * pi / step / static_cast<double>(mesh.at(axis));
  };
  const std::array g{number(0), 2 * number(1), number(2)};
  return closed_form(mesh, Boundary::periodic, 0, [&](double x, double y, double z) {
    const double density = std::cos(g[0] * x + g[1] * y + g[2] * z + 1);
    return std::pair{density, 8 * pi * density / (g[0] * g[0] + g[1] * g[1] + g[2] * g[2])};
  });
}

/// The density whose potential is a Gaussian, across a slab or in all directions. It is neutral and
/// has no dipole, so a periodic solve would differ from it by the Gaussian's mean.
Known gaussian(const Mesh& mesh, Boundary boundary) {
  constexpr double width2 = 0.36;
  const bool is_slab = boundary == Boundary::slab;
  return closed_form(mesh, boundary, 1e-8, [&](double x, double y, double z) {
    const double r2 = (is_slab ? 0 : x * x + y * y) + z * z;
    const double potential = std::exp(-r2 / width2 / 2);
    return std::pair{((is_slab ? 1 : 3) - r2 / width2) / width2 * potential / (8 * pi), potential};
  });
}

void require_close(const char* what, double error, double bound) {
  if (error <= bound) return;
  throw WrongResult{fmt::format(
      "the {} is off by {:.1e} of its largest value, and the limit is {:.0e}", what, error, bound)};
}

template <class Real>
void solve_and_judge(Context& context, Known known, const std::string& path) {
  known.options.fft = path;
  HartreeSolver<Real> solver{context, known.options};
  if (solver.fft() != path) throw Unsupported{"the path does not take this mesh"};
  const std::vector<Real> density(known.density.begin(), known.density.end());
  std::vector<Real> potential(density.size(), std::numeric_limits<Real>::quiet_NaN());
  const auto result = bench::solve_finite<Real>(solver, density, potential, density);
  const double bound = std::max(sizeof(Real) == 8 ? 1e-12 : 1e-5, known.uncertainty);
  require_close("potential", bench::relative_error<Real>(potential, known.potential, 0), bound);
  require_close("energy", bench::deviation(result.energy, known.energy) / known.energy, bound);
  if (!known.stress) return;
  const auto flat = [](const Matrix3& matrix) {
    return std::bit_cast<std::array<double, 9>>(matrix);
  };
  require_close("stress",
                bench::relative_error<double>(flat(result.stress.value_or(Matrix3{})),
                                              flat(*known.stress), 0),
                bound);
}

Item hartree_item(const Case& problem, const std::string& path, bool is_double) {
  return {fmt::format("hartree: {}, {}, {}", problem.name, path, is_double ? "double" : "single"),
          [=](Context& context) {
            (is_double ? solve_and_judge<double> : solve_and_judge<float>)(context, problem.make(),
                                                                           path);
          }};
}

}  // namespace

Items hartree_items(const DeviceInfo& device, const std::filesystem::path& data) {
  std::vector<Case> cases;
  for (const char* const name : {"si_fcc", "o2_spin", "cnt_3_3", "h2o"}) {
    cases.push_back({name, [=] { return siesta_case(data / "siesta" / name); }});
  }
  const std::size_t from_siesta = cases.size();
  // Its planes fit in no group's local memory, so the fused path takes other kernels.
  cases.push_back({"a wave on wide planes", [] { return wave({512, 480, 8}); }});
  cases.push_back({"a slab", [] { return gaussian({6, 10, 48}, Boundary::slab); }});
  cases.push_back({"an isolated box", [] { return gaussian({36, 36, 36}, Boundary::isolated); }});

  std::vector<std::string> paths;
  if (device.dialect != Dialect::host) paths.emplace_back("fused");
  if (device.ptx_architecture != 0) paths.emplace_back("fused-same");
  const auto& libraries = detail::find_backend(device.backend)->ffts;
  for (const auto& library : libraries) paths.push_back(library.name);

  // OpenCL on a processor takes seconds to compile for each mesh. There each path gets one of
  // SIESTA's cases in each precision, and the fused path each further case in one.
  const bool compiles_slowly = device.dialect == Dialect::opencl && device.type == DeviceType::cpu;
  Items items;
  for (std::size_t turn = 0; const auto& path : paths) {
    for (const bool is_double : {false, true}) {
      for (std::size_t at = 0; at < cases.size(); ++at) {
        const bool is_due =
            at < from_siesta ? at == turn % from_siesta
                             : path == "fused" && is_double == (device.has_double && at % 2 == 1);
        if (is_due || !compiles_slowly) items.push_back(hartree_item(cases[at], path, is_double));
      }
      ++turn;
    }
  }
  if (!kernels::has_prebuilt(device.dialect)) return items;
  auto item = hartree_item(cases.front(), libraries.front().name, true);
  items.push_back({item.name + ", built ahead", [run = item.run](Context& context) {
                     auto ahead = with_prebuilt_kernels(context);
                     run(ahead);
                   }});
  return items;
}

}  // namespace crosskern::check
