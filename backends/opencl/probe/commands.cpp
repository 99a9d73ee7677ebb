#include "backends/opencl/probe/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>

namespace crosskern::probe::opencl {
namespace {

/// A program that never waits must not make us hold all of its events.
constexpr std::uint32_t commands_between_looks = 1024;

struct Unfinished {
  cl_event event;
  std::int64_t queued;  ///< On the host's clock
  Facts facts;
};

using Backlog = std::map<cl_command_queue, std::deque<Unfinished>>;

std::mutex backlog_mutex;
std::atomic<std::uint32_t> serials = 0;

Backlog& backlog() {
  static auto& all = *new Backlog;
  return all;
}

/// Returns false if it has not finished.
bool report(Unfinished& command) {
  cl_int state = CL_QUEUED;
  CROSSKERN_REAL(clGetEventInfo)
  (command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  if (state > CL_COMPLETE) return false;
  const auto time = [&](cl_profiling_info which) {
    return info<std::int64_t>(CROSSKERN_REAL(clGetEventProfilingInfo), command.event, which);
  };
  const auto queued = time(CL_PROFILING_COMMAND_QUEUED);
  const auto start = time(CL_PROFILING_COMMAND_START);
  const auto duration = time(CL_PROFILING_COMMAND_END) - start;
  // NVIDIA's driver gives a migration that moves nothing a start from before it was queued.
  const auto most_ns = 2 * (now() - command.queued);
  const bool is_timed =
      start != 0 && duration >= 0 && duration <= most_ns && command.facts.role != Role::alloc;
  if (is_timed) command.facts.device_ns = duration;
  command.facts.is_from_event = true;
  // The device's clock read `queued` during the call, which sets it against the host's.
  const auto delay = queued == 0 ? 0 : std::max<std::int64_t>(start - queued, 0);
  add_command(is_timed ? std::min(command.queued + delay, now() - duration) : 0, command.facts);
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
  facts_.failed = status != CL_SUCCESS;
  hash_upload(facts_, uploaded);
  end_call(facts_);
  if (facts_.failed || own_ == nullptr) return status;
  if (theirs_ != nullptr) CROSSKERN_REAL(clRetainEvent)(*theirs_ = own_);
  collect_at_exit();
  facts_.object = number_of(queue_);
  {
    const std::scoped_lock lock{backlog_mutex};
    backlog()[queue_].push_back({own_, began_, facts_});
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
    while (!commands.empty() && report(commands.front())) commands.pop_front();
    // On an out-of-order queue, others finish behind one that waits. Looking only when their number
    // has doubled keeps that cheap.
    static std::atomic<std::size_t> left_last_time = 0;
    if (commands.size() > 2 * left_last_time + commands_between_looks) {
      std::erase_if(commands, report);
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
