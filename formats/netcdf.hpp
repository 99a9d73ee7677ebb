#pragma once
// SIESTA's netCDF grids (*.grid.nc).

#include "formats/input_stream.hpp"
#include "formats/stored_grid.hpp"

namespace crosskern::formats {

/// Throws InputError also where libnetcdf is missing.
StoredGrid read_netcdf(InputStream& input, GridPart part);

}  // namespace crosskern::formats
