// What results.hpp and report.hpp declare, and the saving of a report.
#include "compare/results/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "compare/results/result_file.hpp"
#include "compare/results/rows.hpp"
#include "compare/results/text/text.hpp"
#include "crosskern/error.hpp"
#include "formats/output_file.hpp"
#include "formats/output_sort.hpp"

namespace crosskern {
namespace report {
namespace {

namespace fs = std::filesystem;

bool has_measurement(const Results& results) {
  return std::ranges::any_of(results.records, &Record::ok);
}

/// Whether `path` holds results that a partial run must leave alone. A file that cannot be read may
/// be a newer release's.
bool must_keep(const fs::path& path, bool is_interrupted) {
  if (std::error_code missing; fs::file_size(path, missing) == 0 || missing) return false;
  try {
    const auto old = read_results(path).report.results;
    return has_measurement(old) || (is_interrupted && !old.interrupted);
  } catch (const InputError&) {
    return true;
  }
}

/// For "run.json", the first of "run.partial.json", "run.partial-2.json" and so on that is free.
fs::path partial_name(const fs::path& path) {
  for (int count = 1;; ++count) {
    const auto mark = count == 1 ? "partial" : fmt::format("partial-{}", count);
    auto other = fs::path{path}.replace_extension(mark + path.extension().string());
    if (std::error_code missing; !fs::exists(fs::symlink_status(other, missing))) return other;
  }
}

template <class Visit>
void for_each_turn(Results& results, Visit visit) {
  for (auto& record : results.records) std::ranges::for_each(record.samples, visit);
  for (auto& work : results.host) std::ranges::for_each(work.second, visit);
}

}  // namespace

std::string time_now() {
  const auto now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

const DeviceInfo& device_of(const Results& results, const std::string& id) {
  const auto found = std::ranges::find(results.devices, id, &DeviceInfo::id);
  if (found != results.devices.end()) return *found;
  throw InputError{fmt::format("a row is of the device '{}', which the results do not list", id)};
}

void append(Results& results, Results more) {
  std::size_t first_free = 0;
  for_each_turn(results, [&](Turn& turn) { first_free = std::max(first_free, turn.process + 1); });
  for_each_turn(more, [&](Turn& turn) { turn.process += first_free; });

  for (auto& record : more.records) results.records.push_back(std::move(record));
  for (const auto& [work, turns] : more.host) {
    results.host[work].insert(results.host[work].end(), turns.begin(), turns.end());
  }
  for (const auto& device : more.devices) {
    if (std::ranges::count(results.devices, device.id, &DeviceInfo::id) == 0) {
      results.devices.push_back(device);
    }
  }
  for (const auto& absent : more.unavailable) {
    if (std::ranges::count(results.unavailable, absent.backend, &UnavailableBackend::backend) ==
        0) {
      results.unavailable.push_back(absent);
    }
  }
  results.compiler_flags.merge(more.compiler_flags);
  results.other_load = std::max(results.other_load, more.other_load);
  results.interrupted = results.interrupted || more.interrupted;
  results.findings = findings_of(results);
}

fs::path save(const Report& report, const fs::path& path) {
  const auto& results = report.results;
  if (results.interrupted && results.records.empty()) return {};
  formats::check_output(path, {});
  formats::check_output_sort(path, formats::OutputSort::results);
  const bool is_partial = results.interrupted || !has_measurement(results);
  auto target = is_partial && must_keep(path, results.interrupted) ? partial_name(path) : path;
  formats::OutputFile file{target};
  file.write(to_json(report));
  file.commit();
  return target;
}

}  // namespace report

std::filesystem::path Results::save(const std::filesystem::path& file) const {
  return report::save({*this}, file);
}

std::string to_string(const Results& results, bool details) {
  return report::to_text(report::Report{results}, details);
}

std::string to_json(const Results& results) { return report::to_json(report::Report{results}); }
std::string to_csv(const Results& results) { return to_csv(report::results_table(results)); }
std::string to_markdown(const Results& results) { return to_markdown(report::Report{results}); }

const char* name(Outcome outcome) {
  return report::outcome_names.at(static_cast<std::size_t>(outcome));
}

const char* name(Verdict verdict) {
  return report::verdict_names.at(static_cast<std::size_t>(verdict));
}

const char* name(Contrast contrast) {
  return report::contrast_names.at(static_cast<std::size_t>(contrast));
}

}  // namespace crosskern
