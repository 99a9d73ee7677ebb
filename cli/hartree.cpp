#include "crosskern/hartree.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/grid_options.hpp"
#include "cli/progress_line.hpp"
#include "formats/file_type.hpp"
#include "formats/grid.hpp"
#include "formats/input_file.hpp"
#include "formats/output_sort.hpp"
#include "formats/planar_average.hpp"
#include "formats/units.hpp"
#include "workloads/hartree/inspection.hpp"
#include "workloads/hartree/periodic.hpp"

namespace crosskern::cli {
namespace {

struct HartreeArguments {
  std::string input;
  std::string output;
  std::string average;
  std::size_t axis = 3;
  formats::ReadOptions reading;
  std::string precision = "double";
  std::string fft = "auto";
  bool tune = false;
  std::string boundary;  ///< Empty unless stated
  bool cutoff = false;
  bool no_cutoff = false;
  bool no_recentre = false;
  bool dipole_correction = false;
  std::string device;
};

const std::map<std::string, Boundary>& boundaries() {
  static const std::map<std::string, Boundary> named{
      {"periodic", Boundary::periodic}, {"slab", Boundary::slab}, {"isolated", Boundary::isolated}};
  return named;
}

/// Lines that go to standard error at once, and into the document later.
struct Remarks {
  void add(const std::string& file, const std::string& remark) {
    fmt::print(stderr, "crosskern: {}: {}\n", file, remark);
    all.push_back(remark);
  }

