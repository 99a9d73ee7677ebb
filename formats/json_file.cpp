#include "formats/json_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>
#include <vector>

#include "formats/input_file.hpp"
#include "formats/text_file.hpp"

namespace crosskern::formats {
namespace {

using Json = nlohmann::ordered_json;

/// Counts brackets and commas as the text passes, so that a file past a limit is refused at the
/// speed of reading and takes no memory. What is malformed is left to the parser.
class LimitCheck {
 public:
  LimitCheck(std::filesystem::path path, const JsonLimits& limits)
      : path_{std::move(path)}, limits_{limits} {}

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
        if (++open_.back().keys > limits_.keys) {
          refuse(path_, "has an object with over {} keys", limits_.keys);
        }
        return;
      case '{':
        if (++open_.back().objects > limits_.rows) {
          refuse(path_, "is too large: it has a list of over {} rows", limits_.rows);
        }
        [[fallthrough]];
      case '[':
        if (open_.size() > limits_.levels)
          refuse(path_, "is nested over {} levels deep", limits_.levels);
        open_.emplace_back();
        [[fallthrough]];
      case ',':
        if (++values_ > limits_.values)
          refuse(path_, "is too large: it has over {} values", limits_.values);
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
  JsonLimits limits_;
  std::vector<Level> open_{Level{}};  ///< What is outside the document, then each object or list
  std::size_t values_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

/// Builds nothing, and refuses what is malformed or has a key twice. Parsers keep one value of a
/// repeated key, and differ in which.
class SyntaxCheck : public Json::json_sax_t {
 public:
  SyntaxCheck(std::filesystem::path path, std::size_t bytes)
      : path_{std::move(path)}, bytes_{bytes} {}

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
    refuse(path_, "has the key {} twice in one object; keep the one that is meant", excerpt(name));
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (position > bytes_ && !keys_.empty()) refuse(path_, "is truncated: its JSON does not end");
    const std::string_view message = error.what();
    // The message quotes the file's bytes, which must not steer a terminal.
    std::string cause{message.substr(message.find(' ') + 1, 160)};
    std::ranges::replace_if(
        cause, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    refuse(path_, "is not valid JSON: {}", cause);
  }

 private:
  std::filesystem::path path_;
  std::size_t bytes_;
  std::vector<std::set<std::string>> keys_;  ///< The keys so far in each open object or list
};

}  // namespace

std::string read_json_text(const std::filesystem::path& path, const JsonLimits& limits) {
  LimitCheck limit_check{path, limits};
  auto text =
      read_text(path, limits.bytes, [&](std::string_view piece) { limit_check.pass(piece); });
  SyntaxCheck syntax_check{path, text.size()};
  Json::sax_parse(text, &syntax_check);
  return text;
}

Json read_json(const std::filesystem::path& path, const JsonLimits& limits) {
  return Json::parse(read_json_text(path, limits));
}

}  // namespace crosskern::formats
