#pragma once
/// @file
/// Runs your own function through each API, checks it, and says where the time goes.
///
/// @code
/// int main() {
///   crosskern::Benchmark blur{.name = "blur", .setup = [](crosskern::Context& gpu, auto) {
///     ...  // Make buffers and programs.
///     return crosskern::Job{.run = ..., .check = ...};
///   }};
///   crosskern::serve_workers({blur});
///   const auto results = crosskern::compare(blur, {.devices = {"cuda", "opencl"}});
///   std::cout << to_string(results);
///   results.save("blur.json");
/// }
/// @endcode
///
/// A *row* is one variant of the work on one device in one scenario. A *worker* is a new process
/// that takes samples. examples/compare.cpp is a whole program, and docs/library.md is the guide.

#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "crosskern/context.hpp"
#include "crosskern/error.hpp"
#include "crosskern/export.hpp"
#include "crosskern/results.hpp"

namespace crosskern {

/// What a program keeps between two calls of the same work, and so what a timed call includes.
enum class Scenario {
  cold,      ///< A new process, with every cache off, opens the device, sets up, runs and releases.
  cached,    ///< A new process does the same, and finds its kernels in the caches.
  per_call,  ///< An open context sets up, runs and releases.
  warm,      ///< Only the run is timed. The job should copy its inputs in and its outputs back.

  /// Only the run is timed, after the device's caches are emptied. The job should leave its data on
  /// the device.
  resident,
};

/// Every scenario, from the one that keeps least to the one that keeps most.
inline constexpr std::array all_scenarios{Scenario::cold, Scenario::cached, Scenario::per_call,
                                          Scenario::warm, Scenario::resident};

/// Returns the scenario's name as the command line spells it, such as "per-call".
constexpr const char* name(Scenario scenario) {
  constexpr std::array names{"cold", "cached", "per-call", "warm", "resident"};
  return names.at(static_cast<std::size_t>(scenario));
}

/// Returns the enumerator's name, such as "matched".
constexpr const char* name(Math math) {
  constexpr std::array names{"matched", "strict", "fast"};
  return names.at(static_cast<std::size_t>(math));
}

/// Says whether a result is right. A `bool` converts to it.
struct Check {
  /// Sets the three members. The first argument must be a `bool`, so that a number cannot pass.
  template <std::same_as<bool> Bool>
  Check(Bool is_right, double largest_error = 0, std::string what_is_wrong = {})
      : right{is_right}, error{largest_error}, reason{std::move(what_is_wrong)} {}

  bool right;    ///< Whether the result is right.
  double error;  ///< The largest error, relative to the largest expected value; infinite for a NaN.
  std::string reason;  ///< What is wrong. It is shown for a wrong result.
};

/// Any function of a benchmark may throw this, to give its row Outcome::wrong.
class CROSSKERN_API WrongResult : public Error {
 public:
  /// Takes what is wrong, and the largest error if that is known.
  explicit WrongResult(const std::string& reason, std::optional<double> largest_error = {})
      : Error{reason}, error{largest_error} {}

  std::optional<double> error;  ///< The largest error, as in Check::error.
};

/// The work on one device, ready to run.
///
/// Its functions own its buffers and programs, usually through a shared pointer, so that destroying
/// the job releases them. Only `run` is required.
struct Job {
  /// Does one call, with any number of kernels and copies.
  ///
  /// The clock stops when the context's queues are idle. Except in Scenario::resident, each command
  /// is waited for, so that the phases add up. Context::measure() makes several share one wait.
  std::function<void()> run{};

  /// Judges what the last call computed. It is not timed. Without it the row gets a warning.
  std::function<Check()> check{};

  /// Overwrites the outputs with wrong values before a checked call, so that an earlier call's
  /// result cannot pass. It is not timed.
  std::function<void()> poison{};

  /// Brings back an input that `run` overwrites, before every call. It is not timed.
  std::function<void()> restore{};

  /// Whether `warm` and `resident` time `run` with no waits, as a program would run it. The phases
  /// then come from separate calls.
  bool overlaps = false;

  /// Whether timed calls are checked too, so that a race shows. As many are checked as add a
  /// quarter to their time.
  bool checks_timed_calls = false;

