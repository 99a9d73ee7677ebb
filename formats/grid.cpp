#include "formats/grid.hpp"

#include "formats/end_planes.hpp"
#include "formats/file_type.hpp"
#include "formats/geometry.hpp"
#include "formats/input_file.hpp"
#include "formats/value_sums.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

/// Cube and XSF fix neither the unit nor, in practice, whether the end planes repeat.
bool leaves_conventions_open(FileType type) {
  return type == FileType::cube || type == FileType::xsf;
}

/// Refuses options that cannot apply, and gives the chosen grids in rising order.
std::vector<std::size_t> checked_grids(const fs::path& path, FileType type,
                                       const ReadOptions& options) {
  if (type == FileType::npy && !options.cell) {
    refuse(path, "is a .npy file, which has no cell; give one by --cell");
  }
  if (type != FileType::npy && options.cell) refuse(path, "has its own cell; --cell is for .npy");
  if (type != FileType::npy && options.axis_order) {
    refuse(path, "has its own order of axes; --axis-order is for .npy");
  }
  if (options.end_planes && !leaves_conventions_open(type)) {
    refuse(path, "has no repeated planes; --end-planes is for cube and XSF files");
  }
  auto grids = options.grids;
  if (!grids.empty() && !leaves_conventions_open(type) && type != FileType::vasp) {
    refuse(path, "holds one density; --grid is for cube, VASP and XSF files");
  }
  std::ranges::sort(grids);
  if (!grids.empty() && (grids.front() == 0 || std::ranges::adjacent_find(grids) != grids.end())) {
    refuse(path, "--grid counts from 1, and takes each number only once");
  }
  return grids;
}

/// Settles the quantity by the heading or else by the name, and warns if it is no density.
void name_quantity(StoredGrid& stored, const fs::path& name, FileType type) {
  const bool by_name = stored.quantity == Quantity::unnamed;
  if (by_name) stored.quantity = quantity_by_name(name, type);
  const auto warning = quantity_warning(stored.quantity, by_name ? "its name" : "its heading");
  if (warning && stored.grid.warnings.empty()) stored.grid.warnings.push_back(*warning);
}

void divide_by_volume(Grid& grid) {
  // The mean of a density's stored values is its charge, so they do not all stay below 1.
  const bool stays_below_one = std::ranges::all_of(grid.values, [](double v) { return v <= 1; });
  if (grid.warnings.empty() && stays_below_one) {
    const auto sums = sums_of(grid.values);
    if (sums.has_elf_range() && sums.least < sums.most)
      grid.warnings.emplace_back(elf_range_warning);
  }
  scale_values(grid, 1 / volume(grid.cell));
}

}  // namespace

Grid read_grid(const fs::path& path, GridPart part, const ReadOptions& options) {
  InputStream input{path, options.progress};
  const auto name = unpacked_name(path);
  auto type = type_by_content(input);
  // A damaged file gets the messages of the reader that its name implies.
  if (type == FileType::unknown) type = type_by_name(name);
  auto stored = read_stored(type, input, part, checked_grids(path, type, options),
                            options.axis_order.value_or(AxisOrder::zyx));
  if (part == GridPart::all) input.finish();
  name_quantity(stored, name, type);

  auto& grid = stored.grid;
  if (options.cell) grid.cell = *options.cell;
  if (options.density_unit.value_or(DensityUnit::bohr) != DensityUnit::bohr &&
      !leaves_conventions_open(type)) {
    grid.warnings.emplace_back("--density-unit is for cube and XSF files; ignoring it");
  }
  if (part == GridPart::header) {
    if (type == FileType::xsf && options.end_planes != EndPlanes::keep) {
      drop_end_planes(grid);
      grid.cell = stored.closed_cell;
    }
    return std::move(grid);
  }

  if (type == FileType::vasp && stored.quantity != Quantity::potential) divide_by_volume(grid);
  stored.conventions.may_be_per_cell |= conventions_of(name.string()).may_be_per_cell;
  auto density = leaves_conventions_open(type) ? as_density(path, std::move(stored), options)
                                               : std::move(grid);
  if (!std::ranges::all_of(density.values, [](double value) { return std::isfinite(value); })) {
    refuse(path, "its density is not finite, once spins are added or the volume is divided out");
  }
  return density;
}

}  // namespace crosskern::formats
