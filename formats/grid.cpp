#include "formats/grid.hpp"

#include "formats/cube.hpp"
#include "formats/geometry.hpp"
#include "formats/input_file.hpp"
#include "formats/netcdf.hpp"
#include "formats/npy.hpp"
#include "formats/npy_grid.hpp"
#include "formats/numbers.hpp"
#include "formats/quantity.hpp"
#include "formats/siesta.hpp"
#include "formats/units.hpp"
#include "formats/vasp.hpp"
#include "formats/xsf.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

enum class Format { unknown, siesta_binary, siesta_text, netcdf, npy, cube, xsf, chgcar, locpot };

bool is_one_of(std::string_view word, Names names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

bool has_suffix(const fs::path& path, Names suffixes) {
  return is_one_of(upper_case(path.extension().string()), suffixes);
}

bool names_siesta_potential(const fs::path& path) {
  return has_suffix(path, {".VH", ".VT", ".VNA"});
}

Format format_by_name(const fs::path& path) {
  if (names_siesta_potential(path) || has_suffix(path, {".RHO", ".DRHO", ".TOCH"})) {
    return Format::siesta_text;
  }
  if (has_suffix(path, {".CUBE", ".CUB"})) return Format::cube;
  if (has_suffix(path, {".XSF"})) return Format::xsf;
  if (has_suffix(path, {".NPY"})) return Format::npy;
  const auto name = upper_case(path.filename().string());
  if (name.find("LOCPOT") != std::string::npos) return Format::locpot;
  return name.find("CHG") != std::string::npos ? Format::chgcar : Format::unknown;
}

Format format_by_signature(const fs::path& path, std::string_view head) {
  if (is_siesta_binary(head)) return Format::siesta_binary;
  if (is_one_of(head.substr(0, 4), {"CDF\x01", "CDF\x02", "CDF\x05", "\x89HDF"})) {
    return Format::netcdf;
  }
  if (head.starts_with("\x93NUMPY")) return Format::npy;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> others{{
      {"\x1F\x8B", "compressed by gzip twice"},
      {"BZh", "compressed by bzip2"},
      {"\xFD\x37zXZ", "compressed by xz"},
      {"\x28\xB5\x2F\xFD", "compressed by zstd"},
      {"\xFF\xFE", "UTF-16 text"},
      {"\xFE\xFF", "UTF-16 text"},
  }};
  for (const auto& [signature, what] : others) {
    if (head.starts_with(signature)) {
      refuse(path, "is {}; crosskern reads plain or gzipped files, with text in ASCII or UTF-8",
             what);
    }
  }
  return Format::unknown;
}

Format format_by_text(std::string_view head) {
  std::vector<std::size_t> counts;  // Of the numbers that start each line
  bool xsf = false;
  for (auto rest = head; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    counts.push_back(leading_numbers(line).size());
    const auto all = words(line);
    xsf |= !all.empty() &&
           is_one_of(all[0], {"PRIMVEC", "PRIMCOORD", "ATOMS", "BEGIN_BLOCK_DATAGRID_3D"});
  }
  counts.resize(6);
  if (counts[2] >= 4 && counts[2] <= 5 && counts[3] == 4 && counts[4] == 4 && counts[5] == 4) {
    return Format::cube;
  }
  if ((counts[1] == 1 || counts[1] == 3) && counts[2] == 3 && counts[3] == 3 && counts[4] == 3) {
    return Format::chgcar;
  }
  return xsf ? Format::xsf : Format::siesta_text;
}

Grid read_as(Format format, InputStream& input, GridPart part) {
  switch (format) {
    case Format::siesta_binary:
      return read_siesta_binary(input, part);
    case Format::netcdf:
      return read_netcdf(input, part);
    case Format::npy:
      return read_npy_grid(input, part);
    case Format::cube:
      return read_cube(input, part);
    case Format::xsf:
      return read_xsf(input, part);
    case Format::chgcar:
    case Format::locpot:
      return read_vasp(input, part);
    default:
      return read_siesta_text(input, part);
  }
}

GridFormat family_of(Format format) {
  switch (format) {
    case Format::npy:
      return GridFormat::numpy;
    case Format::cube:
      return GridFormat::cube;
    case Format::xsf:
      return GridFormat::xsf;
    case Format::chgcar:
    case Format::locpot:
      return GridFormat::vasp;
    default:
      return GridFormat::siesta;
  }
}

void scale_values(Grid& grid, double factor) {
  for (auto& value : grid.values) value *= factor;
}

Format output_format(const fs::path& path) {
  const auto format = format_by_name(path);
  if (format != Format::unknown && format != Format::chgcar && !has_suffix(path, {".GZ"})) {
    return format;
  }
  refuse(
      path,
      "its name gives no output format; use .cube, .xsf, .npy, LOCPOT, or .VH for a SIESTA grid");
}

}  // namespace

