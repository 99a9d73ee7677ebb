#pragma once
// Gives each of the program's commands an event, and reports it once it has finished.

#include "backends/opencl/probe/objects.hpp"

namespace crosskern::probe::opencl {

/// One call that queues a command. The call begins with its construction.
class Submission {
 public:
  /// `theirs` is where the program wants the event, if it does.
  Submission(TextId function, cl_command_queue queue, const Facts& known, cl_event* theirs);

  /// What to give the driver in the place of `theirs`.
  [[nodiscard]] cl_event* event() { return is_timed_ ? &own_ : theirs_; }

  /// Ends the call, and returns `status`. `uploaded` points at the bytes, if they are contiguous.
  cl_int end(cl_int status, const void* uploaded = nullptr);

 private:
  Facts facts_;
  cl_command_queue queue_;
  cl_event* theirs_;
  cl_event own_ = nullptr;
  bool is_timed_ = wants(Detail::commands);
  std::int64_t began_ = 0;
};

/// Reports the commands that have finished. It never waits.
void collect_commands();

/// Calls a function whose first argument is a queue, and whose last is the place for an event.
template <class Real, class... Arguments>
cl_int submit(const Facts& facts, const void* uploaded, const Real& real, Arguments... arguments) {
  std::tuple all{arguments...};
  auto& event = std::get<sizeof...(Arguments) - 1>(all);
  Submission submission{real.id, std::get<0>(all), facts, event};
  event = submission.event();
  return submission.end(std::apply(real, all), uploaded);
}

/// The handler of a command that is no kernel, and whose data stay on the device.
inline constexpr auto submits = [](const auto& real, auto... arguments) {
  return submit({.role = Role::submit}, nullptr, real, arguments...);
};

}  // namespace crosskern::probe::opencl
