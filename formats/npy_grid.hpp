#pragma once
// A .npy file as a grid.

#include "formats/grid.hpp"
#include "formats/input_stream.hpp"
#include "formats/output_file.hpp"

namespace crosskern::formats {

/// Reads an array whose indices are in `order`, of any type that read_npy() takes. Whether the file
/// is in C or Fortran order does not change what its indices mean. The grid has no cell.
Grid read_npy_grid(InputStream& input, GridPart part, AxisOrder order);

/// Writes a grid's `float` or `double` values in C order, with their indices in `order`.
template <class Real>
void write_npy_grid(OutputFile& file, const Mesh& mesh, std::span<const Real> values,
                    AxisOrder order, std::string_view ending);

}  // namespace crosskern::formats
