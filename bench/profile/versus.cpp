// Two commands side by side: the verdicts, the pairs of kernels, and what sets the two apart.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/profile/subject.hpp"
#include "compare/engine/devices.hpp"
#include "compare/engine/statistics.hpp"
#include "compare/kernels/names.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/table.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::profile {
namespace {

using report::finding;

/// A flag or a constant more or less leaves two programs alike.
constexpr double like_bytes = 0.01;

/// Parts under this share of the wall time get no sentence.
constexpr double notable_share = 0.01;

/// The most of a kernel's time that may come from how it is timed, for it to get a ratio.
constexpr double floor_share = 0.05;

std::size_t bytes_moved(const Subject& subject, Role direction) {
  std::size_t bytes = 0;
  for (const auto& usage : subject.usages) bytes += moved(usage.timed, direction).bytes;
  return bytes;
}

bool builds_source(const Subject& subject) {
  return std::ranges::any_of(subject.usages,
                             [](const Usage& each) { return each.timed.builds_source; });
}

/// What the ratio is a verdict on. Adds a finding for each thing that makes the two unlike.
Contrast contrast_of(const Subject& a, const Subject& b, std::vector<std::string>& findings) {
  const auto unlike = [&](const std::string& text) {
    findings.push_back(finding("Not alike", text));
  };
  const auto& first = a.usages.front().device;
  const auto& second = b.usages.front().device;
  auto contrast = engine::contrast_on_one_card(first, second);
  if (first.id == second.id) contrast = Contrast::scheme;
  if (first.backend != second.backend && builds_source(a) != builds_source(b)) {
    contrast = Contrast::build;
    unlike(
        fmt::format("{} compiles source as it runs and {} loads what was built ahead, so `compile` "
                    "and the total time are no verdict on the APIs",
                    (builds_source(a) ? a : b).label, (builds_source(a) ? b : a).label));
  }
  for (const auto direction : {Role::upload, Role::download}) {
    const auto [least, most] = std::minmax({bytes_moved(a, direction), bytes_moved(b, direction)});
    if (least == most) continue;
    if (static_cast<double>(most - least) > like_bytes * static_cast<double>(most)) {
      contrast = Contrast::mixed;
    }
    unlike(fmt::format("They moved different bytes {}: A {} and B {}",
                       direction == Role::upload ? "up" : "down", bytes_moved(a, direction),
                       bytes_moved(b, direction)));
  }
  if (!std::ranges::is_permutation(a.usages, b.usages, engine::same_hardware, &Usage::device,
                                   &Usage::device)) {
    contrast = Contrast::device;
    const auto devices = [](const Subject& subject) {
      std::vector<std::string> titles;
      titles.reserve(subject.usages.size());
      for (const auto& usage : subject.usages) titles.push_back(report::device_title(usage.device));
      return report::listed(titles);
    };
    unlike(
        fmt::format("They ran on different devices, so this is no verdict on the APIs: A on {}, "
                    "and B on {}",
                    devices(a), devices(b)));
  }
  return contrast;
}

Ratio ratio_of(const Samples& times, const Samples& baseline) {
  Ratio ratio{.against = {}, .estimate = engine::estimate_ratio(times, baseline)};
  ratio.verdict = engine::verdict(ratio.estimate);
  return ratio;
}

struct KernelSum {
  std::size_t launches = 0;
  double ms = 0;
  double floor_ms = 0;  ///< Of each launch

