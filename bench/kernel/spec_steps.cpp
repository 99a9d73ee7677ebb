// Reads what a spec runs: its launches on each API, its loops, swaps and copies.
#include <cctype>

#include "bench/kernel/spec_builds.hpp"

namespace crosskern::user {
namespace {

constexpr std::size_t most_steps = 1000;

/// The tables that may say how a kernel is launched, the most particular first.
using Tables = std::vector<Entry>;

std::optional<Entry> first_with(const Tables& tables, const std::string& key) {
  for (const auto& table : tables) {
    if (auto entry = table.find(key)) return entry;
  }
  return std::nullopt;
}

Extents read_extents(const Entry& entry) {
  auto extents = entry.expressions();
  if (extents.size() > 3) entry.fail("a launch has at most three dimensions");
  return extents;
}

std::optional<Entry> extent_in(const Entry& launch) {
  launch.allow({"items", "groups", "group"});
  if (launch.find("groups") && launch.find("items")) {
    launch.fail("launch takes 'items' or 'groups', not both");
  }
  return launch.one_of({"items", "groups"});
}

/// The group of the spec's own `launch` may be swept.
std::vector<Extents> read_group_sizes(const Entry& launch) {
  const auto given = extent_in(launch);
  if (!launch.find("group")) return {};
  const auto group = launch.at("group");
  const auto first = group.list().front();
  // Only the items tell whether a flat list is one group or a sweep.
  const bool is_flat_list = group.list().size() > 1 && !first.node().is_array();
  const auto extent = given.value_or(is_flat_list && !given ? launch.at("items") : first);
  const std::size_t dimensions = read_extents(extent).size();
  const bool is_sweep = dimensions == 1 || first.node().is_array();
  std::vector<Extents> sizes;
  for (const auto& shape : is_sweep ? group.list() : std::vector{group}) {
    if (sizes.emplace_back(shape.expressions()).size() == dimensions) continue;
    shape.fail(
        fmt::format("'{}' has {} dimensions, and so must each group; a sweep is a list of lists",
                    extent.key(), dimensions));
  }
  return sizes;
}

/// The name also stands in the text that makes a template's instance.
std::string read_kernel_name(const Entry& entry) {
  auto name = entry.text();
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 128 ||
           std::string_view{"_$:<>(),*&+-. "}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
    entry.fail(fmt::format("'{}' is not a valid kernel name", name));
  }
  return name;
}

class StepReader {
 public:
  StepReader(const Entry& root, Spec& spec) : root_{root}, spec_{spec} {
    for (const auto api : apis) usual_builds_[api] = read_usual_build(root, api);
  }

  void read(const Names& names) {
    if (root_.find("step")) {
      spec_.steps = read_list(root_.at("step"), names, std::nullopt);
    } else {
      read_launch_step(root_, spec_.steps.emplace_back(StepSpec{.origin = root_.origin()}));
    }
    if (spec_.calls.empty() && without_source_.empty()) root_.fail("no step launches a kernel");
    if (spec_.builds.empty()) root_.fail("the spec needs a source: 'cuda', 'opencl' or 'portable'");
    for (const auto& [api, step] : without_source_) {
      if (!spec_.has_source(api)) continue;
      step.fail(
          fmt::format("this step has no source for {}, and others do; give it one, or limit it to "
                      "the other API with 'only'",
                      label_of(api)));
    }
  }

 private:
  std::vector<StepSpec> read_list(const Entry& list, const Names& names,
                                  std::optional<Dialect> only) {
    std::vector<StepSpec> steps;
    for (const auto& table : list.list()) {
      if (++step_count_ > most_steps)
        table.fail(fmt::format("a spec has at most {} steps", most_steps));
      steps.push_back(read_step(table, names, only));
    }
    return steps;
  }

  StepSpec read_step(const Entry& table, Names names, std::optional<Dialect> only) {
    const auto kind = table.one_of({"loop", "swap", "copy"});
    std::vector<std::string> keys{"only", "when", "let", "loop", "swap", "copy"};
    if (!kind)
      keys.insert(keys.end(), {"kernel", "arguments", "launch", "cuda", "opencl", "portable"});
    if (kind && kind->key() == "copy") keys.emplace_back("count");
    if (kind && kind->key() == "loop") keys.insert(keys.end(), {"range", "step"});
    table.allow(keys);

    StepSpec step{.origin = table.origin(), .only = only};
    if (const auto own = table.find("only")) {
      step.only = apis.at(own->choice({key_of(apis[0]), key_of(apis[1])}));
      if (only && only != step.only) own->fail("the loop around this step is for the other API");
    }
    if (const auto when = table.find("when")) step.when = read_condition(*when);
    if (kind && kind->key() == "loop") {
      read_loop(table, names, step);
      return step;
    }
    step.derived = read_derived(table, names);
    if (const auto count = table.find("count")) step.count = count->expression();
    kind ? read_pair(*kind, step) : read_launch_step(table, step);
    return step;
  }

