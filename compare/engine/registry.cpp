#include "compare/engine/registry.hpp"

#include <fmt/format.h>

#include <map>

namespace crosskern::engine {
namespace {

auto& kinds() {
  static std::map<std::string, std::function<Benchmark(const std::string&)>> all;
  return all;
}

}  // namespace

Registration::Registration(std::string kind,
                           std::function<Benchmark(const std::string& arguments)> make)
    : kind_{std::move(kind)} {
  kinds()[kind_] = std::move(make);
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
