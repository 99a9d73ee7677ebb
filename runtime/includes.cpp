#include "runtime/includes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/input_file.hpp"
#include "runtime/kernel_text.hpp"
#include "runtime/source_lines.hpp"

namespace crosskern::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_includes = 20'000;
constexpr std::size_t most_levels = 200;

/// Drops a comment that holds an #include, which would keep the text out of the program cache.
void append(std::string& text, const SourceLines& line) {
  if (line.text().find("include", line.text().find('#')) == std::string_view::npos ||
      line.is_continued()) {
    text += line.text();
  } else {
    text +=
        (line.starts_in_comment() ? "*/" : "") + line.code() + (line.ends_in_comment() ? "/*" : "");
  }
  text += '\n';
}

bool ends_branch(std::string_view directive) {
  return directive == "endif" || directive.starts_with("el");
}

/// The macros that are defined whichever branches the compiler has taken to get here. Without them,
/// headers that include each other would be copied exponentially often.
class KnownMacros {
 public:
  [[nodiscard]] bool has(const std::string& macro) const { return all_.contains(macro); }

  void add(const std::string& macro) {
    if (!macro.empty() && all_.insert(macro).second) added_.push_back(macro);
  }

  void follow(const SourceLines& line) {
    const auto word = line.directive();
    if (word == "define") add(std::string{line.name()});
    if (word == "undef") all_.erase(std::string{line.name()});
    if (word.starts_with("if")) branches_.push_back(added_.size());
    if (!ends_branch(word) || branches_.empty()) return;
    for (; added_.size() > branches_.back(); added_.pop_back()) all_.erase(added_.back());
    if (word == "endif") branches_.pop_back();
  }

 private:
  std::set<std::string> all_;
  std::vector<std::string> added_;
  std::vector<std::size_t> branches_;  ///< Where each open branch starts in `added_`
};

class Expander {
 public:
  explicit Expander(const IncludeSearch& search) : search_{search} {}

  ExpandedText expand(const fs::path& file) && {
    add(file, search_.identify(file).value_or(file));
    return {std::move(text_), std::move(files_)};
  }

 private:
  void add(const fs::path& file, const fs::path& identity) {
    // The guard of a file that is already open would make it empty.
    if (std::ranges::count(open_, identity) > 0) return;
    const auto known = guards_.find(identity);
    if (known != guards_.end() && macros_.has(known->second.macro)) return;
    if (known == guards_.end()) files_.push_back(identity);

    const auto content = search_.read(file);
    require_room(file, bytes_read_ += content.size());
    if (open_.size() == most_levels) {
      formats::refuse(file, "is included over {} levels deep", most_levels);
    }
    auto guard = known == guards_.end() ? guard_of(content) : known->second;
    if (known == guards_.end() && guard.says_once) {
      guard.macro = fmt::format("CROSSKERN_ONCE_{}", guards_.size());
    }
    guards_.emplace(identity, guard);
    if (macros_.has(guard.macro)) return;

    open_.push_back(identity);
    if (guard.says_once) {
      text_ += fmt::format("#ifndef {0}\n#define {0}\n", guard.macro);
      macros_.add(guard.macro);
    }
    add_lines(file, content, guard.says_once ? "" : guard.macro);
    if (guard.says_once) text_ += "\n#endif\n";
    open_.pop_back();
  }

  void add_lines(const fs::path& file, std::string_view content, std::string_view guard) {
    SourceLines line{content};
    const auto name = string_literal(file.string());
    const auto mark = [&] {
      text_ += fmt::format("#line {} {}\n", line.number() + 1, name);
      require_room(file, text_.size());
    };
    mark();
    // An include guard counts as no branch: after it, its text has been compiled, now or earlier.
    std::ptrdiff_t depth = guard.empty() ? 1 : 0;
    while (line.advance()) {
      const auto word = line.directive();
      if (word == "endif") --depth;
      if (depth > 0) macros_.follow(line);
      if (word.starts_with("if")) ++depth;
      if (word == "define") note_named_file(line.operand());

      const auto start = text_.size();
      if (line.starts_in_comment()) text_ += "*/\n";
      if ((word == "pragma" && line.name() == "once") ||
          (word == "include" && include(line.operand(), file, line.number()))) {
        mark();
        if (line.ends_in_comment()) text_ += "/*";
        continue;
      }
      text_.resize(start);
      append(text_, line);
      // A compiler skips the marks in a branch that it does not take.
      if (ends_branch(word) && !line.ends_in_comment() && !line.is_continued()) mark();
    }
  }

  /// The compiler may open the file for an #include by this macro, so it counts as an input.
  void note_named_file(std::string_view definition) {
    const auto open = definition.find('"');
    const auto close = definition.rfind('"');
    if (open != close) files_.emplace_back(definition.substr(open + 1, close - open - 1));
  }

  static void require_room(const fs::path& file, std::size_t bytes) {
    if (bytes > most_kernel_bytes)
      formats::refuse(file, "brings the kernel's text over its limit of 16 MiB");
  }

  /// Returns false for a line that is left to the compiler.
  bool include(std::string_view header, const fs::path& from, std::size_t line) {
    if (++includes_ > most_includes) {
      formats::refuse(from, "brings the kernel over its limit of {} includes", most_includes);
    }
    const bool is_quoted = header.starts_with('"');
    if (!is_quoted && !header.starts_with('<')) return false;
    const std::string name{header.substr(1, header.find(is_quoted ? '"' : '>', 1) - 1)};
    auto folders = search_.folders;
    if (is_quoted) folders.insert(folders.begin(), from.parent_path());
    for (const auto& folder : folders) {
      const auto identity = search_.identify(folder / name);
      if (!identity) continue;
      add(folder / name, *identity);
      return true;
    }
    const auto substitute = search_.substitute ? search_.substitute(name) : std::nullopt;
    // The compiler objects only if it gets there.
    text_ += substitute.value_or(
        fmt::format("#line {} {}\n#error {}", line, string_literal(from.string()),
                    string_literal(name + " is in none of the folders that are searched")));
    text_ += '\n';
    return true;
  }

  const IncludeSearch& search_;
  std::vector<fs::path> files_;
  std::vector<fs::path> open_;
  std::map<fs::path, Guard> guards_;  ///< A file that says `once` has a macro of ours
  KnownMacros macros_;
  std::size_t includes_ = 0;
  std::size_t bytes_read_ = 0;
  std::string text_;
};

}  // namespace

ExpandedText expand_includes(const fs::path& file, const IncludeSearch& search) {
  return Expander{search}.expand(file);
}

}  // namespace crosskern::detail
