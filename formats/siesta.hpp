#pragma once
// SIESTA's grid files: Fortran records, or text under `SaveGridFunc.Format ascii`.

#include <span>
#include <string_view>

#include "formats/grid.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"

namespace crosskern::formats {

/// Whether the file opens with the byte count of a cell.
bool is_siesta_binary(std::string_view bytes);

Grid read_siesta_binary(const InputFile& file, GridPart part);
Grid read_siesta_text(const InputFile& file, GridPart part);

/// One component of little-endian float32, as SIESTA writes.
template <class Real>
void write_siesta_binary(OutputFile& file, const Matrix3& cell, const Mesh& mesh,
                         std::span<const Real> values);

}  // namespace crosskern::formats
