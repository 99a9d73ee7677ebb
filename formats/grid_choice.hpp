#pragma once
// The choice among a file's grids or ionic steps, which are numbered from 1.

#include <algorithm>
#include <vector>

#include "formats/input_file.hpp"
#include "formats/stored_grid.hpp"

namespace crosskern::formats {

inline constexpr std::string_view added_spins_note = "added its two spins";

inline bool is_chosen(const std::vector<std::size_t>& grids, std::size_t number) {
  return std::ranges::find(grids, number) != grids.end();
}

/// Throws InputError unless all `grids` are among the `count` that the file has of `things`.
inline void require_grids(const std::filesystem::path& path, const std::vector<std::size_t>& grids,
                          std::size_t count, std::string_view things) {
  for (const auto number : grids) {
    if (number > count) {
      refuse(path, "--grid asks for number {}, but the number of {} in the file is {}", number,
             things, count);
    }
  }
}

/// Gives the step in `grids`, or else the last; as a header, the first. `read(step)` reads one, and
/// `find_next()` moves on to another, if there is one. Only one is in memory at a time.
template <class Read, class FindNext>
StoredGrid read_ionic_step(const std::filesystem::path& path, GridPart part,
                           const std::vector<std::size_t>& grids, Read read, FindNext find_next) {
  if (grids.size() > 1) refuse(path, "has no grids to add; give --grid one ionic step");
  if (part == GridPart::header) return read(1);
  for (std::size_t step = 1;; ++step) {
    StoredGrid stored;
    try {
      stored = read(step);
    } catch (const InputError& error) {
      if (step == 1) throw;
      throw InputError{fmt::format("{} (in ionic step {}; --grid {} reads the one before)",
                                   error.what(), step, step - 1)};
    }
    if (is_chosen(grids, step)) return stored;
    if (find_next()) continue;
    require_grids(path, grids, step, "ionic steps");
    if (step > 1) {
      stored.grid.notes.push_back(fmt::format("read the last of {} ionic steps; see --grid", step));
    }
    return stored;
  }
}

}  // namespace crosskern::formats
