#include "compare/results/findings/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/engine/statistics.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/text/text.hpp"
#include "runtime/modules.hpp"

namespace crosskern::report {
namespace {

constexpr std::size_t longest_topic = 14;

/// An interval within this share of 1 is given as one bound on the difference.
constexpr double small_difference = 0.15;

/// Keeps a quotient's rounding error from costing a whole step.
constexpr double slack = 1e-9;

double down(double value) { return std::floor(value + slack); }
double up(double value) { return std::ceil(value - slack); }

std::string three_figures(double value, double (*round)(double)) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 2);
  return number_text(round(value / unit) * unit);
}

Estimate inverse(const Estimate& ratio) {
  if (!ratio.interval) return {1 / ratio.value};
  return {1 / ratio.value, Interval{1 / ratio.interval->high, 1 / ratio.interval->low}};
}

std::string factor_bound(const Estimate& ratio) {
  if (!ratio.interval) return std::string{no_bound};
  return three_figures(ratio.interval->low, down) + " to " +
         three_figures(ratio.interval->high, up);
}

/// For a ratio of 1 or more.
std::string excess_bound(const Estimate& ratio) {
  if (!ratio.interval) {
    return ratio.value < 2 ? fmt::format("+{:.0f}%, {}", 100 * (ratio.value - 1), no_bound)
                           : fmt::format("{} times, {}", number_text(ratio.value), no_bound);
  }
  const auto [low, high] = *ratio.interval;
  if (high >= 2) return factor_bound(ratio) + " times";
  return fmt::format("+{:.0f} to +{:.0f}%", down(100 * (low - 1)), up(100 * (high - 1)));
}

/// The most by which either time can exceed the other.
double reach(const Interval& ends) { return std::max(ends.high, 1 / ends.low) - 1; }

std::string range_words(const Estimate& ratio) {
  const auto [low, high] = *ratio.interval;
  if (high >= 2 || low <= 0.5) return "takes " + factor_bound(ratio) + " times as long";
  const auto change = [](double percent) {
    return fmt::format("{:.0f}% {}", std::abs(percent), percent < 0 ? "less" : "more");
  };
  return fmt::format("takes between {} and {} time", change(down(100 * (low - 1))),
                     change(up(100 * (high - 1))));
}

bool has_only_a_range(const Ratio& ratio) {
  return ratio.verdict == Verdict::unclear && ratio.estimate.interval;
}

}  // namespace

Finding split_finding(const std::string& finding) {
  const auto end = finding.find(": ");
  if (end > longest_topic) return {"", finding};
  return {finding.substr(0, end), finding.substr(end + 2)};
}

std::string finding(std::string_view topic, std::string_view text) {
  return fmt::format("{}: {}{}", topic, text, text.ends_with('.') ? "" : ".");
}

std::string gap_words(const Pair& pair, const std::string& row_name, const std::string& other_name,
                      bool names_both) {
  const auto& ratio = pair.ratio;
  const auto both = names_both ? fmt::format("{} and {}", row_name, other_name) : "the two";
  if (ratio.verdict == Verdict::same) return both + " are the same, within 2%";
  if (has_only_a_range(ratio)) {
    if (const double most = reach(*ratio.estimate.interval); most <= small_difference) {
      return fmt::format("there is no difference above {:.0f}%{}", up(100 * most),
                         names_both ? " between " + both : "");
    }
    return fmt::format("{}{} {}", names_both ? "against " + other_name + ", " : "", row_name,
                       range_words(ratio.estimate));
  }
  const bool row_lags = ratio.verdict == Verdict::unclear ? ratio.estimate.value >= 1
                                                          : ratio.verdict == Verdict::slower;
  return fmt::format("{} takes {} longer{} ({})", row_lags ? row_name : other_name,
                     duration_text(std::abs(pair.row->wall_ms.value - pair.other->wall_ms.value)),
                     names_both ? " than " + (row_lags ? other_name : row_name) : "",
                     excess_bound(row_lags ? ratio.estimate : inverse(ratio.estimate)));
}

std::string factor_words(const Ratio& ratio) {
  if (ratio.verdict == Verdict::same) return "takes as long, within 2%";
  if (has_only_a_range(ratio)) return range_words(ratio.estimate);
  const bool gains = ratio.estimate.value < 1;
  const auto factor = gains ? inverse(ratio.estimate) : ratio.estimate;
  return fmt::format("{} {} times as {} ({})", gains ? "is" : "takes", number_text(factor.value),
                     gains ? "fast" : "long", factor_bound(factor));
}

std::string time_words(const Record& row) {
  const auto time = duration_text(row.wall_ms.value);
  const auto spread = engine::spread(row.wall_ms);
  if (!spread) return fmt::format("{} ({})", time, no_bound);
  if (*spread < 0.5) return fmt::format("{} (+-{:.0f}%)", time, std::max(1.0, up(100 * *spread)));
  const auto [low, high] = *row.wall_ms.interval;
  return fmt::format("{} ({} to {})", time, duration_text(low), duration_text(high));
}

Part largest_part(const Record& row) {
  const auto& call = *row.median;
  auto largest = std::max(std::pair{call.phases.context, std::string{"context"}},
                          std::pair{call.other(), std::string{"other"}});
  for (const auto phase : all_phases) {
    largest = std::max(largest, {call.phases.host[phase], name(phase)});
  }
  return {largest.second, 100 * largest.first / call.wall};
}

std::string api_label(const std::string& backend) {
  const auto* const entry = detail::find_backend(backend);
  return entry == nullptr || entry->label.empty() ? backend : entry->label;
}

std::string device_title(const DeviceInfo& device) {
  const auto api = api_label(device.backend);
  return device.name + " through " + (device.id == "cpu" ? "the " + api + " backend" : api);
}

std::string short_name(const Results& results, const std::string& id) {
  const auto& device = device_of(results, id);
  auto api = api_label(device.backend);
  if (id == "cpu") return "the " + api + " backend";
  auto others = results.devices;
  std::erase_if(others,
                [&](auto& each) { return each.id == id || each.backend != device.backend; });
  if (others.empty()) return api;
  if (std::ranges::count(others, device.type, &DeviceInfo::type) > 0) return id;
  constexpr std::array kinds{"GPU", "accelerator", "CPU"};
  return api + " on the " + kinds.at(static_cast<std::size_t>(device.type));
}

std::string listed(std::vector<std::string> words, std::size_t most) {
  if (words.size() > most) {
    words[most - 1] = fmt::format("{} more", words.size() - most + 1);
    words.resize(most);
  }
  std::string text;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at > 0) text += at + 1 == words.size() ? " and " : ", ";
    text += words[at];
  }
  return text;
}

std::string without_log(const std::string& reason) { return reason.substr(0, reason.find(":\n")); }

std::string log_in(const std::string& reason) {
  const auto end = reason.find(":\n");
  return end == std::string::npos ? "" : reason.substr(end + 2);
}

}  // namespace crosskern::report
