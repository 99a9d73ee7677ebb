#pragma once
// Which kind of grid file a name implies, and which the content shows.

#include <filesystem>

#include "formats/input_stream.hpp"
#include "formats/stored_grid.hpp"

namespace crosskern::formats {

enum class FileType { unknown, siesta_binary, siesta_text, netcdf, npy, cube, xsf, vasp };

/// The file's name, less a suffix such as .gz.
std::filesystem::path unpacked_name(const std::filesystem::path& path);

FileType type_by_name(const std::filesystem::path& name);

/// Passes nothing. Throws InputError for an archive or an encoding that no reader takes.
FileType type_by_content(InputStream& input);

/// What the name says that a file of this type holds. SIESTA and VASP say it by the name alone.
Quantity quantity_by_name(const std::filesystem::path& name, FileType type);

/// Calls the reader of that type. An unknown file is tried as SIESTA's free-form text.
StoredGrid read_stored(FileType type, InputStream& input, GridPart part,
                       const std::vector<std::size_t>& grids = {},
                       AxisOrder npy_order = AxisOrder::zyx);

}  // namespace crosskern::formats
