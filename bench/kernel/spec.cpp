#include "bench/kernel/spec.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "bench/kernel/spec_reading.hpp"
#include "formats/input_file.hpp"
#include "formats/sizes.hpp"
#include "formats/text_file.hpp"

namespace crosskern::user {
namespace {

constexpr int format_version = 1;
constexpr std::size_t most_bytes = std::size_t{256} << 10U;
constexpr std::size_t longest_name = 100;
constexpr std::size_t most_variables = 64;

/// Each dot of a key opens a table, and toml++ recurses on those without a limit.
constexpr std::ptrdiff_t most_dots = 4096;

/// A size is a number with an optional unit, or else an expression of numbers.
std::string size_from(std::string text, const std::string& origin, const std::string& name) {
  if (text.find_first_of("+-*/%(<>=") == std::string::npos) {
    text = std::to_string(formats::parse_size(text, origin + ": " + name));
  }
  return std::to_string(Expression{text, origin}.count({}));
}

std::vector<Variable> read_variables(const Entry& root, const std::string& key, Names& names) {
  std::vector<Variable> all;
  for (const auto& member : root.members_at(key)) {
    if (key == "defines" && member.node().is_table()) continue;  // It is worked out, and not swept.
    if (all.size() == most_variables) {
      member.fail(fmt::format("a spec has at most {} {}", most_variables, key));
    }
    names.claim(member.key(), member);
    auto& variable = all.emplace_back(Variable{member.key(), {}});
    for (const auto& value : member.list()) {
      variable.values.push_back(key == "sizes"
                                    ? size_from(value.word(), value.origin(), member.key())
                                    : value.macro_text());
    }
  }
  return all;
}

void read_changes_result(const Entry& list, Spec& spec) {
  std::vector<std::string> names{"group"};
  for (const auto& define : spec.defines) names.push_back(define.name);
  for (const auto& entry : list.list()) {
    const auto name = entry.text();
    if (std::ranges::count(names, name) == 0) {
      entry.fail(fmt::format("'changes_result' takes defines and 'group', and '{}' is neither{}",
                             name, suggestion(name, names)));
    }
    spec.changes_result.insert(name);
  }
}

/// Refuses a path that does not exist, anywhere in `table`.
void check_paths(const Entry& table) {
  static const std::set<std::string> of_paths{"cuda",   "opencl",  "portable", "source",
                                              "binary", "include", "file",     "expect_file"};
  static const std::set<std::string> of_tables{"cuda", "opencl", "argument", "step"};
  for (const auto& member : table.members()) {
    const auto& key = member.key();
    if (!of_paths.contains(key) && !of_tables.contains(key)) continue;
    for (const auto& entry : member.list()) {
      if (entry.node().is_table()) {
        check_paths(entry);
      } else if (std::error_code error; entry.text().empty() || !exists(entry.path(), error)) {
        entry.fail(
            fmt::format("'{}' names '{}', which does not exist", key, entry.path().string()));
      } else if (key == "include" && !is_directory(entry.path())) {
        entry.fail(fmt::format("'include' takes folders, and '{}' is a file", entry.text()));
      }
    }
  }
}

bool has_variable(const Spec& spec, const std::string& assignment) {
  const auto name = assignment.substr(0, assignment.find('='));
  return std::ranges::count(spec.sizes, name, &Variable::name) +
             std::ranges::count(spec.defines, name, &Variable::name) >
         0;
}

/// As a boolean in the spec does, so that #if can test it.
std::string define_from(const std::string& text) {
  if (text != "true" && text != "false") return text;
  return text == "true" ? "1" : "0";
}

void override_variable(Spec& spec, const std::string& assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string::npos || equals + 1 == assignment.size()) {
    throw InputError{
        fmt::format("--set takes NAME=VALUE or NAME=VALUE,VALUE, not '{}'", assignment)};
  }
  const auto name = assignment.substr(0, equals);
  std::vector<std::string> known;
  for (auto* const variables : {&spec.sizes, &spec.defines}) {
    for (auto& variable : *variables) {
      known.push_back(variable.name);
      if (variable.name != name) continue;
      variable.values.clear();
      auto list = std::string_view{assignment}.substr(equals + 1);
      if (list.ends_with(',')) list.remove_suffix(1);
      for (const auto& value : formats::split_list(list, "--set " + name)) {
        variable.values.push_back(variables == &spec.sizes ? size_from(value, "--set", name)
                                                           : define_from(value));
      }
      return;
    }
  }
  throw InputError{fmt::format(
      "--set: the spec has no size or define '{}'; {}", name,
      known.empty() ? "it has none at all" : fmt::format("it has {}", fmt::join(known, ", ")))};
}

toml::table parse(std::string_view text, const std::filesystem::path& path) try {
  if (std::ranges::count(text, '.') > most_dots) {
    formats::refuse(
        path, "is too large: it has over {} dots ('.'); give long lists of numbers with --set",
        most_dots);
  }
  return toml::parse(text, path.string());
} catch (const toml::parse_error& error) {
  throw InputError{
      fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description())};
}

}  // namespace

