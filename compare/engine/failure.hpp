#pragma once
// What an exception means for a row.

#include <exception>
#include <optional>
#include <string>

#include "compare/results/record.hpp"

namespace crosskern::bench {

struct Failure {
  Outcome outcome = Outcome::error;
  std::string reason;
  std::optional<double> max_error{};
  bool crashed = false;   ///< It took its process down, so it must not be run in this one
  bool is_input = false;  ///< A fault of a user's kernel or spec, and not of the device
};

/// A failure on its way from a child process.
struct ChildFailure : std::exception {
  explicit ChildFailure(Failure what_failed) : failure{std::move(what_failed)} {}
  [[nodiscard]] const char* what() const noexcept override { return failure.reason.c_str(); }
  Failure failure;
};

/// Throws it again if it is bad input, which is no contender's fault and ends the comparison.
Failure classify(const std::exception_ptr& exception);

}  // namespace crosskern::bench
