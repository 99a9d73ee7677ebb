// The findings on why one API is slower: the parts of the gap, and how the kernels differ.
#include "compare/results/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/results/findings/parts.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::report {
namespace {

/// The document has them all.
constexpr std::size_t most_differences = 9;

std::string api_of(const Results& results, const Record& row) {
  return api_label(device_of(results, row.device).backend);
}

/// To a nanosecond, below which a difference is only rounding.
std::string signed_duration(double ms) {
  const double rounded = std::round(1e6 * ms) / 1e6;
  return (rounded < 0 ? "-" : "+") + duration_text(std::abs(rounded));
}

std::string split_words(const Gap& gap) {
  std::vector parts{signed_duration(gap.device_ms) + " of device time",
                    signed_duration(gap.launch_ms()) + " of launch overhead"};
  if (!gap.copies_ms) parts.back() += " with overlapping copies";
  if (gap.copies_ms.value_or(0) != 0) {
    parts.push_back(signed_duration(*gap.copies_ms) + " of copies");
  }
  return listed(parts);
}

std::string difference_words(const Difference& each) {
  if (each.key == "occupancy") {
    return fmt::format("occupancy ({:.3g}% against {:.3g}%)", 100 * each.slower,
                       100 * each.quicker);
  }
  return fmt::format("{} ({:.0f} against {:.0f})", each.words, each.slower, each.quicker);
}

/// Empty where nothing is known of the kernel but its time, as of a library's.
std::string kernel_words(const KernelGap& kernel, const std::string& slower_api,
                         const std::string& quicker_api) {
  const auto& [slower, quicker, ms] = kernel;
  if (slower.name.empty() || quicker.name.empty()) {
    return fmt::format("only {} launches {}", slower.name.empty() ? quicker_api : slower_api,
                       slower.name + quicker.name);
  }
  std::vector<std::string> words;
  for (const auto& each : differences_in(kernel)) words.push_back(difference_words(each));
  const auto other =
      slower.name == quicker.name ? quicker_api + "'s" : quicker_api + "'s " + quicker.name;
  if (!words.empty()) {
    return fmt::format("{}'s {} differs from {} in {}. These are differences, not proven causes",
                       slower_api, slower.name, other, listed(words, most_differences));
  }
  if (!slower.resources.registers || !quicker.resources.registers) return {};
  const bool is_counted = !slower.instructions.empty() && !quicker.instructions.empty();
  return fmt::format("{}'s {} has the same resources{} as {}", slower_api, slower.name,
                     is_counted ? " and counts of instructions" : "", other);
}

}  // namespace

std::string gap_remark(const Pair& pair) {
  const auto gap = gap_of(pair);
  if (!gap) return {};
  auto text = ": " + split_words(*gap);
  if (!is_users_kernel(*gap->slower) || gap->slower->kernels.size() < 2) return text;
  std::vector<std::string> shares;
  for (const auto& kernel : gap->kernels) {
    const auto& side = kernel.slower.name.empty() ? kernel.quicker : kernel.slower;
    shares.push_back(signed_duration(kernel.ms) + " in " + side.name);
  }
  return text + ". The gap in device time is " + listed(shares);
}

void add_differences(Findings& findings, const Results& results, const std::string& subject,
                     const Gap& gap) {
  for (const auto& kernel : gap.kernels) {
    const auto words =
        kernel_words(kernel, api_of(results, *gap.slower), api_of(results, *gap.quicker));
    const auto text = finding("Differences", fmt::format("For {}, {}", subject, words));
    // Another size or scenario of one spec mostly has the same kernels.
    if (!words.empty() && std::ranges::count(findings, text) == 0) findings.push_back(text);
  }
}

std::string flags_remark(const Results& results, const Pair& pair) {
  if (!flags_differ(*pair.row, *pair.other)) return {};
  const auto words = [&](const Record& row) {
    const auto flags = parameter(row, "flags");
    return fmt::format("{} has {}", api_of(results, row),
                       flags.empty() ? "none of its own" : '"' + flags + '"');
  };
  return fmt::format(". The flags differ: {}, and {}", words(*pair.other), words(*pair.row));
}

void add_uncounted(Findings& findings, const Results& results) {
  for (const auto& row : results.records) {
    for (const auto& kernel : row.kernels) {
      if (kernel.why_uncounted.empty()) continue;
      findings.push_back(
          finding("Not counted", "Machine code is missing, since " + kernel.why_uncounted));
      return;
    }
  }
}

}  // namespace crosskern::report
