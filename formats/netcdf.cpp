#include "formats/netcdf.hpp"

#include "formats/input_file.hpp"

#ifdef CROSSKERN_NETCDF

#include <dlfcn.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <cmath>

#include "formats/mesh_limits.hpp"
#include "formats/siesta.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

constexpr const char* hdf5_advice =
    "; from another program, such as VASP, give a CHGCAR, a cube or a .npy file";

/// Loaded on first use: with all that it needs, the library would add 20 ms to every start.
void* library_function(const fs::path& path, const char* name) {
  static void* const library = dlopen(CROSSKERN_NETCDF, RTLD_NOW | RTLD_LOCAL);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    refuse(path, "is netCDF or HDF5, and {} cannot be loaded; install it (libnetcdf-dev)",
           CROSSKERN_NETCDF);
  }
  return function;
}

#define NETCDF(name) reinterpret_cast<decltype(&name)>(library_function(path_, #name))

/// Walks a classic file's header, whose counts the library trusts: a false one costs it seconds, or
/// crashes it.
class ClassicHeader {
 public:
  ClassicHeader(fs::path path, std::string_view bytes)
      : path_{std::move(path)}, rest_{bytes.substr(0, std::size_t{1} << 20U)} {}

  void check() {
    const char version = take(4).back();
    width_ = version == 5 ? 8 : 4;
    number(width_);                 // The records
    list([&] { number(width_); });  // The dimensions
    attributes();
    list([&] {
      take(number(width_), width_);  // A variable's dimensions
      attributes();
      take(4 + width_ + (version == 1 ? 4 : 8));  // Its type, size and offset
    });
  }

