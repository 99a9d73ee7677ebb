#pragma once
// The options that tell what a grid file leaves unsaid.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <limits>
#include <map>
#include <string>

#include "crosskern/error.hpp"
#include "formats/grid.hpp"
#include "formats/numbers.hpp"

namespace crosskern::cli {

inline Matrix3 parse_cell(std::string text) {
  std::replace(text.begin(), text.end(), ',', ' ');
  std::string_view rest = text;
  const auto numbers = formats::take_numbers(rest);
  if (!rest.empty() || (numbers.size() != 1 && numbers.size() != 3 && numbers.size() != 9)) {
    throw InputError{
        "--cell takes 1, 3 or 9 numbers: a cube's edge, a box's edges or three vectors"};
  }
  Matrix3 cell{};
  for (std::size_t i = 0; i < 3; ++i) {
    cell[i][i] = numbers[i % numbers.size()];
    if (numbers.size() == 9) std::copy_n(&numbers[3 * i], 3, cell[i].begin());
  }
  return cell;
}

/// Adds an option whose word sets `value`, which must outlive the parse.
template <class Value>
void add_named_option(CLI::App& command, const std::string& option, std::optional<Value>& value,
                      const std::map<std::string, Value>& named, const std::string& help) {
  command
      .add_option_function<std::string>(
          option, [&value, named](const std::string& word) { value = named.at(word); }, help)
      ->check(CLI::IsMember(named));
}

/// Adds --cell, --axis-order, --density-unit, --end-planes and --grid. `reading` must outlive the
/// parse.
inline void add_grid_options(CLI::App& command, formats::ReadOptions& reading) {
  using formats::DensityUnit;
  using formats::EndPlanes;
  command
      .add_option_function<std::string>(
          "--cell", [&reading](const std::string& text) { reading.cell = parse_cell(text); },
          "The cell of a .npy grid, in Bohr: a cube's edge A, a box's edges\n"
          "A,B,C, or the nine numbers of three vectors")
      ->type_name("NUMBERS");
  add_named_option(command, "--axis-order", reading.axis_order,
                   {{"zyx", AxisOrder::zyx}, {"xyz", AxisOrder::xyz}},
                   "The axes of .npy grids: zyx, the default, or xyz for PySCF and ASE");
  add_named_option(command, "--density-unit", reading.density_unit,
                   {{"bohr", DensityUnit::bohr},
                    {"angstrom", DensityUnit::angstrom},
                    {"cell", DensityUnit::cell}},
                   "Unit of a cube or XSF density: e/bohr^3, e/angstrom^3 or e/cell");
  add_named_option(command, "--end-planes", reading.end_planes,
                   {{"keep", EndPlanes::keep}, {"drop", EndPlanes::drop}},
                   "Keep or drop each axis's last plane in a cube or XSF file");
  command
      .add_option("--grid", reading.grids,
                  "The grid or ionic step to read, counted from 1; N,M adds two grids")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->type_name("N");
}

}  // namespace crosskern::cli