Grid read_grid(const fs::path& path, GridPart part, const ReadOptions& options) {
  InputStream input{path, options.progress};
  constexpr std::size_t head_bytes = 65536;
  const auto head = input.peek(head_bytes).substr(0, head_bytes);
  const auto name = has_suffix(path, {".GZ"}) ? path.stem() : path;
  auto format = format_by_signature(path, head);
  if (format == Format::unknown) format = format_by_name(name);
  if (format == Format::unknown) format = format_by_text(head);
  if (format == Format::npy && !options.cell) {
    refuse(path, "is a .npy file, which has no cell; give one by --cell");
  }
  if (format != Format::npy && options.cell) refuse(path, "has its own cell; --cell is for .npy");

  auto grid = read_as(format, input, part);
  grid.format = family_of(format);
  if (part == GridPart::all) input.finish();
  if (options.cell) grid.cell = *options.cell;
  if (format == Format::chgcar) scale_values(grid, 1 / volume(grid.cell));
  if (!std::ranges::all_of(grid.values, [](double value) { return std::isfinite(value); })) {
    refuse(path, "its density is not finite, once spins are added or the volume is divided out");
  }
  const bool any_quantity = format == Format::cube || format == Format::xsf;
  if (any_quantity && grid.warnings.empty() && is_normalised_orbital(grid)) {
    grid.warnings.emplace_back(
        "it has both signs and a norm of 1, as an orbital has; solving it as a density");
  }
  if (options.per_cubic_angstrom && any_quantity) {
    scale_values(grid, std::pow(angstroms_per_bohr, 3));
  } else if (options.per_cubic_angstrom) {
    grid.warnings.emplace_back("--density-unit is for cube and XSF files; ignoring it");
  }
  if (format == Format::locpot || names_siesta_potential(name)) {
    grid.warnings.emplace_back("this names a potential; solving it as a density");
  } else if (upper_case(name.filename().string()).find("ELFCAR") != std::string::npos) {
    grid.warnings.emplace_back("this names a localisation function; solving it as a density");
  }
  return grid;
}

void check_grid_output(const fs::path& output, const fs::path& input) {
  output_format(output);
  check_output(output, {input});
}

std::string_view potential_unit(const fs::path& path) {
  return output_format(path) == Format::locpot ? "eV" : "Ry";
}

template <class Real>
void write_potential(const fs::path& path, const Grid& header, std::span<const Real> values) {
  const auto format = output_format(path);
  OutputFile file{path};
  if (format == Format::npy) {
    write_npy(file, {header.mesh[2], header.mesh[1], header.mesh[0]}, values);
  } else if (format == Format::cube) {
    write_cube(file, header, values);
  } else if (format == Format::xsf) {
    write_xsf(file, header, values);
  } else if (format == Format::locpot) {
    write_locpot(file, header, values);
  } else {
    write_siesta_binary(file, header.cell, header.mesh, values);
  }
  file.commit();
}

template void write_potential(const fs::path&, const Grid&, std::span<const float>);
template void write_potential(const fs::path&, const Grid&, std::span<const double>);

}  // namespace crosskern::formats
