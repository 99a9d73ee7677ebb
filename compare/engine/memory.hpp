#pragma once
// Who fits. A host grants more memory than it has and then kills the process, so ask beforehand.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bench/compare/problem.hpp"

namespace crosskern::bench {

/// The kernel's estimate, within the control group's limit.
double available_host_bytes();

/// Why no contender can take part, or nothing.
std::optional<std::string> lack_of_host_room(const Footprint& footprint, double host_bytes);

/// For each contender, why it cannot take part, or nothing. Those of a scenario without child
/// processes are alive together, and earlier ones are served first.
std::vector<std::optional<std::string>> admit(const std::vector<Contender>& contenders,
                                              const Footprint& footprint, Scenario scenario,
                                              double host_bytes);

/// How many child processes there is room for at once; at least 1.
std::size_t room_for_children(const std::vector<Contender>& contenders, const Footprint& footprint,
                              double host_bytes);

}  // namespace crosskern::bench
