#pragma once
/// @file
/// What a comparison found: a record for each row, and the findings in words.
///
/// The result files, which docs/results.md describes, hold the same.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "crosskern/device.hpp"
#include "crosskern/export.hpp"
#include "crosskern/phases.hpp"

namespace crosskern {

/// Named values that say what was measured. Each is a text, a count, or the sides of a size.
using Parameters =
    std::map<std::string, std::variant<std::string, std::size_t, std::vector<std::size_t>>>;

/// The times of one call.
struct Call {
  Milliseconds wall{};  ///< The whole call, by the host's clock.

  /// The call's phases. Their `context` is a part of `wall`, and is zero if no device was opened.
  PhaseReport phases{};

  /// Returns the part of `wall` that is neither in opening the device nor in a phase.
  [[nodiscard]] Milliseconds other() const { return wall - phases.context - phases.host.total(); }
};

/// The samples of a row that one process took back to back.
///
/// They resemble each other more than they resemble those of another turn. Likewise, the turns of
/// one process resemble each other more than those of another process.
struct Turn {
  std::size_t process = 0;   ///< A number that identifies the process within one run.
  std::vector<double> ms{};  ///< The wall time of each call, in milliseconds.
};

/// A row's turns, in the order in which they were taken. No turn is empty.
using Samples = std::vector<Turn>;

/// The bounds of an estimate, in the estimate's unit.
struct Interval {
  double low = 0;   ///< The lower bound.
  double high = 0;  ///< The upper bound.
};

/// A measured value and its uncertainty.
struct Estimate {
  double value = 0;  ///< The value that the samples give.

  /// The 95% confidence interval for the value that many more processes would give. It is absent if
  /// there is only one turn.
  std::optional<Interval> interval{};
};

/// What the interval of a ratio of times says.
enum class Verdict {
  faster,   ///< The interval lies wholly below 0.98.
  slower,   ///< The interval lies wholly above 1.02.
  same,     ///< The interval lies wholly between 0.98 and 1.02.
  unclear,  ///< None of those holds, or there is no interval.
};

/// What differs between two rows, and so what their ratio compares.
enum class Contrast {
  api,      ///< Only the API differs. The card, the library, the method and the build are the same.
  build,    ///< One row's kernels are compiled at run time, and the other's were built ahead.
  library,  ///< The library differs, on one card.
  scheme,   ///< Only the method differs, or a context option such as `caching` or `pooling`.
  mixed,    ///< Several things differ.
  device,   ///< The rows are not known to run on the same hardware.
  memory,   ///< One row's host arrays are pinned, and the other's are pageable.
  threads,  ///< The number of CPU threads differs.
  driver,   ///< Two drivers run one card, and they share an API or are not both from its maker.
};

/// One row's wall time divided by another's.
struct Ratio {
  std::string against;                   ///< The other row's Record::contender.
  Contrast contrast = Contrast::device;  ///< What differs between the rows.
  Estimate estimate{};                   ///< The ratio, which is below 1 if this row is faster.
  Verdict verdict = Verdict::unclear;    ///< What the ratio's interval says about this row.
};

/// A GPU's row against the quickest row on a CPU. Each figure is above 1 if the GPU does better.
struct Gain {
  std::string against{};               ///< The Record::contender of the CPU's row.
  std::optional<double> speedup{};     ///< The CPU's wall time divided by the GPU's.
  std::optional<double> efficiency{};  ///< The CPU's joules divided by the GPU's own.

  /// The CPU's joules divided by those of the GPU and its host together.
  std::optional<double> efficiency_with_host{};

  bool estimate = false;  ///< Whether the efficiencies rest on CompareOptions::host_watts.
  std::string reason{};   ///< Why there is no efficiency.
};

/// The energy of one call, idle power included. What was not measured is empty, never zero.
struct Energy {
  bool on_cpu = false;   ///< Whether the row's device is a CPU.
  std::string reason{};  ///< Why `joules` is empty.
  std::string meter{};   ///< The name of the meter that was read.

  /// The device's energy: `counter_joules` if there are any, and otherwise `integrated_joules`.
  std::optional<double> joules{};

  std::optional<double> counter_joules{};  ///< The energy by the meter's energy counter.

  /// The energy by integrating the meter's power readings.
  std::optional<double> integrated_joules{};

  std::optional<double> mean_watts{};    ///< The mean power during the metered calls.
  std::optional<double> peak_watts{};    ///< The highest power that the meter showed.
  std::optional<double> idle_watts{};    ///< The power with the device open and nothing running.
  std::optional<Milliseconds> period{};  ///< The time between two updates of the meter.

  /// What lowered the device's clocks: "power cap", "temperature" or "hardware slowdown".
  std::set<std::string> throttling{};

  std::size_t calls = 0;               ///< The number of metered calls.
  std::optional<Milliseconds> call{};  ///< The mean time of a metered call.

  /// The CPU's energy during one call. For a CPU device it is the same as `joules`.
  std::optional<double> host_joules{};

  bool host_estimate = false;  ///< Whether `host_joules` rests on CompareOptions::host_watts.
  std::optional<Gain> gain{};  ///< The comparison with a CPU. It is absent for a CPU device.
};

/// What a kernel takes of its device. What the driver does not tell is empty, never zero.
struct Resources {
  std::optional<std::size_t> registers{};  ///< The registers of one item.

  /// The bytes that the code stores in memory for lack of registers.
  std::optional<std::size_t> spill_bytes{};

  /// The local memory of one group, static and dynamic together.
  std::optional<std::size_t> local_bytes{};

  /// The memory of one item, for its stack and its spills.
  std::optional<std::size_t> private_bytes{};

