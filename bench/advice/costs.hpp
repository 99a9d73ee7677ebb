#pragma once
// What each step of offloading costs on one device, according to the records of `bench`.

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/micro/lab.hpp"
#include "compare/results/record.hpp"

namespace crosskern::advice {

/// The rows of `bench` that differ in size alone.
struct Step {
  std::string_view experiment;
  std::string_view scenario;
  std::string_view variant;
};

namespace steps {

inline constexpr Step launch{"launch", "round-trip", "queue"};
inline constexpr Step pass{"bandwidth", "copy", "kernel"};
inline constexpr Step up{"transfer", "up", "staged"};
inline constexpr Step down{"transfer", "down", "staged"};
inline constexpr Step pinned_up{"transfer", "up", "pinned"};
inline constexpr Step pinned_down{"transfer", "down", "pinned"};
inline constexpr Step both_ways{"transfer", "both", "pinned"};

}  // namespace steps

class Costs {
 public:
  /// Takes the `ok` records of `device`, and passes over any that are not those of `bench`.
  Costs(const std::vector<bench::Record>& records, const std::string& device);

  /// In milliseconds, on a straight line between the nearest sizes. Past the largest, its rate
  /// holds. Nothing where the step was not measured, or too far from `size` to tell.
  [[nodiscard]] std::optional<double> of(const Step& step, double size = 0) const;

 private:
  std::map<std::array<std::string, 3>, std::map<double, double>> times_;
};

enum class Extent { calls, all };  ///< `calls` leaves out allocation, the context and compiling

/// Those of a lab in which to measure().
micro::Settings lab_settings(std::vector<DeviceInfo> devices);

/// Runs the rows that advice rests on. `progress` hears of each experiment, and may throw.
std::vector<bench::Record> measure(micro::Lab& lab, Extent extent,
                                   const std::function<void(const std::string&)>& progress);

}  // namespace crosskern::advice
