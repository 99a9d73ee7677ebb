#include "crosskern/hartree.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "formats/grid.hpp"
#include "formats/input_file.hpp"

namespace crosskern::cli {
namespace {

constexpr double electronvolts_per_rydberg = 13.605693122994;  // CODATA 2018, as in SIESTA 5

struct Options {
  std::string input;
  std::string output;
  std::string precision = "double";
  std::string fft = "auto";
  std::string device;
};

struct Solution {
  HartreeResult result;
  std::string fft;
};

template <class Real>
std::vector<Real> read_density(const std::string& path) {
  auto values = formats::read_grid(path).values;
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
  // The solver comes first, so that a mesh beyond the device is refused before it is read.
  auto solver = formats::naming(options.input, [&] {
    return HartreeSolver<Real>{context,
                               {.cell = header.cell, .mesh = header.mesh, .fft = options.fft}};
  });
  auto values = read_density<Real>(options.input);
  const auto result = formats::naming(options.input, [&] { return solver.solve(values, values); });
  if (!options.output.empty()) {
    formats::write_grid<Real>(options.output, header.cell, header.mesh, values);
  }
  return {result, solver.fft()};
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
  print_matrix("cell", header.cell, "Bohr");
  fmt::print("charge    {: .10e} electrons\n", result.charge);
  fmt::print("energy    {: .10e} Ry = {:.10g} eV\n", result.energy,
             result.energy * electronvolts_per_rydberg);
  print_matrix("stress", result.stress, "Ry/Bohr^3");
  if (!options.output.empty()) fmt::print("potential  {} (Ry)\n", options.output);
  fmt::print("\n{}", to_string(context.phases()));
}

Status run(const Options& options, bool json) {
  if (!options.output.empty()) formats::check_grid_output(options.output, options.input);
  const auto header = formats::read_grid(options.input, formats::GridPart::header);
  if (formats::names_a_potential(options.input)) {
    fmt::print(stderr, "crosskern: {}: this suffix names a potential; solving it as a density\n",
               options.input);
  }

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
  document["precision"] = options.precision;
  document["mesh"] = header.mesh;
  document["cell_bohr"] = header.cell;
  document["charge"] = solution.result.charge;
  document["energy_ry"] = solution.result.energy;
  document["stress_ry_bohr3"] = solution.result.stress;
  print_json(document);
  return Status::done;
}

}  // namespace

void add_hartree(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<Options>();
  auto& command = add_command(app, invocation, "hartree",
                              "Find a density's Hartree potential, energy and stress",
                              [options, &invocation] { return run(*options, invocation.json); });
  add_path_option(command, "FILE", options->input, "A SIESTA grid, binary or text").required();
  add_path_option(command, "--output", options->output,
                  "Write the potential, as .npy or as a SIESTA grid (.VH)");
  command.add_option("--precision", options->precision, "Of the arrays and the transforms")
      ->check(CLI::IsMember({"single", "double"}))
      ->capture_default_str();
  command.add_option("--fft", options->fft, "The FFT library; auto takes one that can do the mesh")
      ->check(CLI::IsMember({"auto", "cufft", "vkfft", "clfft", "fftw"}))
      ->capture_default_str();
  add_device_option(command, options->device);
}

}  // namespace crosskern::cli
