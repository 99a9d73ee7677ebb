// The writing of a potential, and the care that it replaces no density.

#include "formats/charge.hpp"
#include "formats/cube.hpp"
#include "formats/file_type.hpp"
#include "formats/geometry.hpp"
#include "formats/grid.hpp"
#include "formats/input_file.hpp"
#include "formats/npy_grid.hpp"
#include "formats/siesta.hpp"
#include "formats/value_sums.hpp"
#include "formats/vasp.hpp"
#include "formats/xsf.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

/// A .npy header has no field for a label, and readers refuse a key of our own. A potential
/// is marked by a second space before the closing brace, where NumPy has
/// one.
constexpr std::string_view potential_npy_ending = ",  }";

FileType output_type(const fs::path& path) {
  const auto type = type_by_name(path);
  const bool takes_potential = type == FileType::vasp
                                   ? quantity_by_name(path, type) == Quantity::potential
                                   : type != FileType::unknown;
  if (takes_potential && unpacked_name(path) == path.filename()) return type;
  refuse(
      path,
      "its name gives no output format; use .cube, .xsf, .npy, LOCPOT, or .VH for a SIESTA grid");
}

/// Whether the mean is zero to single precision's rounding, as a periodic potential's is. That of
/// SIESTA's difference densities is 3e-7 to 4e-6 of their root mean square.
bool has_zero_mean(const std::vector<double>& values) {
  const auto sums = sums_of(values);
  return std::abs(sums.total) <=
         5e-8 * std::sqrt(sums.squares * static_cast<double>(values.size()));
}

/// Whether the values are positive and add up to a whole charge. An isolated system's potential is
/// positive too, but its mean in Ry is far above any solid's mean valence density in e/Bohr^3.
bool counts_electrons(const Grid& grid) {
  constexpr double densest_solid = 0.2;
  const auto sums = sums_of(grid.values);
  const double mean = sums.total / product(grid.mesh);
  if (sums.least < -0.01 * sums.most) return false;
  if (grid.format == GridFormat::vasp) return is_whole(mean);
  return mean < densest_solid && is_whole(mean * volume(grid.cell));
}

/// Whether an existing grid of this type is a potential. Throws InputError if it cannot be read.
bool is_potential(const fs::path& path, FileType type) {
  const auto read = [&](GridPart part) {
    InputStream input{path};
    return read_stored(type, input, part);
  };
  const auto labelled = read(GridPart::header).quantity;
  if (labelled != Quantity::unnamed) return labelled == Quantity::potential;

  if (type == FileType::cube || type == FileType::xsf) return false;
  if (type == FileType::npy) {
    InputStream input{path};
    const auto head = input.peek(128).substr(0, 128);
    return head.find(potential_npy_ending) != std::string_view::npos;
  }
  const auto name = unpacked_name(path);
  if (quantity_by_name(name, type) == Quantity::potential) {
    return !counts_electrons(read(GridPart::all).grid);
  }
  // A valence density cannot have a mean of zero, whereas .DRHO and .TOCH have it by nature.
  return upper_case(name.extension().string()) == ".RHO" &&
         has_zero_mean(read(GridPart::all).grid.values);
}

bool may_hold_density(const fs::path& path) {
  auto type = FileType::unknown;
  try {
    InputStream input{path};
    type = type_by_content(input);
    return !is_potential(path, type == FileType::unknown ? type_by_name(path) : type);
  } catch (const InputError&) {
    // A grid that cannot be read is still somebody's data.
    return type != FileType::unknown;
  }
}

}  // namespace

void check_grid_output(const fs::path& output, const fs::path& input) {
  output_type(output);
  check_output(output, {input});
  std::error_code absent;
  const auto target = fs::canonical(output, absent);
  if (absent || !may_hold_density(target)) return;
  refuse(output,
         "would replace a density, or a grid that is not known to be a potential; choose another "
         "output, or remove the file first");
}

std::string_view potential_unit(const fs::path& path) {
  return output_type(path) == FileType::vasp ? "eV" : "Ry";
}

template <class Real>
void write_potential(const fs::path& path, const Grid& header, std::span<const Real> values,
                     AxisOrder npy_order) {
  const auto type = output_type(path);
  OutputFile file{path};
  if (type == FileType::npy) {
    write_npy_grid(file, header.mesh, values, npy_order, potential_npy_ending);
  } else if (type == FileType::cube) {
    write_cube(file, header, values);
  } else if (type == FileType::xsf) {
    write_xsf(file, header, values);
  } else if (type == FileType::vasp) {
    write_locpot(file, header, values);
  } else {
    write_siesta_binary(file, header.cell, header.mesh, values);
  }
  file.commit();
}

template void write_potential(const fs::path&, const Grid&, std::span<const float>, AxisOrder);
template void write_potential(const fs::path&, const Grid&, std::span<const double>, AxisOrder);

}  // namespace crosskern::formats
