#include "tests/support/environment.hpp"

#include <cstdlib>
#include <utility>

namespace crosskern::test {
namespace {

void assign(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

}  // namespace

std::optional<std::string> environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

EnvironmentGuard::EnvironmentGuard(std::string name, const std::optional<std::string>& value)
    : name_{std::move(name)}, before_{environment_variable(name_)} {
  assign(name_, value);
}

EnvironmentGuard::~EnvironmentGuard() { assign(name_, before_); }

}  // namespace crosskern::test