  /// Replaces `run` if the benchmark has Benchmark::steps. It does one call, and returns a time for
  /// each step. Any further times are more samples of the last step.
  std::function<std::vector<Call>()> time_steps{};

  /// The values that the job chose for itself. They are added to the row's parameters.
  Parameters parameters{};
};

/// Makes a job on an open device. The context outlives the job.
///
/// Its time counts in `cold`, `cached` and `per-call`, so make host data beforehand. It throws
/// Unsupported to say that the device cannot do the work.
using Setup = std::function<Job(Context&, Scenario)>;

/// Times one call that sets up, runs and releases, as `per-call` does. It is for Job::time_steps.
///
/// If `check` is not null, the job's outputs are poisoned first, and WrongResult is thrown unless
/// its result is right. `check->error` is then raised to that result's error, if that is larger.
CROSSKERN_API Call time_call(const Setup& setup, const Context& context, Check* check = nullptr);

/// The memory that a row needs, in bytes.
///
/// A row that cannot fit is `unsupported` before it allocates anything, and rows that do not fit
/// together are measured one after another.
struct Footprint {
  double host = 0;      ///< The host memory that all rows of the benchmark share.
  double device = 0;    ///< The row's own device memory.
  double largest = 0;   ///< The largest of the row's buffers.
  double own_host = 0;  ///< The row's own host memory, such as pinned copies of the shared arrays.
};

/// One of several ways to do a benchmark's work on a device. Each gets a row.
///
/// The ratio of two rows compares the APIs only if they agree in `library`, `method` and `pinned`,
/// and in their contexts' options. See Contrast.
struct Variant {
  std::string label{};      ///< The text that follows the device's id in the row's name.
  Setup setup{};            ///< Makes the job. If it is empty, Benchmark::setup does.
  Parameters parameters{};  ///< Values that are added to the benchmark's parameters.

  /// Changes the options that the scenario gives the context. Rows with equal options may share a
  /// context. In a new process, Caching::none switches the drivers' caches off, and any other value
  /// fills them.
  std::function<void(ContextOptions&)> configure{};

  std::string library{};  ///< The name of the library that does the work, if any.
  std::string method{};   ///< The name of the algorithm. If it is empty, the label is taken.
  bool pinned = false;    ///< Whether the variant's host arrays are pinned.

  /// The label of the variant, on the same device, with which this one is compared. By default that
  /// is the first row with a time, or none if the benchmark has Benchmark::steps.
  std::optional<std::string> baseline{};

  /// The name of a set of rows, such as one setting of a sweep. Rows of different sets take turns,
  /// but get no ratios to each other.
  std::string group{};

  Footprint footprint{};  ///< The memory that the row needs.

  /// Replaces Benchmark::bytes for this variant, if it is set.
  std::optional<std::size_t> bytes{};

  /// Untimed runs that the variant must pass once on each device, in order, before anything is
  /// timed. Each has the whole time limit. If one throws, the variant gets a single row on that
  /// device, which reports the failure.
  std::vector<std::function<void(Context&)>> screening{};

  /// Whether a new process loads every installed driver, and not only that of the row's device.
  bool loads_every_driver = false;
};

/// The work to compare. Only `name` and `setup` are required.
struct Benchmark {
  std::string name{};  ///< The name under which the results appear.
  Setup setup{};  ///< Makes the job on each device, for every variant that has no Variant::setup.

  /// Values that tell benchmarks of one name apart, such as `{"size", n}`.
  Parameters parameters{};

  std::string description{};  ///< The heading of the benchmark's tables.
  std::size_t bytes = 0;      ///< The size of one call's inputs and outputs, which gives a rate.

  /// The scenarios that suit the work; by default, all.
  std::vector<Scenario> scenarios{all_scenarios.begin(), all_scenarios.end()};

  /// Runs once in each process before its first job, and is not timed. Make large inputs here. In
  /// `cold` and `cached` the device is not open yet, and this function must not open it.
  std::function<void(const DeviceInfo&)> prepare{};

