#include "formats/file_type.hpp"

#include "formats/cube.hpp"
#include "formats/input_file.hpp"
#include "formats/netcdf.hpp"
#include "formats/npy_grid.hpp"
#include "formats/numbers.hpp"
#include "formats/siesta.hpp"
#include "formats/vasp.hpp"
#include "formats/xsf.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Names names) {
  return std::ranges::find(names, word) != names.end();
}

bool has_suffix(const fs::path& name, Names suffixes) {
  return is_one_of(upper_case(name.extension().string()), suffixes);
}

bool has_word(const fs::path& name, std::string_view word) {
  return upper_case(name.filename().string()).find(word) != std::string::npos;
}

bool names_siesta_potential(const fs::path& name) {
  return has_suffix(name, {".VH", ".VT", ".VNA"});
}

bool names_siesta_density(const fs::path& name) {
  return has_suffix(name, {".RHO", ".DRHO", ".TOCH"});
}

void refuse_other_containers(const fs::path& path, std::string_view head) {
  struct Container {
    std::size_t offset;
    std::string_view signature;
    std::string_view what;
  };
  using namespace std::string_view_literals;
  constexpr std::string_view utf_16 = "UTF-16 text; save it as ASCII or UTF-8";
  constexpr std::array<Container, 9> containers{{
      {0, "PK\x03\x04",
       "a zip archive, such as NumPy's .npz; unpack the grid, or save it with numpy.save"},
      {257, "ustar\0"sv, "a tar archive; unpack the grid"},
      {257, "ustar  \0"sv, "a tar archive; unpack the grid"},
      {0, "7z\xBC\xAF", "a 7-Zip archive; unpack the grid"},
      {0, "\x04\x22\x4D\x18", "compressed by lz4; unpack it, or use gzip, bzip2, xz or zstd"},
      {0, "\x1F\x9D", "packed by compress (.Z); unpack it, or use gzip, bzip2, xz or zstd"},
      {0, "\x5D\0\0"sv, "compressed by lzma; unpack it, or use gzip, bzip2, xz or zstd"},
      {0, "\xFF\xFE", utf_16},
      {0, "\xFE\xFF", utf_16},
  }};
  for (const auto& [offset, signature, what] : containers) {
    if (head.substr(std::min(offset, head.size())).starts_with(signature)) {
      refuse(path, "is {}", what);
    }
  }
  if (is_compressed(head)) refuse(path, "is compressed twice; unpack it once");
}

bool is_xsf(std::string_view text) {
  while (!text.empty()) {
    const auto all = words(take_line(text));
    if (all.empty() || all.size() > 2) continue;
    const auto word = upper_case(std::string{all[0]});
    if (is_one_of(word, {"PRIMVEC", "PRIMCOORD", "BEGIN_BLOCK_DATAGRID_3D"})) return true;
    if (word != "ATOMS") continue;
    // A file of another format may have this word as its title.
    auto rest = text;
    const auto atom = words(take_line(rest));
    if (atom.size() >= 4 && read_number(atom[1]).length != 0) return true;
  }
  return false;
}

bool is_siesta_text(std::string_view text) {
  return std::ranges::all_of(std::array{3U, 3U, 3U, 4U}, [&](std::size_t count) {
    return leading_numbers(take_line(text)).size() == count;
  });
}

StoredGrid in_format(GridFormat format, StoredGrid stored) {
  stored.grid.format = format;
  return stored;
}

}  // namespace

fs::path unpacked_name(const fs::path& path) {
  return has_suffix(path, {".GZ", ".BZ2", ".XZ", ".ZST"}) ? path.stem() : path.filename();
}

FileType type_by_name(const fs::path& name) {
  if (names_siesta_potential(name) || names_siesta_density(name)) return FileType::siesta_text;
  if (has_suffix(name, {".CUBE", ".CUB"})) return FileType::cube;
  if (has_suffix(name, {".XSF"})) return FileType::xsf;
  if (has_suffix(name, {".NPY"})) return FileType::npy;
  const bool is_vasp =
      has_word(name, "LOCPOT") || has_word(name, "CHG") || has_word(name, "ELFCAR");
  return is_vasp ? FileType::vasp : FileType::unknown;
}

FileType type_by_content(InputStream& input) {
  constexpr std::size_t head_bytes = 65536;
  auto head = input.peek(head_bytes).substr(0, head_bytes);
  if (is_siesta_binary(head)) return FileType::siesta_binary;
  if (is_one_of(head.substr(0, 4), {"CDF\x01", "CDF\x02", "CDF\x05", "\x89HDF"})) {
    return FileType::netcdf;
  }
  if (head.starts_with("\x93NUMPY")) return FileType::npy;
  refuse_other_containers(input.path(), head);
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  if (is_xsf(head)) return FileType::xsf;  // First, since its atoms look like a cube's axes
  if (is_cube(head)) return FileType::cube;
  if (is_vasp(head)) return FileType::vasp;
  return is_siesta_text(head) ? FileType::siesta_text : FileType::unknown;
}

Quantity quantity_by_name(const fs::path& name, FileType type) {
  if (type == FileType::vasp) {
    if (has_word(name, "LOCPOT")) return Quantity::potential;
    // The rest of such a name is the user's, and "CHGCAR_magnetization" may well hold the total.
    return has_word(name, "ELFCAR") ? Quantity::localisation : Quantity::unnamed;
  }
  const bool is_siesta = type == FileType::siesta_binary || type == FileType::siesta_text;
  if (is_siesta && names_siesta_potential(name)) return Quantity::potential;
  if (is_siesta && names_siesta_density(name)) return Quantity::density;
  return quantity_in_title(name.string());
}

StoredGrid read_stored(FileType type, InputStream& input, GridPart part,
                       const std::vector<std::size_t>& grids, AxisOrder npy_order) {
  switch (type) {
    case FileType::siesta_binary:
      return {read_siesta_binary(input, part)};
    case FileType::netcdf:
      return read_netcdf(input, part);
    case FileType::npy:
      return in_format(GridFormat::numpy, {read_npy_grid(input, part, npy_order)});
    case FileType::cube:
      return in_format(GridFormat::cube, read_cube(input, part, grids));
    case FileType::xsf:
      return in_format(GridFormat::xsf, read_xsf(input, part, grids));
    case FileType::vasp:
      return in_format(GridFormat::vasp, read_vasp(input, part, grids));
    default:
      return {read_siesta_text(input, part)};
  }
}

}  // namespace crosskern::formats
