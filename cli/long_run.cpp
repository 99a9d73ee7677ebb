#include "cli/long_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "bench/micro/lab.hpp"

namespace crosskern::cli {
namespace {

constexpr int line_width = 79;

}  // namespace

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

Discovery choose_usual_devices(const std::vector<std::string>& selectors) {
  if (!selectors.empty()) return choose_devices(selectors);
  const char* const usual = std::getenv("CROSSKERN_DEVICE");
  if (usual != nullptr && *usual != '\0') return choose_devices({std::string{}});
  auto found = discover();
  found.devices = micro::usual_devices(found.devices);
  return found;
}

nlohmann::ordered_json results_document(const Discovery& found, const bench::CompilerFlags& flags,
                                        const std::vector<bench::Record>& records,
                                        std::optional<double> load) {
  auto document = bench::document(found.devices, flags);
  document["interrupted"] = stop_requested();
  document["other_load"] = load ? nlohmann::ordered_json(*load) : nullptr;
  auto& unavailable = document["unavailable"] = nlohmann::ordered_json::array();
  for (const auto& backend : found.unavailable) {
    unavailable.push_back({{"backend", backend.backend}, {"reason", backend.reason}});
  }
  auto& results = document["results"] = nlohmann::ordered_json::array();
  for (const auto& record : records) results.push_back(bench::to_json(record));
  return document;
}

void print_load_warning(std::optional<double> other_load) {
  if (!other_load || *other_load <= 0.2) return;
  print_folded("", fmt::format("Other programs took {:.0f}% of the processors during this run. "
                               "Distrust its times, above all those of CPU devices.",
                               100 * *other_load));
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
