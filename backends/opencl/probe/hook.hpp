#pragma once
// How the probe stands in for a function of the OpenCL loader.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_trailing_params.hpp>
#include <string>
#include <tuple>
#include <type_traits>

#include "backends/probe/recorder.hpp"
#include "backends/probe/symbols.hpp"

namespace crosskern::probe::opencl {

inline constexpr std::string_view api = "opencl";

template <class Signature>
class Function;

/// One of the loader's functions.
template <class Returned, class... Parameters>
class Function<Returned(Parameters...)> {
 public:
  using Result = Returned;
  template <std::size_t At>
  using Parameter = std::tuple_element_t<At, std::tuple<Parameters...>>;

  explicit Function(const char* name, const void* caller = nullptr)
      : id{function_id(api, name)},
        real_{reinterpret_cast<decltype(real_)>(real_function(name, caller))} {}

  /// Calls it unwatched. A weak reference finds our export even where there is no loader.
  Result operator()(Parameters... arguments) const {
    if (real_ != nullptr) return real_(arguments...);
    if constexpr (std::is_same_v<Result, cl_int>) return CL_PLATFORM_NOT_FOUND_KHR;
    return Result();
  }

  TextId id;

 private:
  Result (*real_)(Parameters...);
};

template <class Result>
bool has_failed(Result result) {
  if constexpr (std::is_pointer_v<Result>) {
    return result == nullptr;
  } else {
    return result != CL_SUCCESS;
  }
}

/// Calls the function, and records it with these facts.
template <class Real, class... Arguments>
auto record(Facts facts, const Real& real, Arguments... arguments) {
  begin_call(real.id, facts.role);
  if constexpr (std::is_void_v<typename Real::Result>) {
    real(arguments...);
    end_call(facts);
  } else {
    const auto result = real(arguments...);
    facts.failed = has_failed(result);
    end_call(facts);
    return result;
  }
}

/// The handler of a function whose role says all.
constexpr auto plain(Role role) {
  return [=](const auto& real, auto... arguments) {
    return record({.role = role}, real, arguments...);
  };
}

inline std::uint64_t number_of(const void* handle) {
  return reinterpret_cast<std::uint64_t>(handle);
}

/// A value from one of the functions clGet...Info, or else zero.
template <class Value, class Query, class... Subject>
Value info(const Query& query, Subject... subject) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles.
  return query(subject..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Query, class... Subject>
std::string text_info(const Query& query, Subject... subject) {
  std::size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace crosskern::probe::opencl

/// The loader's function, for the probe's own calls.
#define CROSSKERN_REAL(name)                                                            \
  ([]() -> const auto& {                                                                \
    static const crosskern::probe::opencl::Function<decltype(::name)> unwatched{#name}; \
    return unwatched;                                                                   \
  }())

#define CROSSKERN_HOOK_PARAMETER(z, at, name) Function<decltype(::name)>::Parameter<at> argument##at

/// Exports `name`, which has `count` parameters. The handler gets the loader's function, and then
/// the program's arguments. Use it within the namespace above.
#define CROSSKERN_HOOK(name, count, ...)                                                \
  CROSSKERN_PROBE_EXPORT Function<decltype(::name)>::Result name(                       \
      BOOST_PP_ENUM(count, CROSSKERN_HOOK_PARAMETER, name)) {                           \
    static const Function<decltype(::name)> hooked{#name, __builtin_return_address(0)}; \
    return (__VA_ARGS__)(hooked BOOST_PP_ENUM_TRAILING_PARAMS(count, argument));        \
  }