  /// The share of a multiprocessor's warps that the kernel's groups can fill, from 0 to 1.
  std::optional<double> occupancy{};
};

/// A kernel in one call of a row. Kernels of the same name count as one.
struct KernelRecord {
  std::string name{};                    ///< The kernel's name.
  std::size_t launches = 0;              ///< The number of its launches in the call.
  std::optional<Milliseconds> device{};  ///< The time of all those launches, on the device's clock.
  Resources resources{};                 ///< What its largest launch takes.

  std::string symbol{};  ///< The kernel's name in the binary.
  std::string binary{};  ///< A hash of its program's binary, on NVIDIA's GPUs.

  /// How often each kind of instruction occurs in its machine code, or empty if not counted.
  std::map<std::string, std::size_t> instructions{};

  std::string why_uncounted{};  ///< The cause, if counting was tried and failed.
};

/// Whether a row ran and was right. Result files call this its status.
enum class Outcome {
  ok,           ///< The result is right, and the row has times.
  wrong,        ///< The result failed its check.
  unsupported,  ///< The device or the library cannot do the work.
  error,        ///< The work did not compile, threw, crashed or passed the time limit.
};

/// One row: a benchmark's variant on one device in one scenario. Only an `ok` row has times.
struct Record {
  std::string experiment;  ///< The benchmark's name.
  std::string scenario;    ///< The scenario's name, or the step's if the benchmark has steps.
  std::string device;      ///< The id of one of Results::devices.

  /// The row's name: the device's id and the variant's label, such as "cuda:0 NVRTC VkFFT".
  std::string contender;

  /// The parameters of the benchmark, the variant and the job. Unless the benchmark has steps, the
  /// library adds "math" and "build".
  Parameters parameters{};

  std::string description{};  ///< The benchmark's description.

  Outcome outcome = Outcome::ok;  ///< Whether the row ran and was right.
  std::string reason{};           ///< Why the outcome is not `ok`.

  /// Whether an `error` came from the kernel's source or the data. Result files do not keep this.
  bool is_input_at_fault = false;

  std::optional<double> max_error{};  ///< The largest Check::error that any check reported.
  std::size_t bytes = 0;              ///< The size of one call's inputs and outputs.

  Samples samples{};   ///< The wall time of every timed call.
  Estimate wall_ms{};  ///< The median of all samples, in milliseconds.

  /// The call with the median wall time, whose phases add up. It is absent if the row has no
  /// phases, or if they overlap.
  std::optional<Call> median{};

  /// A separate call that waits between its phases, for a row whose phases overlap.
  std::optional<Call> serial{};

  std::optional<PhaseReport> profile{};  ///< The times on the device's clock, from separate calls.

  /// The ratios to other rows. The first is to the row's baseline, if it has one.
  std::vector<Ratio> ratios{};

  std::vector<Ratio> offload{};  ///< The ratios to each row of the CPU backend.

  /// `bytes` divided by the wall time, in GB/s. A row has it in `resident` from 16 MiB on, and in a
  /// benchmark with steps.
  std::optional<double> gb_s{};

  /// The rate of a plain copy on the same device, in GB/s. The command line sets it, and compare()
  /// does not.
  std::optional<double> ceiling_gb_s{};

  std::string warning{};           ///< Why the time is in doubt, or empty.
  std::optional<Energy> energy{};  ///< The energy of a call, under CompareOptions::energy.

  /// The kernels in the order of their first launches, without those that an FFT library launches.
  std::vector<KernelRecord> kernels{};

  std::optional<Resources> resources{};  ///< The resources of the kernel that takes longest.

  /// The time that a GPU's clock gives a kernel that does nothing, and so adds to each launch.
  std::optional<Milliseconds> empty_kernel{};

  /// Returns whether the outcome is Outcome::ok.
  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
};

/// Everything that one run of compare() found.
struct CROSSKERN_API Results {
  std::vector<std::string> findings{};  ///< The run's conclusions, in sentences.
  std::vector<Record> records{};        ///< One record for each row.

  std::vector<DeviceInfo> devices{};              ///< The devices that were measured.
  std::vector<UnavailableBackend> unavailable{};  ///< The backends that this machine lacks.

  /// The flags of each device's compiler, by the device's id.
  std::map<std::string, std::string> compiler_flags{};

  /// The times of work that no driver touches, by name, taken throughout the run. If they differ
  /// between two runs, the host itself has changed.
  std::map<std::string, Samples> host{};

  /// The share of the processors that other programs took, from 0 to 1.
  std::optional<double> other_load{};

  bool interrupted = false;  ///< Whether the run was stopped, so that these are its rows so far.

  /// Writes the result file that `crosskern show`, `report` and `diff` take, and returns its path.
  ///
  /// A run that was interrupted or has no `ok` row never replaces measured results: it goes to a
  /// file beside them, such as `run.partial.json` for `run.json`. Throws InputError if `file`
  /// cannot be written, or holds anything but results.
  std::filesystem::path save(const std::filesystem::path& file) const;  // NOLINT(*-nodiscard)
};

/// Returns the findings and the tables that they rest on, or with `details` every table.
CROSSKERN_API std::string to_string(const Results& results, bool details = false);

/// Returns the JSON document that Results::save() writes.
CROSSKERN_API std::string to_json(const Results& results);

/// Returns a line of column names, and a line for each row.
CROSSKERN_API std::string to_csv(const Results& results);

/// Returns the findings, the devices and a table for each benchmark.
CROSSKERN_API std::string to_markdown(const Results& results);

/// Returns the outcome as result files spell it.
CROSSKERN_API const char* name(Outcome outcome);

/// Returns the verdict as result files spell it.
CROSSKERN_API const char* name(Verdict verdict);

/// Returns the contrast as result files spell it.
CROSSKERN_API const char* name(Contrast contrast);

}  // namespace crosskern
