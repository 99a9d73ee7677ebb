#pragma once
// Checks and times every setting of a spec.

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "bench/kernel/setting.hpp"
#include "bench/kernel/sources.hpp"
#include "crosskern/compare.hpp"

namespace crosskern::user {

/// What `seconds` is by default, for the whole sweep.
inline constexpr double usual_seconds = 15;

/// The spec, its sources and its arrays.
std::vector<std::filesystem::path> input_files(const Spec& spec, const Sources& sources);

/// Splits a sweep into parts that are measured one after another, so that neither their arrays nor
/// the wait for their first row can grow without bound. Beyond its first setting, a part has arrays
/// of at most `part_bytes`. A size is split only if it does not fit into one part.
std::vector<std::span<const Setting>> split_into_parts(const Spec& spec,
                                                       std::span<const Setting> settings,
                                                       std::size_t part_bytes);

/// Only the devices that have a source take part. `options` needs a `folder`. The defaults are the
/// spec's time limit, `usual_seconds`, and `resident` alone for several settings. `part_bytes` is
/// by default a small share of the free memory and of the room in that folder.
///
/// Throws what compare() and settings_of() throw, and Unsupported if no device has a source.
Results measure_sweep(const Spec& spec, const Source& source, CompareOptions options,
                      std::optional<std::size_t> part_bytes = {});

}  // namespace crosskern::user
