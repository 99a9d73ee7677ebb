#include "bench/advice/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/engine/devices.hpp"

namespace crosskern::advice {
namespace {

using report::cell_or_empty;
using report::figures;

constexpr const char* too_close = "too close to call";

/// One use of one device, at one bound.
struct Projection {
  Prediction prediction;
  std::optional<Payoff> payoff;
};

/// The three have their times or lack them together.
struct Forecast {
  Projection low;
  Projection likeliest;
  Projection high;

  [[nodiscard]] bool is_whole() const { return likeliest.payoff.has_value(); }
  [[nodiscard]] Payoff payoff() const { return likeliest.payoff.value_or(Payoff{}); }
  [[nodiscard]] Payoff best() const { return low.payoff.value_or(Payoff{}); }
  [[nodiscard]] Payoff worst() const { return high.payoff.value_or(Payoff{}); }
  [[nodiscard]] bool surely_pays() const { return worst().speedup > 1; }
  [[nodiscard]] bool may_pay() const { return best().speedup > 1; }

  [[nodiscard]] std::set<std::string> lacking() const {
    auto all = likeliest.prediction.once.lacking;
    const auto& of_call = likeliest.prediction.call.lacking;
    all.insert(of_call.begin(), of_call.end());
    return all;
  }
};

struct DeviceForecasts {
  const DeviceInfo* device;
  bool has_measured_spread = false;
  std::vector<Forecast> forecasts{};  ///< In the order of Use

