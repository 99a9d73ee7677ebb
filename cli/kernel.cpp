#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <deque>
#include <memory>
#include <nlohmann/json.hpp>

#include "bench/kernel/compile_report.hpp"
#include "bench/kernel/run.hpp"
#include "bench/kernel/sweep.hpp"
#include "bench/micro/ceiling.hpp"
#include "cli/ending.hpp"
#include "cli/measure.hpp"
#include "compare/engine/options.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/system.hpp"
#include "compare/results/text/text.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"

namespace crosskern::cli {
namespace {

struct KernelArguments {
  std::vector<std::filesystem::path> specs;
  std::vector<std::string> overrides;
  bool init = false;
  user::RunOptions run;
  std::string dump;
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

/// "sm_90" as 90.
std::size_t architecture_from(const std::string& text) {
  const std::string_view digits = std::string_view{text}.substr(text.starts_with("sm_") ? 3 : 0);
  std::size_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end() || number < 10 ||
      number > 999) {
    throw InputError{fmt::format("--arch takes an architecture such as sm_90, not '{}'", text)};
  }
  return number;
}

Status status_of(const std::vector<user::Compilation>& all) {
  auto worst = Status::done;
  for (const auto& each : all) {
    if (each.outcome == Outcome::ok) continue;
    worst = std::max(worst, each.is_input_at_fault ? Status::bad_input : Status::device_failure);
  }
  return worst;
}

/// What was not run follows the failures, which stay first.
void add_findings(std::vector<std::string>& findings, const std::vector<std::string>& notes,
                  const std::vector<user::Compilation>& failed) {
  auto place = std::ranges::find_if(findings, [](const std::string& each) {
    const auto topic = report::split_finding(each).topic;
    return topic != report::wrong_topic && topic != report::failed_topic;
  });
  std::vector<std::string> more;
  for (const auto& each : failed) {
    auto text = report::finding(report::failed_topic,
                                fmt::format("{} fails its check for {}", each.file, each.target));
    if (std::ranges::count(more, text) == 0) more.push_back(std::move(text));
  }
  for (const auto& note : notes) more.push_back(report::finding("Not run", note));
  findings.insert(place, more.begin(), more.end());
}

Status compile_only(const std::vector<user::Spec>& specs, const user::RunOptions& run,
                    const Invocation& invocation) {
  engine::check_options(invocation.options);
  return run_stoppable([&] {
    user::KernelRun done;
    in_run_folder(invocation, [&](const CompareOptions& options) {
      done = user::run_specs(specs, options, run);
    });
    const auto& all = done.compilations;
    if (done.results.interrupted) return Status::done;
    if (all.empty())
      throw Unsupported{fmt::format("nothing can be compiled. {}", fmt::join(done.notes, " "))};
    std::vector<std::string> findings;
    add_findings(findings, done.notes, {});
    findings.insert(
        findings.begin(),
        report::finding("Compiled", "Nothing was run, and " + user::compilations_summary(all)));
    if (invocation.json) {
      fmt::print("{}", report::document_text({}, {{"findings", report::json_text(findings)},
                                                  {"compiled", user::compilations_json(all)}}));
    } else {
      fmt::print("{}\n{}", report::findings_text(findings), user::compilations_text(all));
    }
    return status_of(all);
  });
}

Status measure_specs(const std::vector<user::Spec>& specs, const user::RunOptions& run,
                     const Invocation& invocation) {
  // Those that did not compile for a device that this machine lacks. One with too much local
  // memory is no error, as its row would be none.
  std::vector<user::Compilation> failed;
  const auto print_failed = [&] { fmt::print(stderr, "{}", user::compilations_text(failed)); };
  const auto status =
      run_measurement(invocation, user::input_files(specs), [&](const CompareOptions& options) {
        auto [results, compilations, notes] = user::run_specs(specs, options, run);
        std::ranges::copy_if(compilations, std::back_inserter(failed),
                             [](const auto& each) { return each.outcome == Outcome::error; });
        if (results.records.empty() && !results.interrupted) {
          print_failed();
          throw Unsupported{fmt::format("{} 'crosskern devices' lists this machine's devices",
                                        fmt::join(notes, " "))};
        }
        micro::add_ceilings(results, options);
        add_findings(results.findings, notes, failed);
        report::Report report{std::move(results)};
        if (!compilations.empty())
          report.extras["compiled"] = user::compilations_json(compilations);
        return report;
      });
  print_failed();
  return status == Status::done ? status_of(failed) : status;
}

Status run_kernel(const KernelArguments& arguments, const Invocation& invocation) {
  if (arguments.init) return write_first_spec(invocation.json);
  if (arguments.specs.empty()) throw InputError{"kernel needs a spec file; --init writes one"};
  const auto specs = user::read_specs(arguments.specs, arguments.overrides);
  auto run = arguments.run;
  run.dump = arguments.dump;
  if (!run.dump.empty()) formats::check_output_folder(run.dump);
  return run.compiles_only ? compile_only(specs, run, invocation)
                           : measure_specs(specs, run, invocation);
}

}  // namespace

void add_kernel(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<KernelArguments>();
  auto& command =
      add_command(app, invocation, "kernel", "Check and time your own kernels on every device",
                  [arguments, &invocation] { return run_kernel(*arguments, invocation); });

  auto* const specs = command.add_option("spec", "TOML files that describe the kernels")
                          ->type_name("PATH")
                          ->expected(1, -1)
                          ->allow_extra_args()
                          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  specs->each([arguments, &invocation](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError{"the path is empty"};
    const auto ending = arguments->specs.emplace_back(path).extension();
    if (ending == ".cu" || ending == ".cl" || ending == ".ck") {
      throw CLI::ValidationError{
          path +
          " is a kernel's source; give a TOML file that describes it, such as --init writes"};
    }
    invocation.further_inputs = [arguments] {
      return user::input_files(user::read_specs(arguments->specs, arguments->overrides));
    };
  });
  command
      .add_flag("--init", arguments->init,
                "Write a working spec and kernel into the current folder")
      ->excludes(specs);
  command
      .add_option("--set", arguments->overrides,
                  "Replace the spec's values of a size or a define. May repeat")
      ->type_name("NAME=A,B")
      ->allow_extra_args(false);
  auto* const compiles_only =
      command.add_flag("--compile-only", arguments->run.compiles_only,
                       "Compile every source and setting, and run nothing. CUDA needs no GPU");
  command
      .add_option_function<std::string>(
          "--arch",
          [arguments](const std::string& text) {
            arguments->run.architecture = architecture_from(text);
          },
          "The CUDA architecture to compile for; by default, this GPU's or sm_90")
      ->type_name("sm_NN")
      ->needs(compiles_only);
  add_path_option(command, "--dump", arguments->dump,
                  "Write the PTX, machine code and logs into this folder");
  add_scenario_options(command, invocation, "all, or resident in a sweep");
  add_measuring_options(command, invocation, "all GPUs and CPUs that have a source",
                        fmt::format("{} for each spec", user::usual_seconds));
  for (const auto* const name : {"--save", "--csv", "--markdown", "--energy"})
    compiles_only->excludes(name);
}

}  // namespace crosskern::cli
