#pragma once
// Who fits. A host grants more memory than it has and then kills the process, so ask beforehand.

#include <optional>
#include <string>
#include <vector>

#include "crosskern/compare.hpp"

namespace crosskern::engine {

struct Row;

/// The kernel's estimate, within the control group's limit.
double available_host_bytes();

/// Why no device can take it, or nothing.
std::optional<std::string> lack_of_host_room(const Footprint& footprint, double host_bytes);

/// Why the row does not fit even alone, or nothing.
std::optional<std::string> lack_of_room(const Footprint& footprint, const DeviceInfo& device,
                                        double host_bytes);

enum class Processes { one, one_for_each };

/// Cuts `rows`, in their order, into batches that fit in memory together.
std::vector<std::vector<Row*>> batches_of(const std::vector<Row*>& rows, Processes processes,
                                          double host_bytes);

}  // namespace crosskern::engine
