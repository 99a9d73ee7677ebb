#pragma once
// XCrySDen's structure files with a 3-D grid.

#include <span>

#include "formats/grid.hpp"
#include "formats/input_stream.hpp"
#include "formats/output_file.hpp"
#include "formats/stored_grid.hpp"

namespace crosskern::formats {

/// Takes the only grid, or adds a pair of spins, or adds `grids`, which must be in rising order.
StoredGrid read_xsf(InputStream& input, GridPart part, const std::vector<std::size_t>& grids);

/// In Ry and Angstrom, with the end planes repeated.
template <class Real>
void write_xsf(OutputFile& file, const Grid& header, std::span<const Real> potential);

}  // namespace crosskern::formats