  [[nodiscard]] const Forecast& of(Use use) const {
    return forecasts.at(static_cast<std::size_t>(use));
  }
  [[nodiscard]] std::string id() const { return report::printable(device->id); }
};

DeviceForecasts forecast(const Routine& routine, const DeviceInfo& device,
                         const std::vector<Record>& records) {
  const Costs costs{records, device.id};
  DeviceForecasts all{&device, costs.has_measured_spread()};
  for (std::size_t use = 0; use < use_names.size(); ++use) {
    const auto at = [&](Bound bound) {
      const auto prediction = predict(routine, static_cast<Use>(use), device, costs, bound);
      return Projection{prediction, payoff_of(routine, prediction)};
    };
    all.forecasts.push_back({at(Bound::low), at(Bound::likeliest), at(Bound::high)});
  }
  return all;
}

std::map<std::string, report::Cell> cells_of(const DeviceInfo& device, const char* use,
                                             const Forecast& forecast) {
  const auto& [once, call] = forecast.likeliest.prediction;
  std::map<std::string, report::Cell> cells{
      {"device", device.id},
      {"device_name", device.name},
      {"scenario", use},
      {"once_ms", cell_or_empty(once.ms())},
      {"call_ms", cell_or_empty(call.ms())},
      {"call_low_ms", cell_or_empty(forecast.low.prediction.call.ms())},
      {"call_high_ms", cell_or_empty(forecast.high.prediction.call.ms())}};
  if (call.ms()) {
    cells["context_ms"] = call.context_ms;
    for (const auto phase : all_phases) {
      cells[std::string{name(phase)} + "_ms"] = call.phases[phase].count();
    }
  }
  if (!forecast.is_whole()) {
    cells["lacking"] = fmt::to_string(fmt::join(forecast.lacking(), " "));
    return cells;
  }
  const auto payoff = forecast.payoff();
  const auto* const unless_it_pays = forecast.may_pay() ? too_close : "does not pay";
  cells.insert({{"total_ms", payoff.total_ms},
                {"total_low_ms", forecast.best().total_ms},
                {"total_high_ms", forecast.worst().total_ms},
                {"speedup", payoff.speedup},
                {"whole_run_gain", cell_or_empty(payoff.whole_run_gain)},
                {"break_even_calls", cell_or_empty(payoff.break_even)},
                {"bottleneck", payoff.bottleneck},
                {"bottleneck_share", payoff.bottleneck_share},
                {"offloading", forecast.surely_pays() ? "pays" : unless_it_pays}});
  return cells;
}

std::string gain_in_words(const Forecast& forecast) {
  const auto payoff = forecast.payoff();
  auto text = fmt::format("the routine runs {} times as fast ({} to {})", figures(payoff.speedup),
                          figures(forecast.worst().speedup), figures(forecast.best().speedup));
  if (payoff.whole_run_gain) {
    text += fmt::format(", and the whole run {} times", figures(*payoff.whole_run_gain));
  }
  return text;
}

bool fits(const Routine& routine, const DeviceInfo& device) {
  const auto memory = static_cast<double>(device.memory_bytes);
  return memory == 0 || routine.up.bytes + routine.down.bytes <= memory;
}

/// Names the least change to a program with which offloading surely pays, and any lesser change
/// with which it may.
std::string conclusion(const Routine& routine, const DeviceForecasts& device) {
  constexpr std::array changes{std::pair{Use::warm, "with ordinary host arrays"},
                               std::pair{Use::pinned, "with pinned arrays"},
                               std::pair{Use::overlap, "with overlapped copies"},
                               std::pair{Use::resident, "if the data stay on the device"}};
  const auto start = fmt::format("Offloading: On {}, offloading", device.id());
  std::string doubtful;
  std::optional<std::size_t> fewest_calls;
  for (const auto& [use, change] : changes) {
    const auto& forecast = device.of(use);
    if (!forecast.is_whole() || (use == Use::resident && !fits(routine, *device.device))) continue;
    if (forecast.surely_pays()) {
      const auto* const only = use != Use::warm && doubtful.empty() ? "only " : "";
      return fmt::format("{} pays {}{}, from about call {} on: {}.{}", start, only, change,
                         forecast.payoff().break_even.value_or(1), gain_in_words(forecast),
                         doubtful.empty() ? "" : fmt::format(" It is {}.", doubtful));
    }
    if (forecast.may_pay() && doubtful.empty()) {
      doubtful = fmt::format("{} {}: {}", too_close, change, gain_in_words(forecast));
    }
    if (const auto calls = forecast.best().break_even) {
      fewest_calls = std::min(fewest_calls.value_or(SIZE_MAX), *calls);
    }
  }
  if (!doubtful.empty()) return fmt::format("{} is {}.", start, doubtful);
  if (!fewest_calls) return start + " does not pay for any number of calls.";
  return fmt::format("{} does not pay before call {}, even at the quick end of its range.", start,
                     *fewest_calls);
}

std::string bottleneck(const Routine& routine, const DeviceForecasts& device) {
  const auto& warm = device.of(Use::warm);
  const auto payoff = warm.payoff();
  const auto& phases = warm.likeliest.prediction.call.phases;
  const double copies_ms =
      static_cast<double>(routine.calls) * (phases[Phase::copy] + phases[Phase::read]).count();
  return fmt::format(
      "Bottleneck: On {} under warm, the largest phase is {}, at {:.0f}% of the time; copy and "
      "read together take {:.0f}%.",
      device.id(), payoff.bottleneck, 100 * payoff.bottleneck_share,
      100 * copies_ms / payoff.total_ms);
}

/// One API is quicker only if the two ranges do not overlap.
std::string between_apis(const DeviceForecasts& a, const DeviceForecasts& b) {
  const auto& first = a.of(Use::warm);
  const auto& second = b.of(Use::warm);
  const double least = second.best().total_ms / first.worst().total_ms;
  const double most = second.worst().total_ms / first.best().total_ms;
  std::string verdict = too_close;
  if (least > 1 || most < 1) verdict = (least > 1 ? a : b).id() + " is quicker";
  return fmt::format(
      "{}: Under warm, set-up included, {} takes {} of the time of {} ({} to {}): {}.",
      engine::contrast_on_one_card(*a.device, *b.device) == Contrast::api ? "APIs" : "Drivers",
      b.id(), figures(second.payoff().total_ms / first.payoff().total_ms), a.id(), figures(least),
      figures(most), verdict);
}

void add_limits(std::vector<std::string>& sentences, const Routine& routine,
                const DeviceForecasts& device) {
  std::set<std::string> wanted;
  for (const auto& forecast : device.forecasts) wanted.merge(forecast.lacking());
  if (!wanted.empty()) {
    sentences.push_back(
        fmt::format("Missing: Some figures for {} cannot be predicted, since the measurements lack "
                    "rows or sizes of bench {}.",
                    device.id(), fmt::join(wanted, ", ")));
  }
  if (!fits(routine, *device.device)) {
    sentences.push_back(fmt::format(
        "Memory: The arrays do not all fit on {}, so they must pass through it in slabs, "
        "and cannot be resident.",
        device.id()));
  }
}

std::vector<std::string> findings(const Routine& routine, const std::vector<DeviceForecasts>& all) {
  std::vector<const DeviceForecasts*> whole;
  for (const auto& device : all) {
    if (device.of(Use::warm).is_whole()) whole.push_back(&device);
  }
  std::vector<std::string> sentences;
  sentences.reserve(all.size());
  for (const auto* const device : whole) sentences.push_back(conclusion(routine, *device));
  for (auto a = whole.begin(); a != whole.end(); ++a) {
    for (auto b = a + 1; b != whole.end(); ++b) {
      if (engine::same_hardware(*(*a)->device, *(*b)->device)) {
        sentences.push_back(between_apis(**a, **b));
      }
    }
  }
  for (const auto* const device : whole) sentences.push_back(bottleneck(routine, *device));
  if (const auto share = routine.share; share && *share < 1) {
    sentences.push_back(
        fmt::format("Limit: No device can make the whole run more than {} times as fast.",
                    figures(1 / (1 - *share))));
  }
  for (const auto& device : all) add_limits(sentences, routine, device);
  if (!routine.device_ms) {
    sentences.emplace_back(
        "Assumed: The device's time assumes kernels that run at its copy bandwidth, which few "
        "exceed. The ranges allow for kernels that reach only 60% of it.");
  }
  if (std::ranges::none_of(all, &DeviceForecasts::has_measured_spread)) {
    sentences.push_back(fmt::format(
        "Assumed: The measurements do not show how processes differ, so the ranges assume {:.0f}%.",
        100 * (assumed_spread - 1)));
  }
  return sentences;
}

}  // namespace

Advice advise(const Routine& routine, const std::vector<DeviceInfo>& devices,
              const std::vector<Record>& records) {
  report::Table table{{"device",       "device_name",      "scenario",       "once_ms",
                       "call_ms",      "context_ms",       "alloc_ms",       "copy_ms",
                       "compile_ms",   "execute_ms",       "read_ms",        "free_ms",
                       "total_ms",     "speedup",          "whole_run_gain", "break_even_calls",
                       "bottleneck",   "bottleneck_share", "lacking",        "call_low_ms",
                       "call_high_ms", "total_low_ms",     "total_high_ms",  "offloading"}};
  std::vector<DeviceForecasts> all;
  bool has_call = false;
  for (const auto& device : devices) {
    const auto& forecasts = all.emplace_back(forecast(routine, device, records)).forecasts;
    for (std::size_t use = 0; use < forecasts.size(); ++use) {
      table.add(cells_of(device, use_names.at(use), forecasts[use]));
      has_call = has_call || forecasts[use].likeliest.prediction.call.ms();
    }
  }
  if (!has_call) {
    throw InputError{
        "there are too few measurements to predict a call; save those of `crosskern bench` with no "
        "experiment named, or of `crosskern advise`"};
  }
  return {table, findings(routine, all)};
}

}  // namespace crosskern::advice
