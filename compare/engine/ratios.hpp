#pragma once
// Which rows are set against each other, and what their ratio is a verdict on.

#include <cstddef>
#include <span>
#include <vector>

#include "compare/engine/plan.hpp"

namespace crosskern::engine {

Contrast contrast(const Row& a, const Row& b);

/// The places of the table's rows, by Variant::group, in the order of each group's first row.
std::vector<std::vector<std::size_t>> groups_of(const Table& table);

/// Sets `ratios` and `offload` in the records of one group, which are parallel to its rows.
void add_ratios(const Benchmark& benchmark, std::span<const Row* const> rows,
                std::span<Record> records);

}  // namespace crosskern::engine
