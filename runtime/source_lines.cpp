#include "runtime/source_lines.hpp"

#include <algorithm>
#include <cctype>

namespace crosskern::detail {
namespace {

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view first_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](unsigned char letter) {
            return letter != '_' && std::isalnum(letter) == 0;
          })};
}

/// The X of `#ifndef X` or `#if !defined(X)`.
std::string tested_macro(const SourceLines& line) {
  if (line.directive() == "ifndef") return std::string{line.name()};
  constexpr std::string_view test = "!defined";
  std::string condition{line.operand()};
  std::erase_if(condition, [](char c) { return c == ' ' || c == '\t' || c == '(' || c == ')'; });
  return line.directive() == "if" && condition.starts_with(test) ? condition.substr(test.size())
                                                                 : "";
}

}  // namespace

bool SourceLines::advance() {
  if (rest_.empty()) return false;
  const bool continues = is_continued();
  text_ = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(text_.size() + 1, rest_.size()));
  if (text_.ends_with('\r')) text_.remove_suffix(1);
  ++number_;
  strip_comments();
  const auto code = trimmed(code_);
  const auto words = code.starts_with('#') && !continues ? trimmed(code.substr(1)) : "";
  directive_ = first_name(words);
  operand_ = trimmed(words.substr(directive_.size()));
  return true;
}

std::string_view SourceLines::name() const { return first_name(operand_); }

void SourceLines::strip_comments() {
  starts_in_comment_ = in_comment_;
  // Most lines have no comment, and the workloads' kernels pass through here at every load.
  if (!in_comment_ && text_.find('/') == std::string_view::npos) {
    code_ = text_;
    return;
  }
  code_.clear();
  bool is_quoted = false;
  for (auto rest = text_; !rest.empty();) {
    std::size_t length = 1;
    if (!is_quoted && rest.starts_with(in_comment_ ? "*/" : "/*")) {
      in_comment_ = !in_comment_;
      code_ += ' ';
      length = 2;
    } else if (!in_comment_) {
      if (!is_quoted && rest.starts_with("//")) return;
      if (rest[0] == '"') is_quoted = !is_quoted;
      if (rest[0] == '\\' || (!is_quoted && rest.starts_with("'\""))) length = 2;
      code_ += rest.substr(0, length);
    }
    rest.remove_prefix(std::min(length, rest.size()));
  }
}

Guard guard_of(std::string_view content) {
  Guard guard;
  const bool may_say_once = content.find("once") != std::string_view::npos;
  std::size_t seen = 0;
  std::ptrdiff_t depth = 0;
  for (SourceLines line{content}; line.advance();) {
    if (!line.has_code()) continue;
    const auto word = line.directive();
    if (word == "pragma" && line.name() == "once") {
      guard.says_once = true;
    } else if (++seen == 1) {
      guard.macro = tested_macro(line);
      depth = 1;
    } else {
      if (depth == 0 || (depth == 1 && word.starts_with("el")) ||
          (seen == 2 && (word != "define" || line.name() != guard.macro))) {
        guard.macro.clear();
      }
      if (word.starts_with("if")) ++depth;
      if (word == "endif") --depth;
    }
    if (guard.macro.empty() && !may_say_once) break;
  }
  if (depth != 0) guard.macro.clear();
  if (!guard.macro.empty()) guard.says_once = false;
  return guard;
}

}  // namespace crosskern::detail
