#include "cli/kernel.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <memory>
#include <nlohmann/json.hpp>

#include "bench/kernel/worker.hpp"
#include "compare/results/system.hpp"
#include "cli/output.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"

namespace crosskern::cli {
namespace {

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
    auto document = bench::document({}, {});
    document["written"] = files;
    print_json(document);
  } else {
    fmt::print("Wrote {}, {} and {}. Next: crosskern kernel {}\n", files[0], files[1], files[2],
               files[0]);
  }
  return Status::done;
}

}  // namespace

void add_kernel(CLI::App& app, Invocation& invocation) {
  struct Options {
    KernelArguments arguments;
    bool init = false;
    int socket = -1;
  };
  const auto options = std::make_shared<Options>();
  auto& command =
      add_command(app, invocation, "kernel", "Check and time your own kernel on every device",
                  [options, &invocation] {
                    if (options->init) return write_first_spec(invocation.json);
                    if (options->socket >= 0) {
                      user::serve(options->socket);
                      return Status::done;
                    }
                    if (options->arguments.spec.empty())
                      throw InputError{"kernel needs a spec file; --init writes one"};
                    return run_kernel(options->arguments, invocation);
                  });

  auto& arguments = options->arguments;
  auto& spec =
      add_path_option(command, "spec", arguments.spec, "A TOML file that describes the kernel");
  spec.each([options, &invocation](const std::string&) {
    invocation.further_inputs = [options] { return kernel_inputs(options->arguments); };
  });
  command.add_flag("--init", options->init, "Write a working spec and kernel into this folder")
      ->excludes(&spec);
  command
      .add_option("--set", arguments.overrides, "Other values for a size or a define. May repeat")
      ->type_name("NAME=A,B")
      ->allow_extra_args(false);
  command
      .add_option_function<double>(
          "--time-limit", [options](double seconds) { options->arguments.time_limit = seconds; },
          "For each step, past which a row counts as hung")
      ->type_name("S");
  add_measuring_options(command, arguments.measuring,
                        "May repeat; by default all, or resident in a sweep");
  add_output_options(command, invocation);
  command.add_option(worker_option, options->socket)->group("");
}

}  // namespace crosskern::cli
