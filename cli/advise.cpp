#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

#include "bench/advice/advice.hpp"
#include "compare/engine/load.hpp"
#include "bench/micro/experiments.hpp"
#include "compare/engine/process.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/system.hpp"
#include "compare/results/table.hpp"
#include "cli/long_run.hpp"
#include "cli/output.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"

namespace crosskern::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Arguments {
  advice::Routine routine;
  std::string results;
  std::vector<std::string> devices;
};

/// What the advice rests on.
struct Basis {
  std::vector<DeviceInfo> devices;
  std::vector<bench::Record> records;
  Json document;
  std::optional<double> other_load;
};

bool is_host(const DeviceInfo& device) { return device.backend == "cpu"; }

Basis read_basis(const Arguments& arguments) {
  auto file = bench::read_results(arguments.results);
  const auto is_named = [](const DeviceInfo& device, const std::string& selector) {
    return !is_host(device) && (selector == device.id || selector == device.backend);
  };
  for (const auto& selector : arguments.devices) {
    if (std::ranges::none_of(file.devices, [&](auto& each) { return is_named(each, selector); })) {
      formats::refuse(file.path, "has no device '{}' to offload to", selector);
    }
  }
  std::erase_if(file.devices, [&](const DeviceInfo& device) {
    if (arguments.devices.empty()) return is_host(device);
    return std::ranges::none_of(arguments.devices,
                                [&](auto& selector) { return is_named(device, selector); });
  });
  return {file.devices, std::move(file.records), std::move(file.document), file.other_load};
}

Basis measure_basis(const Arguments& arguments) {
  const bench::PrivateCaches caches;
  Progress progress;
  progress.show("looking for devices");
  auto found = choose_usual_devices(arguments.devices);
  std::erase_if(found.devices, is_host);
  if (found.devices.empty()) {
    throw InputError{
        "no CUDA or OpenCL device was found or chosen to offload to; see `crosskern devices`"};
  }
  auto settings = advice::lab_settings(found.devices);
  settings.child_command = {"/proc/self/exe", "bench", micro::child_option};
  settings.folder = caches.folder();
  micro::Lab lab{std::move(settings)};
  const auto began = bench::ProcessorTime::now();
  const auto records = advice::measure(lab, advice::Extent::all, [&](const std::string& step) {
    progress.show("measuring " + step);
  });
  const auto load = bench::other_load(began, bench::ProcessorTime::now());
  return {found.devices, records, results_document(found, lab.compiler_flags(), records, load),
          load};
}

Json describe(const advice::Routine& routine) {
  return {{"up_bytes", routine.up.bytes},
          {"up_arrays", routine.up.arrays},
          {"down_bytes", routine.down.bytes},
          {"down_arrays", routine.down.arrays},
          {"cpu_ms", routine.cpu_ms},
          {"device_ms", routine.device_ms ? Json(*routine.device_ms) : Json{}},
          {"touched_bytes", routine.device_ms ? Json{} : Json(routine.touched_bytes)},
          {"calls", routine.calls},
          {"share", routine.share ? Json(*routine.share) : Json{}}};
}

void print_advice(const advice::Routine& routine, const Basis& basis,
                  const advice::Advice& advice) {
  fmt::print("Predictions for {} {} {} ms in all on the CPU\n", routine.calls,
             routine.calls == 1 ? "call, which takes" : "calls, which take",
             bench::figures(routine.cpu_ms * static_cast<double>(routine.calls)));
  for (const auto& device : basis.devices) {
    fmt::print("\n{}  {}\n", bench::printable(device.id), bench::printable(device.name));
    for (const auto& line : advice::table(advice.listing, device.id)) fmt::print("{}\n", line);
  }
  fmt::print("\n");
  for (const auto& sentence : advice.findings) print_folded("- ", sentence);
  for (const auto& record : basis.records) {
    if (record.outcome != bench::Outcome::wrong && record.outcome != bench::Outcome::error)
      continue;
    print_folded("- ",
                 bench::printable(fmt::format("Left out: {} {} on {}: {}", record.experiment,
                                              record.scenario, record.contender, record.reason)));
  }
  print_load_warning(basis.other_load);
}

