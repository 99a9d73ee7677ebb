#include "compare/engine/registry.hpp"

#include <fmt/format.h>

#include <map>

namespace crosskern::engine {
namespace {

auto& kinds() {
  static std::map<std::string, Benchmark (*)(const std::string&)> all;
  return all;
}

}  // namespace

Registration::Registration(const char* kind,
                           Benchmark (*make)(const std::string& arguments)) noexcept
    : kind_{kind} {
  kinds()[kind] = make;
}

Benchmark make_registered(const std::string& recipe) {
  const auto space = recipe.find(' ');
  const auto kind = kinds().find(recipe.substr(0, space));
  if (kind == kinds().end()) {
    throw InputError{fmt::format("no benchmark is registered as '{}'", recipe.substr(0, space))};
  }
  return kind->second(recipe.substr(space + 1));
}

}  // namespace crosskern::engine
