#pragma once
// The values of JSON that a user hands in, with a message for each that is amiss.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/results/table.hpp"
#include "formats/input_file.hpp"

namespace crosskern::report {

/// A value that knows its place in a document. Null and absent are alike. Asking for what it is not
/// throws InputError.
class Field {
 public:
  Field(const nlohmann::ordered_json& value, std::string place)
      : value_{&value}, place_{std::move(place)} {}

  explicit operator bool() const { return !value_->is_null(); }
  [[nodiscard]] const nlohmann::ordered_json& json() const { return *value_; }

  /// These three take null for empty.
  Field operator[](const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<Field> list() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] std::size_t whole() const;
  [[nodiscard]] std::size_t index_in(std::span<const char* const> names) const;

  [[nodiscard]] std::string text_or_empty() const { return *this ? text() : ""; }
  [[nodiscard]] std::optional<double> optional_number() const;
  [[nodiscard]] bool is_true() const;

  [[noreturn]] void reject(const std::string& wanted) const;

 private:
  static constexpr double largest = 1e30;  ///< Sums, products and quotients of these stay finite

  const nlohmann::ordered_json* value_;
  std::string place_;
};

inline Field Field::operator[](const std::string& key) const {
  static const nlohmann::ordered_json absent;
  if (*this && !value_->is_object()) reject("an object");
  const auto found = value_->find(key);
  return {found == value_->end() ? absent : *found, place_.empty() ? key : place_ + "." + key};
}

inline std::vector<std::string> Field::keys() const {
  if (*this && !value_->is_object()) reject("an object");
  std::vector<std::string> names;
  for (const auto& item : value_->items()) names.push_back(item.key());
  return names;
}

inline std::vector<Field> Field::list() const {
  if (*this && !value_->is_array()) reject("a list");
  std::vector<Field> items;
  for (const auto& item : *value_) {
    items.emplace_back(item, fmt::format("{}[{}]", place_, items.size()));
  }
  return items;
}

inline std::string Field::text() const {
  if (!value_->is_string()) reject("text");
  return value_->get<std::string>();
}

inline double Field::number() const {
  if (!value_->is_number()) reject("a number");
  const auto value = value_->get<double>();
  if (std::abs(value) > largest) reject("at most 1e30 in magnitude");
  return value;
}

inline double Field::positive() const {
  if (number() < 1 / largest) reject("positive");
  return number();
}

inline std::size_t Field::whole() const {
  const double value = value_->is_number() ? value_->get<double>() : -1;
  if (value < 0 || value > 0x1p63 || value != std::trunc(value)) reject("a whole number");
  return value_->get<std::size_t>();
}

inline std::size_t Field::index_in(std::span<const char* const> names) const {
  const auto found = std::find(names.begin(), names.end(), text());
  if (found == names.end()) reject(fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<std::size_t>(found - names.begin());
}

inline std::optional<double> Field::optional_number() const {
  return *this ? std::optional{number()} : std::nullopt;
}

inline bool Field::is_true() const {
  if (*this && !value_->is_boolean()) reject("true or false");
  return *value_ == true;
}

inline void Field::reject(const std::string& wanted) const {
  auto shown = value_->is_primitive() ? value_->dump() : fmt::format("an {}", value_->type_name());
  if (value_->is_array()) shown = fmt::format("a list of {}", value_->size());
  if (value_->is_string()) shown = "the text " + formats::excerpt(text());
  throw InputError{fmt::format("is damaged: {} is {}, but must be {}", printable(place_),
                               *this ? shown : "missing", wanted)};
}

}  // namespace crosskern::report
