#pragma once
// One point of a spec's sweep, with every length and shape worked out.

#include <map>
#include <string>
#include <vector>

#include "bench/kernel/spec.hpp"
#include "compare/results/record.hpp"
#include "crosskern/kernel_arguments.hpp"

namespace crosskern::user {

struct Setting {
  std::size_t combination = 0;  ///< Its place in the sweep, with repeats counted
  std::map<std::string, std::string> defines{};
  std::map<std::string, double> numbers{};  ///< Sizes, numeric defines, the group's sides, scalars
  LaunchShape shape{};
  std::vector<std::size_t> lengths{};  ///< Of each argument; 1 for a scalar

  std::string sizes{};   ///< As "n=1024": the problem
  std::string tuning{};  ///< As "TILE=16 group=16x16": the way to solve it
  bench::Parameters parameters{};

  [[nodiscard]] std::string label() const { return sizes.empty() ? tuning : sizes + ' ' + tuning; }
};

/// Each combination once, with the sizes changing slowest. Throws InputError for an expression that
/// has no value in one of them, and for over 10000.
std::vector<Setting> settings_of(const Spec& spec);

/// One of those alone.
Setting setting_at(const Spec& spec, std::size_t combination);

}  // namespace crosskern::user
