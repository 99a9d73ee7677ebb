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
#include "cli/long_run.hpp"
#include "formats/grid.hpp"
#include "formats/input_file.hpp"
#include "formats/planar_average.hpp"
#include "formats/units.hpp"

namespace crosskern::cli {
namespace {

struct Options {
  std::string input;
  std::string output;
  std::string average;
  std::size_t axis = 3;
  formats::ReadOptions reading;
  std::string precision = "double";
  std::string fft = "auto";
  bool tune = false;
  std::string boundary = "periodic";
  bool no_cutoff = false;
  bool dipole_correction = false;
  std::string device;
};

const std::map<std::string, Boundary>& boundaries() {
  static const std::map<std::string, Boundary> named{
      {"periodic", Boundary::periodic}, {"slab", Boundary::slab}, {"isolated", Boundary::isolated}};
  return named;
}

struct Solution {
  HartreeResult result;
  std::string fft;
  std::vector<std::string> warnings;
  Milliseconds planning;  ///< Of making the solver, what no phase counts
};

formats::Grid read_input(const Options& options, formats::GridPart part) {
  Progress progress;
  auto reading = options.reading;
  reading.progress = [&](double done) {
    progress.show(fmt::format("reading, {:.0f}%", 100 * done));
  };
  return formats::read_grid(options.input, part, reading);
}

void check_outputs(const Options& options) {
  if (!options.output.empty()) formats::check_grid_output(options.output, options.input);
  if (options.average.empty()) return;
  formats::check_output(options.average, {options.input});
  const auto place = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!options.output.empty() && place(options.output) == place(options.average)) {
    formats::refuse(options.average, "cannot take both the potential and its planar average");
  }
}

/// Neither file gets its name until both are written.
template <class Real>
void write_outputs(const formats::Grid& header, std::span<const double> mean_density,
                   std::span<const Real> potential, const Options& options) {
  std::optional<formats::OutputFile> table;
  if (!options.average.empty()) {
    const auto axis = options.axis - 1;
    formats::write_planar_average(table.emplace(options.average), header.cell, axis, mean_density,
                                  formats::planar_average(header.mesh, axis, potential));
    table->finish();
  }
  if (!options.output.empty()) formats::write_potential(options.output, header, potential);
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

template <class Real>
Solution solve(Context& context, const formats::Grid& header, const Options& options) {
  const auto began = std::chrono::steady_clock::now();
  // The solver comes first, so that a mesh beyond the device is refused before it is read.
  auto solver = formats::naming(options.input, [&] {
    return HartreeSolver<Real>{context,
                               {.cell = header.cell,
                                .mesh = header.mesh,
                                .fft = options.fft,
                                .tune = options.tune,
                                .boundary = boundaries().at(options.boundary),
                                .cutoff = !options.no_cutoff,
                                .dipole_correction = options.dipole_correction}};
  });
  const auto planning = std::chrono::steady_clock::now() - began - context.phases().host.total();
  auto density = read_input(options, formats::GridPart::all);
  std::vector<std::string> warnings;
  const auto warn = [&](const std::vector<std::string>& news) {
    for (const auto& warning : news) {
      fmt::print(stderr, "crosskern: {}: {}\n", options.input, warning);
      warnings.push_back(warning);
    }
  };
  warn(density.warnings);
  const auto mean_density =
      options.average.empty()
          ? std::vector<double>{}
          : formats::planar_average<double>(density.mesh, options.axis - 1, density.values);
  auto values = in_precision<Real>(std::move(density.values), options.input);
  const auto result = formats::naming(options.input, [&] { return solver.solve(values, values); });
  warn(result.warnings);
  write_outputs<Real>(header, mean_density, values, options);
  return {result, solver.fft(), warnings, planning};
}

void print_matrix(std::string_view label, const Matrix3& matrix, std::string_view unit) {
  fmt::print("{:<10}{: .10e} {}\n", label, fmt::join(matrix[0], " "), unit);
  for (const auto& row : {matrix[1], matrix[2]})
    fmt::print("{:<10}{: .10e}\n", "", fmt::join(row, " "));
}

void print_text(const Context& context, const formats::Grid& header, const Solution& solution,
                const Options& options) {
  const auto& result = solution.result;
  print_folded("device     ", fmt::format("{} ({})", context.device().id, context.device().name));
  fmt::print("mesh       {}, in {} precision with {}\n", fmt::join(header.mesh, " x "),
             options.precision, solution.fft);
  fmt::print("boundary   {}, {} the cutoff sphere\n", options.boundary,
             options.no_cutoff ? "without" : "with");
  print_matrix("cell", header.cell, "Bohr");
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

Status run(const Options& options, bool json) {
  if (options.dipole_correction && options.boundary != "periodic") {
    throw InputError{fmt::format(
        "--dipole-correction cancels the field of periodic images, and --boundary {} has none",
        options.boundary)};
  }
  check_outputs(options);
  const auto header = read_input(options, formats::GridPart::header);

  Context context{options.device, {.timing = Timing::host}};
  const auto solution = options.precision == "single" ? solve<float>(context, header, options)
                                                      : solve<double>(context, header, options);
  context.trim();

  if (!json) {
    print_text(context, header, solution, options);
    return Status::done;
  }
  auto document = run_document(context);
  document["fft"] = solution.fft;
  document["compiles"] = context.counters().compiles;
  document["binary_loads"] = context.counters().binary_loads;
  document["planning_ms"] = solution.planning.count();
  document["precision"] = options.precision;
  document["boundary"] = options.boundary;
  document["cutoff"] = !options.no_cutoff;
  document["mesh"] = header.mesh;
  document["cell_bohr"] = header.cell;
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
  document["warnings"] = solution.warnings;
  print_json(document);
  return Status::done;
}

}  // namespace

void add_hartree(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<Options>();
  auto& command = add_command(app, invocation, "hartree",
                              "Find a density's Hartree potential, energy and stress",
                              [options, &invocation] { return run(*options, invocation.json); });
  add_path_option(command, "FILE", options->input,
                  "A SIESTA, cube, VASP, XSF or .npy grid, plain or gzipped")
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
  command.add_option("--boundary", options->boundary, "A slab repeats along vectors 1 and 2 alone")
      ->check(CLI::IsMember({"periodic", "slab", "isolated"}))
      ->capture_default_str();
  command.add_flag("--no-cutoff", options->no_cutoff, "Keep the waves outside SIESTA's sphere too");
  command.add_flag("--dipole-correction", options->dipole_correction,
                   "Cancel the field of a neutral slab's images along vector 3");
  command.add_option("--precision", options->precision, "Of the arrays and the transforms")
      ->check(CLI::IsMember({"single", "double"}))
      ->capture_default_str();
  command.add_option("--fft", options->fft, "Our fused kernels, or an FFT library")
      ->check(CLI::IsMember({"auto", "fused", "cufft", "vkfft", "clfft", "fftw"}))
      ->capture_default_str();
  command.add_flag("--tune", options->tune, "Measure the paths once, and remember the quickest");
  add_device_option(command, options->device);
}

}  // namespace crosskern::cli
