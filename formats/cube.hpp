#pragma once
// Gaussian's cube files.

#include <span>

#include "formats/grid.hpp"
#include "formats/input_stream.hpp"
#include "formats/output_file.hpp"
#include "formats/stored_grid.hpp"

namespace crosskern::formats {

/// Whether the text starts as a cube does.
bool is_cube(std::string_view text);

/// `grids` chooses among several values at a point, or else among appended cubes.
StoredGrid read_cube(InputStream& input, GridPart part, const std::vector<std::size_t>& grids);

/// In Ry and Bohr.
template <class Real>
void write_cube(OutputFile& file, const Grid& header, std::span<const Real> potential);

}  // namespace crosskern::formats
