#pragma once
// What each step of offloading costs on one device, according to the records of `bench`.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosskern/compare.hpp"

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

struct StepTime {
  double ms = 0;

  /// About nine processes in ten take between `ms` over this and `ms` times this.
  double spread = 1;
};

/// For a row that too few processes have measured to show their spread.
inline constexpr double assumed_spread = 1.15;

class Costs {
 public:
  /// Takes the `ok` records of `device`, and passes over any that are not those of `bench`.
  Costs(const std::vector<Record>& records, const std::string& device);

  /// On a straight line between the nearest sizes. Past the largest, its rate holds. Nothing where
  /// the step was not measured, or too far from `size` to tell.
  [[nodiscard]] std::optional<StepTime> of(const Step& step, double size = 0) const;

  /// Whether any row had enough processes to show their spread.
  [[nodiscard]] bool has_measured_spread() const { return has_measured_spread_; }

 private:
  std::map<std::array<std::string, 3>, std::map<double, StepTime>> times_;
  bool has_measured_spread_ = false;
};

enum class Extent { calls, all };  ///< `calls` leaves out allocation, the context and compiling

/// The benchmarks whose rows advice rests on, for compare() on `devices`.
std::vector<Benchmark> cost_benchmarks(const std::vector<DeviceInfo>& devices, Extent extent);

}  // namespace crosskern::advice
