#include "crosskern/turbulence.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "formats/input_file.hpp"
#include "formats/npy.hpp"
#include "formats/turbulence_case.hpp"

namespace crosskern::cli {
namespace {

namespace fs = std::filesystem;
using formats::TurbulenceCase;

struct Options {
  std::string input;
  std::string output;
  std::string device;
  bool check = false;
};

/// By the name in out_<name>.npy.
using Fields = std::map<std::string, std::vector<float>>;

struct Agreement {
  double max_error = 0;  ///< Relative to the largest expected magnitude
  std::size_t wrong_cells = 0;
};

using Agreements = std::map<std::string, Agreement>;

fs::path file_of(const fs::path& folder, const std::string& name) {
  return folder / ("out_" + name + ".npy");
}

Fields compute(Context& context, const TurbulenceCase& input) {
  Fields outputs;
  for (const auto& name : input.outputs()) outputs[name].resize(input.density.size());
  MixingFields fields{.horizontal_deformation = input.horizontal_deformation,
                      .density = input.density};
  if (input.tracer) {
    fields.horizontal_momentum = outputs.at("k_tracer");
    Mxdefm{context, input.grid(), input.settings, *input.tracer}.run(fields);
  }
  if (input.vertical()) {
    fields.vertical_deformation = input.vertical_deformation;
    fields.buoyancy = input.buoyancy;
    fields.vertical_momentum = outputs.at("km_v");
    fields.vertical_scalar = outputs.at("kh_v");
    fields.richardson = outputs.at("ri");
  }
  if (input.mxdefm) {
    fields.horizontal_momentum = outputs.at("km_h");
    Mxdefm{context, input.grid(), input.settings}.run(fields);
  }
  return outputs;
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

/// The bound allows for fused multiply-adds and for the device's power function.
Agreement compare(const std::vector<float>& actual, const std::vector<float>& expected,
                  float fill) {
  double largest = 0;
  for (const double value : expected) {
    if (value != fill) largest = std::max(largest, std::abs(value));
  }
  Agreement agreement;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double wanted = expected[i];
    const double error = std::isnan(actual[i]) ? HUGE_VAL : std::abs(actual[i] - wanted);
    const double bound = wanted == fill ? 0 : 1e-5 * std::abs(wanted) + 1e-6 * largest;
    if (error > bound) ++agreement.wrong_cells;
    agreement.max_error = std::max(agreement.max_error, error);
  }
  if (largest > 0) agreement.max_error /= largest;
  return agreement;
}

/// The folder is gone again afterwards, so a run that is killed leaves nothing.
void check_outputs(const Options& options, const TurbulenceCase& input) {
  std::vector<fs::path> references;
  for (const auto& name : input.outputs()) references.push_back(file_of(options.input, name));
  const formats::OutputFolder folder{options.output};
  for (const auto& name : input.outputs()) {
    formats::check_output(file_of(options.output, name), references);
  }
}

void write_outputs(const fs::path& path, const Fields& outputs, const formats::Shape& shape) {
  const formats::OutputFolder folder{path};
  std::deque<formats::OutputFile> files;
  for (const auto& [name, values] : outputs) {
    auto& file = files.emplace_back(file_of(path, name));
    formats::write_npy<float>(file, shape, values);
    file.finish();
  }
  for (auto& file : files) file.commit();
}

void print_document(const Context& context, const TurbulenceCase& input,
                    const Agreements& agreements, const Options& options) {
  auto document = run_document(context);
  for (const auto& name : input.outputs()) {
    nlohmann::ordered_json output{{"name", name}, {"file", file_of(options.output, name).string()}};
    if (options.check) {
      output["max_error"] = agreements.at(name).max_error;
      output["wrong_cells"] = agreements.at(name).wrong_cells;
    }
    document["outputs"].push_back(output);
  }
  print_json(document);
}

void print_text(const Context& context, const TurbulenceCase& input, const Agreements& agreements,
                const Options& options) {
  print_folded("device     ", fmt::format("{} ({})", context.device().id, context.device().name));
  fmt::print("grid       {} levels, {} x {} columns\n", input.nz, input.nx, input.ny);
  for (const auto& name : input.outputs()) {
    fmt::print("{:<11}{}\n", name, file_of(options.output, name).string());
    if (!options.check) continue;
    const auto [error, wrong] = agreements.at(name);
    fmt::print(
        "{:<11}{}; the error reaches {:.1e} of the largest value\n", "",
        wrong == 0 ? "agrees" : fmt::format("WRONG in {} of {} cells", wrong, input.density.size()),
        error);
  }
  fmt::print("\n{}", to_string(context.phases()));
}

Status run(const Options& options, bool json) {
  const auto input = formats::read_turbulence_case(options.input);
  check_outputs(options, input);
  Fields expected;
  if (options.check) {
    for (const auto& name : input.outputs()) {
      expected[name] = formats::read_npy<float>(file_of(options.input, name), input.shape());
    }
  }

  Context context{options.device, {.timing = Timing::host}};
  const auto outputs = formats::naming(options.input, [&] {
    auto fields = compute(context, input);
    // Against finite expected values, an overflow is a wrong result instead.
    if (!options.check) require_finite(fields, input);
    return fields;
  });
  context.trim();
  write_outputs(options.output, outputs, input.shape());

  auto status = Status::done;
  Agreements agreements;
  for (const auto& [name, values] : expected) {
    agreements[name] = compare(outputs.at(name), values, *input.settings.fill);
    if (agreements[name].wrong_cells == 0) continue;
    fmt::print(stderr, "crosskern: {} from {} differs from {}\n", name, context.device().id,
               file_of(options.input, name).string());
    status = Status::wrong_result;
  }
  (json ? print_document : print_text)(context, input, agreements, options);
  return status;
}

}  // namespace

void add_turbulence(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<Options>();
  auto& command = add_command(app, invocation, "turbulence",
                              "Compute the mixing coefficients of a BRAMS case (MXDEFM)",
                              [options, &invocation] { return run(*options, invocation.json); });
  add_path_option(command, "CASE", options->input, "A folder with params.json and in_<name>.npy")
      .required();
  add_path_option(command, "--output", options->output, "The folder for out_<name>.npy").required();
  add_device_option(command, options->device);
  command.add_flag("--check", options->check, "Compare with the case's own out_<name>.npy");
}

}  // namespace crosskern::cli
