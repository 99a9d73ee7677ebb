#pragma once
// The report's files, as the build embeds them.

#include <string>
#include <string_view>

namespace crosskern::report {

/// The page around `data`, which is JSON with no '<'.
std::string page_around(std::string_view data);

}  // namespace crosskern::report
