#include "bench/compare/contender.hpp"

#include <algorithm>
#include <map>

#include "runtime/libraries.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::bench {
namespace {

std::vector<Build> builds_for(const DeviceInfo& device, const Task& task, Scenario scenario) {
  if (!kernels::has_prebuilt(device.dialect)) return {Build::only};
  // nvcc's flags were fixed when the program was built.
  if (task.math != Math::matched) return {Build::run_time};
  if (scenario == Scenario::per_call) return {Build::ahead};
  return {Build::run_time, Build::ahead};
}

void add_paths(std::vector<Contender>& list, const DeviceInfo& device,
               const std::vector<Build>& builds, const std::vector<std::string>& wanted,
               Scenario scenario) {
  const auto is_wanted = [&](const std::string& name) {
    return std::ranges::count(wanted, name) > 0;
  };
  // Unasked, it joins only where it is at its best and its compiles do not lengthen the run.
  const bool joins = wanted.empty() && device.type == DeviceType::gpu &&
                     (scenario == Scenario::warm || scenario == Scenario::resident);
  if (joins || (is_wanted("fused") && device.dialect != Dialect::host)) {
    // Its kernels are made for each mesh, so none is built ahead.
    const auto build = builds.front() == Build::only ? Build::only : Build::run_time;
    list.push_back({.device = device, .build = build, .fft = "fused"});
  }
  auto libraries = detail::fft_libraries(device.backend);
  if (!wanted.empty())
    std::erase_if(libraries, [&](const auto& each) { return !is_wanted(each.name); });
  std::stable_partition(libraries.begin(), libraries.end(),
                        [](const auto& library) { return library.name == "vkfft"; });
  for (const auto& library : libraries) {
    // One clFFT plan takes 8 to 19 s to compile on PoCL.
    if (library.name == "clfft" && device.type == DeviceType::cpu && wanted.empty()) continue;
    for (const auto build : builds) {
      // One library is enough to show what building ahead saves.
      if (build != builds.back() && &library != &libraries.front()) continue;
      list.push_back(
          {.device = device, .build = build, .fft = library.name, .missing = library.reason});
    }
  }
}

}  // namespace

std::string Contender::label() const {
  static const std::map<std::string, std::string> spellings{
      {"vkfft", "VkFFT"}, {"cufft", "cuFFT"}, {"clfft", "clFFT"}, {"fftw", "FFTW"}};
  auto text = device.id;
  if (build != Build::only) text += build == Build::ahead ? " nvcc" : " NVRTC";
  if (!fft.empty()) text += " " + (spellings.contains(fft) ? spellings.at(fft) : fft);
  if (pinned) text += " pinned";
  if (banded) text += " banded";
  if (keeps != Keeps::nothing) text += keeps == Keeps::buffers ? " pooled" : " cached";
  if (one_core) text += " 1 core";
  return interleaved ? text + " Silva" : text;
}

std::vector<Contender> contenders_for(const Task& task, Scenario scenario,
                                      const std::vector<DeviceInfo>& devices) {
  std::vector<Contender> list;
  for (const auto& device : devices) {
    const auto builds = builds_for(device, task, scenario);
    if (task.workload == Workload::hartree) {
      add_paths(list, device, builds, task.ffts, scenario);
      continue;
    }
    for (const auto build : builds) {
      const bool untuned = task.workload == Workload::turbulence && build == Build::ahead;
      list.push_back({.device = device, .build = build, .untuned = untuned});
    }
    if (task.workload == Workload::hartree_reduction && device.dialect != Dialect::host) {
      list.push_back({.device = device, .build = builds.front(), .interleaved = true});
    }
    if (task.workload != Workload::turbulence) continue;
    if (device.dialect == Dialect::host) list.push_back({.device = device, .one_core = true});
    // Pinning does nothing for a device that is the host's own processor.
    if (device.type != DeviceType::cpu && scenario == Scenario::warm) {
      list.push_back({.device = device, .build = builds.front(), .pinned = true});
    }
  }
  return list;
}

Contender usual_contender(const Task& task, const DeviceInfo& device) {
  Contender contender{device, builds_for(device, task, Scenario::per_call).front()};
  if (task.workload != Workload::hartree) return contender;
  auto libraries = detail::fft_libraries(device.backend);
  std::stable_partition(libraries.begin(), libraries.end(),
                        [](const auto& library) { return library.reason.empty(); });
  contender.fft = libraries.front().name;
  contender.missing = libraries.front().reason;
  return contender;
}

bool same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.id == b.id) return true;
  // Partitions of one card share its address, so the UUID has the last word.
  if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
  return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

Contrast contrast(const Contender& a, const Contender& b) {
  if (!same_hardware(a.device, b.device)) return Contrast::device;
  if (a.fft != b.fft) return Contrast::library;
  const bool alike = a.device.id == b.device.id && a.build == b.build;
  if (a.interleaved != b.interleaved || a.banded != b.banded || a.keeps != b.keeps)
    return alike && a.pinned == b.pinned ? Contrast::scheme : Contrast::mixed;
  if (a.pinned != b.pinned) return alike ? Contrast::memory : Contrast::mixed;
  if (a.one_core != b.one_core) return Contrast::threads;
  if (a.device.backend != b.device.backend)
    return a.untuned == b.untuned ? Contrast::api : Contrast::mixed;
  return a.device.id == b.device.id ? Contrast::build : Contrast::device;
}

void add_ratios(const std::vector<Contender>& contenders, std::vector<Record>& records) {
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (!records[row].ok()) continue;
    for (std::size_t earlier = 0; earlier < row; ++earlier) {
      if (!records[earlier].ok()) continue;
      const auto kind = contrast(contenders[row], contenders[earlier]);
      if (records[row].ratios.empty() || kind == Contrast::api || kind == Contrast::scheme) {
        records[row].ratios.push_back(
            {records[earlier].contender, kind,
             estimate_ratio(records[row].samples_ms, records[earlier].samples_ms)});
      }
    }
  }
}

}  // namespace crosskern::bench