  void read_loop(const Entry& table, Names& names, StepSpec& step) {
    step.kind = StepSpec::Kind::loop;
    step.index = table.at("loop").text();
    // These two count elements only in a buffer's expressions.
    const bool is_counter = step.index == "i" || step.index == "j";
    names.claim(is_counter ? "loop_" + step.index : step.index, table);
    if (std::ranges::count(spec_.arguments, step.index, &ArgumentSpec::name) > 0) {
      table.fail(fmt::format("the name '{}' is taken by an argument", step.index));
    }
    const auto range = table.at("range");
    step.range = range.expressions();
    if (step.range.size() > 3)
      range.fail("'range' takes a count, [first, end] or [first, end, stride]");
    if (step.range.size() == 1) step.range.insert(step.range.begin(), {"0", range.origin()});
    if (step.range.size() == 2) step.range.emplace_back("1", range.origin());
    step.derived = read_derived(table, names);
    step.steps = read_list(table.at("step"), names, step.only);
  }

  void read_pair(const Entry& entry, StepSpec& step) const {
    const bool swaps = entry.key() == "swap";
    step.kind = swaps ? StepSpec::Kind::swap : StepSpec::Kind::copy;
    const auto names = entry.list();
    if (names.size() != 2)
      entry.fail(swaps ? "'swap' takes two buffers" : "'copy' takes [from, to]");
    for (std::size_t at = 0; at < 2; ++at) {
      const bool is_part = !swaps && names[at].node().is_table();
      if (is_part) names[at].allow({"buffer", "offset"});
      step.buffers.push_back(is_part ? read_passed_buffer(names[at])
                                     : PassedSpec{entry.origin(), buffer_named(names[at])});
      const auto& argument = spec_.arguments[*step.buffers[at].argument];
      if (argument.role != Role::in || (!swaps && at == 0)) continue;
      entry.fail(fmt::format("this step changes '{}', so give it the role 'inout' or 'scratch'",
                             argument.name));
    }
    if (spec_.arguments[*step.buffers[0].argument].type !=
        spec_.arguments[*step.buffers[1].argument].type) {
      entry.fail(fmt::format("'{}' takes buffers of one type", entry.key()));
    }
  }

  void read_launch_step(const Entry& table, StepSpec& step) {
    const bool is_root = &table == &root_;
    for (const auto api : apis) {
      if (step.only && step.only != api) continue;
      auto build = is_root ? usual_builds_.at(api) : read_build(table, usual_builds_.at(api));
      if (build.sources.empty() && build.binary.empty()) {
        without_source_.emplace(api, table);
        continue;
      }
      Tables tables;
      for (const auto* const each : is_root ? std::vector{&root_} : std::vector{&table, &root_}) {
        if (const auto own = api_table(*each, api)) tables.push_back(*own);
        tables.push_back(*each);
      }
      const auto kernel = first_with(tables, "kernel");
      CallSpec call{.build = place_of(std::move(build)),
                    .kernel = read_kernel_name(kernel ? *kernel : table.at("kernel")),
                    .arguments = read_passed(first_with(tables, "arguments")),
                    .launch = read_launch(tables, table)};
      spec_.builds[call.build].kernels.insert(call.kernel);
      step.calls[api] = spec_.calls.size();
      spec_.calls.push_back(std::move(call));
    }
  }

  std::size_t place_of(BuildSpec build) {
    auto& builds = spec_.builds;
    const std::size_t place =
        std::ranges::find_if(builds, [&](const auto& each) { return is_same_build(each, build); }) -
        builds.begin();
    if (place == builds.size()) builds.push_back(std::move(build));
    return place;
  }

  /// A launch takes what it does not say from the more general ones, of which the spec's is the
  /// last.
  static LaunchSpec read_launch(const Tables& tables, const Entry& step) {
    LaunchSpec launch;
    bool has_group = false;
    std::optional<Entry> own_group;
    for (const auto& table : tables) {
      const auto own = table.find("launch");
      if (!own) continue;
      const auto extent = extent_in(*own);
      if (extent && launch.extent.empty()) {
        launch.extent = read_extents(*extent);
        launch.extent_is_groups = extent->key() == "groups";
      }
      const auto group = own->find("group");
      if (!group || std::exchange(has_group, true) || &table == &tables.back()) continue;
      launch.group = read_extents(*group);
      own_group.emplace(*group);
    }
    if (own_group && launch.extent.size() == 1 && launch.group.size() > 1) {
      own_group->fail(
          "this group has more dimensions than its launch, and only the spec's top-level 'launch' "
          "can sweep a list of groups");
    }
    if (launch.extent.empty() || !has_group) {
      step.fail(
          fmt::format("{} needs 'launch', with 'items' or 'groups' and with 'group'", step.key()));
    }
    return launch;
  }

