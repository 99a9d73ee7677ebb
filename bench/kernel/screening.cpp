#include "bench/kernel/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compare/engine/failure.hpp"
#include "bench/kernel/guarded_run.hpp"
#include "runtime/state.hpp"

namespace crosskern::user {
namespace {

using bench::Outcome;

[[noreturn]] void fail(Outcome outcome, std::string reason) {
  throw bench::ChildFailure{{outcome, std::move(reason)}};
}

/// Whether a buffer of `type` cannot be what a parameter such as "float4*" points to. A name that
/// is no plain number's could be anything.
bool contradicts(const std::string& declared, Element type) {
  const auto* const known =
      std::ranges::find(c_names, declared.substr(0, declared.find_first_of("0123456789*")));
  if (known == c_names.end()) return false;
  const auto theirs = static_cast<Element>(known - c_names.begin());
  return is_real(theirs) != is_real(type) || size_of(theirs) != size_of(type);
}

void check_signature(const Spec& spec, const Kernel& kernel) {
  const auto& state = *detail::Access::state(kernel);
  if (!state.signature) return;
  const auto declared = state.kernel->parameter_types();
  if (std::ranges::any_of(declared, [](const auto& type) { return type.starts_with("local "); })) {
    throw InputError{
        fmt::format("{} takes a local pointer, which a spec cannot give; declare the array in the "
                    "kernel, with a define for its length",
                    spec.kernel)};
  }
  if (state.signature->size() != spec.arguments.size()) {
    throw InputError{fmt::format("{} takes {} arguments, and {} gives {}", spec.kernel,
                                 state.signature->size(), spec.path.string(),
                                 spec.arguments.size())};
  }
  for (std::size_t at = 0; at < spec.arguments.size(); ++at) {
    const auto& argument = spec.arguments[at];
    const auto& wanted = (*state.signature)[at];
    const bool is_scalar = argument.role == Role::scalar;
    const auto scalar_kind = is_real(argument.type) ? detail::real : detail::integer;
    const std::string type = at < declared.size() ? declared[at] : "";
    if ((wanted.kinds & (is_scalar ? scalar_kind : detail::buffer)) == 0 ||
        (wanted.bytes != 0 &&
         wanted.bytes != (is_scalar ? size_of(argument.type) : sizeof(void*))) ||
        contradicts(type, argument.type)) {
      throw InputError{fmt::format(
          "{}: '{}' is a {} of {}, and parameter {} of {} is {}", argument.origin, argument.name,
          is_scalar ? "scalar" : "buffer", name(argument.type), at + 1, spec.kernel,
          type.empty() ? detail::describe(wanted.kinds, wanted.bytes) : type)};
    }
  }
}

/// Short integers are left to the runs with other poisons, since a right value may be this one.
void check_written(const ArgumentSpec& argument, const Bytes& before, const Bytes& after) {
  const std::size_t size = size_of(argument.type);
  for (std::size_t at = 0; at < after.size() && size >= 4; at += size) {
    if (std::memcmp(&before[at], &after[at], size) != 0) continue;
    fail(Outcome::wrong,
         fmt::format("the kernel never writes {}[{}]; if that is meant, give it the role 'inout'",
                     argument.name, at / size));
  }
}

/// A reference with a NaN would make every other device's result look wrong, and one with only
/// infinities would hide every fault.
void check_numbers(const ArgumentSpec& argument, const Bytes& bytes) {
  with_type(argument.type, [&]<class T>(T) {
    const auto values = as_values<T>(bytes);
    if (std::ranges::all_of(values, [](T value) { return std::isinf(value); })) {
      fail(Outcome::wrong, fmt::format("every element of {} is infinite", argument.name));
    }
    const auto found = std::ranges::find_if(values, [](T value) { return std::isnan(value); });
    if (found == values.end()) return;
    fail(Outcome::wrong,
         fmt::format("{}[{}] is NaN, as it is after a read outside a buffer or of an 'out' one",
                     argument.name, found - values.begin()));
  });
}

}  // namespace

bench::Check screen(KernelProblem& problem, Context& context, Poison poison) {
  const auto& arguments = problem.spec().arguments;
  const auto kernel = Program{context, problem.source()}.kernel(problem.spec().kernel);
  check_signature(problem.spec(), kernel);

  problem.prepare();
  problem.poison();
  auto [contents, trespass] =
      run_between_guards(problem, context, kernel, problem.inputs(), poison);
  if (trespass) fail(Outcome::wrong, *trespass);
  for (auto& [at, content] : contents) {
    const auto& argument = arguments[at];
    if (!argument.is_output()) {
      if (content == problem.input(at)) continue;
      fail(Outcome::wrong,
           fmt::format("the kernel writes to {}, whose role is 'in'", argument.name));
    }
    if (poison == Poison::invalid) {
      if (argument.role == Role::out) check_written(argument, problem.output(at), content);
      check_numbers(argument, content);
    }
    problem.output(at) = std::move(content);
  }
  const auto check = problem.check();
  if (check.right) {
    problem.adopt_outputs();
  } else if (poison != Poison::invalid) {
    throw bench::ChildFailure{
        {Outcome::wrong,
         fmt::format("the kernel reads outside a buffer, uses or keeps what an 'out' buffer held, "
                     "or has a race: with the type's {} value in those places, {}",
                     poison == Poison::highest ? "highest" : "lowest", problem.fault()),
         check.error}};
  }
  return check;
}

}  // namespace crosskern::user
