#include "formats/grid.hpp"

#include <fmt/ranges.h>

#include "formats/npy.hpp"
#include "formats/siesta.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::array potential_suffixes{".VH"sv, ".VT"sv, ".VNA"sv};
constexpr std::array density_suffixes{".RHO"sv, ".DRHO"sv, ".TOCH"sv};

bool has_suffix(const fs::path& path, std::span<const std::string_view> suffixes) {
  const auto suffix = upper_case(path.extension().string());
  return std::find(suffixes.begin(), suffixes.end(), suffix) != suffixes.end();
}

bool names_siesta_grid(const fs::path& path) {
  return has_suffix(path, potential_suffixes) || has_suffix(path, density_suffixes);
}

/// What the file is, if that is known and is no SIESTA grid; otherwise empty.
std::string_view other_format(const InputFile& file) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> signatures{{
      {"CDF", "a netCDF file"},
      {"\x89HDF", "a netCDF-4 or HDF5 file"},
      {"\x93NUMPY", "a .npy file, with no cell"},
      {"\x1F\x8B", "compressed by gzip"},
      {"BZh", "compressed by bzip2"},
      {"\xFD\x37zXZ", "compressed by xz"},
      {"\xFF\xFE", "UTF-16 text"},
      {"\xFE\xFF", "UTF-16 text"},
  }};
  for (const auto& [signature, format] : signatures) {
    if (file.bytes().starts_with(signature)) return format;
  }
  const auto& path = file.path();
  if (names_siesta_grid(path)) return {};
  if (has_suffix(path, std::array{".CUBE"sv, ".CUB"sv})) return "a Gaussian cube file";
  if (has_suffix(path, std::array{".XSF"sv})) return "an XSF file";
  if (upper_case(path.filename().string()).find("CHG") != std::string::npos) return "a VASP file";
  return {};
}

enum class OutputFormat { npy, siesta };

OutputFormat output_format(const fs::path& path) {
  if (has_suffix(path, std::array{".NPY"sv})) return OutputFormat::npy;
  if (names_siesta_grid(path)) return OutputFormat::siesta;
  refuse(path, "its suffix names no output format; use .npy, or for a SIESTA grid {}",
         fmt::join(potential_suffixes, ", "));
}

}  // namespace

Grid read_grid(const fs::path& path, GridPart part) {
  const InputFile file{path};
  if (is_siesta_binary(file.bytes())) return read_siesta_binary(file, part);
  if (const auto format = other_format(file); !format.empty()) {
    refuse(path, "is {}; crosskern reads SIESTA's grids (.RHO, .DRHO), binary or plain text",
           format);
  }
  return read_siesta_text(file, part);
}

bool names_a_potential(const fs::path& path) { return has_suffix(path, potential_suffixes); }

void check_grid_output(const fs::path& output, const fs::path& input) {
  output_format(output);
  check_output(output, {input});
}

template <class Real>
void write_grid(const fs::path& path, const Matrix3& cell, const Mesh& mesh,
                std::span<const Real> values) {
  const auto format = output_format(path);
  OutputFile file{path};
  if (format == OutputFormat::npy) {
    write_npy(file, {mesh[2], mesh[1], mesh[0]}, values);
  } else {
    write_siesta_binary(file, cell, mesh, values);
  }
  file.commit();
}

template void write_grid(const fs::path&, const Matrix3&, const Mesh&, std::span<const float>);
template void write_grid(const fs::path&, const Matrix3&, const Mesh&, std::span<const double>);

}  // namespace crosskern::formats
