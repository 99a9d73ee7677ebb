#include "bench/kernel/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <cstdlib>

#include "runtime/state.hpp"
#include "runtime/symbols.hpp"

namespace crosskern::user {
namespace {

/// What a spec passes, in the terms of a parameter.
struct Given {
  detail::Kind kinds;
  std::size_t bytes;
  std::string words;              ///< As "'n' is a scalar of int32"
  std::optional<Element> type{};  ///< Of its numbers, where they are all of one
  std::size_t lanes = 0;          ///< 0 where any will do
};

Given given_value(const ValueSpec& value, const std::string& name, Dialect api) {
  const bool is_struct = !value.fields.empty();
  const std::size_t bytes = size_of(value, api);
  return {kinds_of(value), bytes,
          is_struct ? fmt::format("{} is a struct of {} bytes", name, bytes)
                    : fmt::format("{} is {}{}", name, value.is_number() ? "a scalar of " : "",
                                  type_name(value)),
          is_struct ? std::nullopt : std::optional{value.type}, value.lanes};
}

Given given_by(const Spec& spec, const PassedSpec& passed, Dialect api) {
  if (!passed.argument) {
    const auto& value = passed.value;
    return given_value(
        value, value.is_number() ? fmt::format("'{}'", value.values[0].text()) : "this argument",
        api);
  }
  const auto& argument = spec.arguments[*passed.argument];
  const auto quoted = fmt::format("'{}'", argument.name);
  if (argument.role == Role::aggregate) return given_value(argument.aggregate, quoted, api);
  if (argument.role == Role::scalar) {
    return given_value({.type = argument.type, .values = {*argument.input.formula}}, quoted, api);
  }
  if (argument.role == Role::local) return {detail::local, 0, quoted + " is local memory"};
  return {detail::buffer, sizeof(void*),
          fmt::format("{} is a buffer of {}", quoted, name(argument.type)),
          passed.is_cast ? std::nullopt : std::optional{argument.type}};
}

/// Whether it cannot be what a parameter such as "float4*" or "int2" has. A name that is no plain
/// number's could be anything.
bool contradicts(const std::string& declared, const Given& given) {
  // No buffer holds addresses, and none is an image.
  static const std::set<std::string> of_images{"image1d_t",       "image1d_buffer_t", "image2d_t",
                                               "image2d_array_t", "image3d_t",        "sampler_t"};
  if (declared.ends_with("**") || of_images.contains(declared)) return true;
  if (given.kinds != detail::buffer && given.kinds != detail::local && declared.ends_with('*'))
    return true;
  const auto end = std::min(declared.find_first_of("0123456789*"), declared.size());
  const auto* const known = std::ranges::find(c_names, declared.substr(0, end));
  if (known == c_names.end() || !given.type ||
      declared.find_first_not_of("0123456789*", end) != std::string::npos)
    return false;
  const auto theirs = static_cast<Element>(known - c_names.begin());
  const std::size_t lanes = std::max(1UL, std::strtoul(&declared[end], nullptr, 10));
  if (given.lanes != 0 && std::bit_ceil(given.lanes) != std::bit_ceil(lanes)) return true;
  // Halves are often kept as their bits, on either side.
  return size_of(theirs) != size_of(*given.type) ||
         (is_real(theirs) != is_real(*given.type) && size_of(theirs) != 2);
}

const char* hint_at_type(const std::string& declared, const detail::Parameter& wanted,
                         const Given& given) {
  if (wanted.kinds == detail::local)
    return "; a local pointer takes an argument with the role 'local'";
  if (declared.ends_with("**") || declared.starts_with("image") || declared == "sampler_t") {
    return ", which a spec cannot give";
  }
  const bool may_be_cast = given.kinds == detail::buffer && declared.ends_with('*');
  return may_be_cast ? "; if that is meant, pass it as { buffer = \"NAME\", cast = true }" : "";
}

std::string hint_at_count(const Spec& spec, const std::vector<const PassedSpec*>& parameters,
                          const KernelParameters& kernel) {
  const auto has_role = [&](Role role) {
    return std::ranges::find_if(parameters, [&](const PassedSpec* each) {
      return each->argument && spec.arguments[*each->argument].role == role;
    });
  };
  if (std::ranges::count(*kernel.signature, detail::local, &detail::Parameter::kinds) > 0 &&
      has_role(Role::local) == parameters.end()) {
    return "; give each local pointer an argument with the role 'local' and a length";
  }
  const auto constant = has_role(Role::constant);
  if (constant == parameters.end() || kernel.has_local_parameters) return {};
  return fmt::format(
      "; the program has no __constant__ variable '{}', so that constant counts as an argument",
      spec.arguments[*(*constant)->argument].symbol);
}

}  // namespace

std::vector<std::string> types_in_symbol(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return {};
  const auto whole = boost::core::demangle(symbol.c_str());
  auto name = whole;
  detail::drop_last_brackets(name, '(', ')');
  if (name.size() + 2 >= whole.size()) return {};
  std::vector<std::string> types(1);
  int depth = 0;
  for (const char c : whole.substr(name.size() + 1, whole.size() - name.size() - 2)) {
    if (c == '<' || c == '(') ++depth;
    if (c == '>' || c == ')') --depth;
    c == ',' && depth == 0 ? static_cast<void>(types.emplace_back()) : types.back().push_back(c);
  }
  for (auto& type : types) {
    boost::replace_all(type, "unsigned ", "u");
    for (const auto* const word : {" const", " volatile", " restrict", "signed ", "__", " "})
      boost::erase_all(type, word);
    boost::replace_all(type, "longlong", "long");
  }
  return types;
}

KernelParameters KernelParameters::of(const Kernel& kernel) {
  const auto& state = *detail::Access::state(kernel);
  auto& program = *detail::Access::program(kernel);
  auto types = program.types_of(state);
  if (types.empty()) types = types_in_symbol(state.symbol);
  return {state.signature, std::move(types), state.has_local_parameters,
          [&program](const std::string& symbol) { return program.variable(symbol) != nullptr; }};
}

void check_signature(const Spec& spec, const CallSpec& call, const KernelParameters& kernel) {
  if (!kernel.signature) return;
  std::vector<const PassedSpec*> parameters;
  for (const auto& passed : call.arguments) {
    const auto* const argument = passed.argument ? &spec.arguments[*passed.argument] : nullptr;
    if (!passed.texture.empty()) {
      if (kernel.has_variable(passed.texture)) continue;
      throw InputError{
          fmt::format("{}: the program has no texture '{}'", passed.origin, passed.texture)};
    }
    const auto role = argument == nullptr ? Role::scalar : argument->role;
    if (role == Role::local && !kernel.has_local_parameters) continue;
    if (role != Role::constant || !kernel.has_variable(argument->symbol))
      parameters.push_back(&passed);
  }
  if (kernel.signature->size() != parameters.size()) {
    throw InputError{fmt::format("{} takes {} arguments, and {} gives {}{}", call.kernel,
                                 kernel.signature->size(), spec.path.string(), parameters.size(),
                                 hint_at_count(spec, parameters, kernel))};
  }
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const auto given = given_by(spec, *parameters[at], spec.builds[call.build].api);
    const auto& wanted = (*kernel.signature)[at];
    const std::string type = at < kernel.types.size() ? kernel.types[at] : "";
    if ((wanted.kinds & given.kinds) != 0 && (wanted.bytes == 0 || wanted.bytes == given.bytes) &&
        !contradicts(type, given)) {
      continue;
    }
    throw InputError{fmt::format("{}: {}, and parameter {} of {} is {}{}", parameters[at]->origin,
                                 given.words, at + 1, call.kernel,
                                 type.empty() ? detail::describe(wanted.kinds, wanted.bytes) : type,
                                 hint_at_type(type, wanted, given))};
  }
}

std::vector<SizeClaim> size_claims(const Spec& spec, const CallSpec& call,
                                   const KernelParameters& kernel) {
  check_signature(spec, call, kernel);
  std::vector<SizeClaim> claims;
  for (std::size_t at = 0; kernel.signature && at < kernel.types.size(); ++at) {
    if (((*kernel.signature)[at].kinds & detail::aggregate) == 0) continue;
    const auto& passed = call.arguments.at(at);
    const auto given = given_by(spec, passed, Dialect::opencl);
    claims.push_back(
        {kernel.types[at], given.bytes,
         fmt::format("{}: {}, and parameter {} of {} is {}, which has another size", passed.origin,
                     given.words, at + 1, call.kernel, kernel.types[at])});
  }
  return claims;
}

}  // namespace crosskern::user
