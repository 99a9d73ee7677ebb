#pragma once
// A run's rows in groups, and the pairs of them that its ratios name.

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::report {

/// In the order of their enumerators.
inline constexpr std::array outcome_names{"ok", "wrong", "unsupported", "error"};
inline constexpr std::array verdict_names{"faster", "slower", "same", "unclear"};
inline constexpr std::array contrast_names{"api",    "build",  "library", "scheme", "mixed",
                                           "device", "memory", "threads", "driver"};

struct ScenarioMeaning {
  const char* name;
  const char* meaning;
};

inline constexpr std::array<ScenarioMeaning, 5> scenario_meanings{
    {{"cold", "a new process, with our cache and the driver's switched off"},
     {"cached", "a new process, with our cache and the driver's filled"},
     {"per-call",
      "the context stays; every call allocates, builds or loads its kernels, and frees"},
     {"warm", "programs, plans and buffers stay; host arrays go in and out"},
     {"resident", "the data stay on the device too; its cache is emptied before each call"}}};

/// Empty for what is none of the five scenarios, such as a benchmark's own step.
std::string meaning_of(const std::string& scenario);

using Rows = std::vector<const Record*>;
using RowTest = std::function<bool(const Record&)>;
using Key = std::vector<std::string>;

Rows rows_of(const Results& results);
Rows only(Rows rows, const RowTest& test);
bool any(const Rows& rows, const RowTest& test);

/// The rows that pass the test, or all if none does.
Rows preferring(const Rows& rows, const RowTest& test);

/// The rows that have a time above zero.
Rows timed(const Rows& rows);

Rows in_scenario(const Rows& rows, const std::string& scenario);

/// The rows that share a key, in the order of their coming. No group is empty.
std::vector<Rows> grouped(const Rows& rows, const std::function<Key(const Record&)>& key);
std::vector<Rows> grouped(const Rows& rows, std::string Record::*member);

/// The row with the lowest median. `rows` must not be empty.
const Record& quickest(const Rows& rows);

/// Whether the row is the CPU backend's, which is what offloading is measured against.
bool on_host(const Record& row);

/// Whether its scenario is `warm` or `resident`, in which nothing is set up.
bool is_steady(const Record& row);

/// A call is large from either of these on, since overheads of microseconds then matter little.
bool is_large_call(const Record& row);

/// The rows of GPUs and accelerators, or else those that are not the CPU backend's, or else all.
Rows on_main_devices(const Results& results, const Rows& rows);

/// The ids of the devices on which some of `rows` asked in vain for correctly rounded division.
std::vector<std::string> devices_with_inexact_math(const Results& results, const Rows& rows);

/// A parameter as text, with the sides of a size as "48x48x16". Empty if the row has none.
std::string parameter(const Record& row, const std::string& name);

/// Whether the row is of `crosskern kernel`, and the name of its spec, which is empty if it is not.
bool is_users_kernel(const Record& row);
std::string spec_of(const Record& row);
bool has_several_specs(const Rows& rows);

/// Whether two rows were compiled with different flags of their spec's own.
bool flags_differ(const Record& row, const Record& other);

/// The parameter `variant`, or else what follows the device's id in the contender.
std::string variant_of(const Record& row);

/// The contender, with a kernel's setting if it does not show that.
std::string full_name(const Record& row);

/// The parameter `size`, or the product of its sides. Zero if there is none.
double size_of(const Record& row);

/// The rows of one benchmark at one size, in every scenario.
struct Problem {
  Rows rows;
  std::string size;    ///< As "48x48x16" or "64 KiB", with any other parameter that sets it apart
  std::string title;   ///< The experiment's or the kernel's name, and `size`
  std::string spec{};  ///< Its name, if the run has several

  [[nodiscard]] const std::string& experiment() const { return rows.front()->experiment; }
};

/// The problems of one experiment, or of one spec of `kernel`, in the order of the rows.
struct Experiment {
  std::string name;
  Rows rows;
  std::vector<Problem> problems{};
  bool has_steps = false;  ///< It times its own steps, with no phases

  /// The problems that have a time, by rising size.
  [[nodiscard]] std::vector<const Problem*> by_size() const;
};

std::vector<Experiment> experiments_of(const Results& results);

struct Pair {
  const Record* row;
  const Record* other;
  Ratio ratio;  ///< The time of `row` over that of `other`
};

/// The stored `ratios` of that contrast between the given rows, which are of one problem.
std::vector<Pair> pairs_of(const Rows& rows, Contrast contrast);

/// The pair whose rows take least time together. `pairs` must not be empty.
const Pair& quickest(const std::vector<Pair>& pairs);

/// Any two timed rows of a run, with their stored `offload` ratio or else a new estimate.
Pair pair_of(const Record& row, const Record& other);

}  // namespace crosskern::report