  std::vector<std::string> all;
};

struct Solution {
  formats::Grid grid;  ///< Without its values
  std::string boundary{};
  HartreeResult result{};
  std::string fft{};
  Remarks notes{};          ///< What was decided for the user
  Remarks warnings{};       ///< Reasons to doubt the result
  Milliseconds planning{};  ///< Of making the solver, what no phase counts
};

formats::Grid read_input(const HartreeArguments& options, formats::GridPart part) {
  ProgressLine progress;
  auto reading = options.reading;
  // Only a .npy input takes --cell. Beside any other, --axis-order may be meant for the output.
  if (!reading.cell && formats::type_by_name(options.output) == formats::FileType::npy) {
    reading.axis_order.reset();
  }
  reading.progress = [&](double done) {
    progress.show(fmt::format("reading, {:.0f}%", 100 * done));
  };
  return formats::read_grid(options.input, part, reading);
}

void check_hartree_outputs(const HartreeArguments& options) {
  if (!options.output.empty()) formats::check_grid_output(options.output, options.input);
  if (options.average.empty()) return;
  formats::check_output(options.average, {options.input});
  formats::check_output_sort(options.average, formats::OutputSort::planar_average);
  const auto place = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!options.output.empty() && place(options.output) == place(options.average)) {
    formats::refuse(options.average,
                    "is named by both --output and --planar-average; give each its own file");
  }
}

/// Neither file gets its name until both are written.
template <class Real>
void write_hartree_outputs(const formats::Grid& header, std::span<const double> mean_density,
                           std::span<const Real> potential, const HartreeArguments& options) {
  std::optional<formats::OutputFile> table;
  if (!options.average.empty()) {
    const auto axis = options.axis - 1;
    formats::write_planar_average(table.emplace(options.average), header.cell, axis, mean_density,
                                  formats::planar_average(header.mesh, axis, potential));
    table->finish();
  }
  if (!options.output.empty()) {
    formats::write_potential(options.output, header, potential,
                             options.reading.axis_order.value_or(AxisOrder::zyx));
  }
  if (table) table->commit();
}

template <class Real>
std::vector<Real> in_precision(std::vector<double> values, const std::string& path) {
  if constexpr (std::is_same_v<Real, double>) {
    return values;
  } else {
    for (const double value : values) {
      if (std::abs(value) <= std::numeric_limits<Real>::max()) continue;
      formats::refuse(path, "holds {}, which needs --precision double", value);
    }
    return {values.begin(), values.end()};
  }
}

HartreeOptions solver_options(const formats::Grid& grid, const std::string& boundary,
                              const HartreeArguments& options) {
  HartreeOptions chosen{.cell = grid.cell,
                        .mesh = grid.mesh,
                        .fft = options.fft,
                        .tune = options.tune,
                        .boundary = boundaries().at(boundary),
                        .dipole_correction = options.dipole_correction,
                        .recentre = boundary == "isolated" && !options.no_recentre};
  if (options.cutoff || options.no_cutoff || grid.format == formats::GridFormat::siesta) {
    chosen.cutoff = !options.no_cutoff;
  }
  return chosen;
}

/// Other formats come from periodic programs, and only a cube may be cut out of open space.
void choose_boundary(Solution& solution, const HartreeArguments& options) {
  const auto& grid = solution.grid;
  if (!options.boundary.empty() || options.dipole_correction ||
      grid.format != formats::GridFormat::cube) {
    return;
  }
  const auto surroundings = hartree::surroundings_of(grid.mesh, grid.values);
  if (surroundings == hartree::Surroundings::vacuum) {
    solution.boundary = "isolated";
    solution.notes.add(options.input,
                       "vacuum surrounds the charge, so it is solved as an isolated molecule; "
                       "--boundary periodic would solve it as a crystal");
  } else if (surroundings == hartree::Surroundings::thin_gap) {
    solution.notes.add(
        options.input,
        "the density is low between periodic images but continues smoothly across the gap, so it "
        "is solved as periodic; --boundary isolated would solve it as one molecule");
  }
}

/// The share of an all-electron density's charge that the mesh misses or adds; 0 if that cannot be
/// told, as for a valence density or an ion.
double missed_charge(const formats::Grid& grid, double charge) {
  double electrons = 0;
  for (const auto& atom : grid.atoms) electrons += atom.number;
  const double missed = std::abs(charge - electrons);
  const bool is_whole = std::abs(charge - std::round(charge)) < 0.05;
  return missed < 0.2 * electrons && !is_whole ? missed / electrons : 0;
}

/// What the mesh misses of a cusp meets what it holds, so the energy's error goes with the root of
/// the share near the Nyquist limit. A heavy atom's core may fall between the points, and then
/// shows only in the charge. The factors are from PySCF's densities of H to K.
std::optional<std::string> doubt_of_cusps(double energy_of_cusps, const Solution& solution) {
  const double share = energy_of_cusps / std::abs(solution.result.energy);
  if (!(2 * std::sqrt(share) > 0.01)) return std::nullopt;
  const double error =
      2 * std::max(std::sqrt(share), missed_charge(solution.grid, solution.result.charge));
  return fmt::format(
      "the mesh does not resolve the density's sharp peaks: {:.2g}% of the energy lies near the "
      "Nyquist limit, and the energy may be off by about {:.0f}%. If they are the cusps of an "
      "all-electron density, no uniform mesh can resolve them",
      100 * std::min(share, 1.0), 100 * std::min(error, 1.0));
}

template <class Real>
Solution solve(Context& context, const formats::Grid& header, const HartreeArguments& options) {
  const auto& file = options.input;
  const auto stated = options.boundary.empty() ? "periodic" : options.boundary;
  // A mesh beyond the device is refused before it is read.
  formats::naming(file, [&] {
    hartree::require_room<Real>(context,
                                hartree::periodic_problem(solver_options(header, stated, options)));
  });

  Solution solution{read_input(options, formats::GridPart::all), stated};
  auto& grid = solution.grid;
  for (const auto& note : grid.notes) solution.notes.add(file, note);
  for (const auto& warning : grid.warnings) solution.warnings.add(file, warning);
  choose_boundary(solution, options);
  // SIESTA's densities are defined on their mesh, and have no cusps.
  const double cusps = grid.format == formats::GridFormat::siesta
                           ? 0
                           : hartree::energy_of_cusps(grid.cell, grid.mesh, grid.values);
  const auto mean_density = options.average.empty() ? std::vector<double>{}
                                                    : formats::planar_average<double>(
                                                          grid.mesh, options.axis - 1, grid.values);
  auto values = in_precision<Real>(std::move(grid.values), file);

  const auto began = std::chrono::steady_clock::now();
  auto solver = formats::naming(file, [&] {
    return HartreeSolver<Real>{context, solver_options(grid, solution.boundary, options)};
  });
  solution.planning = std::chrono::steady_clock::now() - began - context.phases().host.total();
  solution.fft = solver.fft();
  solution.result = formats::naming(file, [&] { return solver.solve(values, values); });

  const auto& result = solution.result;
  if (solution.boundary == "isolated" && result.corner != Mesh{}) {
    solution.notes.add(file, fmt::format("the molecule wraps round the faces, so it is recentred "
                                         "in a box that begins at the mesh point ({})",
                                         fmt::join(result.corner, ", ")));
  }
  if (solution.boundary == "slab" && result.corner != Mesh{}) {
    solution.notes.add(file, fmt::format("the slab's cell is taken to begin at plane {}, counted "
                                         "from 0, in the middle of its widest vacuum",
                                         result.corner[2]));
  }
  for (const auto& warning : result.warnings) solution.warnings.add(file, warning);
  if (const auto doubt = doubt_of_cusps(cusps, solution)) solution.warnings.add(file, *doubt);
  write_hartree_outputs<Real>(grid, mean_density, values, options);
  return solution;
}

void print_matrix(std::string_view label, const Matrix3& matrix, std::string_view unit) {
  fmt::print("{:<10}{: .10e} {}\n", label, fmt::join(matrix[0], " "), unit);
  for (const auto& row : {matrix[1], matrix[2]})
    fmt::print("{:<10}{: .10e}\n", "", fmt::join(row, " "));
}

void print_hartree(const Context& context, const Solution& solution,
                   const HartreeArguments& options) {
  const auto& grid = solution.grid;
  const auto& result = solution.result;
  print_folded("device     ", fmt::format("{} ({})", context.device().id, context.device().name));
  fmt::print("mesh       {}, in {} precision with {}\n", fmt::join(grid.mesh, " x "),
             options.precision, solution.fft);
  fmt::print("boundary   {}, {} the cutoff sphere\n", solution.boundary,
             result.cutoff ? "with" : "without");
  print_matrix("cell", grid.cell, "Bohr");
  fmt::print("charge    {: .10e} electrons\n", result.charge);
  fmt::print("energy    {: .10e} Ry = {:.10g} eV = {:.10g} Hartree\n", result.energy,
             result.energy * formats::electronvolts_per_rydberg, result.energy / 2);
  if (result.dipole) {
    fmt::print("dipole    {: .10e} electrons Bohr, corrected with a jump at {:.4f} of vector 3\n",
               result.dipole->moment, result.dipole->jump);
  }
  if (result.stress) {
    print_matrix("stress", *result.stress, "Ry/Bohr^3");
  } else {
    fmt::print("stress     not defined for this boundary\n");
  }
  if (!options.output.empty()) {
    fmt::print("potential  {} ({})\n", options.output, formats::potential_unit(options.output));
  }
  if (!options.average.empty()) {
    fmt::print("average    {} (along axis {})\n", options.average, options.axis);
  }
  if (const auto counters = context.counters(); context.device().dialect != Dialect::host) {
    fmt::print(
        "programs   {} compiled, {} loaded ready; {:.3g} ms of planning outside the phases\n",
        counters.compiles, counters.binary_loads, solution.planning.count());
  }
  fmt::print("\n{}", to_string(context.phases()));
}

Status run_hartree(const HartreeArguments& options, bool json) {
  if (options.dipole_correction && !options.boundary.empty() && options.boundary != "periodic") {
    throw InputError{fmt::format(
        "--dipole-correction cancels the field of periodic images, and --boundary {} has none",
        options.boundary)};
  }
  check_hartree_outputs(options);
  const auto header = read_input(options, formats::GridPart::header);

  Context context{options.device, {.timing = Timing::host}};
  const auto solution = options.precision == "single" ? solve<float>(context, header, options)
                                                      : solve<double>(context, header, options);
  context.trim();

  if (!json) {
    print_hartree(context, solution, options);
    return Status::done;
  }
  auto document = run_document(context);
  document["fft"] = solution.fft;
  document["compiles"] = context.counters().compiles;
  document["binary_loads"] = context.counters().binary_loads;
  document["planning_ms"] = solution.planning.count();
  document["precision"] = options.precision;
  document["boundary"] = solution.boundary;
  document["cutoff"] = solution.result.cutoff;
  document["corner"] = solution.result.corner;
  document["mesh"] = solution.grid.mesh;
  document["cell_bohr"] = solution.grid.cell;
  document["charge"] = solution.result.charge;
  document["energy_ry"] = solution.result.energy;
  document["energy_hartree"] = solution.result.energy / 2;
  document["energy_ev"] = solution.result.energy * formats::electronvolts_per_rydberg;
  document["stress_ry_bohr3"] = nullptr;
  if (solution.result.stress) document["stress_ry_bohr3"] = *solution.result.stress;
  if (const auto& dipole = solution.result.dipole) {
    document["dipole_e_bohr"] = dipole->moment;
    document["dipole_jump"] = dipole->jump;
  }
  if (!options.output.empty()) document["potential_unit"] = formats::potential_unit(options.output);
  document["notes"] = solution.notes.all;
  document["warnings"] = solution.warnings.all;
  print_json(document);
  return Status::done;
}

}  // namespace

