#pragma once
// A source file's lines, as far as finding its includes takes a preprocessor.

#include <cstddef>
#include <string>
#include <string_view>

namespace crosskern::detail {

/// Steps through a text, which must outlive it. Lines may end in CR LF.
class SourceLines {
 public:
  explicit SourceLines(std::string_view content) : rest_{content} {}

  /// Goes to the next line, if there is one.
  bool advance();

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] const std::string& code() const { return code_; }  ///< Without comments
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] bool starts_in_comment() const { return starts_in_comment_; }
  [[nodiscard]] bool ends_in_comment() const { return in_comment_; }
  [[nodiscard]] bool is_continued() const { return text_.ends_with('\\'); }
  [[nodiscard]] bool has_code() const {
    return code_.find_first_not_of(" \t") != std::string::npos;
  }

  /// The word after the #, such as "ifdef". Empty on a line that is no directive.
  [[nodiscard]] std::string_view directive() const { return directive_; }

  /// What follows the directive, without comments, and the name that starts it.
  [[nodiscard]] std::string_view operand() const { return operand_; }
  [[nodiscard]] std::string_view name() const;

 private:
  void strip_comments();

  std::string_view rest_;
  std::string_view text_;
  std::string code_;
  std::string_view directive_;
  std::string_view operand_;
  std::size_t number_ = 0;
  bool starts_in_comment_ = false;
  bool in_comment_ = false;
};

/// What keeps a header from being compiled twice.
struct Guard {
  bool says_once = false;  ///< The header has `#pragma once`, and no guarding macro
  std::string macro{};     ///< What a condition around all of its code tests, if anything
};

Guard guard_of(std::string_view content);

}  // namespace crosskern::detail
