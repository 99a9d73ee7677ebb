#pragma once
// The kinds of benchmark that a program's workers can make again. Each kind registers itself:
//
//   const engine::Registration hartree{"hartree", [](const std::string& arguments) { ... }};
//   benchmark.recipe = hartree.recipe(arguments);
//
// and the program calls serve_workers(engine::make_registered).

#include <string>

#include "crosskern/compare.hpp"

namespace crosskern::engine {

class Registration {
 public:
  /// `kind` has no space. `make` starts no driver, and leaves large data to Benchmark::prepare.
  Registration(const char* kind, Benchmark (*make)(const std::string& arguments)) noexcept;

  [[nodiscard]] std::string recipe(const std::string& arguments) const {
    return std::string{kind_} + ' ' + arguments;
  }

 private:
  const char* kind_;
};

/// Throws InputError for a kind that is not registered.
Benchmark make_registered(const std::string& recipe);

}  // namespace crosskern::engine
