#include "bench/kernel/spec.hpp"

#include <fmt/ranges.h>

#include <limits>
#include <set>

#include "bench/kernel/spec_table.hpp"
#include "formats/input_file.hpp"
#include "formats/text_file.hpp"

namespace crosskern::user {
namespace {

constexpr int format_version = 1;
constexpr std::size_t most_bytes = std::size_t{256} << 10U;
constexpr std::size_t longest_name = 100;
constexpr std::size_t most_variables = 64;
constexpr std::size_t most_arguments = 128;

/// Each dot of a key opens a table, and toml++ recurses on those without a limit.
constexpr std::ptrdiff_t most_dots = 4096;
constexpr double largest = std::numeric_limits<double>::max();

/// One name for one thing, since expressions see them all. A scalar may share a size's or a
/// define's.
class Names {
 public:
  void claim(const std::string& name, const Entry& entry) {
    constexpr std::string_view letters =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (name.size() > longest_name) {
      entry.fail(fmt::format("a name has at most {} characters", longest_name));
    }
    if (name.find_first_not_of(letters) != std::string::npos ||
        name.find_first_not_of(letters.substr(0, 10)) != 0) {
      entry.fail(fmt::format("'{}' is no name: use letters, digits and underscores", name));
    }
    if (!taken_.insert(name).second) entry.fail(fmt::format("the name '{}' is taken", name));
  }