  /// With no list, a kernel takes all the arguments in order.
  [[nodiscard]] std::vector<PassedSpec> read_passed(const std::optional<Entry>& list) const {
    std::vector<PassedSpec> all;
    for (std::size_t at = 0; !list && at < spec_.arguments.size(); ++at) {
      all.push_back({spec_.arguments[at].origin, at});
    }
    if (!list || (list->node().is_array() && list->node().as_array()->empty())) return all;
    for (const auto& entry : list->list()) all.push_back(read_one_passed(entry));
    return all;
  }

  [[nodiscard]] PassedSpec read_one_passed(const Entry& entry) const {
    PassedSpec passed{entry.origin()};
    if (!entry.node().is_table()) {
      passed.argument = argument_named(entry.macro_text());
      if (passed.argument) return passed;
      passed.value = {.type = entry.node().is_floating_point() ? Element::float32 : Element::int32,
                      .values = {{entry.macro_text(), entry.origin()}}};
    } else if (entry.find("buffer")) {
      entry.allow({"buffer", "offset", "cast", "texture"});
      return read_passed_buffer(entry);
    } else {
      passed.value = read_value(entry);
    }
    return passed;
  }

  [[nodiscard]] PassedSpec read_passed_buffer(const Entry& table) const {
    PassedSpec passed{table.origin(), buffer_named(table.at("buffer"))};
    if (const auto offset = table.find("offset")) passed.offset = offset->expression();
    if (const auto cast = table.find("cast")) passed.is_cast = cast->truth();
    if (const auto texture = table.find("texture")) passed.texture = texture->text();
    return passed;
  }

  [[nodiscard]] std::optional<std::size_t> argument_named(const std::string& name) const {
    const auto found = std::ranges::find(spec_.arguments, name, &ArgumentSpec::name);
    if (found == spec_.arguments.end()) return std::nullopt;
    return found - spec_.arguments.begin();
  }

  [[nodiscard]] std::size_t buffer_named(const Entry& entry) const {
    const auto found = argument_named(entry.text());
    if (found && spec_.arguments[*found].is_buffer()) return *found;
    std::vector<std::string> names;
    for (const auto& argument : spec_.arguments) {
      if (argument.is_buffer()) names.push_back(argument.name);
    }
    entry.fail(
        fmt::format("no buffer is named '{}'{}", entry.text(), suggestion(entry.text(), names)));
  }

  const Entry& root_;
  Spec& spec_;
  std::map<Dialect, BuildSpec> usual_builds_;
  std::map<Dialect, Entry> without_source_;  ///< The first such step of each API
  std::size_t step_count_ = 0;
};

/// A define sees the spec's group, so it would mislead a program that never runs in that group.
void check_defines_against_groups(const Spec& spec) {
  std::set<std::string> of_group{"group_x", "group_y", "group_z"};
  const auto follows_group = [&](const Expression& formula) {
    return std::ranges::any_of(formula.names(),
                               [&](const auto& name) { return of_group.contains(name); });
  };
  for (const auto& [name, formula] : spec.derived) {
    if (follows_group(formula)) of_group.insert(name);
  }
  for (std::size_t build = 0; build < spec.builds.size(); ++build) {
    const auto takes_specs_group = [&](const CallSpec& call) {
      return call.build == build && call.launch.group.empty();
    };
    if (std::ranges::any_of(spec.calls, takes_specs_group)) continue;
    for (const auto& [name, define] : spec.builds[build].defines) {
      if (!define.formula || !follows_group(*define.formula)) continue;
      throw InputError{fmt::format(
          "{}: the define {} follows the spec's group, and {} launches {} in groups of its own; "
          "give it a value under '{}.defines'",
          define.formula->origin(), name, label_of(spec.builds[build].api),
          spec.builds[build].file().filename().string(),
          spec.builds[build].api == Dialect::cuda ? "cuda" : "opencl")};
    }
  }
}

/// As "scan + add" or "a + b + 3 more", by the API with the fewest kernels.
std::string kernel_names(const Spec& spec) {
  std::vector<std::string> names;
  for (const auto api : apis) {
    std::vector<std::string> own;
    for (const auto& call : spec.calls) {
      if (spec.builds[call.build].api == api && std::ranges::count(own, call.kernel) == 0)
        own.push_back(call.kernel);
    }
    if (names.empty() || (!own.empty() && own.size() < names.size())) names = own;
  }
  if (names.size() <= 3) return fmt::format("{}", fmt::join(names, " + "));
  return fmt::format("{} + {} + {} more", names[0], names[1], names.size() - 2);
}

}  // namespace

void read_steps(const Entry& root, const Names& names, Spec& spec) {
  if (const auto launch = root.find("launch")) spec.group_sizes = read_group_sizes(*launch);
  StepReader{root, spec}.read(names);
  check_defines_against_groups(spec);
  spec.kernel = kernel_names(spec);
}

}  // namespace crosskern::user
