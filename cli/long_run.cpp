#include "cli/long_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

namespace crosskern::cli {
namespace {

constexpr int line_width = 79;

volatile std::sig_atomic_t stop_signal = 0;

void defer_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int received) { stop_signal = received; };
    action.sa_flags = static_cast<int>(number == SIGPIPE ? SA_RESTART : SA_RESTART | SA_RESETHAND);
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

Status run_stoppable(const Action& action) {
  defer_stop_signals();
  auto status = Status::device_failure;
  try {
    status = action();
  } catch (...) {
    if (stop_signal == 0) throw;
  }
  if (stop_signal != 0) {
    std::fflush(stdout);
    std::signal(stop_signal, SIG_DFL);
    std::raise(stop_signal);
  }
  return status;
}

bool stop_requested() { return stop_signal != 0; }

Progress::Progress() : terminal_{isatty(STDERR_FILENO) != 0} {}

void Progress::show(const std::string& step) {
  if (stop_requested()) throw Stopped{};
  if (!terminal_) return;
  const std::chrono::duration<double> elapsed = bench::steady_now() - start_;
  // Drawing takes processor time, so quick turns share a line.
  const auto line = fmt::format("{:.0f} s  {}", elapsed.count(), step);
  const auto without_detail = line.substr(0, line.rfind(','));
  if (without_detail == shown_ && bench::steady_now() - drawn_ < Milliseconds{200}) return;
  shown_ = without_detail;
  drawn_ = bench::steady_now();
  fmt::print(stderr, "\r{:<{}}", line, line_width);
}

void Progress::clear() {
  if (!std::exchange(shown_, {}).empty()) std::fprintf(stderr, "\r%*s\r", line_width, "");
}

Discovery choose_devices(const std::vector<std::string>& selectors) {
  if (selectors.empty()) return discover();
  Discovery chosen;
  for (const auto& selector : selectors) {
    const auto device = find_device(selector);
    const auto same = [&](const DeviceInfo& other) { return other.id == device.id; };
    if (std::none_of(chosen.devices.begin(), chosen.devices.end(), same)) {
      chosen.devices.push_back(device);
    }
  }
  return chosen;
}

Status status_of(const std::vector<bench::Record>& records) {
  const auto any = [&](bench::Outcome outcome) {
    return std::any_of(records.begin(), records.end(),
                       [&](const auto& record) { return record.outcome == outcome; });
  };
  if (any(bench::Outcome::wrong)) return Status::wrong_result;
  if (any(bench::Outcome::error)) return Status::device_failure;
  return any(bench::Outcome::ok) ? Status::done : Status::bad_input;
}

}  // namespace crosskern::cli