 private:
  std::set<std::string> taken_{"i", "j", "group_x", "group_y", "group_z"};
};

std::vector<Variable> read_variables(const std::optional<Entry>& table, Names& names) {
  std::vector<Variable> all;
  for (const auto& member : table ? table->members() : std::vector<Entry>{}) {
    if (all.size() == most_variables) {
      member.fail(fmt::format("a spec has at most {} {}", most_variables, table->key()));
    }
    names.claim(member.key(), member);
    auto& variable = all.emplace_back(Variable{member.key(), {}});
    for (const auto& value : member.list()) {
      variable.values.push_back(
          table->key() == "sizes" ? std::to_string(value.expression().count({})) : value.word());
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

Extents read_extents(const Entry& entry) {
  Extents extents;
  for (const auto& each : entry.list()) extents.push_back(each.expression());
  return extents;
}

void read_launch(const Entry& launch, Spec& spec) {
  launch.allow({"items", "groups", "group"});
  spec.extent_is_groups = launch.find("groups").has_value();
  if (spec.extent_is_groups && launch.find("items"))
    launch.fail("launch takes 'items' or 'groups', not both");
  const auto extent = launch.at(spec.extent_is_groups ? "groups" : "items");
  spec.extent = read_extents(extent);
  if (spec.extent.size() > 3) extent.fail("a launch has at most three dimensions");

  // In one dimension a flat list can only be a sweep.
  const auto group = launch.at("group");
  const bool is_sweep = spec.extent.size() == 1 || group.list().front().node().is_array();
  for (const auto& shape : is_sweep ? group.list() : std::vector{group}) {
    if (spec.group_sizes.emplace_back(read_extents(shape)).size() == spec.extent.size()) continue;
    shape.fail(
        fmt::format("'{}' has {} dimensions, and so must each group; a sweep is a list of lists",
                    extent.key(), spec.extent.size()));
  }
}

/// The one of `keys` that the table has, if any.
std::optional<Entry> one_of(const Entry& table, const std::vector<std::string>& keys) {
  std::optional<Entry> found;
  for (const auto& key : keys) {
    const auto entry = table.find(key);
    if (entry && found)
      entry->fail(fmt::format("'{}' and '{}' exclude each other", found->key(), key));
    if (entry) found = entry;
  }
  return found;
}

Content read_content(const Entry& entry) {
  if (entry.key().ends_with("file")) return {.file = entry.path()};
  if (entry.key() != "random") return {.formula = entry.expression()};
  const auto ends = entry.list();
  if (ends.size() != 2) entry.fail("'random' takes [lowest, highest]");
  const double lowest = ends[0].number(-largest, largest);
  return {.random = std::array{lowest, ends[1].number(lowest, largest)}};
}

void read_buffer(const Entry& table, ArgumentSpec& argument) {
  const auto input = one_of(table, {"file", "random", "values"});
  const auto expected = one_of(table, {"expect", "expect_file"});
  if (input && !argument.is_input())
    input->fail("an 'out' buffer starts with no content; use the role 'inout'");
  if (!input && argument.is_input())
    table.fail(fmt::format("'{}' needs 'file', 'random' or 'values'", argument.name));
  if (expected && !argument.is_output())
    expected->fail("an 'in' buffer has no output to expect; use the role 'inout'");
  if (input) argument.input = read_content(*input);
  if (expected) argument.expected = read_content(*expected);
  if (const auto terms = table.find("terms")) {
    if (!table.find("expect")) terms->fail("'terms' goes with 'expect'");
    argument.expected->terms = terms->expression();
  }
  if (table.find("length") || (!table.find("file") && !table.find("expect_file"))) {
    argument.length = table.at("length").expression();
  }
  if (const auto seed = table.find("seed")) {
    if (!argument.input.random) seed->fail("'seed' goes with 'random'");
    argument.seed = static_cast<std::uint64_t>(seed->number(0, 0x1p53));
  }
}

Element read_type(const Entry& entry) {
  std::vector<std::string> names(element_names.begin(), element_names.end());
  names.insert(names.end(), c_names.begin(), c_names.end());
  return static_cast<Element>(entry.choice(names) % element_names.size());
}

ArgumentSpec read_argument(const Entry& table, std::size_t index,
                           const std::optional<Entry>& tolerance) {
  table.allow({"name", "type", "value", "role", "length", "file", "random", "seed", "values",
               "expect", "expect_file", "terms", "tolerance", "typical"});
  ArgumentSpec argument{.name = table.at("name").text(),
                        .origin = table.origin(),
                        .type = read_type(table.at("type")),
                        .seed = index};
  const auto kind = one_of(table, {"value", "role"});
  if (!kind)
    table.fail(
        fmt::format("'{}' needs a 'value', as a scalar, or a 'role', as a buffer", argument.name));
  if (kind->key() == "value") {
    Entry{table.node(), "a scalar"}.allow({"name", "type", "value"});
    argument.input = read_content(*kind);
    return argument;
  }
  argument.role = static_cast<Role>(1 + kind->choice({"in", "out", "inout"}));
  read_buffer(table, argument);
  if (const auto own = table.find("tolerance")) {
    argument.tolerance = own->number(0, 1);
  } else if (is_real(argument.type)) {
    argument.tolerance = tolerance ? tolerance->number(0, 1) : usual_tolerance(argument.type);
  }
  if (const auto typical = table.find("typical")) argument.typical = typical->number(0, largest);
  return argument;
}

void read_sources(const Entry& root, Spec& spec) {
  one_of(root, {"portable", "cuda"});
  one_of(root, {"portable", "opencl"});
  if (const auto entry = root.find("cuda")) spec.cuda = entry->path();
  if (const auto entry = root.find("opencl")) spec.opencl = entry->path();
  if (const auto entry = root.find("portable")) spec.portable = entry->path();
  if (spec.cuda.empty() && spec.opencl.empty() && spec.portable.empty()) {
    root.fail("the spec needs a source: 'cuda', 'opencl' or 'portable'");
  }
  if (const auto folders = root.find("include")) {
    for (const auto& folder : folders->list()) {
      if (is_directory(spec.include_folders.emplace_back(folder.path()))) continue;
      folder.fail(fmt::format("'include' takes folders, and '{}' is a file", folder.text()));
    }
  }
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
      std::istringstream values{assignment.substr(equals + 1)};
      for (std::string value; std::getline(values, value, ',');) {
        if (variables == &spec.sizes) value = std::to_string(Expression{value, "--set"}.count({}));
        variable.values.push_back(value);
      }
      return;
    }
  }
  throw InputError{
      fmt::format("--set: the spec has no size or define '{}'{}", name, suggestion(name, known))};
}

toml::table parse(std::string_view text, const std::filesystem::path& path) try {
  if (std::ranges::count(text, '.') > most_dots) {
    formats::refuse(path, "has over {} dots; give long lists of numbers by --set", most_dots);
  }
  return toml::parse(text, path.string());
} catch (const toml::parse_error& error) {
  throw InputError{
      fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description())};
}

}  // namespace

Spec read_spec(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  return parse_spec(formats::read_text(path, most_bytes), path, overrides);
}

Spec parse_spec(const std::string& text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides) {
  const auto document = parse(text, path);
  const Entry root{document, "the spec"};
  if (const auto version = root.find("version");
      version && version->number(1, largest) > format_version) {
    version->fail(fmt::format("this release reads specs up to version {}; upgrade crosskern",
                              format_version));
  }
  root.allow({"version", "kernel", "cuda", "opencl", "portable", "include", "tolerance",
              "time_limit", "sizes", "defines", "changes_result", "launch", "argument"});
  Spec spec{.path = path, .text = text, .kernel = root.at("kernel").text()};
  read_sources(root, spec);
  if (const auto limit = root.find("time_limit")) spec.time_limit_s = limit->number(0.1, 86400);

  Names variables;
  spec.sizes = read_variables(root.find("sizes"), variables);
  spec.defines = read_variables(root.find("defines"), variables);
  if (const auto list = root.find("changes_result")) read_changes_result(*list, spec);
  read_launch(root.at("launch"), spec);
  Names arguments;
  for (const auto& table : root.at("argument").list()) {
    if (spec.arguments.size() == most_arguments) {
      table.fail(fmt::format("a spec has at most {} arguments", most_arguments));
    }
    spec.arguments.push_back(read_argument(table, spec.arguments.size(), root.find("tolerance")));
    arguments.claim(spec.arguments.back().name, table);
  }
  if (std::ranges::none_of(spec.arguments, &ArgumentSpec::is_output)) {
    root.fail("no argument has the role 'out' or 'inout', so there is nothing to check");
  }
  for (const auto& assignment : overrides) override_variable(spec, assignment);
  return spec;
}

}  // namespace crosskern::user