  /// Returns the variants for a device and a scenario; by default there is one. It must return the
  /// same in every process, and must start no driver.
  std::function<std::vector<Variant>(const DeviceInfo&, Scenario)> variants{};

  /// The names of the steps of a job that times itself through Job::time_steps.
  ///
  /// Each name gets rows, and an empty name is not reported. `scenarios` must then hold one
  /// scenario, which says only whether each call has a new process.
  std::vector<std::string> steps{};

  /// The weight of each of its rows when the measuring time is shared out. It must be above 0.
  double effort = 1;

  /// Receives all of the benchmark's records before their ratios are formed. It may change an
  /// outcome or a warning, but must not add or remove a record.
  std::function<void(std::vector<Record>&)> review{};

  /// Any bytes from which the function given to serve_workers() makes this benchmark again.
  std::string recipe{};
};

/// Which rows also get their kernels' times on the device's own clock.
enum class DeviceTimes {
  none,               ///< No row does, and Record::kernels stays empty.
  warm_and_resident,  ///< The rows of those two scenarios do.
  all                 ///< The rows of every scenario do.
};

/// What compare() measures, and for how long.
struct CompareOptions {
  /// Selectors as find_device() takes them; by default, all GPUs and CPUs. A backend that this
  /// machine lacks is listed in Results::unavailable.
  std::vector<std::string> devices{};

  /// The scenarios to run; by default, all that the benchmark has.
  std::vector<Scenario> scenarios{};

  /// Returns whether to run a variant. By default all are run.
  std::function<bool(const Variant&)> keeps{};

  Math math = Math::matched;  ///< The floating-point setting of every row.

  /// The seconds to share among the rows' samples; by default, 0.25 for each row. Setting up and
  /// checking take extra time. 0 gives each row one turn, and so no verdict.
  std::optional<double> seconds{};

  /// The most seconds for each step of a worker, such as setting up with a first call. The default
  /// is 60, and one more for each 5 MB of the row's footprint or bytes.
  std::optional<double> time_limit_s{};

  /// Which rows get their kernels' times.
  DeviceTimes device_times = DeviceTimes::warm_and_resident;

  /// Whether to meter each row's energy too, which makes each row run longer.
  bool energy = false;

  /// The host's power in watts, from 1 to 100000, for an estimate if the CPU has no meter.
  std::optional<double> host_watts{};

  /// Is called with a description of each step, and is not timed. Returning false ends the run with
  /// the rows so far.
  std::function<bool(const std::string& step)> progress{};

  /// The folder for the workers' caches and logs. By default it is a new one in `TMPDIR`, which is
  /// removed at the end.
  std::filesystem::path folder{};
};

/// Lets compare() take its samples in new processes.
///
/// `cold` and `cached` need that, and without it a verdict describes only this process. The program
/// must call it once, at the top of `main`, before it opens a device, reads standard input or
/// writes anything.
///
/// compare() then starts this program again, with the same arguments. In such a worker, this call
/// does the work that it is asked for, and never returns. In the first process it only notes the
/// benchmarks. What they refer to must not change afterwards.
///
/// Throws InputError on a second call, and if two benchmarks have the same name and parameters.
CROSSKERN_API void serve_workers(const std::vector<Benchmark>& benchmarks);

/// Does the same for benchmarks that are not known yet. In a worker, `make` gets the
/// Benchmark::recipe of one, and returns that benchmark.
CROSSKERN_API void serve_workers(const std::function<Benchmark(const std::string& recipe)>& make);

/// Checks and times the work on every device.
///
/// Whatever a job throws is reported in its row, and so is a worker's crash or hang. A benchmark
/// that serve_workers() does not know runs in this process, with no time limit, and its `cold` and
/// `cached` rows are `unsupported`.
///
/// Throws InputError for a bad option or benchmark or an unknown device, and DeviceError if there
/// is no device.
CROSSKERN_API Results compare(const Benchmark& benchmark, const CompareOptions& options = {});

/// Does the same for several benchmarks, such as the sizes of a sweep, in one run.
CROSSKERN_API Results compare(const std::vector<Benchmark>& benchmarks,
                              const CompareOptions& options = {});

}  // namespace crosskern
