#include "bench/kernel/compile_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <sstream>

#include "bench/kernel/builds.hpp"
#include "bench/kernel/nvcc.hpp"
#include "bench/kernel/ptx.hpp"
#include "bench/kernel/signature.hpp"
#include "compare/engine/registry.hpp"
#include "compare/engine/tasks.hpp"
#include "compare/kernels/machine_code.hpp"
#include "compare/kernels/resources.hpp"
#include "formats/output_file.hpp"
#include "runtime/kernel_text.hpp"
#include "runtime/state.hpp"
#include "runtime/symbols.hpp"

namespace crosskern::user {
namespace {

/// The endings of a dump's files. Those of a worker's notes are the same.
constexpr std::array product_endings{".log", ".ptx", ".cubin", ".bin", ".sass"};

/// One program. A worker leaves notes for the command under the program's key.
struct CheckTask {
  std::shared_ptr<const SharedSpec> shared;
  Setting setting;
  std::size_t build;
  Math math;
  bool keeps_products;

  [[nodiscard]] std::string note(const DeviceInfo& target, const char* ending) const {
    return "checked-" + build_key(shared->spec, setting, build, target) + ending;
  }
  [[nodiscard]] std::vector<const CallSpec*> calls() const {
    std::vector<const CallSpec*> own;
    for (const auto& call : shared->spec.calls) {
      if (call.build == build) own.push_back(&call);
    }
    return own;
  }
};

void note_products(const CheckTask& task, const DeviceInfo& target, const seam::Binary& binary) {
  const auto& folder = task.shared->folder;
  folder.write_note(task.note(target, ".log"), task.shared->sources().with_own_paths(binary.log));
  if (!task.keeps_products) return;
  const std::string_view image{reinterpret_cast<const char*>(binary.image.data()),
                               binary.image.size()};
  const bool is_nvidias = target.ptx_architecture != 0;
  const bool is_ptx = is_nvidias && !inspection::is_cubin(binary.image);
  if (!is_ptx) folder.write(task.note(target, is_nvidias ? ".cubin" : ".bin"), binary.image);
  if (!is_nvidias) return;
  folder.write_note(task.note(target, ".ptx"),
                    is_ptx ? std::string{image.substr(0, image.find('\0'))} : binary.ptx);
  const auto [code, reason] = inspection::disassemble(binary.image, target.ptx_architecture);
  folder.write_note(task.note(target, ".sass"),
                    code.empty() ? fmt::format("// There is no machine code: {}\n", reason) : code);
}

void check_cuda(const CheckTask& task, const DeviceInfo& target) {
  const auto sources = task.shared->sources();
  seam::Binary binary;
  const auto by_nvcc =
      compile_by_choice(*task.shared, task.setting, task.build, target, task.math, [&] {
        const auto source = sources.source(task.build, task.setting);
        const WorkingFolder working{sources.folder()};
        binary = cuda_compiler().compile({source.name,
                                          detail::kernel_text(source, Dialect::cuda),
                                          {},
                                          task.math,
                                          true,
                                          detail::build_options(source, Dialect::cuda)},
                                         static_cast<int>(target.ptx_architecture));
      });
  if (by_nvcc) binary = *by_nvcc;
  task.shared->folder.write_note(task.note(target, ".compiler"), by_nvcc ? "nvcc" : "NVRTC");
  note_products(task, target, binary);
  std::vector<std::string> symbols;
  symbols.reserve(binary.signatures.size());
  for (const auto& each : binary.signatures) symbols.push_back(each.first);
  std::string found;
  for (const auto* const call : task.calls()) {
    const auto symbol = detail::symbol_named(call->kernel, symbols, binary.instances);
    if (!binary.signatures.contains(symbol))
      throw InputError{fmt::format("'{}' is not a kernel", call->kernel)};
    check_signature(task.shared->spec, *call,
                    {binary.signatures.at(symbol), types_in_symbol(symbol), false,
                     [&](const std::string& name) { return declares_variable(binary.ptx, name); }});
    check_variables(task.shared->spec, *call, binary.ptx, symbol);
    found += symbol + '\n';
  }
  task.shared->folder.write_note(task.note(target, ".symbols"), found);
  task.shared->folder.write_note(task.note(target, ".ptx"), binary.ptx);
}

void check_on_device(const CheckTask& task, Context& context) {
  std::optional<Program> program;
  compile_by_choice(*task.shared, task.setting, task.build, context.device(), task.math, [&] {
    program = load_program(*task.shared, task.setting, task.build, context);
  });
  auto& own = *detail::Access::state(*program).program;
  auto binary = task.keeps_products ? own.binary() : seam::Binary{};
  binary.log += own.assembler_log();
  note_products(task, context.device(), binary);
  std::string found;
  for (const auto* const call : task.calls()) {
    const auto kernel = program->kernel(call->kernel);
    check_signature(task.shared->spec, *call, KernelParameters::of(kernel));
    found += detail::Access::state(kernel)->symbol + '\n';
  }
  check_value_sizes(*task.shared, task.setting, task.build, *program, context);
  task.shared->folder.write_note(task.note(context.device(), ".symbols"), found);
}

Benchmark as_benchmark(const CheckTask& task);

Benchmark check_task_from(const std::string& recipe) {
  std::istringstream words{recipe};
  const auto shared = SharedSpec::from_recipe(words);
  std::size_t combination = 0;
  std::size_t build = 0;
  int math = 0;
  bool keeps_products = false;
  words >> combination >> build >> math >> keeps_products;
  return as_benchmark({shared, setting_at(shared->spec, combination), build,
                       static_cast<Math>(math), keeps_products});
}

const engine::Registration check_registration{"kernel-check", check_task_from};

Benchmark as_benchmark(const CheckTask& task) {
  Benchmark benchmark{.recipe = check_registration.recipe(fmt::format(
                          "{} {} {} {} {:d}", task.shared->recipe(), task.setting.combination,
                          task.build, static_cast<int>(task.math), task.keeps_products))};
  if (task.shared->spec.builds[task.build].api == Dialect::cuda) {
    benchmark.prepare = [task](const DeviceInfo& target) { check_cuda(task, target); };
  } else {
    benchmark.setup = [task](Context& context, Scenario) {
      check_on_device(task, context);
      return Job{};
    };
  }
  return benchmark;
}

/// The names of the build's defines that differ among the settings.
std::set<std::string> varying_defines(const BuildSpec& build, std::span<const Setting> settings) {
  std::map<std::string, std::string> first;
  std::set<std::string> names;
  for (const auto& setting : settings) {
    if (!setting.fault.empty()) continue;
    for (const auto& [name, value] : defines_of(build, setting)) {
      if (first.emplace(name, value).first->second != value) names.insert(name);
    }
  }
  return names;
}

void read_findings(const CheckTask& task, const DeviceInfo& target, Compilation& entry) {
  const auto note = [&](const char* ending) {
    return task.shared->folder.read_note(task.note(target, ending)).value_or("");
  };
  entry.compiler = note(".compiler");
  std::istringstream symbols{note(".symbols")};
  std::string symbol;
  for (const auto* const call : task.calls()) {
    const auto is_it = [&](const auto& kernel) { return kernel.first == call->kernel; };
    if (!std::getline(symbols, symbol) || std::ranges::any_of(entry.kernels, is_it)) continue;
    entry.kernels.emplace_back(call->kernel, inspection::resources_in(note(".log"), symbol));
  }
}

/// One program serves several settings, whose constants may differ in length.
void check_each_setting(const CheckTask& task, const DeviceInfo& target,
                        std::span<const Setting> settings, Compilation& entry) try {
  const auto& spec = task.shared->spec;
  if (entry.outcome != Outcome::ok || target.dialect != Dialect::cuda) return;
  const auto ptx = task.shared->folder.read_note(task.note(target, ".ptx")).value_or("");
  const auto& build = spec.builds[task.build];
  const auto defines = defines_of(build, task.setting);
  for (const auto& setting : settings) {
    if (setting.fault.empty() && defines_of(build, setting) == defines)
      check_constants_fit(spec, setting, ptx);
  }
} catch (const InputError& error) {
  entry.outcome = Outcome::error;
  entry.is_input_at_fault = true;
  entry.reason = error.what();
}

/// Letters, digits and a few signs, which no shell and no file system takes for anything else.
std::string plain_file_name(std::string text) {
  constexpr std::size_t longest = 120;
  text.resize(std::min(text.size(), longest));
  std::ranges::replace_if(
      text,
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '=' && c != '-' && c != '.'; },
      '_');
  return text.starts_with('.') || text.starts_with('-') ? '_' + text : text;
}

void write_products(const CheckTask& task, const DeviceInfo& target, const Compilation& entry,
                    const Dump& dump, std::set<std::filesystem::path>& taken) {
  const auto folder = dump.folder / plain_file_name(entry.spec) / plain_file_name(entry.target);
  const formats::OutputFolder made{folder};
  auto stem = std::filesystem::path{entry.file}.stem().string();
  stem = plain_file_name(entry.setting.empty() ? stem : stem + ' ' + entry.setting);
  auto start = folder / stem;
  for (int copy = 2; !taken.insert(start).second; ++copy)
    start = folder / fmt::format("{}-{}", stem, copy);
  for (const std::string_view ending : product_endings) {
    auto content = task.shared->folder.read_note(task.note(target, ending.data()));
    if (ending == ".log" && entry.outcome != Outcome::ok)
      content = content.value_or("") + entry.reason + '\n';
    if (!content) continue;
    const std::filesystem::path path = fmt::format("{}{}", start.string(), ending);
    formats::check_output(path, dump.inputs);
    formats::OutputFile file{path};
    file.write(*content);
    file.commit();
  }
}

}  // namespace

