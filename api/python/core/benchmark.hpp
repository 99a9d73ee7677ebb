#pragma once
// Python's functions as a Benchmark. The engine calls and drops them without the GIL.

#include <nanobind/nanobind.h>

#include <memory>
#include <vector>

#include "crosskern/compare.hpp"

namespace crosskern::python {

namespace nb = nanobind;

/// A reference that may be copied and dropped without the GIL.
using SharedObject = std::shared_ptr<const nb::object>;

SharedObject share(nb::object object);

/// Calls Python's functions for the engine, and turns what they raise into the library's
/// exceptions. Copies share their state.
class Caller {
 public:
  /// Takes the GIL for `work`.
  template <class Work>
  auto operator()(const Work& work) const {
    const nb::gil_scoped_acquire gil;
    try {
      return work();
    } catch (const nb::python_error& error) {
      rethrow(error);
    }
  }

  /// The first exception that is to end the whole comparison, such as KeyboardInterrupt, or else
  /// None. Both functions need the GIL.
  [[nodiscard]] nb::object stopped_by() const {
    return (*stopped_by_) ? **stopped_by_ : nb::none();
  }
  void stop(const nb::python_error& error) const;

 private:
  [[noreturn]] void rethrow(const nb::python_error& error) const;

  std::shared_ptr<SharedObject> stopped_by_ = std::make_shared<SharedObject>();
};

std::vector<Scenario> scenarios_of(nb::handle names);

/// `fields` is what _workers.describe() gives.
Benchmark benchmark_of(nb::handle fields, const Caller& caller);

}  // namespace crosskern::python