void check_name(const std::string& name, const Entry& entry) {
  constexpr std::string_view letters =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.size() > longest_name) {
    entry.fail(fmt::format("a name has at most {} characters", longest_name));
  }
  if (name.find_first_not_of(letters) != std::string::npos ||
      name.find_first_not_of(letters.substr(0, 10)) != 0) {
    entry.fail(fmt::format("'{}' is not a valid name: use letters, digits and underscores", name));
  }
}

Expression read_condition(const Entry& entry) {
  auto condition = entry.expression();
  if (condition.chains_comparisons()) {
    entry.fail(fmt::format("'{}' chains comparisons; write 'a < b && b < c'", condition.text()));
  }
  return condition;
}

std::vector<Derived> read_derived(const Entry& table, Names& names) {
  std::vector<Derived> all;
  for (const auto& member : table.members_at("let")) {
    if (all.size() == most_variables) {
      member.fail(fmt::format("'let' has at most {} names", most_variables));
    }
    names.claim(member.key(), member);
    all.push_back({member.key(), member.expression()});
  }
  return all;
}

Spec read_spec(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  auto spec = parse_spec(formats::read_text(path, most_bytes), path, overrides);
  const auto document = parse(spec.text, path);
  check_paths({document, "the spec"});
  return spec;
}

std::vector<Spec> read_specs(const std::vector<std::filesystem::path>& paths,
                             const std::vector<std::string>& overrides) {
  std::vector<Spec> specs;
  specs.reserve(paths.size());
  for (const auto& path : paths) specs.push_back(read_spec(path));
  for (const auto& assignment : overrides) {
    const auto takes = [&](const Spec& spec) { return has_variable(spec, assignment); };
    const bool is_known = std::ranges::any_of(specs, takes);
    for (auto& spec : specs) {
      if (is_known && !takes(spec)) continue;
      override_variable(spec, assignment);
      spec.overrides.push_back(assignment);
    }
  }
  return specs;
}

Spec parse_spec(const std::string& text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides) {
  const auto document = parse(text, path);
  const Entry root{document, "the spec"};
  if (const auto version = root.find("version");
      version && version->number(1, HUGE_VAL) > format_version) {
    version->fail(fmt::format("this release reads specs up to version {}; upgrade crosskern",
                              format_version));
  }
  root.allow({"version", "kernel", "cuda", "opencl", "portable", "include", "tolerance",
              "time_limit", "sizes", "defines", "let", "restrictions", "changes_result", "launch",
              "argument", "arguments", "step"});
  Spec spec{.path = path, .text = text, .overrides = overrides};
  if (const auto limit = root.find("time_limit")) spec.time_limit_s = limit->number(0.1, 86400);

  Names names;
  spec.sizes = read_variables(root, "sizes", names);
  spec.defines = read_variables(root, "defines", names);
  spec.derived = read_derived(root, names);
  for (const auto& each : root.list_at("restrictions"))
    spec.restrictions.push_back(read_condition(each));
  if (const auto list = root.find("changes_result")) read_changes_result(*list, spec);
  spec.arguments = read_arguments(root);
  read_steps(root, names, spec);
  for (const auto& assignment : overrides) override_variable(spec, assignment);
  return spec;
}

}  // namespace crosskern::user
