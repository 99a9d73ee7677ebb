#include "bench/kernel/schedule.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "crosskern/error.hpp"

namespace crosskern::user {
namespace {

/// Of launches, copies, swaps and rounds of loops. So many take a worker some 100 MB and a second.
constexpr std::size_t most_scheduled_steps = 250'000;

constexpr std::array side_names{"group_x", "group_y", "group_z"};

/// Puts back the numbers that a step hides with its own.
class StepNumbers {
 public:
  explicit StepNumbers(Scope& scope) : scope_{scope} {}
  StepNumbers(const StepNumbers&) = delete;
  StepNumbers& operator=(const StepNumbers&) = delete;
  ~StepNumbers() {
    for (const auto& name : added_) scope_.numbers.erase(name);
    scope_.numbers.merge(hidden_);
  }

  /// From now on the step may set `name`.
  void take(const std::string& name) {
    added_.push_back(name);
    if (const auto old = scope_.numbers.find(name); old != scope_.numbers.end())
      hidden_.insert(*old);
  }

 private:
  Scope& scope_;
  std::vector<std::string> added_;
  std::map<std::string, double> hidden_;
};

class Scheduler {
 public:
  Scheduler(const Spec& spec, const Setting& setting, Dialect api, bool stops_early)
      : spec_{spec},
        setting_{setting},
        api_{api},
        stops_early_{stops_early},
        scope_{setting.numbers} {
    schedule_.last_slots.resize(spec.arguments.size());
    std::iota(schedule_.last_slots.begin(), schedule_.last_slots.end(), 0);
    schedule_.is_used.resize(spec.arguments.size());
  }

  Schedule make() && {
    for (const auto& step : spec_.steps) add(step);
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] std::size_t slot_of(std::size_t argument) const {
    return schedule_.last_slots[argument];
  }

  void count(const StepSpec& step) {
    if (++count_ <= most_scheduled_steps) return;
    throw InputError{fmt::format("{}: one call would take over {} steps and rounds of loops",
                                 step.origin, most_scheduled_steps)};
  }

  void add(const StepSpec& step) {
    if (step.only && step.only != api_) return;
    count(step);
    StepNumbers numbers{scope_};
    for (const auto& each : step.derived) numbers.take(each.name);
    const auto derive = [&] {
      for (const auto& [name, formula] : step.derived) scope_.numbers[name] = formula.value(scope_);
    };
    const bool is_loop = step.kind == StepSpec::Kind::loop;
    if (!is_loop) derive();
    if (step.when && step.when->value(scope_) == 0) return;
    if (step.kind == StepSpec::Kind::launch) return add_launch(step.calls.at(api_));
    if (step.kind == StepSpec::Kind::swap) return add_swap(step);
    if (step.kind == StepSpec::Kind::copy) return add_copy(step);

    const double first = step.range[0].value(scope_);
    const double stride = step.range[2].value(scope_);
    const double rounds = std::ceil((step.range[1].value(scope_) - first) / stride);
    if (!std::isfinite(rounds)) throw InputError{step.origin + ": this loop would never end"};
    numbers.take(step.index);
    for (std::size_t round = 0; static_cast<double>(round) < rounds; ++round) {
      count(step);
      scope_.numbers[step.index] = first + static_cast<double>(round) * stride;
      derive();
      for (const auto& inner : step.steps) add(inner);
      if (stops_early_) return;
    }
  }

  void add_swap(const StepSpec& step) {
    const std::size_t one = *step.buffers[0].argument;
    const std::size_t other = *step.buffers[1].argument;
    if (setting_.lengths[one] != setting_.lengths[other]) {
      throw InputError{fmt::format("{}: '{}' has {} elements, and '{}' has {}", step.origin,
                                   spec_.arguments[one].name, setting_.lengths[one],
                                   spec_.arguments[other].name, setting_.lengths[other])};
    }
    std::swap(schedule_.last_slots[one], schedule_.last_slots[other]);
  }

  void add_copy(const StepSpec& step) {
    Command copy{.bindings = {buffer(step.buffers[0]), buffer(step.buffers[1])}};
    const std::size_t size = size_of(spec_.arguments[*step.buffers[0].argument].type);
    const auto room = [&](std::size_t side) {
      return setting_.lengths[*step.buffers[side].argument] - copy.bindings[side].bytes / size;
    };
    const std::size_t count = step.count ? step.count->count(scope_, 0) : room(0);
    if (count > std::min(room(0), room(1))) {
      throw InputError{
          fmt::format("{}: this copies {} elements, but the source has {} and the target has room "
                      "for {}; state a 'count' that fits",
                      step.origin, count, room(0), room(1))};
    }
    copy.copied_bytes = count * size;
    const auto [low, high] = std::minmax(copy.bindings[0].bytes, copy.bindings[1].bytes);
    if (copy.bindings[0].slot == copy.bindings[1].slot && high - low < copy.copied_bytes) {
      throw InputError{step.origin + ": this copy's source and target overlap"};
    }
    if (count == 0) return;
    schedule_.commands.push_back(std::move(copy));
  }

