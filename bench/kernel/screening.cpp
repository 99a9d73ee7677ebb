#include "bench/kernel/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "bench/kernel/agreement.hpp"
#include "bench/kernel/builds.hpp"
#include "bench/kernel/checks.hpp"
#include "bench/kernel/guarded_run.hpp"
#include "bench/kernel/signature.hpp"

namespace crosskern::user {
namespace {

void check_signatures(const LoadedKernels& loaded) {
  const auto& spec = loaded.problem.spec();
  for (std::size_t at = 0; at < spec.calls.size(); ++at) {
    if (spec.builds[spec.calls[at].build].api != loaded.context.device().dialect) continue;
    check_signature(spec, spec.calls[at], KernelParameters::of(loaded.kernels[at]));
  }
}

/// Throws InputError if the output is what the spec would expect had its `/` rounded.
void check_for_rounding_indices(const Problem& problem, std::size_t at, const Bytes& found) {
  const auto& argument = problem.spec().arguments[at];
  const auto expected =
      expected_with_rounding_indices(problem.spec(), problem.setting(), at, problem.inputs());
  if (!expected) return;
  const auto stated = problem.folder().read<std::byte>(problem.setting().arrays[at].reference);
  const Sensitivity none;
  if (expected == stated ||
      judge(argument, found, *expected, [&]() -> const Sensitivity& { return none; }).mismatch)
    return;
  throw InputError{fmt::format(
      "{}: in a spec, / does not round; write // or floor() in the index of '{}'. With the index "
      "rounded down, the kernel's {} is right",
      argument.expected->formula->origin(), argument.expected->formula->text(), argument.name)};
}

/// Short integers are left to the runs with other poisons, since a right value may be this one.
void check_written(const ArgumentSpec& argument, std::size_t index, const Bytes& content) {
  const std::size_t size = size_of(argument.type);
  if (size < 4) return;
  Bytes poison(size);
  fill_with_poison(poison, argument.type, index);
  for (std::size_t at = 0; at < content.size(); at += size) {
    if (std::memcmp(poison.data(), &content[at], size) != 0) continue;
    throw WrongResult{
        fmt::format("the kernel never writes {}[{}]; if that is meant, give it the role 'inout'",
                    argument.name, at / size)};
  }
}

/// A reference with a NaN would make every other device's result look wrong, and one with only
/// infinities would hide every fault.
void check_numbers(const ArgumentSpec& argument, const Bytes& bytes) {
  with_type(argument.type, [&]<class T>(T) {
    const auto values = as_values<T>(bytes);
    if (std::ranges::all_of(values, [](T value) { return std::isinf(+value); })) {
      throw WrongResult{fmt::format("every element of {} is infinite", argument.name)};
    }
    const auto found = std::ranges::find_if(values, [](T value) { return std::isnan(+value); });
    if (found == values.end()) return;
    throw WrongResult{
        fmt::format("{}[{}] is NaN; the kernel may read outside a buffer, or read an 'out' buffer "
                    "before writing it",
                    argument.name, found - values.begin())};
  });
}

/// Returns each buffer's content, once the guards and the `in` buffers are found unchanged.
std::vector<Bytes> run_within_bounds(LoadedKernels& loaded, Poison poison) {
  const auto& arguments = loaded.problem.spec().arguments;
  const auto& inputs = loaded.problem.inputs();
  auto result = run_between_guards(loaded, inputs, poison);
  if (result.stray_write) throw WrongResult{*result.stray_write};
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const bool is_read_only =
        arguments[at].role == Role::in || arguments[at].role == Role::constant;
    if (!is_read_only || !loaded.takes_as_buffer(at)) continue;
    if (std::ranges::equal(result.buffers[at], inputs[at])) continue;
    throw WrongResult{fmt::format("the kernel writes to {}, whose role is '{}'", arguments[at].name,
                                  arguments[at].role == Role::in ? "in" : "constant")};
  }
  return std::move(result.buffers);
}

/// The note that exists once a device has passed the whole screening.
std::string passed_note(const Problem& problem) {
  return fmt::format("passed-{}", problem.setting().combination);
}

void run_first(const Problem& problem, Context& context) {
  problem.require_data();
  require_builds(problem.shared(), problem.setting(), context.device());
  LoadedKernels loaded{problem, context};
  check_signatures(loaded);

  const auto buffers = run_within_bounds(loaded, Poison::invalid);
  // This replaces what a device has left that then failed a later run.
  const bool gives_references = !problem.folder().has(passed_note(problem));
  for (std::size_t at = 0; at < buffers.size(); ++at) {
    const auto& argument = problem.spec().arguments[at];
    if (!argument.is_output()) continue;
    if (argument.role == Role::out)
      check_written(argument, loaded.schedule.last_slots[at], buffers[at]);
    if (!argument.expected || argument.expected->file.empty()) check_numbers(argument, buffers[at]);
    if (gives_references && !argument.expected) {
      problem.folder().write(problem.setting().arrays[at].reference, buffers[at]);
    }
  }
  const auto check = check_outputs(loaded, views_of(buffers));
  if (check.right) return;
  for (std::size_t at = 0; at < buffers.size(); ++at)
    check_for_rounding_indices(problem, at, buffers[at]);
  throw WrongResult{check.reason, check.error};
}

void run_with_extreme(const Problem& problem, Context& context, Poison poison) {
  LoadedKernels loaded{problem, context};
  const auto check = check_outputs(loaded, views_of(run_within_bounds(loaded, poison)));
  if (check.right) return;
  throw WrongResult{
      fmt::format("the kernel reads outside a buffer, uses or keeps what an 'out' buffer held, "
                  "or has a race: with the type's {} value in those places, {}",
                  poison == Poison::highest ? "highest" : "lowest", check.reason),
      check.error};
}

/// Keeps the outputs of the first device that gets here as the setting's references.
void accept_outputs(const Problem& problem, Context& context) {
  if (problem.folder().has(passed_note(problem))) return;
  LoadedKernels loaded{problem, context};
  compare_with_other_settings(loaded);
  problem.folder().write_note(passed_note(problem), context.device().id);
}

}  // namespace

std::vector<std::function<void(Context&)>> screening_of(
    const std::shared_ptr<const Problem>& problem) {
  return {[=](Context& context) { run_first(*problem, context); },
          [=](Context& context) { run_with_extreme(*problem, context, Poison::highest); },
          [=](Context& context) { run_with_extreme(*problem, context, Poison::lowest); },
          [=](Context& context) { accept_outputs(*problem, context); }};
}

}  // namespace crosskern::user
