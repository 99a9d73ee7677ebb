#pragma once
// What the free text of a grid file says about its values.

#include <optional>
#include <string>
#include <string_view>

#include "formats/grid.hpp"

namespace crosskern::formats {

enum class Quantity { unnamed, density, spin_density, potential, orbital, localisation, derived };

/// The quantity in a program's own description, such as "Potential from the SCF density".
Quantity quantity_in_description(std::string_view text);

/// The quantity in a user's title or file name, where "density" outweighs "potential".
Quantity quantity_in_title(std::string_view text);

/// The warning for a quantity that is no density, named by `source` ("its heading"). Empty for a
/// density.
std::optional<std::string> quantity_warning(Quantity quantity, std::string_view source);

/// In upper case, with one space round each run of letters and nothing else.
std::string spaced_words(std::string_view text);

/// What a file's writer is known to do. A field is empty where the heading does not tell.
struct Conventions {
  std::optional<DensityUnit> unit{};
  std::optional<EndPlanes> end_planes{};
  bool uses_both_units = false;  ///< Bohr or Angstrom, by version or by a setting
  bool may_be_per_cell = false;  ///< The values may come unscaled from VASP or CASTEP
};

Conventions conventions_of(const std::string& heading);

}  // namespace crosskern::formats
