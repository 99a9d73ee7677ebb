// only_driver_of() is in discovery.cpp, since it resolves a device.

#include "runtime/driver_environment.hpp"

#include "backends/seam/catalog.hpp"

namespace crosskern::detail {
namespace {

Environment driver_folders_under(const std::filesystem::path& folder) {
  Environment changes;
  for (const auto& backend : seam::catalog()) {
    for (const auto& [variable, subfolder] : backend.caches.folders) {
      changes[variable] = (folder / subfolder).string();
    }
  }
  return changes;
}

}  // namespace

Environment private_caches(const std::filesystem::path& folder) {
  auto changes = driver_folders_under(folder);
  changes["CROSSKERN_CACHE_DIR"] = (folder / "crosskern").string();
  changes["CROSSKERN_CACHE_MAX_MB"] = std::nullopt;
  for (const auto& backend : seam::catalog()) {
    for (const auto& [variable, value] : backend.caches.off) changes[variable] = std::nullopt;
    for (const auto& variable : backend.caches.settings) changes[variable] = std::nullopt;
  }
  return changes;
}

Environment caches_off(const std::filesystem::path& scratch) {
  auto changes = driver_folders_under(scratch);
  for (const auto& backend : seam::catalog()) {
    for (const auto& [variable, value] : backend.caches.off) changes[variable] = value;
  }
  return changes;
}

}  // namespace crosskern::detail
