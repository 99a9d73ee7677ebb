#include "runtime/plan_verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <map>
#include <set>

#include "runtime/cache_folder.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/fork.hpp"
#include "runtime/modules.hpp"

namespace crosskern::detail {
namespace {

/// Bounds the memory of a program that plans ever new meshes.
constexpr std::size_t most_verdicts = 4096;

/// Each backend has its own, under its own lock, which a forked child never waits for.
std::map<std::string, std::string>& faults_of(const std::string& backend) {
  static std::vector<std::map<std::string, std::string>> faults(seam::catalog().size());
  return faults.at(find_backend(backend) - seam::catalog().data());
}

/// The variables that steer a driver's compiler. PoCL 7.1, for one, compiles VkFFT rightly under
/// one POCL_WORK_GROUP_METHOD and wrongly under another.
std::set<std::string_view> compiler_settings() {
  std::set<std::string_view> settings;
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting{*entry};
    if (setting.substr(0, setting.find('=')).find("CACHE") != std::string_view::npos) continue;
    for (const auto* const prefix : {"POCL_", "RUSTICL_", "AMD_OCL_", "IGC_", "CL_CONFIG_"}) {
      if (setting.starts_with(prefix)) settings.insert(setting);
    }
  }
  return settings;
}

}  // namespace

PlanVerdict::PlanVerdict(const Context& context, const std::string& library,
                         const seam::FftShape& shape)
    : backend_{context.device().backend}, uses_disk_{context.options().caching == Caching::disk} {
  const auto& device = context.device();
  key_ = cache_key(fmt::format("plan check\n{}\n{}\n{}\n{}\n{}\n{}\n{} {} {} {} {}", library,
                               device.backend, device.name, device.driver, context.compiler_flags(),
                               compiler_settings(), shape.mesh, shape.in_place(), shape.is_double,
                               shape.tune, shape.planes_only));
}

std::optional<std::string> PlanVerdict::recall() const {
  {
    const auto lock = BackendStatus::of(backend_).lock();
    const auto& faults = faults_of(backend_);
    if (const auto known = faults.find(key_); known != faults.end()) return known->second;
  }
  return uses_disk_ ? read_entry(key_) : std::nullopt;
}

void PlanVerdict::remember(const std::string& fault) const {
  if (uses_disk_ && cache_folder::is_writable()) write_entry(key_, fault);
  const auto lock = BackendStatus::of(backend_).lock();
  auto& faults = faults_of(backend_);
  if (faults.size() == most_verdicts) faults.clear();
  faults[key_] = fault;
}

}  // namespace crosskern::detail