  [[nodiscard]] bool is_short(double gap_ms) const {
    return gap_ms * static_cast<double>(launches) > floor_share * ms;
  }
};

/// Adds a finding where the two clocks are too unlike for a ratio.
report::Table pair_kernels(const Subject& a, const Subject& b, std::vector<std::string>& findings) {
  std::map<std::string, std::array<KernelSum, 2>> by_name;
  for (const auto* const subject : {&a, &b}) {
    for (const auto& usage : subject->usages) {
      for (const auto& kernel : kernels_of(usage)) {
        auto& sum = by_name[inspection::bare_name(kernel.name)].at(subject == &a ? 0 : 1);
        sum = {sum.launches + kernel.launches(), sum.ms + kernel.device_ms,
               usage.kernel_floor_ms()};
      }
    }
  }
  report::Table table{{"name", "a_launches", "b_launches", "a_ms", "b_ms", "ratio"}};
  double unfair_ms = 0;
  for (const auto& [name, sums] : by_name) {
    std::map<std::string, report::Cell> cells{{"name", name}};
    const auto& [first, second] = sums;
    if (first.launches > 0) cells.insert({{"a_launches", first.launches}, {"a_ms", first.ms}});
    if (second.launches > 0) cells.insert({{"b_launches", second.launches}, {"b_ms", second.ms}});
    if (first.launches > 0 && second.launches > 0) {
      const double gap_ms = std::abs(first.floor_ms - second.floor_ms);
      if (first.is_short(gap_ms) || second.is_short(gap_ms)) {
        unfair_ms = gap_ms;
      } else {
        cells["ratio"] = engine::quotient(second.ms, first.ms);
      }
    }
    table.add(cells);
  }
  if (unfair_ms > 0) {
    findings.push_back(finding(
        "Not alike",
        fmt::format("One side's events add {} to each kernel's time, so short kernels get no ratio",
                    report::duration_text(unfair_ms))));
  }
  return table;
}

}  // namespace

std::vector<std::string> add_comparison(report::Report& report, const Subject& first,
                                        const Subject& second,
                                        const std::vector<DeviceInfo>& installed) {
  const auto& baseline = report.results.records[first.rows.front()];
  auto& row = report.results.records[second.rows.front()];
  std::vector<std::string> unlike;
  auto& whole = row.ratios.emplace_back(ratio_of(row.samples, baseline.samples));
  whole.against = baseline.contender;
  whole.contrast = contrast_of(first, second, unlike);
  for (const auto* const subject : {&first, &second}) {
    const auto& own = subject->usages.front().device;
    const auto is_other_driver = [&](const DeviceInfo& each) {
      return each.backend == own.backend && each.driver != own.driver;
    };
    if (first.usages.front().device.backend == second.usages.front().device.backend ||
        std::ranges::none_of(installed, is_other_driver))
      continue;
    if (whole.contrast == Contrast::api) whole.contrast = Contrast::mixed;
    unlike.push_back(
        finding("Not alike",
                fmt::format("{}'s loader starts every installed driver, and there are several, so "
                            "{}'s `context` includes starting drivers that it does not use",
                            report::api_label(own.backend), subject->label)));
  }
  std::vector findings{finding(
      "Whole",
      fmt::format("With A as `{}` and B as `{}`, {}", first.command->text, second.command->text,
                  report::gap_words({&row, &baseline, whole}, "B", "A", true)))};

  report::Table parts{{"part", "a_ms", "b_ms", "ratio", "low", "high", "verdict"}};
  const auto add_part = [&](const char* part, const Samples& a, const Samples& b) {
    const Record before{
        .experiment{}, .scenario{}, .device{}, .contender{}, .wall_ms = engine::estimate_median(a)};
    auto after = before;
    after.wall_ms = engine::estimate_median(b);
    const auto ratio = ratio_of(b, a);
    std::map<std::string, report::Cell> cells{
        {"part", part}, {"a_ms", before.wall_ms.value}, {"b_ms", after.wall_ms.value}};
    const auto [least, most] = std::minmax(before.wall_ms.value, after.wall_ms.value);
    if (least > 0)
      cells.insert({{"ratio", ratio.estimate.value}, {"verdict", name(ratio.verdict)}});
    if (const auto& ends = ratio.estimate.interval)
      cells.insert({{"low", ends->low}, {"high", ends->high}});
    parts.add(cells);
    const bool differs = ratio.verdict == Verdict::faster || ratio.verdict == Verdict::slower;
    if (&a == &baseline.samples || !differs ||
        most - least < notable_share * baseline.wall_ms.value)
      return;
    findings.push_back(finding(
        "By phase", fmt::format("In {}, {}", part,
                                report::gap_words({&after, &before, ratio}, "B", "A", false))));
  };
  add_part("whole", baseline.samples, row.samples);
  for (const auto part : all_parts) {
    add_part(name(part), first.breakdown.part_samples.at(part),
             second.breakdown.part_samples.at(part));
  }
  report.extras["phase_ratios"] = to_json(parts);
  report.extras["kernel_pairs"] = to_json(pair_kernels(first, second, unlike));
  findings.insert(findings.end(), unlike.begin(), unlike.end());
  return findings;
}

}  // namespace crosskern::profile
