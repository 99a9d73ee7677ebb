// One command's profile in sentences.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/profile/subject.hpp"
#include "compare/engine/statistics.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/table.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::profile {
namespace {

using report::duration_text;

/// Under these shares of the wall time, overlap and the time after the last call get no sentence.
constexpr double notable_overlap = 0.01;
constexpr double notable_exit = 0.05;

std::string share_text(double ms, double wall_ms) {
  return ms < 0.01 * wall_ms ? "under 1%" : fmt::format("{:.0f}%", 100 * ms / wall_ms);
}

std::string largest_parts(const Subject& subject, double wall_ms) {
  Bins all;
  for (const auto& usage : subject.usages) all.add(usage.parts);
  std::vector<std::pair<double, std::string>> parts{{wall_ms - all.total(), "its own host time"}};
  for (const auto part : all_parts) parts.emplace_back(all.of(part), name(part));
  std::ranges::stable_sort(parts, std::greater{});
  std::vector<std::string> words;
  for (const auto& [ms, name] : std::span{parts}.first(3)) {
    if (ms > 0) words.push_back(fmt::format("{} ({})", name, share_text(ms, wall_ms)));
  }
  return report::listed(words);
}

/// The launches and the bytes of a run.
std::pair<std::size_t, std::size_t> work_of(const Observation& seen) {
  std::pair<std::size_t, std::size_t> work;
  for (const auto& [device, use] : seen.devices) {
    for (const auto& [name, kernel] : use.kernels) work.first += kernel.launched;
    for (const auto& [key, copies] : use.copies) work.second += copies.asked.bytes;
  }
  return work;
}

std::string runs_text(const Subject& subject) {
  const auto& breakdown = subject.breakdown;
  const auto ran = subject.started == 1 ? "once" : fmt::format("{} times", subject.started);
  if (breakdown.wall_is_watched) {
    return fmt::format("{} ran {}. Every figure is from a watched run, which slows each launch",
                       subject.name(), ran);
  }
  return fmt::format(
      "{} ran {}: {} unwatched, to take the wall time, and the others watched, to take the phases "
      "and the device's times. --runs 1 runs it once",
      subject.name(), ran, breakdown.wall.size());
}

}  // namespace

std::vector<std::string> findings_on(const Subject& subject, const Results& results) {
  std::vector<std::string> findings;
  const auto add = [&](std::string_view topic, const std::string& text) {
    findings.push_back(report::finding(topic, text));
  };
  const auto whose = subject.label.empty() ? "" : subject.label + ": ";
  const auto& row = results.records[subject.rows.front()];
  if (!row.ok()) {
    add(row.outcome == Outcome::error ? report::failed_topic : "Not seen",
        fmt::format("{}`{}`: {}", whose, subject.command->text, row.reason));
  }
  if (subject.usages.empty()) return findings;

  const auto& breakdown = subject.breakdown;
  const double wall_ms = engine::median_ms(breakdown.wall);
  add("Time", fmt::format("{} {} {}. The largest parts are {}", subject.name(),
                          row.ok() ? "takes" : "was seen for",
                          row.ok() ? report::time_words(row) : duration_text(wall_ms),
                          largest_parts(subject, wall_ms)));
  if (const double ms = breakdown.host->exit_ms; ms > notable_exit * wall_ms) {
    add("Time", fmt::format("{}Of its own host time, {} come after its last API call. That "
                            "includes the exit, in which the driver shuts down",
                            whose, duration_text(ms)));
  }
  if (const double ms = breakdown.device->device_overlap_ms; ms > notable_overlap * wall_ms) {
    add("Overlap", fmt::format("{}{} of the device's work ran beside the host's or beside other "
                               "commands, and is in no phase",
                               whose, duration_text(ms)));
  }
  if (const double ms = breakdown.host->calls_overlap_ms; ms > notable_overlap * wall_ms) {
    add("Overlap", fmt::format("{}{} of calls ran beside those of other threads or processes. Such "
                               "calls share the time, so the phases still add up",
                               whose, duration_text(ms)));
  }
  for (const auto& each : subject.diagnoses) {
    add("To change",
        fmt::format("{}[{}] {} That saves about {} ({}).", whose, each.kind, each.text,
                    duration_text(each.saving_ms), share_text(each.saving_ms, wall_ms)));
  }
  if (subject.diagnoses.size() > 1) {
    add("To change", whose + "Each saving is that of its remedy alone, and they may overlap");
  }
  if (subject.diagnoses.empty() && row.ok()) {
    add("To change", whose + "Nothing: it has none of the avoidable costs that crosskern knows");
  }
  for (const auto place : subject.rows) {
    const auto& own = results.records[place];
    if (!own.energy || !own.energy->joules) continue;
    add("Energy", fmt::format("A run takes {} J on {}, idle power included",
                              report::number_text(*own.energy->joules), own.contender));
  }
  return findings;
}

std::vector<std::string> remarks_on(const Subject& subject) {
  if (subject.usages.empty()) return {};
  std::vector<std::string> findings;
  const auto doubt = [&](const std::string& text) {
    findings.push_back(report::finding(report::doubt_topic, subject.name() + text));
  };
  std::set<std::string> refusals;
  std::set<std::pair<std::size_t, std::size_t>> works;
  std::size_t lost_events = 0;
  for (const auto& run : subject.runs) {
    if (!run.seen) continue;
    refusals.insert(run.seen->refusals.begin(), run.seen->refusals.end());
    works.insert(work_of(*run.seen));
    lost_events += run.seen->lost_events;
  }
  for (const auto& refusal : refusals) doubt(" was seen only in part, since " + refusal);
  if (subject.runs.back().seen && subject.runs.back().seen->goes_on) {
    doubt(
        " left a process running, whose later calls are not counted. Make the command wait for it");
  }
  if (subject.works_only_once)
    doubt(" used no device when it ran again, so only its first run counts");
  if (lost_events > 0)
    doubt(" lost some of its calls, because a process died or stalled during a call");
  if (works.size() > 1) {
    doubt(
        fmt::format(" does different work from run to run, with {} to {} launches, so the figures "
                    "mix runs that differ. Use --runs 1 for the figures of one run",
                    works.begin()->first, works.rbegin()->first));
  }
  std::size_t untimed = 0;
  for (const auto& usage : subject.usages) {
    for (const auto& [name, kernel] : usage.timed.kernels)
      untimed += kernel.launches() - kernel.finished;
  }
  if (untimed > 0) {
    doubt(fmt::format(" ended before {} of its launches were seen to finish, so those have no time",
                      untimed));
  }
  findings.push_back(report::finding("Runs", runs_text(subject)));
  return findings;
}

}  // namespace crosskern::profile
