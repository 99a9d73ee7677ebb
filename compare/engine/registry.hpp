#pragma once
// The kinds of benchmark that a program's workers can make again. Each kind registers itself:
//
//   const engine::Registration hartree{"hartree", [](const std::string& arguments) { ... }};
//   benchmark.recipe = hartree.recipe(arguments);
//
// and the program calls serve_workers(engine::make_registered).

#include <functional>
#include <string>

#include "crosskern/compare.hpp"

namespace crosskern::engine {

class Registration {
 public:
  /// `kind` has no space. `make` starts no driver, and leaves large data to Benchmark::prepare.
  Registration(std::string kind, std::function<Benchmark(const std::string& arguments)> make);

  [[nodiscard]] std::string recipe(const std::string& arguments) const {
    return kind_ + ' ' + arguments;
  }

 private:
  std::string kind_;
};

/// Throws InputError for a kind that is not registered.
Benchmark make_registered(const std::string& recipe);

}  // namespace crosskern::engine
