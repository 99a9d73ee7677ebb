#pragma once
// JSON that a user hands in: its text, and its values with a message for each that is amiss.

#include <cstddef>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace crosskern::bench {

inline constexpr std::size_t most_result_rows = 20'000;

/// Takes UTF-8, or UTF-16 with a byte-order mark, plain or gzipped. Throws InputError.
nlohmann::ordered_json read_json(const std::filesystem::path& path);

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
  const nlohmann::ordered_json* value_;
  std::string place_;
};

}  // namespace crosskern::bench
