#include "backends/opencl/probe/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <limits>

namespace crosskern::probe::opencl {
namespace {

/// A program that never waits must not make us hold all of its events.
constexpr std::uint32_t commands_between_looks = 1024;

/// How many later commands are asked for an offset_bound(). Any quick call gives a tight one.
constexpr std::size_t followers_asked = 4;

constexpr auto no_bound = std::numeric_limits<std::int64_t>::max();

struct Unfinished {
  cl_event event;
  std::int64_t began;     ///< Its call's start, on the host's clock
  std::int64_t returned;  ///< That call's end
  bool ended_in_call;     ///< It had finished by then. Checked only if may_be_queued_late()
  Facts facts;
};

using Backlog = std::map<cl_command_queue, std::deque<Unfinished>>;

std::mutex backlog_mutex;
std::atomic<std::uint32_t> serials = 0;

Backlog& backlog() {
  static auto& all = *new Backlog;
  return all;
}

/// On the device's clock. It is zero until the command has finished.
std::int64_t time_of(const Unfinished& command, cl_profiling_info which) {
  return info<std::int64_t>(CROSSKERN_REAL(clGetEventProfilingInfo), command.event, which);
}

bool has_finished(cl_event event) {
  cl_int state = CL_QUEUED;
  CROSSKERN_REAL(clGetEventInfo)
  (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  return state <= CL_COMPLETE;
}

/// NVIDIA's driver does a call's deferred work before it queues the command. A copy of pageable
/// memory does not count, because it runs during the call.
bool may_be_queued_late(const Facts& facts) {
  return facts.deferred != Deferred::nothing && facts.memory != Memory::pageable;
}

/// The most by which the host's clock can be ahead of the device's, since the command was queued
/// before its call returned, and ended before we saw it finished.
std::int64_t offset_bound(const Unfinished& command) {
  const auto queued = time_of(command, CL_PROFILING_COMMAND_QUEUED);
  if (queued == 0) return no_bound;
  const auto end = time_of(command, CL_PROFILING_COMMAND_END);
  const auto seen = command.ended_in_call ? command.returned : now();
  return std::min(command.returned - queued, seen - end);
}

/// The least bound that the commands just behind the first give, if the first needs one.
std::int64_t bound_from_followers(const std::deque<Unfinished>& commands) {
  auto least = no_bound;
  if (!may_be_queued_late(commands.front().facts)) return least;
  for (std::size_t at = 1; at < commands.size() && at <= followers_asked; ++at) {
    least = std::min(least, offset_bound(commands[at]));
  }
  return least;
}

/// The moment in the call at which the device's clock read `queued`.
std::int64_t host_time(const Unfinished& command, std::int64_t queued, std::int64_t bound) {
  if (queued == 0 || !may_be_queued_late(command.facts)) return command.began;
  return std::max(command.began, queued + std::min(bound, offset_bound(command)));
}

/// Returns false if it has not finished.
bool report(Unfinished& command, std::int64_t bound) {
  if (!has_finished(command.event)) return false;
  const auto queued = time_of(command, CL_PROFILING_COMMAND_QUEUED);
  const auto start = time_of(command, CL_PROFILING_COMMAND_START);
  const auto duration = time_of(command, CL_PROFILING_COMMAND_END) - start;
  // NVIDIA's driver gives a migration that moves nothing a start from before it was queued.
  const auto most_ns = 2 * (now() - command.began);
  const bool is_timed =
      start != 0 && duration >= 0 && duration <= most_ns && command.facts.role != Role::alloc;
  if (is_timed) command.facts.device_ns = duration;
  command.facts.is_from_event = true;
  const auto delay = queued == 0 ? 0 : std::max<std::int64_t>(start - queued, 0);
  const auto started = std::min(host_time(command, queued, bound) + delay, now() - duration);
  add_command(is_timed ? started : 0, command.facts);
  CROSSKERN_REAL(clReleaseEvent)(command.event);
  return true;
}

/// The driver has started by now, so this runs before its own handlers.
void collect_at_exit() {
  static const pid_t owner = getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (getpid() == owner) collect_commands();
  });
}

constexpr auto waits = [](const auto& real, auto... arguments) {
  const auto status = record({.role = Role::wait, .blocks = true}, real, arguments...);
  collect_commands();
  return status;
};

constexpr auto polls = [](const auto& real, auto event, auto what, auto size, void* value,
                          auto needed) {
  const bool is_poll = what == CL_EVENT_COMMAND_EXECUTION_STATUS;
  const auto status =
      record({.role = is_poll ? Role::poll : Role::query}, real, event, what, size, value, needed);
  if (is_poll && status == CL_SUCCESS && value != nullptr && *static_cast<cl_int*>(value) <= 0) {
    collect_commands();
  }
  return status;
};

}  // namespace

Submission::Submission(TextId function, cl_command_queue queue, const Facts& known,
                       cl_event* theirs)
    : facts_{known}, queue_{queue}, theirs_{theirs} {
  if (facts_.device == 0) facts_.device = device_of(queue).id;
  facts_.serial = ++serials;
  facts_.queues = true;
  begin_call(function, facts_.role);
  if (is_timed_) began_ = now();
}

cl_int Submission::end(cl_int status, const void* uploaded) {
  const bool has_ended = own_ != nullptr && may_be_queued_late(facts_) && has_finished(own_);
  const auto returned = is_timed_ ? now() : 0;
  facts_.failed = status != CL_SUCCESS;
  hash_upload(facts_, uploaded);
  end_call(facts_);
  if (facts_.failed || own_ == nullptr) return status;
  if (theirs_ != nullptr) CROSSKERN_REAL(clRetainEvent)(*theirs_ = own_);
  collect_at_exit();
  facts_.object = number_of(queue_);
  {
    const std::scoped_lock lock{backlog_mutex};
    backlog()[queue_].push_back({own_, began_, returned, has_ended, facts_});
  }
  if (facts_.blocks || facts_.serial % commands_between_looks == 0) collect_commands();
  return status;
}

void collect_commands() {
  if (!wants(Detail::commands)) return;
  Backlog taken;
  {
    const std::scoped_lock lock{backlog_mutex};
    taken.swap(backlog());
  }
  if (taken.empty()) return;
  const OwnWork own;
  for (auto& [queue, commands] : taken) {
    while (!commands.empty() && report(commands.front(), bound_from_followers(commands))) {
      commands.pop_front();
    }
    // On an out-of-order queue, others finish behind one that waits. Looking only when their number
    // has doubled keeps that cheap.
    static std::atomic<std::size_t> left_last_time = 0;
    if (commands.size() > 2 * left_last_time + commands_between_looks) {
      std::erase_if(commands, [](auto& command) { return report(command, no_bound); });
      left_last_time = commands.size();
    }
  }
  const std::scoped_lock lock{backlog_mutex};
  for (auto& [queue, commands] : taken) {
    if (commands.empty()) continue;
    auto& newer = backlog()[queue];
    commands.insert(commands.end(), newer.begin(), newer.end());
    newer = std::move(commands);
  }
}

CROSSKERN_HOOK(clFinish, 1, waits)
CROSSKERN_HOOK(clWaitForEvents, 2, waits)
CROSSKERN_HOOK(clGetEventInfo, 5, polls)

}  // namespace crosskern::probe::opencl
