#include "bench/kernel/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/kernel/compile_report.hpp"
#include "bench/kernel/nvcc.hpp"
#include "bench/kernel/sweep.hpp"
#include "compare/engine/devices.hpp"
#include "compare/kernels/machine_code.hpp"
#include "compare/results/report.hpp"

namespace crosskern::user {
namespace {

/// For CUDA's compilers, where neither a GPU nor the user names one.
constexpr std::size_t usual_architecture = 90;

/// The file's name, or its path where another spec has that name too.
std::string name_among(const Spec& spec, const std::vector<Spec>& specs) {
  const auto count_with_its = [&](const auto& part) {
    return std::ranges::count(specs, part(spec), part);
  };
  if (count_with_its([](const Spec& each) { return canonical(each.path); }) > 1) {
    throw InputError{fmt::format("{} is given twice", spec.path.string())};
  }
  const bool is_unique = count_with_its([](const Spec& each) { return each.path.filename(); }) == 1;
  return (is_unique ? spec.path.filename() : spec.path).string();
}

bool names_cuda(const std::string& selector) {
  return selector.substr(0, selector.find(':')) == "cuda";
}

/// For an architecture that it does not know, NVRTC would silently give an older one's PTX.
void require_known(std::size_t architecture) {
  std::vector<std::byte> image;
  try {
    image = cuda_compiler()
                .compile({"empty.cu", "", {}, Math::matched, false}, static_cast<int>(architecture))
                .image;
  } catch (const DeviceError& error) {
    throw InputError{fmt::format("--arch: {}", error.what())};
  }
  if (!inspection::is_cubin(image)) {
    throw InputError{fmt::format("--arch: this CUDA toolkit does not know sm_{}", architecture)};
  }
}

class Runner {
 public:
  Runner(const std::vector<Spec>& specs, CompareOptions options, const RunOptions& run)
      : options_{std::move(options)}, run_{run} {
    if (options_.seconds) *options_.seconds /= static_cast<double>(specs.size());
    if (!run.dump.empty()) dump_ = Dump{run.dump, input_files(specs)};
    const auto part_bytes = usual_part_bytes(options_.folder);
    for (const auto& spec : specs) {
      const auto folder = specs_.empty() ? "kernel" : fmt::format("kernel-{}", specs_.size() + 1);
      auto shared = std::make_shared<const SharedSpec>(SharedSpec{
          spec, name_among(spec, specs), {absolute(options_.folder / folder), part_bytes}});
      specs_.push_back({std::move(shared), settings_of(spec)});
    }
    for (const auto& each : specs_) each.shared->save();
    choose_devices();
  }

  KernelRun run() && {
    for (const auto& each : specs_) {
      auto options = options_;
      if (!options.time_limit_s) options.time_limit_s = each.shared->spec.time_limit_s;
      run_.compiles_only ? compile(each, options) : measure(each, options);
      if (done_.results.interrupted) break;
    }
    return std::move(done_);
  }

 private:
  struct OneSpec {
    std::shared_ptr<const SharedSpec> shared;
    std::vector<Setting> settings;
  };

  void choose_devices() {
    auto selectors = options_.devices;
    chooses_all_ = selectors.empty();
    wants_cuda_ = chooses_all_ || std::ranges::any_of(selectors, names_cuda);
    // The API's name alone asks only for its compilers.
    if (run_.compiles_only) std::erase(selectors, "cuda");
    if (!chooses_all_ && selectors.empty()) return;
    auto found = engine::choose_devices(selectors);
    devices_ = std::move(found.devices);
    done_.results.unavailable = std::move(found.unavailable);
  }

  [[nodiscard]] std::vector<DeviceInfo> devices_for(const Spec& spec) const {
    auto devices = devices_;
    std::erase_if(devices,
                  [&](const DeviceInfo& device) { return !spec.has_source(device.dialect); });
    return devices;
  }

  [[nodiscard]] bool has_device(Dialect api) const {
    return std::ranges::count(devices_, api, &DeviceInfo::dialect) > 0;
  }

  /// Nothing, with a note, where CUDA's compiler is missing.
  std::optional<DeviceInfo> cuda_without_device(const SharedSpec& shared) {
    try {
      cuda_compiler();
    } catch (const Unsupported& error) {
      done_.notes.push_back(fmt::format("CUDA's side of {} was neither compiled nor run: {}.",
                                        shared.name, error.what()));
      return std::nullopt;
    }
    if (run_.architecture) require_known(*run_.architecture);
    const auto gpu = std::ranges::find(devices_, Dialect::cuda, &DeviceInfo::dialect);
    return cuda_target(run_.architecture.value_or(gpu == devices_.end() ? usual_architecture
                                                                        : gpu->ptx_architecture));
  }

