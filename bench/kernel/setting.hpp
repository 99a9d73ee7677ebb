#pragma once
// One point of a spec's sweep, with every length and shape worked out.

#include <map>
#include <string>
#include <vector>

#include "bench/kernel/spec.hpp"
#include "crosskern/kernel_arguments.hpp"

namespace crosskern::user {

/// The names under which an argument's arrays are kept, in memory and as files. Arrays of one name
/// have the same content, so settings share them. A name is empty where there is no such array.
struct ArrayNames {
  std::string input{};
  std::string reference{};  ///< The expected output, or else this setting's first output
  std::string agreed{};  ///< With no `expect`: the output that all settings on these data must give
};

struct Setting {
  std::size_t combination = 0;  ///< Its place in the sweep, with repeats counted
  std::map<std::string, std::string> defines{};
  std::map<std::string, double> numbers{};  ///< Sizes, numeric defines, the group's sides, scalars
  LaunchShape shape{};
  std::vector<std::size_t> lengths{};  ///< Of each argument; 1 for a scalar
  std::vector<ArrayNames> arrays{};    ///< Of each argument

  std::string sizes{};                     ///< As "n=1024": the problem
  std::string tuning{};                    ///< As "TILE=16 group=16x16": the way to solve it
  std::vector<std::size_t> size_values{};  ///< The numbers in `sizes`

  [[nodiscard]] std::string label() const { return sizes.empty() ? tuning : sizes + ' ' + tuning; }
};

inline std::size_t bytes_of(const Spec& spec, const Setting& setting, std::size_t argument) {
  return setting.lengths[argument] * size_of(spec.arguments[argument].type);
}

/// Each combination once, with the sizes changing slowest. Throws InputError for an expression that
/// has no value in one of them, and for over 10000.
std::vector<Setting> settings_of(const Spec& spec);

/// The one setting with that Setting::combination.
Setting setting_at(const Spec& spec, std::size_t combination);

}  // namespace crosskern::user
