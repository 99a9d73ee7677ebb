#include "cli/turbulence.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "formats/input_file.hpp"
#include "formats/npy.hpp"
#include "formats/turbulence_case.hpp"

namespace crosskern::cli {
namespace {

namespace fs = std::filesystem;
using formats::TurbulenceCase;

struct TurbulenceArguments {
  std::string input;
  std::string output;
  std::string device;
  bool check = false;
};

fs::path expected_file(const TurbulenceArguments& options, const std::string& name) {
  return formats::file_in(options.input, output_file({}, name));
}

void require_finite(const Fields& outputs, const TurbulenceCase& input) {
  for (const auto& [name, values] : outputs) {
    const auto bad = std::find_if_not(values.begin(), values.end(),
                                      [](float value) { return std::isfinite(value); });
    if (bad == values.end()) continue;
    throw InputError{
        fmt::format("{}{} comes out as {}; check the sizes and units of the inputs there", name,
                    formats::numpy_index(input.shape(), bad - values.begin()), *bad)};
  }
}

void print_document(const Context& context, const TurbulenceCase& input,
                    const Agreements& agreements, const TurbulenceArguments& options) {
  auto document = run_document(context);
  for (const auto& name : input.outputs()) {
    nlohmann::ordered_json output{{"name", name},
                                  {"file", output_file(options.output, name).string()}};
    if (options.check) {
      output["max_error"] = agreements.at(name).max_error;
      output["wrong_cells"] = agreements.at(name).wrong_cells;
    }
    document["outputs"].push_back(output);
  }
  print_json(document);
}

void print_turbulence(const Context& context, const TurbulenceCase& input,
                      const Agreements& agreements, const TurbulenceArguments& options) {
  print_folded("device     ", fmt::format("{} ({})", context.device().id, context.device().name));
  fmt::print("grid       {} levels, {} x {} columns\n", input.nz, input.nx, input.ny);
  for (const auto& name : input.outputs()) {
    fmt::print("{:<11}{}\n", name, output_file(options.output, name).string());
    if (!options.check) continue;
    const auto wrong = agreements.at(name).wrong_cells;
    fmt::print("{:<11}{}; the error reaches {:.1e} of the largest value\n", "",
               wrong == 0 ? "agrees" : fmt::format("WRONG in {} of {} cells", wrong, input.cells()),
               agreements.at(name).max_error);
  }
  fmt::print("\n{}", to_string(context.phases()));
}

Status run_turbulence(const TurbulenceArguments& options, bool json) {
  const auto input = formats::read_turbulence_case(options.input);
  check_outputs(options.output, input.outputs(), options.input);
  Fields expected;
  if (options.check) {
    for (const auto& name : input.outputs()) {
      expected[name] = formats::read_npy<float>(expected_file(options, name), input.shape());
    }
  }

  Context context{options.device, {.timing = Timing::host}};
  const auto outputs = formats::naming(options.input, [&] {
    auto fields = bench::run_routines(context, input);
    // Against finite expected values, an overflow is a wrong result instead.
    if (!options.check) require_finite(fields, input);
    return fields;
  });
  context.trim();
  write_outputs(options.output, outputs, input.shape());

  auto status = Status::done;
  const auto agreements = bench::compare_outputs(input, outputs, expected);
  for (const auto& [name, agreement] : agreements) {
    if (agreement.wrong_cells == 0) continue;
    fmt::print(stderr, "crosskern: {} from {} differs from {}: {}\n", name, context.device().id,
               expected_file(options, name).string(), agreement.first_wrong);
    status = Status::wrong_result;
  }
  (json ? print_document : print_turbulence)(context, input, agreements, options);
  return status;
}

}  // namespace

void add_turbulence(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<TurbulenceArguments>();
  auto& command =
      add_command(app, invocation, "turbulence",
                  "Compute the turbulent mixing coefficients of the weather model BRAMS",
                  [options, &invocation] { return run_turbulence(*options, invocation.json); });
  add_path_option(command, "CASE", options->input,
                  "A folder with params.json, and an in_<name>.npy for each input")
      .required();
  add_path_option(command, "--output", options->output,
                  "The folder in which to write an out_<name>.npy for each result")
      .required();
  add_device_option(command, options->device);
  command.add_flag("--check", options->check,
                   "Compare the results with the out_<name>.npy files in CASE");
}

}  // namespace crosskern::cli
