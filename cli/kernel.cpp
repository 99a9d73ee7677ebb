#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <memory>

#include "bench/kernel/sweep.hpp"
#include "bench/micro/ceiling.hpp"
#include "cli/measure.hpp"
#include "compare/results/system.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"

namespace crosskern::cli {
namespace {

struct KernelArguments {
  std::string spec;
  std::vector<std::string> overrides;
  bool init = false;
};

Status write_first_spec(bool json) {
  namespace fs = std::filesystem;
  const std::vector<std::string> files{"saxpy.toml", "saxpy.cu", "saxpy.cl"};
  for (const auto& file : files) {
    if (fs::exists(fs::symlink_status(file))) {
      throw InputError{fmt::format("{} exists, so nothing was written; try an empty folder", file)};
    }
  }
  std::deque<formats::OutputFile> copies;
  for (const auto& file : files) {
    const formats::InputFile example{data_folder() / "kernels/saxpy" / file};
    copies.emplace_back(file).write(example.bytes());
    copies.back().finish();
  }
  {
    const auto whole_set = formats::delay_cleanups();
    for (auto& copy : copies) copy.commit();
  }
  if (json) {
    const auto written = fmt::format(R"(["{}"])", fmt::join(files, R"(", ")"));
    fmt::print("{}", report::document_text({}, {{"written", written}}));
  } else {
    fmt::print("Wrote {}, {} and {}. Next: crosskern kernel {}\n", files[0], files[1], files[2],
               files[0]);
  }
  return Status::done;
}

Status run_kernel(const KernelArguments& arguments, const Invocation& invocation) {
  if (arguments.init) return write_first_spec(invocation.json);
  if (arguments.spec.empty()) throw InputError{"kernel needs a spec file; --init writes one"};
  const auto spec = user::read_spec(arguments.spec, arguments.overrides);
  const auto sources = user::read_sources(spec);
  return run_measurement(invocation, user::input_files(spec, sources),
                         [&](const CompareOptions& options) {
                           auto results = user::measure_sweep(spec, sources.source, options);
                           micro::add_ceilings(results, options);
                           return report::Report{std::move(results)};
                         });
}

}  // namespace

void add_kernel(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<KernelArguments>();
  auto& command =
      add_command(app, invocation, "kernel", "Check and time your own kernel on every device",
                  [arguments, &invocation] { return run_kernel(*arguments, invocation); });

  auto& spec_option =
      add_path_option(command, "spec", arguments->spec, "A TOML file that describes the kernel");
  spec_option.each([arguments, &invocation](const std::string&) {
    invocation.further_inputs = [arguments] {
      const auto spec = user::read_spec(arguments->spec, arguments->overrides);
      return user::input_files(spec, user::read_sources(spec));
    };
  });
  command.add_flag("--init", arguments->init, "Write a working spec and kernel into this folder")
      ->excludes(&spec_option);
  command
      .add_option("--set", arguments->overrides, "Other values for a size or a define. May repeat")
      ->type_name("NAME=A,B")
      ->allow_extra_args(false);
  add_scenario_options(command, invocation, "all, or resident in a sweep");
  add_measuring_options(command, invocation, "all that have a source",
                        fmt::format("{}", user::usual_seconds));
}

}  // namespace crosskern::cli
