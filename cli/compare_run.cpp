// The course of `compare`, with its progress line and its answer to Ctrl-C.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "bench/compare/comparison.hpp"
#include "bench/load.hpp"
#include "cli/compare.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

struct Stopped {};

/// The run then ends at its next step, and removes its temporary folder. A second signal kills.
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

class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(const std::string& step) {
    if (stop_signal != 0) throw Stopped{};
    if (!terminal_) return;
    const std::chrono::duration<double> elapsed = bench::steady_now() - start_;
    // Drawing takes processor time, so quick turns share a line.
    const auto line = fmt::format("{:.0f} s  {}", elapsed.count(), step);
    const auto without_contender = line.substr(0, line.rfind(','));
    if (without_contender == shown_ && bench::steady_now() - drawn_ < Milliseconds{200}) return;
    shown_ = without_contender;
    drawn_ = bench::steady_now();
    fmt::print(stderr, "\r{:<{}}", line, width);
  }

  void clear() {
    if (!std::exchange(shown_, {}).empty()) std::fprintf(stderr, "\r%*s\r", width, "");
  }

 private:
  static constexpr int width = 79;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Milliseconds start_ = bench::steady_now();
  Milliseconds drawn_{};
  std::string shown_;
};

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

void print_document(const Discovery& found, const bench::CompilerFlags& flags,
                    const std::vector<bench::Record>& records, std::optional<double> load) {
  auto document = bench::document(found.devices, flags);
  document["other_load"] = load ? nlohmann::ordered_json(*load) : nullptr;
  auto& unavailable = document["unavailable"] = nlohmann::ordered_json::array();
  for (const auto& backend : found.unavailable) {
    unavailable.push_back({{"backend", backend.backend}, {"reason", backend.reason}});
  }
  auto& results = document["results"] = nlohmann::ordered_json::array();
  for (const auto& record : records) results.push_back(bench::to_json(record));
  print_json(document);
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

Status compare(const CompareArguments& arguments, bool json) {
  const auto plan = plan_comparison(arguments);
  std::vector<std::unique_ptr<bench::Problem>> problems;
  for (const auto& task : plan.tasks) problems.push_back(bench::make_problem(task));

  const bench::PrivateCaches caches;
  Progress progress;
  progress.show("looking for devices");
  const auto found = choose_devices(arguments.devices);
  const bool kernels =
      arguments.kernels || plan.tasks.front().workload == bench::Workload::hartree_reduction;
  const auto tables = static_cast<double>(plan.tasks.size() * plan.scenarios.size());
  const bench::ComparisonSettings settings{
      .devices = found.devices,
      .launcher = {{"/proc/self/exe", "compare", child_option}, caches.folder()},
      .budget = Milliseconds{1000 * arguments.seconds / tables},
      .profile = kernels,
      .progress = [&](const std::string& step) { progress.show(step); }};

  std::vector<std::unique_ptr<bench::Comparison>> comparisons;
  for (std::size_t index = 0; index < problems.size(); ++index) {
    comparisons.push_back(std::make_unique<bench::Comparison>(
        plan.tasks[index], std::move(problems[index]), settings));
    comparisons.back()->require_room(plan.scenarios);
  }

  const auto began = bench::ProcessorTime::now();
  std::vector<bench::Record> all;
  bench::CompilerFlags flags;
  for (auto& comparison : comparisons) {
    std::vector<bench::Record> records;
    for (const auto scenario : plan.scenarios) {
      const auto rows = comparison->run(scenario);
      progress.clear();
      if (!json) {
        if (records.empty() && all.empty()) print_devices_compared(found);
        if (records.empty()) print_workload(comparison->task(), comparison->description());
        print_scenario(scenario, rows, kernels);
        std::fflush(stdout);
      }
      records.insert(records.end(), rows.begin(), rows.end());
    }
    if (!json) print_errors(comparison->task(), records);
    all.insert(all.end(), records.begin(), records.end());
    flags.insert(comparison->compiler_flags().begin(), comparison->compiler_flags().end());
    comparison.reset();
  }
  const auto load = bench::other_load(began, bench::ProcessorTime::now());
  if (json) {
    print_document(found, flags, all, load);
  } else {
    print_key(all, load);
  }
  const auto status = status_of(all);
  if (status == Status::bad_input)
    throw Unsupported{"no contender can run this; each row says why"};
  return status;
}

}  // namespace

Status run_comparison(const CompareArguments& arguments, bool json) {
  defer_stop_signals();
  auto status = Status::device_failure;
  try {
    status = compare(arguments, json);
  } catch (...) {
    if (stop_signal == 0) throw;
  }
  if (stop_signal != 0) {
    std::signal(stop_signal, SIG_DFL);
    std::raise(stop_signal);
  }
  return status;
}

}  // namespace crosskern::cli
