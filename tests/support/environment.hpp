#pragma once
// Changes to the environment that undo themselves.

#include <filesystem>
#include <optional>
#include <string>

#include "tests/support/files.hpp"

namespace crosskern::test {

std::optional<std::string> environment_variable(const std::string& name);

/// Sets a variable, or unsets it for `std::nullopt`, until destruction.
class EnvironmentGuard {
 public:
  EnvironmentGuard(std::string name, const std::optional<std::string>& value);
  EnvironmentGuard(const EnvironmentGuard&) = delete;
  EnvironmentGuard& operator=(const EnvironmentGuard&) = delete;
  ~EnvironmentGuard();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// Points the program cache at an empty folder, for child processes too. Every test program runs
/// inside one; a test that counts entries or compiles makes its own.
class TemporaryCache {
 public:
  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
  EnvironmentGuard variable_{"CROSSKERN_CACHE_DIR", folder_.path().string()};
};

}  // namespace crosskern::test