Status advise(const Arguments& arguments, const Invocation& invocation) {
  const Output output{invocation, {arguments.results}};
  const bool measures = arguments.results.empty();
  auto basis = measures ? measure_basis(arguments) : read_basis(arguments);
  const auto status = measures ? status_of(basis.records) : Status::done;
  if (measures && std::ranges::none_of(basis.records, &bench::Record::ok)) {
    throw DeviceError{"nothing could be measured: " + basis.records.at(0).reason};
  }
  const auto predict = [&] {
    return advice::advise(arguments.routine, basis.devices, basis.records);
  };
  const auto advice = measures ? predict() : formats::naming(arguments.results, predict);

  basis.document["routine"] = describe(arguments.routine);
  basis.document["advice"] = advice.listing.json();
  basis.document["findings"] = advice.findings;
  if (output.is_text()) print_advice(arguments.routine, basis, advice);
  output.deliver(basis.document, advice.listing.sheet());
  if (invocation.markdown) {
    fmt::print("\n");
    for (const auto& sentence : advice.findings) {
      fmt::print("- {}\n", bench::markdown_text(sentence));
    }
  }
  return status;
}

/// Unlike CLI::Range, it refuses NaN and words its own message.
CLI::Validator between(double least, double most, const std::string& wanted) {
  return {[=](const std::string& text) {
            double value = 0;
            const bool fits =
                CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
            return fits ? "" : fmt::format("takes {}, not '{}'", wanted, text);
          },
          ""};
}

/// Read as a real number, so that 1e6 is a count and 010 is not octal.
CLI::Option* add_count(CLI::App& command, const std::string& name, std::size_t& count,
                       const std::string& description) {
  const auto store = [name, &count](double value) {
    if (value != std::trunc(value)) {
      throw CLI::ValidationError{name, fmt::format("takes a whole number, not {}", value)};
    }
    count = static_cast<std::size_t>(value);
  };
  return command.add_option_function<double>(name, store, description)
      ->type_name("N")
      ->check(between(1, 1e15, "a whole number from 1 to 1e15"));
}

CLI::Option* add_bytes(CLI::App& command, const std::string& name, double& bytes,
                       const std::string& description) {
  const std::map<std::string, double> units{{"B", 1},        {"kB", 1e3},     {"KB", 1e3},
                                            {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},
                                            {"K", 0x1p10},   {"KiB", 0x1p10}, {"M", 0x1p20},
                                            {"MiB", 0x1p20}, {"G", 0x1p30},   {"GiB", 0x1p30}};
  // CLI::AsNumberWithUnit would round to six figures.
  const auto store = [name, units, &bytes](const std::string& text) {
    double number = 0;
    const auto* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    const auto unit = units.find(end == last ? "B" : CLI::detail::trim_copy({end, last}));
    if (error == std::errc{} && unit != units.end()) {
      bytes = number * unit->second;
      if (bytes >= 0 && bytes <= 1e15) return;
    }
    throw CLI::ValidationError{
        name, fmt::format("takes 0 to 1000 TB, as in 4096, 1.5MB or 64MiB, not '{}'", text)};
  };
  return command.add_option_function<std::string>(name, store, description)->type_name("BYTES");
}

}  // namespace

void add_advise(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<Arguments>();
  auto& routine = arguments->routine;
  auto& command = add_command(
      app, invocation, "advise", "Predict whether offloading a routine pays, on each API",
      [arguments, &invocation] {
        if (!arguments->routine.device_ms && arguments->routine.touched_bytes == 0) {
          throw InputError{"advise needs --device-ms, or --touched with more than 0 bytes"};
        }
        return run_stoppable([&] { return advise(*arguments, invocation); });
      });

  const auto time = between(1e-6, 1e12, "milliseconds from 1e-6 to 1e12");
  add_bytes(command, "--up", routine.up.bytes, "What a call sends, as 4096, 1.5MB or 64MiB")
      ->required();
  add_bytes(command, "--down", routine.down.bytes, "What a call brings back")->required();
  add_count(command, "--up-arrays", routine.up.arrays, "The copies that --up takes; by default 1");
  add_count(command, "--down-arrays", routine.down.arrays, "The same for --down");
  command.add_option("--cpu-ms", routine.cpu_ms, "A call's time on the CPU")
      ->check(time)
      ->required();
  auto* const device_time =
      command
          .add_option_function<double>(
              "--device-ms", [&routine](double ms) { routine.device_ms = ms; },
              "A call's kernel time on the device")
          ->check(time);
  add_bytes(command, "--touched", routine.touched_bytes, "Or what its kernels read and write")
      ->excludes(device_time);
  add_count(command, "--calls", routine.calls, "The number of calls in a run")->required();
  command
      .add_option_function<double>(
          "--share", [&routine](double share) { routine.share = share; },
          "The routine's part of the whole run, as 0.04")
      ->check(between(1e-12, 1, "a fraction above 0 and up to 1, as 0.04 for 4%"));
  add_path_option(command, "--results", arguments->results,
                  "Use what bench or advise saved, and measure nothing");
  command
      .add_option("--device", arguments->devices,
                  "May repeat; by default the first GPU on each API")
      ->type_name("ID")
      ->allow_extra_args(false);
  add_output_options(command, invocation);
}

}  // namespace crosskern::cli
