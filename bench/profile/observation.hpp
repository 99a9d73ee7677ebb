#pragma once
// The totals of one watched run. Their size does not grow with the number of calls.

#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/seam/probe.hpp"
#include "crosskern/phases.hpp"

namespace crosskern::profile {

using probe::Memory;
using probe::Role;
using probe::TextId;

/// The six phases in their order, and the two parts beside them.
enum class Part : unsigned { alloc, copy, compile, execute, read, free, context, other };

inline constexpr std::array all_parts{Part::context, Part::alloc, Part::copy, Part::compile,
                                      Part::execute, Part::read,  Part::free, Part::other};

constexpr Part part_of(Phase phase) { return static_cast<Part>(phase); }

constexpr const char* name(Part part) {
  if (part == Part::context) return "context";
  return part == Part::other ? "other" : name(static_cast<Phase>(part));
}

/// Work that the program has done before, and need not have done again.
enum class Repeat : unsigned { none, rebuild, realloc, recreate };

inline constexpr std::array all_repeats{Repeat::none, Repeat::rebuild, Repeat::realloc,
                                        Repeat::recreate};

/// A part and a kind of repeat, as one number. Every millisecond ends up in one bin.
using Bin = unsigned;
using BinSet = std::uint32_t;
inline constexpr Bin repeat_count = all_repeats.size();
inline constexpr Bin bin_count = all_parts.size() * repeat_count;

constexpr Bin bin_of(Part part, Repeat repeat = Repeat::none) {
  return static_cast<Bin>(part) * repeat_count + static_cast<Bin>(repeat);
}

/// Milliseconds by bin.
struct Bins {
  std::array<double, bin_count> ms{};

  [[nodiscard]] double total() const;
  [[nodiscard]] double of(Part part) const;
  [[nodiscard]] double of(Repeat repeat) const;
  void add(const Bins& more, double factor = 1);
};

/// Sizes from 2^(class - 1) to below 2^class are alike.
constexpr unsigned size_class(std::uint64_t bytes) {
  return static_cast<unsigned>(std::bit_width(bytes));
}

/// Calls of one key spend their time alike, in every run of a program.
struct CallKey {
  TextId function = 0;
  TextId device = 0;  ///< 0 before the thread has named one
  Role role = Role::unclassified;
  Bin bin = 0;        ///< That of its own work
  unsigned size = 0;  ///< The size_class() of its bytes
  Memory memory = Memory::unknown;
  BinSet waiting_for = 0;  ///< The unfinished work before a call that may wait, with its own

  auto operator<=>(const CallKey&) const = default;
};

struct CallTotals {
  std::size_t count = 0;
  double ms = 0;  ///< An instant in which several threads are in calls is shared among them
  Bins
      split{};  ///< `ms` by what the device was doing, if the run timed commands and the call waits
};

struct KernelUse {
  std::size_t launched = 0;  ///< By calls, which leaves out graphs
  std::size_t finished = 0;
  double device_ms = 0;
  double longest_ms = 0;
  probe::Shape shape{};  ///< Of the longest launch
  bool shape_varies = false;
  probe::Resources resources{};

  [[nodiscard]] std::size_t launches() const { return std::max(launched, finished); }
};

struct CopyKey {
  Role direction = Role::upload;
  Memory memory = Memory::unknown;
  unsigned size = 0;

  auto operator<=>(const CopyKey&) const = default;
};

struct Amount {
  std::size_t count = 0;
  std::size_t bytes = 0;

  void add(std::size_t more) {
    ++count;
    bytes += more;
  }
};

struct CopyUse {
  Amount asked{};  ///< By calls, which leaves out graphs
  Amount finished{};
  double device_ms = 0;
  Amount resent{};
  Amount following{};  ///< Small copies right after another one in the same direction

  [[nodiscard]] Amount moved() const { return asked.count > finished.count ? asked : finished; }
};

struct DeviceUse {
  std::map<TextId, KernelUse> kernels{};
  std::map<CopyKey, CopyUse> copies{};
  std::map<Repeat, std::map<TextId, std::size_t>> repeats{};  ///< Counts by function
  Bins busy{};                        ///< The commands' times on the device's clock
  std::size_t small_copy_series = 0;  ///< Each has one copy that follows none
  std::size_t longest_series = 0;
  std::size_t pageable_bytes = 0;  ///< Of the host arrays of large pageable copies, each once
  bool builds_source = false;
  bool is_timed_by_events = false;
};

struct Observation {
  probe::Detail detail = probe::Detail::calls;
  double wall_ms = 0;  ///< Without the probe's own work
  bool entered = false;
  bool goes_on = false;  ///< A process that has made calls outlives the command

  std::map<TextId, std::string> texts{};
  std::map<CallKey, CallTotals> calls{};
  std::vector<TextId> device_order{};  ///< By first use
  std::map<TextId, DeviceUse> devices{};
  std::set<std::string> refusals{};

  std::size_t processes = 0;  ///< That made a call
  std::size_t lost_events = 0;
  double exit_ms = 0;            ///< From the last call to the end, in which a driver shuts down
  double calls_overlap_ms = 0;   ///< By which calls of several threads exceed the time they cover
  double device_overlap_ms = 0;  ///< The device's time during which the host was in no call for it

  /// A line of a text, or "" where there is none.
  [[nodiscard]] std::string line(TextId text, std::size_t number = 0) const;

  /// The call's device, or else the first of its API, or else the first of all.
  [[nodiscard]] TextId device_of(const CallKey& call) const;
};

}  // namespace crosskern::profile
