#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <new>
#include <system_error>

#include "cli/command.hpp"
#include "cli/ending.hpp"
#include "cli/help.hpp"
#include "cli/trace.hpp"
#include "compare/engine/registry.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

Status run(int argc, char** argv) {
  CLI::App app{"Runs the same work through CUDA and OpenCL, checks it, and shows where time goes.",
               "crosskern"};
  app.set_version_flag("--version", "crosskern " CROSSKERN_VERSION);
  // With a command required, a misspelt one would be reported as missing instead of by name.
  app.require_subcommand(0, 1);

  Invocation invocation;
  invocation.arguments.assign(argv + 1, argv + argc);
  add_devices(app, invocation);
  add_check(app, invocation);
  add_compare(app, invocation);
  add_profile(app, invocation);
  add_bench(app, invocation);
  add_advise(app, invocation);
  add_reproduce(app, invocation);
  add_hartree(app, invocation);
  add_turbulence(app, invocation);
#ifdef CROSSKERN_HAS_TOML
  add_kernel(app, invocation);
#endif
  add_show(app, invocation);
  add_report(app, invocation);
  add_diff(app, invocation);
  add_cache(app, invocation);
  for (const char* name : {"hartree", "turbulence"}) {
    add_trace_option(*app.get_subcommand(name));
  }
  add_help_endings(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::done;
  } catch (const CLI::ParseError& error) {
    if (argc > 1 && argv[1][0] != '-' && app.get_subcommands().empty()) {
      throw InputError{fmt::format("there is no command '{}'\n\n{}", argv[1], app.help())};
    }
    throw InputError{fmt::format("{} (see --help)", error.what())};
  }
  if (!invocation.action) throw InputError{"a command is needed\n\n" + app.help()};
  return run_guarded([&] { return run_traced(app, invocation); });
}

int fail(Status status, const char* message) {
  std::cerr << "crosskern: " << message << '\n';
  return static_cast<int>(status);
}

}  // namespace
}  // namespace crosskern::cli

int main(int argc, char** argv) {
  using crosskern::cli::fail;
  using crosskern::cli::Status;
  // A limit on file size then fails the write, which cleans up, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    crosskern::serve_workers(crosskern::engine::make_registered);
    const auto status = crosskern::cli::run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return fail(Status::bad_input, "standard output cannot be written");
    }
    return static_cast<int>(status);
  } catch (const crosskern::InputError& error) {
    return fail(Status::bad_input, error.what());
  } catch (const std::system_error& error) {
    return fail(Status::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Status::bad_input, "the data are too large for the host's memory");
  } catch (const std::exception& error) {
    return fail(Status::device_failure, error.what());
  }
}
