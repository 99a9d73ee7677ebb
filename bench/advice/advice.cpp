#include "bench/advice/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/compare/contender.hpp"
#include "compare/results/table.hpp"
#include "crosskern/error.hpp"

namespace crosskern::advice {
namespace {

using bench::cell_or_empty;
using bench::figures;

/// Two APIs that are closer than this differ by less than measurements do from run to run.
constexpr double margin = 1.05;

/// The model aims at 20%, so a smaller gain may be none.
constexpr double least_sure_gain = 1.2;

struct Outlook {
  Prediction prediction;
  std::optional<Verdict> verdict;
};

struct Forecast {
  const DeviceInfo* device;
  std::vector<Outlook> outlooks{};  ///< By scenario

  [[nodiscard]] const Outlook& outlook(Scenario scenario) const {
    return outlooks.at(static_cast<std::size_t>(scenario));
  }
  [[nodiscard]] const std::optional<Verdict>& verdict(Scenario scenario) const {
    return outlook(scenario).verdict;
  }
  [[nodiscard]] std::string id() const { return bench::printable(device->id); }
};

std::set<std::string> lacking(const Prediction& prediction) {
  auto all = prediction.once.lacking;
  all.insert(prediction.call.lacking.begin(), prediction.call.lacking.end());
  return all;
}

bench::Listing::Line line_of(const DeviceInfo& device, const char* scenario,
                             const Outlook& outlook) {
  const auto& [once, call] = outlook.prediction;
  bench::Listing::Line line{{"device", device.id},
                            {"device_name", device.name},
                            {"scenario", scenario},
                            {"once_ms", cell_or_empty(once.ms())},
                            {"call_ms", cell_or_empty(call.ms())}};
  if (call.ms()) {
    line["context_ms"] = call.context_ms;
    for (const auto phase : all_phases) {
      line[std::string{name(phase)} + "_ms"] = call.phases[phase].count();
    }
  }
  if (const auto& verdict = outlook.verdict) {
    line.insert({{"total_ms", verdict->total_ms},
                 {"speedup", verdict->speedup},
                 {"whole_run_gain", cell_or_empty(verdict->whole_run_gain)},
                 {"break_even_calls", cell_or_empty(verdict->break_even)},
                 {"bottleneck", verdict->bottleneck},
                 {"bottleneck_share", verdict->bottleneck_share}});
  } else {
    line["lacking"] = fmt::to_string(fmt::join(lacking(outlook.prediction), " "));
  }
  return line;
}

std::string gain_in_words(const Verdict& verdict) {
  auto text = fmt::format("the routine runs {} times as fast", figures(verdict.speedup));
  if (verdict.whole_run_gain) {
    text += fmt::format(", and the whole run {} times", figures(*verdict.whole_run_gain));
  }
  if (verdict.speedup < least_sure_gain) text += ", which is within the model's error";
  return text;
}

bool fits(const Routine& routine, const DeviceInfo& device) {
  const auto memory = static_cast<double>(device.memory_bytes);
  return memory == 0 || routine.up.bytes + routine.down.bytes <= memory;
}

/// Takes the scenario that pays with the least change to a program.
std::optional<std::string> conclusion(const Routine& routine, const Forecast& forecast) {
  const auto& warm = forecast.verdict(Scenario::warm);
  if (!warm) return std::nullopt;
  const auto& phases = forecast.outlook(Scenario::warm).prediction.call.phases;
  const double transfers_ms =
      static_cast<double>(routine.calls) * (phases[Phase::copy] + phases[Phase::read]).count();
  const auto cause = fmt::format(
      "The bottleneck of warm is {}, at {:.0f}% of the time; copy and read together take {:.0f}%.",
      warm->bottleneck, 100 * warm->bottleneck_share, 100 * transfers_ms / warm->total_ms);
  constexpr std::array ways{std::pair{Scenario::warm, "with ordinary host arrays"},
                            std::pair{Scenario::pinned, "only with pinned arrays or better"},
                            std::pair{Scenario::overlap, "only with overlapped copies or better"},
                            std::pair{Scenario::resident, "only if the data stay on the device"}};
  std::optional<std::size_t> fewest;
  for (const auto& [scenario, way] : ways) {
    const auto& verdict = forecast.verdict(scenario);
    if (!verdict || !verdict->break_even) continue;
    if (scenario == Scenario::resident && !fits(routine, *forecast.device)) continue;
    if (verdict->speedup > 1) {
      return fmt::format("On {}, offloading pays {}, from call {} on: {}. {}", forecast.id(), way,
                         *verdict->break_even, gain_in_words(*verdict), cause);
    }
    fewest = std::min(fewest.value_or(SIZE_MAX), *verdict->break_even);
  }
  return fmt::format("On {}, offloading does not pay {}. {}", forecast.id(),
                     fewest ? fmt::format("before call {}", *fewest) : "for any number of calls",
                     cause);
}

std::optional<std::string> api_verdict(const Forecast& a, const Forecast& b) {
  const auto& first = a.verdict(Scenario::warm);
  const auto& second = b.verdict(Scenario::warm);
  if (!first || !second || !bench::same_hardware(*a.device, *b.device)) return std::nullopt;
  const double ratio = second->total_ms / first->total_ms;
  const auto& quicker = ratio > 1 ? a : b;
  return fmt::format(
      "APIs: under warm, set-up included, {} takes {} of the time of {}: {}.", b.id(),
      figures(ratio), a.id(),
      std::max(ratio, 1 / ratio) < margin ? "too close to call" : quicker.id() + " is quicker");
}

std::vector<std::string> findings(const Routine& routine, const std::vector<Forecast>& forecasts) {
  std::vector<std::string> sentences;
  const auto add = [&](const std::optional<std::string>& sentence) {
    if (sentence) sentences.push_back(*sentence);
  };
  for (const auto& forecast : forecasts) {
    add(conclusion(routine, forecast));
    std::set<std::string> wanted;
    for (const auto& outlook : forecast.outlooks) wanted.merge(lacking(outlook.prediction));
    if (!wanted.empty()) {
      add(fmt::format("Figures are missing for {}, for want of rows or sizes of bench {}.",
                      forecast.id(), fmt::join(wanted, ", ")));
    }
    if (!fits(routine, *forecast.device)) {
      add(
          fmt::format("The arrays do not all fit on {}, so they must pass through it in slabs, and "
                      "cannot be resident.",
                      forecast.id()));
    }
  }
  for (auto a = forecasts.begin(); a != forecasts.end(); ++a) {
    for (auto b = a + 1; b != forecasts.end(); ++b) add(api_verdict(*a, *b));
  }
  if (const auto share = routine.share; share && *share < 1) {
    add(fmt::format("No device can make the whole run more than {} times as fast.",
                    figures(1 / (1 - *share))));
  }
  if (!routine.device_ms) {
    add("The device's time assumes kernels that run at its copy bandwidth, which few exceed.");
  }
  return sentences;
}

}  // namespace

Advice advise(const Routine& routine, const std::vector<DeviceInfo>& devices,
              const std::vector<bench::Record>& records) {
  bench::Listing listing{{"device", "device_name", "scenario", "once_ms", "call_ms", "context_ms",
                          "alloc_ms", "copy_ms", "compile_ms", "execute_ms", "read_ms", "free_ms",
                          "total_ms", "speedup", "whole_run_gain", "break_even_calls", "bottleneck",
                          "bottleneck_share", "lacking"}};
  std::vector<Forecast> forecasts;
  bool any = false;
  for (const auto& device : devices) {
    const Costs costs{records, device.id};
    auto& forecast = forecasts.emplace_back(Forecast{&device});
    for (std::size_t at = 0; at < scenario_names.size(); ++at) {
      const auto prediction = predict(routine, static_cast<Scenario>(at), device, costs);
      forecast.outlooks.push_back({prediction, judge(routine, prediction)});
      listing.lines.push_back(line_of(device, scenario_names.at(at), forecast.outlooks.back()));
      any = any || prediction.call.ms();
    }
  }
  if (!any) {
    throw InputError{
        "there are too few measurements to predict a call; save those of `crosskern bench` with no "
        "experiment named, or of `crosskern advise`"};
  }
  return {listing, findings(routine, forecasts)};
}

std::vector<std::string> table(const bench::Listing& listing, const std::string& device) {
  auto own = listing.where("device", device);
  for (auto& line : own.lines) {
    if (line.contains("total_ms") && line["break_even_calls"] == bench::Cell{}) {
      line["break_even_calls"] = "never";
    }
  }
  return own.text({{"scenario", "ms"},
                   {"once_ms", "once"},
                   {"call_ms", "each call"},
                   {"copy_ms", "copy"},
                   {"execute_ms", "execute"},
                   {"read_ms", "read"},
                   {"total_ms", "in all"},
                   {"speedup", "speed-up"},
                   {"whole_run_gain", "whole run"},
                   {"break_even_calls", "break-even"},
                   {"bottleneck", "bottleneck"}});
}

}  // namespace crosskern::advice
