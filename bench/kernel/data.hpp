#pragma once
// The bytes of a setting's arguments, and of the outputs that the spec expects.

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "bench/kernel/setting.hpp"

namespace crosskern::user {

using Bytes = std::vector<std::byte>;

/// Hears, many times a second, what share of an array is done. It may throw, to stop the work.
using Listener = std::function<void(double)>;

// All of these throw InputError, for a value that its type cannot hold too.

/// As the kernel gets it, rounded to its type.
double scalar_of(const ArgumentSpec& argument, const std::map<std::string, double>& numbers);

/// Finds wrong names, and sums that are too long, without making any array.
void check_formulas(const Spec& spec, const Setting& setting);

/// For each argument; empty for an `out` buffer.
std::vector<Bytes> make_inputs(const Spec& spec, const Setting& setting);

Bytes make_expected(const Spec& spec, const Setting& setting, std::size_t argument,
                    const std::vector<Bytes>& inputs, const Listener& listener = {});

/// Expression::rounding() for `count` elements of an output; zeros where no formula gives it.
Column expected_rounding(const Spec& spec, const Setting& setting, std::size_t argument,
                         const std::vector<Bytes>& inputs, std::size_t first, std::size_t count);

/// Two settings with the same key have the same inputs and expected outputs.
std::string data_key(const Spec& spec, const Setting& setting);

/// Two settings with the same key must give the same values in the output `argument`.
std::string result_key(const Spec& spec, const Setting& setting, std::size_t argument);

template <class T>
std::span<T> as_writable_values(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
std::span<const T> as_values(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace crosskern::user