 private:
  /// Items are padded to a multiple of four bytes.
  std::string_view take(std::size_t count, std::size_t size = 1) {
    if (count > rest_.size() / 4 * 4 / size) {
      refuse(path_, "is truncated or damaged within its header, which may have up to 1 MiB");
    }
    const auto bytes = rest_.substr(0, (count * size + 3) / 4 * 4);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  std::size_t number(std::size_t width) {
    const char* const bytes = take(width).data();
    return width == 4 ? load<std::uint32_t>(bytes, std::endian::big)
                      : load<std::uint64_t>(bytes, std::endian::big);
  }

  template <class Item>
  void list(Item after_name) {
    number(4);  // Its tag
    for (auto left = number(width_); left > 0; --left) {
      take(number(width_));
      after_name();
    }
  }

  void attributes() {
    static constexpr std::array<std::size_t, 12> type_sizes{1, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    list([&] {
      const auto type = number(4);
      if (type >= type_sizes.size()) refuse(path_, "is damaged: its header has the type {}", type);
      take(number(width_), type_sizes.at(type));
    });
  }

  fs::path path_;
  std::string_view rest_;
  std::size_t width_ = 4;
};

struct Variable {
  int id = 0;
  std::vector<std::size_t> shape;
};

/// Opened in memory, where the library notices a truncated file and takes no name for a URL.
class Dataset {
 public:
  Dataset(fs::path path, std::string_view bytes)
      : path_{std::move(path)},
        size_{bytes.size()},
        is_hdf5_{!bytes.starts_with("CDF")},
        close_{NETCDF(nc_close)} {
    check(NETCDF(nc_open_mem)("grid", NC_NOWRITE, size_, const_cast<char*>(bytes.data()), &id_),
          "its header");
  }
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;
  ~Dataset() { close_(id_); }

  [[nodiscard]] Variable variable(const char* name, int rank) const {
    Variable found;
    int stored_rank = 0;
    if (NETCDF(nc_inq_varid)(id_, name, &found.id) != NC_NOERR ||
        NETCDF(nc_inq_varndims)(id_, found.id, &stored_rank) != NC_NOERR || stored_rank != rank) {
      refuse(path_, "is {}, but no SIESTA grid: it has no {}-D variable '{}'{}",
             is_hdf5_ ? "HDF5" : "netCDF", rank, name, is_hdf5_ ? hdf5_advice : "");
    }
    std::vector<int> dimensions(rank);
    check(NETCDF(nc_inq_vardimid)(id_, found.id, dimensions.data()), name);
    for (const int dimension : dimensions) {
      check(NETCDF(nc_inq_dimlen)(id_, dimension, &found.shape.emplace_back()), name);
    }
    return found;
  }

  /// Empty if there is no such text.
  [[nodiscard]] std::string attribute(const Variable& variable, const char* name) const {
    std::size_t length = 0;
    if (NETCDF(nc_inq_attlen)(id_, variable.id, name, &length) != NC_NOERR) return {};
    std::string text(length, '\0');
    if (NETCDF(nc_get_att_text)(id_, variable.id, name, text.data()) != NC_NOERR) return {};
    return text;
  }

  /// Whether the bytes reach the variable's last value.
  [[nodiscard]] bool holds(const Variable& variable) const {
    auto last = variable.shape;
    for (auto& index : last) --index;
    double value = 0;
    return NETCDF(nc_get_var1_double)(id_, variable.id, last.data(), &value) == NC_NOERR;
  }

  void read(const Variable& variable, const std::vector<std::size_t>& start,
            const std::vector<std::size_t>& count, double* values, std::string_view what) const {
    check(NETCDF(nc_get_vara_double)(id_, variable.id, start.data(), count.data(), values), what);
  }

 private:
  void check(int status, std::string_view what) const {
    if (status == NC_NOERR) return;
    if (is_hdf5_) {
      refuse(path_, "is HDF5, but truncated, damaged or not netCDF-4 within {} ({}){}", what,
             NETCDF(nc_strerror)(status), hdf5_advice);
    }
    // A read past the end gives a system error, whose text would mislead.
    if (status > 0) refuse(path_, "is truncated: it ends at byte {}, within {}", size_, what);
    refuse(path_, "is truncated or damaged within {}: {}", what, NETCDF(nc_strerror)(status));
  }

  fs::path path_;
  std::size_t size_;
  bool is_hdf5_;
  decltype(&nc_close) close_;
  int id_ = 0;
};

void add_planes(const fs::path& path, const Dataset& data, const Variable& field, Grid& grid) {
  const auto [n1, n2, n3] = grid.mesh;
  std::vector<double> plane(n1 * n2);
  for (std::size_t component = 0; component < field.shape[0]; ++component) {
    for (std::size_t k = 0; k < n3; ++k) {
      data.read(field, {component, k, 0, 0}, {1, 1, n2, n1}, plane.data(),
                fmt::format("plane {} of component {}", k, component + 1));
      for (std::size_t i = 0; i < plane.size(); ++i) {
        if (!std::isfinite(plane[i]) || plane[i] == NC_FILL_DOUBLE) {
          refuse(path, "point ({}, {}, {}) of component {} is not finite, or was never written",
                 i % n1, i / n1, k, component + 1);
        }
        if (component < charged_components) grid.values[k * plane.size() + i] += plane[i];
      }
    }
  }
}

/// Gives nothing if `bytes` are only the file's start, and stop short of what `part` needs.
std::optional<StoredGrid> read_dataset(const InputStream& input, std::string_view bytes, bool whole,
                                       GridPart part) {
  const auto& path = input.path();
  const bool is_classic = bytes.starts_with("CDF");
  if (is_classic) ClassicHeader{path, bytes}.check();
  const Dataset data{path, bytes};
  const auto cell = data.variable("cell", 2);
  const auto field = data.variable("gridfunc", 4);
  if (cell.shape != std::vector<std::size_t>{3, 3}) refuse(path, "its cell is not 3 x 3");
  SiestaNumbers numbers{};
  std::copy(field.shape.rbegin(), field.shape.rend(), numbers.begin() + 9);
  const auto sizes = checked_siesta_header(path, numbers);
  // The netCDF-4 container can compress, and stores nothing for values that were never written.
  input.require_room(product(field.shape) * 4 / (is_classic ? 1 : best_deflate_ratio),
                     sizes.content());
  Grid grid{.mesh = sizes.mesh};
  prepare_values(path, grid, GridPart::header);
  if (!whole && (!data.holds(cell) || (part == GridPart::all && !data.holds(field)))) return {};

  data.read(cell, {0, 0}, cell.shape, numbers.data(), "its cell");
  grid.cell = checked_siesta_header(path, numbers).cell;
  const auto description = data.attribute(field, "Description");
  const bool is_potential = data.attribute(field, "unit").starts_with("Ry") ||
                            description.find("Potential") != std::string::npos ||
                            description.find("Vna") != std::string::npos;
  if (prepare_values(path, grid, part)) add_planes(path, data, field, grid);
  return StoredGrid{std::move(grid), is_potential ? Quantity::potential : Quantity::density};
}

}  // namespace

StoredGrid read_netcdf(InputStream& input, GridPart part) {
  const auto mapped = input.compressed() ? nullptr : std::make_unique<InputFile>(input.path());
  // The library seeks, so what it reads must be in memory. It opens a classic file from its start
  // alone. A growing buffer briefly holds its content three times.
  for (std::size_t count = 1U << 20U;; count *= 2) {
    require_host_memory(input.path(), 3 * static_cast<double>(count));
    const auto bytes = mapped ? mapped->bytes() : input.peek(count);
    const bool whole = mapped || bytes.size() < count;
    if (!whole && !bytes.starts_with("CDF")) continue;
    if (auto grid = read_dataset(input, bytes, whole, part)) return std::move(*grid);
  }
}

}  // namespace crosskern::formats

#else

crosskern::formats::StoredGrid crosskern::formats::read_netcdf(InputStream& input, GridPart) {
  refuse(input.path(),
         "is netCDF or HDF5; to read SIESTA's, install libnetcdf-dev and build again");
}

#endif
