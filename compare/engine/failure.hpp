#pragma once
// What an exception means for a row.

#include <exception>
#include <optional>
#include <string>

#include "crosskern/results.hpp"

namespace crosskern::engine {

struct Failure {
  Outcome outcome = Outcome::error;
  std::string reason{};
  std::optional<double> max_error{};
  bool is_input_at_fault = false;  ///< The source or the data, and not the device
  bool lacks_memory = false;
  bool ended_process = false;  ///< By a crash, or by passing the time limit
  bool timed_out = false;

  /// Whether the process's memory or its contexts may be damaged.
  [[nodiscard]] bool taints_process() const {
    return outcome != Outcome::unsupported && !is_input_at_fault;
  }
};

/// Text that does not compile is the input's fault only in screening, which is for users' kernels.
Failure classify(const std::exception_ptr& exception, bool is_screening);

}  // namespace crosskern::engine
