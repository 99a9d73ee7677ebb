#include "bench/kernel/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/kernel/source_lines.hpp"
#include "formats/input_file.hpp"
#include "runtime/kernel_text.hpp"
#include "workloads/embedded.hpp"

namespace crosskern::user {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_bytes = std::size_t{16} << 20U;
constexpr std::size_t most_includes = 20'000;
constexpr std::size_t most_levels = 200;

/// NVRTC has no system headers. It builds in their functions, but no constants, few types, and none
/// of them in `std`.
std::optional<std::string> built_in(const std::string& header) {
  static const std::set<std::string> needless{
      "cuda.h",   "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h",
      "stdio.h",  "cstdio",         "stdlib.h",           "cstdlib",
      "assert.h", "cassert"};
  if (needless.contains(header)) return "";
  if (header == "stddef.h" || header == "cstddef") {
    return "namespace std { using ::size_t; using ::ptrdiff_t; }";
  }
  if (header == "math.h" || header == "cmath") {
    return "#ifndef M_PI\n#define M_PI 3.14159265358979323846\n#endif\n"
           "#ifndef INFINITY\n#define INFINITY __int_as_float(0x7f800000)\n#endif\n"
           "#ifndef NAN\n#define NAN __int_as_float(0x7fffffff)\n#endif\n"
           "namespace std { using ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod, ::floor, ::ceil, "
           "::round, ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::log, ::log2, ::log10, ::sin, ::cos, "
           "::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc, "
           "::isnan, ::isinf, ::isfinite; }";
  }
  if (header != "stdint.h" && header != "cstdint") return std::nullopt;
  return "namespace std { typedef signed char int8_t; typedef unsigned char uint8_t; "
         "typedef short int16_t; typedef unsigned short uint16_t; typedef int int32_t; "
         "typedef unsigned uint32_t; typedef long int64_t; typedef unsigned long uint64_t; "
         "typedef long intptr_t; typedef unsigned long uintptr_t; } using namespace std;";
}

/// Drops a comment that holds an #include, which would keep the text out of the program cache.
std::string copy_of(const SourceLines& line) {
  if (line.text().find("include", line.text().find('#')) == std::string_view::npos ||
      line.is_continued()) {
    return std::string{line.text()};
  }
  return (line.starts_in_comment() ? "*/" : "") + line.code() +
         (line.ends_in_comment() ? "/*" : "");
}

bool ends_branch(std::string_view directive) {
  return directive == "endif" || directive.starts_with("el");
}

/// The macros that are defined whichever branches the compiler has taken to get here. Without them,
/// headers that include each other would be copied exponentially often.
class SureMacros {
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
  std::vector<std::size_t> branches_;  ///< Where each open one starts in `added_`
};

class Inliner {
 public:
  Inliner(const Spec& spec, Dialect dialect, std::vector<fs::path>& files)
      : spec_{spec}, dialect_{dialect}, files_{files} {}

  std::string text_of(const fs::path& file) {
    formats::input_size(file);  // Only a header may be empty.
    add(file);
    return std::move(text_);
  }

 private:
  void add(const fs::path& file) {
    const auto identity = fs::canonical(file);
    // Its guard would make it empty.
    if (std::ranges::count(open_, identity) > 0) return;
    const auto known = guards_.find(identity);
    if (known != guards_.end() && macros_.has(known->second.macro)) return;
    if (known == guards_.end()) files_.push_back(identity);
    if (fs::is_empty(file)) return;

    require_room(file, bytes_read_ += formats::input_size(file));
    const formats::InputFile input{file};
    if (open_.size() == most_levels) {
      formats::refuse(file, "is included over {} levels deep", most_levels);
    }
    if (input.bytes().find('\0') != std::string_view::npos)
      formats::refuse(file, "holds a zero byte; save it as UTF-8");
    auto guard = known == guards_.end() ? guard_of(input.bytes()) : known->second;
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
    add_lines(file, input.bytes(), guard.says_once ? "" : guard.macro);
    if (guard.says_once) text_ += "\n#endif\n";
    open_.pop_back();
  }

  void add_lines(const fs::path& file, std::string_view content, std::string_view guard) {
    SourceLines line{content};
    const auto name = detail::string_literal(file.string());
    const auto mark = [&] {
      text_ += fmt::format("#line {} {}\n", line.number() + 1, name);
      require_room(file, text_.size());
    };
    mark();
    // Past a guard, what it holds has been compiled, now or earlier. So it is no branch.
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
      text_ += copy_of(line) + '\n';
      // A compiler skips the marks in a branch that it does not take.
      if (ends_branch(word) && !line.ends_in_comment() && !line.is_continued()) mark();
    }
  }

  /// The compiler may open it for an #include by this macro, so it counts as an input.
  void note_named_file(std::string_view definition) {
    const auto open = definition.find('"');
    const auto close = definition.rfind('"');
    if (open != close) files_.emplace_back(definition.substr(open + 1, close - open - 1));
  }

  static void require_room(const fs::path& file, std::size_t bytes) {
    if (bytes > most_bytes)
      formats::refuse(file, "brings the kernel's text over its limit of 16 MiB");
  }

  /// False leaves the line to the compiler.
  bool include(std::string_view header, const fs::path& from, std::size_t line) {
    if (++includes_ > most_includes) {
      formats::refuse(from, "brings the kernel over its limit of {} includes", most_includes);
    }
    const bool is_quoted = header.starts_with('"');
    if (!is_quoted && !header.starts_with('<')) return false;
    const std::string name{header.substr(1, header.find(is_quoted ? '"' : '>', 1) - 1)};
    auto folders = spec_.include_folders;
    if (is_quoted) folders.insert(folders.begin(), from.parent_path());
    for (const auto& folder : folders) {
      if (std::error_code error; !fs::is_regular_file(folder / name, error)) continue;
      add(folder / name);
      return true;
    }
    const auto stand_in = dialect_ == Dialect::cuda ? built_in(name) : std::nullopt;
    // The compiler objects only if it gets there.
    text_ += stand_in.value_or(
        fmt::format("#line {} {}\n#error {}", line, detail::string_literal(from.string()),
                    detail::string_literal(name + " is in none of the folders that are searched")));
    text_ += '\n';
    return true;
  }

  const Spec& spec_;
  Dialect dialect_;
  std::vector<fs::path>& files_;
  std::vector<fs::path> open_;
  std::map<fs::path, Guard> guards_;  ///< A file that says `once` has a macro of ours
  SureMacros macros_;
  std::size_t includes_ = 0;
  std::size_t bytes_read_ = 0;
  std::string text_;
};

}  // namespace

Sources read_sources(const Spec& spec) {
  Sources all{{.name = spec.kernel}, {}};
  const auto text_of = [&](const fs::path& own, Dialect dialect,
                           std::string_view prelude) -> std::string {
    Inliner inliner{spec, dialect, all.files};
    if (!own.empty()) return inliner.text_of(own);
    if (spec.portable.empty()) return {};
    return std::string{kernels::texts().at(prelude)} + inliner.text_of(spec.portable);
  };
  all.source.cuda = text_of(spec.cuda, Dialect::cuda, "cu_kernels/portable.cuh");
  all.source.opencl = text_of(spec.opencl, Dialect::opencl, "cl_kernels/portable.h");
  return all;
}

}  // namespace crosskern::user