  void note_missing_opencl(const SharedSpec& shared) {
    if (!chooses_all_ || !shared.spec.has_source(Dialect::opencl) || has_device(Dialect::opencl))
      return;
    done_.notes.push_back(
        fmt::format("OpenCL's side of {} was neither compiled nor run, since this machine has no "
                    "device for it.",
                    shared.name));
  }

  std::vector<Compilation> check(const OneSpec& each, const std::vector<DeviceInfo>& targets,
                                 const CompareOptions& options) {
    auto found = check_builds(each.shared, each.settings, targets, options, dump_);
    if (!found) done_.results.interrupted = true;
    return std::move(found).value_or(std::vector<Compilation>{});
  }

  void compile(const OneSpec& each, const CompareOptions& options) {
    const auto& spec = each.shared->spec;
    auto targets = devices_for(spec);
    std::erase_if(targets,
                  [](const DeviceInfo& device) { return device.dialect == Dialect::cuda; });
    if (wants_cuda_ && spec.has_source(Dialect::cuda)) {
      if (const auto target = cuda_without_device(*each.shared))
        targets.insert(targets.begin(), *target);
    }
    note_missing_opencl(*each.shared);
    for (const auto& build : spec.builds) {
      if (build.binary.empty()) continue;
      done_.notes.push_back(
          fmt::format("{} is a binary, which only a run checks.", build.binary.string()));
    }
    std::ranges::move(check(each, targets, options), std::back_inserter(done_.compilations));
    for (const auto& setting : each.settings) {
      if (setting.fault.empty()) continue;
      done_.compilations.push_back({.spec = each.shared->name,
                                    .file = spec.path.string(),
                                    .target = {},
                                    .setting = setting.label(),
                                    .outcome = Outcome::error,
                                    .reason = setting.fault});
    }
  }

  void compile_what_cannot_run(const OneSpec& each, const CompareOptions& options) {
    note_missing_opencl(*each.shared);
    if (!chooses_all_ || !each.shared->spec.has_source(Dialect::cuda) || has_device(Dialect::cuda))
      return;
    const auto target = cuda_without_device(*each.shared);
    if (!target) return;
    auto found = check(each, {*target}, options);
    done_.notes.push_back(
        fmt::format("CUDA's side of {} was not run, since this machine has no device for it.{}",
                    each.shared->name,
                    found.empty() ? ""
                                  : fmt::format(" For sm_{}, {}.", target->ptx_architecture,
                                                compilations_summary(found))));
    std::ranges::move(found, std::back_inserter(done_.compilations));
  }

  void measure(const OneSpec& each, const CompareOptions& options) {
    const auto& spec = each.shared->spec;
    const auto devices = devices_for(spec);
    compile_what_cannot_run(each, options);
    if (dump_ && !done_.results.interrupted) check(each, devices, options);
    if (done_.results.interrupted) return;
    if (!devices.empty()) {
      return report::append(done_.results,
                            measure_sweep(each.shared, each.settings, devices, options));
    }
    if (chooses_all_) return;
    const bool has_both =
        std::ranges::all_of(apis, [&](Dialect api) { return spec.has_source(api); });
    done_.notes.push_back(
        fmt::format("{} needs a device with {}, and none was chosen.", each.shared->name,
                    has_both ? "CUDA or OpenCL" : label_of(spec.builds.front().api)));
  }

  CompareOptions options_;
  const RunOptions& run_;
  std::optional<Dump> dump_;
  std::vector<OneSpec> specs_;
  std::vector<DeviceInfo> devices_;
  bool chooses_all_ = true;
  bool wants_cuda_ = true;
  KernelRun done_;
};

}  // namespace

std::vector<std::filesystem::path> input_files(const std::vector<Spec>& specs) {
  std::vector<std::filesystem::path> files;
  for (const auto& spec : specs) {
    std::ranges::move(source_files(spec), std::back_inserter(files));
    files.push_back(spec.path);
    for (const auto& argument : spec.arguments) {
      for (const auto& file : {argument.input.file, argument.expected.value_or(Content{}).file}) {
        if (!file.empty()) files.push_back(file);
      }
    }
  }
  return files;
}

KernelRun run_specs(const std::vector<Spec>& specs, const CompareOptions& options,
                    const RunOptions& run) {
  return Runner{specs, options, run}.run();
}

}  // namespace crosskern::user