void add_hartree(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<HartreeArguments>();
  auto& command = add_command(
      app, invocation, "hartree", "Find a density's Hartree potential, energy and stress",
      [options, &invocation] { return run_hartree(*options, invocation.json); });
  add_path_option(command, "FILE", options->input,
                  "The density: a SIESTA, cube, VASP, XSF or .npy grid.\n"
                  "It may be compressed")
      .required();
  add_path_option(command, "--output", options->output,
                  "Write the potential, as .cube, .xsf, .npy, LOCPOT or SIESTA's .VH");
  auto& average = add_path_option(command, "--planar-average", options->average,
                                  "Write each mesh plane's mean density and potential, as CSV");
  command.add_option("--axis", options->axis, "The cell vector that crosses those planes")
      ->check(CLI::Range(1, 3))
      ->needs(&average)
      ->capture_default_str();
  add_grid_options(command, options->reading);
  command
      .add_option("--boundary", options->boundary,
                  "Along how many cell vectors the density repeats: 3, 2 or none.\n"
                  "By default periodic, or isolated for a cube file with vacuum all round")
      ->check(CLI::IsMember({"periodic", "slab", "isolated"}));
  auto* const cutoff =
      command.add_flag("--cutoff", options->cutoff,
                       "Drop the Fourier components outside SIESTA's cutoff sphere,\n"
                       "even if the mesh's spacings differ widely");
  command
      .add_flag("--no-cutoff", options->no_cutoff,
                "Keep the Fourier components outside that sphere")
      ->excludes(cutoff);
  command.add_flag("--no-recentre", options->no_recentre,
                   "Do not rejoin an isolated molecule that wraps round the box's faces");
  command.add_flag("--dipole-correction", options->dipole_correction,
                   "Cancel the field of a neutral slab's periodic images along vector 3");
  command
      .add_option("--precision", options->precision,
                  "The precision of the arrays and the transforms")
      ->check(CLI::IsMember({"single", "double"}))
      ->capture_default_str();
  command
      .add_option("--fft", options->fft,
                  "Transform with crosskern's own fused kernels, or with an FFT library")
      ->check(CLI::IsMember({"auto", "fused", "fused-same", "cufft", "vkfft", "clfft", "fftw"}))
      ->capture_default_str();
  command.add_flag("--tune", options->tune,
                   "Time each way to transform this mesh, and remember the quickest");
  add_device_option(command, options->device);
}

}  // namespace crosskern::cli
