#include "bench/kernel/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <set>

#include "bench/kernel/data.hpp"
#include "crosskern/error.hpp"
#include "formats/npy.hpp"

namespace crosskern::user {
namespace {

constexpr double most_settings = 10000;

/// Reads a setting's index as digits, the first variable's changing slowest.
class CombinationDigits {
 public:
  CombinationDigits(std::size_t index, std::size_t count) : index_{index}, place_value_{count} {}

  template <class T>
  const T& pick(const std::vector<T>& values) {
    place_value_ /= values.size();
    return values[index_ / place_value_ % values.size()];
  }

 private:
  std::size_t index_;
  std::size_t place_value_;
};

void set_variables(const Spec& spec, CombinationDigits& digits, Setting& setting) {
  std::vector<std::string> words;
  auto& sizes = setting.size_values;
  for (const auto& [name, values] : spec.sizes) {
    const auto& value = digits.pick(values);
    sizes.push_back(std::stoull(value));
    setting.numbers[name] = static_cast<double>(sizes.back());
    words.push_back(fmt::format("{}={}", name, value));
  }
  setting.sizes = fmt::format("{}", fmt::join(words, " "));
  for (const auto& [name, values] : spec.defines) {
    const auto& value = setting.defines[name] = digits.pick(values);
    double number = 0;
    const auto* const end = value.data() + value.size();
    const auto parsed = std::from_chars(value.data(), end, number);
    if (parsed.ec == std::errc{} && parsed.ptr == end) setting.numbers[name] = number;
    setting.tuning += fmt::format("{}={} ", name, value);
  }
}

void set_launch(const Spec& spec, const Extents& group, Setting& setting) {
  std::array<std::size_t, 3> sides{1, 1, 1};
  std::array<std::size_t, 3> groups{1, 1, 1};
  for (std::size_t axis = 0; axis < group.size(); ++axis)
    sides.at(axis) = group[axis].count({setting.numbers});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    setting.numbers[fmt::format("group_{}", "xyz"[axis])] = static_cast<double>(sides.at(axis));
  }
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    const auto count = spec.extent[axis].count({setting.numbers});
    groups.at(axis) =
        spec.extent_is_groups ? count : LaunchShape::cover(count, sides.at(axis)).groups.x;
  }
  setting.shape = {{groups[0], groups[1], groups[2]}, {sides[0], sides[1], sides[2]}};
  setting.tuning +=
      fmt::format("group={}", fmt::join(sides.begin(), sides.begin() + group.size(), "x"));
}

std::size_t length_of(const ArgumentSpec& argument, const Setting& setting) {
  if (argument.role == Role::scalar) return 1;
  std::size_t length = argument.length ? argument.length->count({setting.numbers}) : 0;
  for (const auto& file : {argument.input.file, argument.expected.value_or(Content{}).file}) {
    if (file.empty()) continue;
    const std::size_t stored = formats::npy_length(file);
    if (stored == 0 || (length != 0 && length != stored)) {
      throw InputError{fmt::format("{}: {} has {} values, and '{}' needs {}", argument.origin,
                                   file.string(), stored, argument.name,
                                   length == 0 ? "some" : std::to_string(length))};
    }
    length = stored;
  }
  return length;
}

std::size_t count_combinations(const Spec& spec) {
  auto count = static_cast<double>(spec.group_sizes.size());
  for (const auto* const variables : {&spec.sizes, &spec.defines}) {
    for (const auto& variable : *variables) count *= static_cast<double>(variable.values.size());
  }
  if (count > most_settings) {
    throw InputError{fmt::format("{}: the sweep has {} settings, and the limit is {}",
                                 spec.path.string(), count, most_settings)};
  }
  return static_cast<std::size_t>(count);
}

}  // namespace

Setting setting_at(const Spec& spec, std::size_t combination) {
  CombinationDigits digits{combination, count_combinations(spec)};
  Setting setting{.combination = combination};
  set_variables(spec, digits, setting);
  set_launch(spec, digits.pick(spec.group_sizes), setting);
  for (const auto& argument : spec.arguments) {
    if (argument.role != Role::scalar) continue;
    const double value = scalar_of(argument, setting.numbers);
    if (const auto [entry, is_new] = setting.numbers.emplace(argument.name, value);
        !is_new && std::abs(entry->second - value) > 1e-7 * std::abs(value)) {
      throw InputError{
          fmt::format("{}: the scalar '{}' has the name of a size or a define, but not its value",
                      argument.origin, argument.name)};
    }
  }
  for (const auto& argument : spec.arguments)
    setting.lengths.push_back(length_of(argument, setting));
  check_formulas(spec, setting);
  setting.arrays = name_arrays(spec, setting);
  return setting;
}

std::vector<Setting> settings_of(const Spec& spec) {
  std::vector<Setting> all;
  std::set<std::string> labels;
  for (std::size_t index = 0, count = count_combinations(spec); index < count; ++index) {
    auto setting = setting_at(spec, index);
    if (labels.insert(setting.label()).second) all.push_back(std::move(setting));
  }
  return all;
}

}  // namespace crosskern::user