  void add_launch(std::size_t index) {
    const auto& call = spec_.calls[index];
    StepNumbers numbers{scope_};
    Command command{.call = index, .shape = {.groups = {}, .group_size = setting_.group}};
    if (!call.launch.group.empty()) {
      for (const auto* const name : side_names) numbers.take(name);
      command.shape.group_size = enter_group(call.launch.group, scope_);
    }
    const auto& size = command.shape.group_size;
    const std::array sides{size.x, size.y, size.z};
    std::array<std::size_t, 3> groups{1, 1, 1};
    // In a loop, a launch often runs out of items in the last round.
    const std::size_t least = spec_.steps.size() == 1 && spec_.steps[0].steps.empty() ? 1 : 0;
    for (std::size_t axis = 0; axis < call.launch.extent.size(); ++axis) {
      const auto count = call.launch.extent[axis].count(scope_, least);
      if (count == 0) return;
      groups.at(axis) =
          call.launch.extent_is_groups ? count : LaunchShape::cover(count, sides.at(axis)).groups.x;
    }
    command.shape.groups = {groups[0], groups[1], groups[2]};
    for (const auto& passed : call.arguments) command.bindings.push_back(binding(passed));
    schedule_.commands.push_back(std::move(command));
  }

  Binding buffer(const PassedSpec& passed) {
    const std::size_t at = *passed.argument;
    const std::size_t offset = passed.offset ? passed.offset->count(scope_, 0) : 0;
    if (offset >= setting_.lengths[at]) {
      throw InputError{fmt::format("{}: the offset {} is outside the {} elements of '{}'",
                                   passed.origin, offset, setting_.lengths[at],
                                   spec_.arguments[at].name)};
    }
    schedule_.is_used[slot_of(at)] = true;
    return {.kind = passed.texture.empty() ? Binding::Kind::buffer : Binding::Kind::texture,
            .slot = slot_of(at),
            .bytes = offset * size_of(spec_.arguments[at].type),
            .texture = &passed.texture};
  }

  [[nodiscard]] Binding by_value(const ValueSpec& value) const {
    return {.value_kinds = kinds_of(value), .value = pack(value, scope_, api_)};
  }

  Binding binding(const PassedSpec& passed) {
    if (!passed.argument) return by_value(passed.value);
    const std::size_t at = *passed.argument;
    const auto& argument = spec_.arguments[at];
    if (argument.role == Role::aggregate) return by_value(argument.aggregate);
    if (argument.role == Role::scalar)
      return {Binding::Kind::scalar, at, 0, kinds_of(argument.type)};
    if (argument.role == Role::constant) {
      schedule_.is_used[at] = true;
      return {Binding::Kind::constant, at};
    }
    if (argument.role == Role::local) {
      return {Binding::Kind::local, at, argument.length->count(scope_) * size_of(argument.type)};
    }
    return buffer(passed);
  }

  const Spec& spec_;
  const Setting& setting_;
  Dialect api_;
  bool stops_early_;
  Scope scope_;
  Schedule schedule_;
  std::size_t count_ = 0;
};

}  // namespace

Schedule schedule_of(const Spec& spec, const Setting& setting, Dialect api) {
  auto schedule = Scheduler{spec, setting, api, false}.make();
  if (std::ranges::none_of(schedule.commands,
                           [](const auto& each) { return each.call.has_value(); })) {
    throw InputError{fmt::format("{} launches no kernel on {}", spec.path.string(), label_of(api))};
  }
  for (std::size_t at = 0; at < spec.arguments.size(); ++at) {
    const auto& argument = spec.arguments[at];
    if (!argument.is_output() || schedule.is_used[schedule.last_slots[at]]) continue;
    throw InputError{
        fmt::format("{}: no step on {} takes the output '{}'; if only one API has it, give it the "
                    "role 'scratch'",
                    argument.origin, label_of(api), argument.name)};
  }
  return schedule;
}

Schedule first_rounds_of(const Spec& spec, const Setting& setting, Dialect api) {
  return Scheduler{spec, setting, api, true}.make();
}

Extent enter_group(const Extents& group, Scope& scope) {
  std::array<std::size_t, 3> sides{1, 1, 1};
  for (std::size_t axis = 0; axis < group.size(); ++axis) sides.at(axis) = group[axis].count(scope);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    scope.numbers[side_names.at(axis)] = static_cast<double>(sides.at(axis));
  }
  return {sides[0], sides[1], sides[2]};
}

}  // namespace crosskern::user
