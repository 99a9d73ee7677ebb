#pragma once
// Python's values as options, with errors that name the option.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <initializer_list>
#include <limits>
#include <string>
#include <vector>

#include "crosskern/context.hpp"
#include "crosskern/error.hpp"

namespace crosskern::python {

namespace nb = nanobind;

[[noreturn]] inline void refuse_type(std::string_view name, std::string_view wanted,
                                     nb::handle given) {
  throw nb::type_error(
      fmt::format("{} must be {}, not {}", name, wanted, nb::inst_name(given).c_str()).c_str());
}

template <class T = std::size_t>
T whole(nb::handle value, std::string_view name) {
  if (PyIndex_Check(value.ptr()) == 0) refuse_type(name, "an integer", value);
  const auto number = nb::steal(PyNumber_Index(value.ptr()));
  if (!number.is_valid()) throw nb::python_error{};
  T result{};
  if (nb::try_cast(number, result)) return result;
  throw InputError{fmt::format("{} must be from {} to {}, not {}", name,
                               std::numeric_limits<T>::min(), std::numeric_limits<T>::max(),
                               nb::repr(number).c_str())};
}

/// A sequence of `least` to `most` integers.
inline std::vector<std::size_t> wholes(nb::handle values, std::string_view name, std::size_t least,
                                       std::size_t most) {
  if (PySequence_Check(values.ptr()) == 0) refuse_type(name, "a sequence of integers", values);
  const auto count = nb::len(values);
  if (count < least || count > most) {
    throw InputError{least == most ? fmt::format("{} needs {} integers, not {}", name, most, count)
                                   : fmt::format("{} needs {} to {} integers, not {}", name, least,
                                                 most, count)};
  }
  std::vector<std::size_t> numbers;
  for (const auto value : values) numbers.push_back(whole(value, name));
  return numbers;
}

inline std::string text(nb::handle value, std::string_view name) {
  if (!nb::isinstance<nb::str>(value)) refuse_type(name, "a string", value);
  Py_ssize_t size = 0;
  const char* const letters = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (letters == nullptr) throw nb::python_error{};
  return {letters, static_cast<std::size_t>(size)};
}

/// Drivers and compilers do not promise UTF-8.
inline nb::str to_python(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

template <class T>
using Choices = std::initializer_list<std::pair<const char*, T>>;

template <class T>
T choice(nb::handle value, std::string_view name, Choices<T> choices) {
  std::vector<const char*> names;
  for (const auto& [label, chosen] : choices) {
    if (nb::isinstance<nb::str>(value) && text(value, name) == label) return chosen;
    names.push_back(label);
  }
  throw InputError{fmt::format("{} must be one of '{}', not {}", name, fmt::join(names, "', '"),
                               nb::repr(value).c_str())};
}

inline Math math_of(nb::handle name) {
  return choice<Math>(name, "math",
                      {{"matched", Math::matched}, {"strict", Math::strict}, {"fast", Math::fast}});
}

/// Named values, all of which the Python side supplies.
class Options {
 public:
  explicit Options(nb::dict values) : values_{std::move(values)} {}

  nb::object operator[](const char* name) const { return values_[name]; }
  [[nodiscard]] bool has(const char* name) const { return !(*this)[name].is_none(); }

  template <class T = std::size_t>
  [[nodiscard]] T whole(const char* name) const {
    return python::whole<T>((*this)[name], name);
  }
  [[nodiscard]] std::string text(const char* name) const {
    return python::text((*this)[name], name);
  }
  [[nodiscard]] bool flag(const char* name) const {
    const auto value = (*this)[name];
    if (PyNumber_Check(value.ptr()) == 0) refuse_type(name, "True or False", value);
    return static_cast<bool>(nb::bool_{value});
  }
  template <class T = float>
  [[nodiscard]] T real(const char* name) const {
    double number = 0;
    if (!nb::try_cast((*this)[name], number)) refuse_type(name, "a number", (*this)[name]);
    return static_cast<T>(number);
  }
  template <class T>
  [[nodiscard]] T choice(const char* name, Choices<T> choices) const {
    return python::choice((*this)[name], name, choices);
  }

 private:
  nb::dict values_;
};

}  // namespace crosskern::python
