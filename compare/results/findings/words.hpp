#pragma once
// Ratios, times and devices in words. Bounds are rounded outwards, so that they stay true.

#include <string>
#include <string_view>
#include <vector>

#include "compare/results/rows.hpp"

namespace crosskern::report {

/// What stands in the place of a bound where there is no interval.
inline constexpr std::string_view no_bound = "no bound";

/// The topics of the findings that warn.
inline constexpr std::string_view wrong_topic = "Wrong";
inline constexpr std::string_view failed_topic = "Failed";
inline constexpr std::string_view doubt_topic = "Take care";

/// A finding, which is "Topic: Sentence.", in its two parts.
struct Finding {
  std::string topic;  ///< Empty if it starts with none
  std::string text;
};

Finding split_finding(const std::string& finding);

/// Joins the two, with a full stop at the end.
std::string finding(std::string_view topic, std::string_view text);

/// What a pair's ratio says of the difference: "OpenCL takes 1.6 us longer (+15 to +21%)", "there
/// is no difference above 5%" and the like. With `names_both`, the quicker one is named too.
std::string gap_words(const Pair& pair, const std::string& row_name, const std::string& other_name,
                      bool names_both);

/// What a ratio says of its row: "is 5.2 times as fast (5 to 5.4)", "takes as long, within 2%".
std::string factor_words(const Ratio& ratio);

/// A row's median with the reach of its interval: "12 us (+-3%)".
std::string time_words(const Record& row);

/// The largest part of the median call, which the row must have.
struct Part {
  std::string name;
  double percent;
};

Part largest_part(const Record& row);

/// The shortest name that tells a device from the run's others: "CUDA", "OpenCL on the GPU", "the
/// CPU backend", or else its id.
std::string short_name(const Results& results, const std::string& id);

/// As "a, b and c". Of more than `most`, the rest are counted.
std::string listed(std::vector<std::string> words, std::size_t most = 8);

/// A reason without the compiler's log that may follow it, and that log.
std::string without_log(const std::string& reason);
std::string log_in(const std::string& reason);

}  // namespace crosskern::report
