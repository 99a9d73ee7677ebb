#pragma once
// Whether offloading pays: each device's row against those of the CPU backend.

#include <string>
#include <vector>

#include "bench/compare/contender.hpp"

namespace crosskern::bench {

/// Sets `offload` in each `ok` record that is not the CPU backend's. The two lists are parallel.
void add_offload(const std::vector<Contender>& contenders, std::vector<Record>& records);

/// A heading and one line for each record with `offload`; nothing if there is none.
std::vector<std::string> offload_table(const std::vector<Record>& records);

}  // namespace crosskern::bench
