#pragma once
// Turns the events of one run into its totals, as they come.

#include <unordered_map>

#include "bench/profile/habits.hpp"
#include "bench/profile/waits.hpp"
#include "runtime/trace/recorder.hpp"

namespace crosskern::profile {

class Observer {
 public:
  /// Calls and commands also go into `trace`, unless that is null.
  explicit Observer(probe::Detail detail, detail::Recorder* trace = nullptr);

  void take(const probe::Event& event);

  /// The processes that have made a call, and have ended since.
  [[nodiscard]] std::vector<std::int32_t> dead_processes() const;

  [[nodiscard]] bool has_live_process() const {
    return dead_processes().size() < processes_.size();
  }

  /// Ends the calls that it died in. Take all of its events first.
  void forget(std::int32_t process);

  /// The run lasted from `start` to `end`.
  Observation finish(std::int64_t start, std::int64_t end) &&;

 private:
  struct OpenCall {
    TextId function;
    Role role;
    std::int64_t start;
    double ms = 0;          ///< Its share until the latest call within it began
    double resumed_at = 0;  ///< The shared clock's reading when that one ended
    bool is_foreign =
        false;  ///< One API's driver calls another API, which is no call of the program
  };

  struct Delay {
    std::int64_t since;
    Bin bin;
  };

  struct Process {
    Habits habits{};
    std::unordered_map<std::int32_t, std::vector<OpenCall>> threads{};
    std::unordered_map<std::uint32_t, Delay> delays{};  ///< By the serial number of their call
    std::vector<TextId> devices{};  ///< Those that its calls have named, the latest first
    BinSet unfinished = 0;
    Bin last_queued = bin_of(Part::execute);
  };

  void advance(std::int64_t time);
  void begin_call(const probe::Event& event, Process& process);
  void end_call(const probe::Event& event, Process& process);
  CallKey key_of(const OpenCall& call, probe::Facts facts, Process& process);
  TextId device_for(TextId named, TextId function, Process& process) const;
  void take_command(const probe::Event& event, Process& process);
  void abandon(std::int32_t id, Process& process, std::int64_t time);
  bool is_same_api(TextId a, TextId b) const;
  DeviceUse& use_of(TextId device);
  void add_slice(const probe::Event& event, const std::string& name, Bin bin, const Span& span);

  Observation seen_;
  Waits waits_;
  std::unordered_map<std::int32_t, Process> processes_;

  // While n threads are in calls, the shared clock runs at 1/n of the host's.
  std::int64_t time_ = 0;
  double shared_ms_ = 0;
  std::size_t busy_threads_ = 0;
  double own_ms_ = 0;  ///< The probes'
  double own_since_call_ms_ = 0;
  std::int64_t last_call_end_ = 0;

  detail::Recorder* trace_;
  std::map<std::tuple<std::int32_t, bool, std::uint64_t>, int> tracks_;
};

}  // namespace crosskern::profile
