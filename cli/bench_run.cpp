// The course of `bench`, and what it prints.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "compare/engine/load.hpp"
#include "compare/results/fit.hpp"
#include "compare/results/text/steps.hpp"
#include "compare/engine/process.hpp"
#include "compare/results/system.hpp"
#include "cli/bench.hpp"
#include "cli/compare.hpp"
#include "cli/long_run.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Results {
  std::vector<bench::Record> records;
  std::optional<double> other_load;
  bool interrupted = false;
};

/// Leaves in `found` the devices that take part.
micro::Settings settings_for(const BenchArguments& arguments, Discovery& found) {
  auto selectors = arguments.devices;
  const char* const usual = std::getenv("CROSSKERN_DEVICE");
  if (selectors.empty() && usual != nullptr && *usual != '\0') selectors.emplace_back();
  found = choose_devices(selectors);
  micro::Settings settings{.devices = found.devices,
                           .thorough = arguments.experiment != nullptr,
                           .sizes = arguments.sizes,
                           .child_command = {"/proc/self/exe", "bench", micro::child_option}};
  if (!selectors.empty()) return settings;
  if (found.devices.empty()) throw DeviceError{"there is no device; `crosskern devices` says why"};

  settings.devices = micro::usual_devices(found.devices);
  const auto host = std::find_if(found.devices.begin(), found.devices.end(),
                                 [](const auto& each) { return each.dialect == Dialect::host; });
  const bool transforms = arguments.experiment == nullptr || arguments.experiment->name == "fft";
  if (transforms && host != found.devices.end() && settings.devices[0].type != DeviceType::cpu) {
    settings.host = *host;
  }
  found.devices = settings.devices;
  if (settings.host) found.devices.push_back(*settings.host);
  return settings;
}

std::vector<micro::Round> plan_rounds(const BenchArguments& arguments, micro::Lab& lab) {
  std::vector<micro::Round> rounds;
  for (const auto& experiment : micro::experiments()) {
    if (arguments.experiment != nullptr && arguments.experiment != &experiment) continue;
    const auto own = micro::plan(experiment, lab, arguments.selection);
    rounds.insert(rounds.end(), own.begin(), own.end());
  }
  if (rounds.empty()) {
    throw InputError{"on these devices, no row has that --variant in that --scenario"};
  }
  return rounds;
}

void print_experiment(const std::vector<bench::Record>& records) {
  if (records.empty()) return;
  const auto& experiment = micro::find_experiment(records.front().experiment);
  fmt::print("\n== {}: {}\n", experiment.name, experiment.summary);
  for (const auto& line : micro::tables(experiment, records)) fmt::print("{}\n", line);
  const auto notes = micro::notes(records);
  if (!notes.empty()) fmt::print("\n");
  for (const auto& note : notes) print_folded("- ", note);
  std::fflush(stdout);
}

/// Prints each experiment as it ends, if `prints`.
Results measure(const std::vector<micro::Round>& rounds, micro::Lab& lab, Milliseconds share,
                Progress& progress, bool prints) {
  Results results;
  std::vector<bench::Record> records;
  const auto end_experiment = [&] {
    progress.clear();
    if (prints) print_experiment(records);
    results.records.insert(results.records.end(), records.begin(), records.end());
    records.clear();
  };
  const auto began = bench::ProcessorTime::now();
  for (std::size_t at = 0; at < rounds.size() && !stop_requested(); ++at) {
    const auto& round = rounds[at];
    if (at > 0 && rounds[at - 1].experiment != round.experiment) end_experiment();
    const auto step =
        fmt::format("step {} of {}: {} {}", at + 1, rounds.size(), round.experiment,
                    micro::size_label(micro::find_experiment(round.experiment), round.size));
    const auto rows = micro::run(round, share, [&] {
      try {
        progress.show(step);
      } catch (const Stopped&) {
        return false;
      }
      return true;
    });
    records.insert(records.end(), rows.begin(), rows.end());
    lab.trim();
  }
  results.interrupted = stop_requested();
  end_experiment();
  results.other_load = bench::other_load(began, bench::ProcessorTime::now());
  return results;
}

void print_ending(const Results& results) {
  fmt::print("\n");
  print_folded("",
               "Times are medians of the host's wall time. A ratio is this time over another; API "
               "ratio is to the same row through the other API on the same device. Faster and "
               "slower mean that its 95% interval lies beyond 2%, and same that it lies within. "
               "Unlike marks different methods. If many are unclear, raise --seconds.");
  print_load_warning(results.other_load);
  if (results.interrupted) fmt::print("Interrupted: these are the results so far.\n");
}

Json document_of(const Discovery& found, micro::Lab& lab, const Results& results) {
  auto document =
      results_document(found, lab.compiler_flags(), results.records, results.other_load);
  document["fits"] = Json::array();
  for (const auto& fit : micro::fit_transfers(results.records)) {
    document["fits"].push_back({{"scenario", fit.scenario},
                                {"device", fit.device},
                                {"variant", fit.variant},
                                {"latency_ms", fit.line.latency_ms},
                                {"gb_s", fit.line.gb_s},
                                {"half_peak_bytes", fit.line.half_peak_bytes},
                                {"error", fit.line.error}});
  }
  return document;
}

}  // namespace

Status run_bench(const BenchArguments& arguments, const Output& output) {
  const bench::PrivateCaches caches;
  Progress progress;
  progress.show("looking for devices");
  Discovery found;
  auto settings = settings_for(arguments, found);
  settings.folder = caches.folder();
  micro::Lab lab{std::move(settings)};
  const auto rounds = plan_rounds(arguments, lab);
  const auto share = arguments.seconds
                         ? micro::share_of(Milliseconds{1000 * *arguments.seconds}, rounds)
                         : micro::usual_share;
  progress.clear();
  if (output.is_text()) print_devices_compared(found);

  const auto results = measure(rounds, lab, share, progress, output.is_text());
  output.deliver(document_of(found, lab, results));
  if (output.is_text()) print_ending(results);
  const auto status = status_of(results.records);
  if (status == Status::bad_input) throw Unsupported{"no row can run here; each says why"};
  return status;
}

}  // namespace crosskern::cli