DeviceInfo cuda_target(std::size_t architecture) {
  DeviceInfo target;
  target.id = fmt::format("cuda sm_{}", architecture);
  target.dialect = Dialect::cuda;
  target.ptx_architecture = architecture;
  return target;
}

std::optional<std::vector<Compilation>> check_builds(
    const std::shared_ptr<const SharedSpec>& shared, std::span<const Setting> settings,
    const std::vector<DeviceInfo>& targets, const CompareOptions& options,
    const std::optional<Dump>& dump) {
  const auto& spec = shared->spec;
  std::vector<Compilation> entries;
  std::vector<CheckTask> own_tasks;
  std::vector<engine::Task> tasks;
  std::set<std::string> keys;
  for (const auto& target : targets) {
    for (std::size_t at = 0; at < spec.builds.size(); ++at) {
      const auto& build = spec.builds[at];
      if (build.api != target.dialect || !build.binary.empty()) continue;
      const auto varying = varying_defines(build, settings);
      for (const auto& setting : settings) {
        if (!setting.fault.empty() || !keys.insert(build_key(spec, setting, at, target)).second)
          continue;
        std::vector<std::string> words;
        for (const auto& [name, value] : defines_of(build, setting)) {
          if (varying.contains(name)) words.push_back(fmt::format("{}={}", name, value));
        }
        entries.push_back({shared->name, build.file().string(), target.id,
                           fmt::format("{}", fmt::join(words, " "))});
        own_tasks.push_back({shared, setting, at, options.math, dump.has_value()});
        tasks.push_back({as_benchmark(own_tasks.back()), target});
      }
    }
  }
  const auto failures = engine::run_tasks(tasks, options, "kernel: compiling");
  if (!failures) return std::nullopt;
  std::set<std::filesystem::path> taken;
  for (std::size_t at = 0; at < tasks.size(); ++at) {
    auto& entry = entries[at];
    if (const auto& failure = (*failures)[at]) {
      entry.outcome = failure->outcome;
      entry.is_input_at_fault =
          failure->is_input_at_fault || failure->outcome == Outcome::unsupported;
      entry.reason = failure->reason;
    }
    check_each_setting(own_tasks[at], tasks[at].device, settings, entry);
    read_findings(own_tasks[at], tasks[at].device, entry);
    if (dump) write_products(own_tasks[at], tasks[at].device, entry, *dump, taken);
  }
  shared->folder.remove_all_but({SharedSpec::file_name});
  return entries;
}

}  // namespace crosskern::user
