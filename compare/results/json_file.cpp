#include "compare/results/json_file.hpp"

#include <fmt/ranges.h>
#include <iconv.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "compare/results/table.hpp"
#include "formats/input_file.hpp"
#include "formats/input_stream.hpp"

namespace crosskern::bench {
namespace {

using formats::refuse;
using Json = nlohmann::ordered_json;

constexpr std::size_t most_bytes = std::size_t{256} << 20U;
constexpr std::size_t most_values = 16'000'000;
constexpr std::size_t most_levels = 32;  // Copying and printing a document recurse.
constexpr std::size_t most_keys = 1000;  // An ordered object is searched from end to end.
constexpr double largest = 1e30;         // Sums, products and quotients of these stay finite.

/// Counts brackets and commas as the text passes, so that a file past a limit is refused at the
/// speed of reading and takes no memory. What is malformed is left to the parser.
class Gauge {
 public:
  explicit Gauge(std::filesystem::path path) : path_{std::move(path)} {}

  void pass(std::string_view text) {
    const auto is_special = [](char letter) { return letter == '"' || letter == '\\'; };
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); at != end; ++at) {
      if (in_string_ && !escaped_) at = std::find_if(at, end - 1, is_special);
      const char letter = *at;
      if (!in_string_) {
        if (letter > ' ') take(letter);
      } else if (!std::exchange(escaped_, !escaped_ && letter == '\\')) {
        in_string_ = letter != '"';
      }
    }
  }

 private:
  struct Level {
    std::size_t keys = 0;
    std::size_t objects = 0;
  };

  void take(char letter) {
    switch (letter) {
      case '"':
        in_string_ = true;
        return;
      case ':':
        if (++open_.back().keys > most_keys) {
          refuse(path_, "has an object with over {} keys", most_keys);
        }
        return;
      case '{':
        if (++open_.back().objects > most_result_rows) {
          refuse(path_, "is too large: it has a list of over {} rows", most_result_rows);
        }
        [[fallthrough]];
      case '[':
        if (open_.size() > most_levels) refuse(path_, "is nested over {} levels deep", most_levels);
        open_.emplace_back();
        [[fallthrough]];
      case ',':
        if (++values_ > most_values)
          refuse(path_, "is too large: it has over {} values", most_values);
        return;
      case '}':
      case ']':
        if (open_.size() > 1) open_.pop_back();
        return;
      default:
        return;
    }
  }

  std::filesystem::path path_;
  std::vector<Level> open_{Level{}};  ///< What is outside the document, then each object or list
  std::size_t values_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

std::string from_utf16(const std::filesystem::path& path, std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  auto* const converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) refuse(path, "is UTF-16; save it as UTF-8");
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  if (left != 0) refuse(path, "is damaged: its UTF-16 fails at byte {}", bytes.size() - left);
  text.resize(text.size() - room);
  return text;
}

[[noreturn]] void refuse_size(const std::filesystem::path& path) {
  refuse(path, "is too large: the limit is 256 MiB");
}

template <class Take>
void for_each_piece(formats::InputStream& stream, Take take) {
  for (auto piece = stream.peek(1); !piece.empty(); piece = stream.peek(1)) {
    if (stream.offset() + piece.size() > most_bytes) refuse_size(stream.path());
    take(piece);
    stream.skip(piece.size());
  }
}

/// UTF-8 that is within the limits.
std::string read_text(const std::filesystem::path& path) {
  if (formats::input_size(path) > most_bytes) refuse_size(path);
  formats::InputStream first{path};
  const auto mark = first.peek(2).substr(0, 2);
  const bool is_utf16 = mark == "\xFF\xFE" || mark == "\xFE\xFF";
  Gauge gauge{path};
  for_each_piece(first, [&](std::string_view piece) { gauge.pass(is_utf16 ? "" : piece); });

  std::string text;
  text.reserve(first.offset());
  formats::InputStream second{path};
  for_each_piece(second, [&](std::string_view piece) { text += piece; });
  if (!is_utf16) return text;
  text = from_utf16(path, std::move(text));
  gauge.pass(text);
  return text;
}

/// A pass that builds nothing, and refuses what is malformed or has a key twice.
class Survey : public Json::json_sax_t {
 public:
  Survey(std::filesystem::path path, std::size_t bytes) : path_{std::move(path)}, bytes_{bytes} {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t size) override { return start_array(size); }
  bool end_object() override { return end_array(); }

  bool start_array(std::size_t /*size*/) override {
    keys_.emplace_back();
    return true;
  }

  bool end_array() override {
    keys_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    if (keys_.back().insert(name).second) return true;
    refuse(path_, "is damaged: an object has the key {} twice", formats::excerpt(name));
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (position > bytes_ && !keys_.empty()) refuse(path_, "is truncated: its JSON does not end");
    const std::string_view message = error.what();
    refuse(path_, "is not valid JSON: {}", printable(message.substr(message.find(' ') + 1, 160)));
  }

 private:
  std::filesystem::path path_;
  std::size_t bytes_;
  std::vector<std::set<std::string>> keys_;  ///< Of each open object or list
};

}  // namespace

Json read_json(const std::filesystem::path& path) {
  const auto text = read_text(path);
  Survey survey{path, text.size()};
  Json::sax_parse(text, &survey);
  return Json::parse(text);
}

Field Field::operator[](const std::string& key) const {
  static const Json absent;
  if (*this && !value_->is_object()) reject("an object");
  const auto found = value_->find(key);
  return {found == value_->end() ? absent : *found, place_.empty() ? key : place_ + "." + key};
}

std::vector<std::string> Field::keys() const {
  if (*this && !value_->is_object()) reject("an object");
  std::vector<std::string> names;
  for (const auto& item : value_->items()) names.push_back(item.key());
  return names;
}

std::vector<Field> Field::list() const {
  if (*this && !value_->is_array()) reject("a list");
  std::vector<Field> items;
  for (const auto& item : *value_) {
    items.emplace_back(item, fmt::format("{}[{}]", place_, items.size()));
  }
  return items;
}

std::string Field::text() const {
  if (!value_->is_string()) reject("text");
  return value_->get<std::string>();
}

double Field::number() const {
  if (!value_->is_number()) reject("a number");
  const auto value = value_->get<double>();
  if (std::abs(value) > largest) reject("at most 1e30 in magnitude");
  return value;
}

double Field::positive() const {
  if (number() < 1 / largest) reject("positive");
  return number();
}

std::size_t Field::whole() const {
  const double value = value_->is_number() ? value_->get<double>() : -1;
  if (value < 0 || value > 0x1p63 || value != std::trunc(value)) reject("a whole number");
  return value_->get<std::size_t>();
}

std::size_t Field::index_in(std::span<const char* const> names) const {
  const auto found = std::find(names.begin(), names.end(), text());
  if (found == names.end()) reject(fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<std::size_t>(found - names.begin());
}

std::optional<double> Field::optional_number() const {
  return *this ? std::optional{number()} : std::nullopt;
}

bool Field::is_true() const {
  if (*this && !value_->is_boolean()) reject("true or false");
  return *value_ == true;
}

void Field::reject(const std::string& wanted) const {
  auto shown = value_->is_primitive() ? value_->dump() : fmt::format("an {}", value_->type_name());
  if (value_->is_array()) shown = fmt::format("a list of {}", value_->size());
  if (value_->is_string()) shown = "the text " + formats::excerpt(text());
  throw InputError{fmt::format("is damaged: {} is {}, but must be {}", printable(place_),
                               *this ? shown : "missing", wanted)};
}

}  // namespace crosskern::bench
