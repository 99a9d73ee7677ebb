#pragma once
// VASP's CHGCAR, CHG and LOCPOT.

#include <span>

#include "formats/grid.hpp"
#include "formats/input_stream.hpp"
#include "formats/output_file.hpp"
#include "formats/stored_grid.hpp"

namespace crosskern::formats {

/// Whether the text starts with a title and a structure, as VASP writes them.
bool is_vasp(std::string_view text);

/// Takes an ionic step's first grid, which is the total. In a density, the values are still times
/// the volume.
StoredGrid read_vasp(InputStream& input, GridPart part, const std::vector<std::size_t>& grids);

/// In eV and Angstrom. The format has no origin, so the atoms move with the mesh.
template <class Real>
void write_locpot(OutputFile& file, const Grid& header, std::span<const Real> potential);

}  // namespace crosskern::formats
