#include "formats/stored_grid.hpp"

#include "formats/charge.hpp"
#include "formats/end_planes.hpp"
#include "formats/geometry.hpp"
#include "formats/input_file.hpp"
#include "formats/units.hpp"
#include "formats/value_sums.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

/// Gaps between end planes and first planes, relative to the largest value. Six digits explain the
/// first. Up to the second, which few digits or an interpolation explain, the charge decides.
constexpr double equal_planes = 1e-5;
constexpr double similar_planes = 1e-3;

/// One way to take the planes.
struct Layout {
  EndPlanes end_planes = EndPlanes::keep;
  double mean = 0;    ///< The mean of the values that are kept
  double volume = 0;  ///< Bohr^3

  /// What turns a stored value into electrons/Bohr^3.
  [[nodiscard]] double factor(DensityUnit unit) const {
    if (unit == DensityUnit::cell) return 1 / volume;
    return unit == DensityUnit::angstrom ? std::pow(angstroms_per_bohr, 3) : 1;
  }

  [[nodiscard]] double charge(DensityUnit unit) const { return mean * volume * factor(unit); }
};

struct Reading {
  Layout layout;
  DensityUnit unit = DensityUnit::bohr;

  [[nodiscard]] double charge() const { return layout.charge(unit); }
};

/// Whether end planes that are similar to the first are taken for copies, if the charge is silent.
bool seems_closed(const StoredGrid& stored, const EndPlaneSums& ends, double largest) {
  if (stored.conventions.end_planes) return stored.conventions.end_planes == EndPlanes::drop;
  if (stored.grid.format != GridFormat::xsf || ends.gap > equal_planes * largest) return false;
  // In one and the same cell, the choice sets the step. Planes in vacuum all look equal beside the
  // largest value, so there they are also held to their own size.
  return stored.closed_cell != stored.grid.cell || ends.gap <= 0.01 * ends.largest + 1e-7 * largest;
}

/// The layouts that the file allows, the likeliest first.
std::vector<Layout> layouts_of(const fs::path& path, const StoredGrid& stored,
                               const ValueSums& sums, std::optional<EndPlanes> stated) {
  const auto& [n1, n2, n3] = stored.grid.mesh;
  const Layout open{EndPlanes::keep, sums.total / product(stored.grid.mesh),
                    volume(stored.grid.cell)};
  if (std::min({n1, n2, n3}) < 2) {
    if (stated == EndPlanes::drop) refuse(path, "has an axis of one plane, and so none to drop");
    return {open};
  }
  const auto ends = end_plane_sums(stored.grid);
  const Layout closed{EndPlanes::drop,
                      (sums.total - ends.total) / product(Mesh{n1 - 1, n2 - 1, n3 - 1}),
                      volume(stored.closed_cell)};
  if (stated) return {stated == EndPlanes::drop ? closed : open};

  const auto& known = stored.conventions;
  const bool follows_the_format = stored.grid.format == GridFormat::cube &&
                                  known.unit == DensityUnit::bohr &&
                                  known.end_planes == EndPlanes::keep;
  const double largest = sums.largest_magnitude();
  if (follows_the_format || ends.gap > similar_planes * largest) return {open};
  if (seems_closed(stored, ends, largest)) return {closed, open};
  return {open, closed};
}

/// The units that the file may have, the likeliest first. sisl and pymatgen pass on the values of a
/// cube that they have read, so their own unit is not certain.
std::vector<DensityUnit> units_of(const Conventions& known, std::optional<DensityUnit> stated) {
  if (stated) return {*stated};
  if (known.unit == DensityUnit::bohr) return {DensityUnit::bohr};
  if (known.unit == DensityUnit::angstrom) return {DensityUnit::angstrom, DensityUnit::bohr};
  if (known.unit == DensityUnit::cell) {
    return {DensityUnit::cell, DensityUnit::bohr, DensityUnit::angstrom};
  }
  return {DensityUnit::bohr, DensityUnit::angstrom, DensityUnit::cell};
}

/// The first layout with a whole charge. A later one must also change the charge clearly, or the
/// thin tails of a symmetric molecule would decide.
std::optional<Reading> whole_reading(const std::vector<Layout>& layouts, DensityUnit unit) {
  const double first = layouts.front().charge(unit);
  for (const auto& layout : layouts) {
    const double charge = layout.charge(unit);
    const bool is_clear = std::abs(charge - first) > 10 * charge_tolerance(charge);
    const bool turns_neutral = is_clear && std::abs(charge) < 1e-3 * std::abs(first);
    if (!is_whole(charge) && !turns_neutral) continue;
    return Reading{is_clear ? layout : layouts.front(), unit};
  }
  return std::nullopt;
}

std::string_view name_of(DensityUnit unit) {
  if (unit == DensityUnit::cell) return "electrons per cell";
  return unit == DensityUnit::angstrom ? "electrons/Angstrom^3" : "electrons/Bohr^3";
}

std::string both_charges(const Reading& one, const Reading& other) {
  return fmt::format("its charge is {:.6g} if it holds {}, and {:.6g} if {}", one.charge(),
                     name_of(one.unit), other.charge(), name_of(other.unit));
}

[[noreturn]] void refuse_unit(const fs::path& path, const Reading& one, const Reading& other) {
  refuse(path, "leaves its unit in doubt: {}; say which with --density-unit",
         both_charges(one, other));
}

/// The reading that the charge speaks for, if any does.
std::optional<Reading> reading_by_charge(const fs::path& path, const StoredGrid& stored,
                                         const std::vector<Layout>& layouts,
                                         const std::vector<DensityUnit>& units) {
  const auto& known = stored.conventions;
  const NeutralAtoms atoms{stored.grid.atoms};
  const Reading usual{layouts.front(), units.front()};
  const bool expects_other_units = known.unit || known.uses_both_units;
  const auto usual_whole = whole_reading(layouts, usual.unit);
  // The atoms may be placeholders, or those of a smaller cell, so alone they rule nothing out.
  if (usual_whole && !atoms.cannot_hold(usual_whole->charge())) return usual_whole;
  const auto is_likely = [&](const Reading& other) {
    const bool is_just_theirs =
        atoms.cannot_hold(usual.charge()) && atoms.have(other.charge(), 0.01);
    if (other.unit == DensityUnit::cell) return known.may_be_per_cell || is_just_theirs;
    if (!usual_whole || known.uses_both_units || known.may_be_per_cell) return true;
    const auto off_whole = [](const Reading& reading) {
      return std::abs(1 - std::round(reading.charge()) / reading.charge());
    };
    return is_just_theirs && off_whole(other) < off_whole(*usual_whole);
  };
  if (!expects_other_units && atoms.have(usual.charge(), 0.01)) return usual;

  for (const auto unit : std::span{units}.subspan(1)) {
    const auto other = whole_reading(layouts, unit);
    if (!other || atoms.cannot_hold(other->charge()) || !is_likely(*other)) continue;
    if (!expects_other_units && !atoms.cannot_hold(usual.charge())) {
      refuse_unit(path, usual, *other);
    }
    return other;
  }
  if (usual_whole || !expects_other_units) return usual_whole;

  // No mesh gives an all-electron density a whole charge, but a fair one comes near the atoms'.
  for (const auto unit : units) {
    if (atoms.have(usual.layout.charge(unit), 0.05)) return Reading{usual.layout, unit};
  }
  // Here the heading's unit leaves too few electrons: a part of the density, or a cube passed on.
  const Reading passed_on{usual.layout, DensityUnit::bohr};
  if (units.size() > 1 && !atoms.could_have(usual.charge()) &&
      atoms.could_have(passed_on.charge())) {
    refuse_unit(path, usual, passed_on);
  }
  return std::nullopt;
}

/// Speaks up where the charge has decided nothing, and Angstrom is a likely unit all the same.
void doubt_unit(const fs::path& path, StoredGrid& stored, const Reading& usual) {
  const NeutralAtoms atoms{stored.grid.atoms};
  const Reading other{usual.layout, DensityUnit::angstrom};
  const bool only_other_fits =
      atoms.cannot_hold(usual.charge()) && !atoms.cannot_hold(other.charge());
  const bool uses_both = stored.conventions.uses_both_units;
  if (only_other_fits && uses_both) refuse_unit(path, usual, other);
  if (only_other_fits || uses_both) {
    stored.grid.warnings.push_back(
        fmt::format("its unit is in doubt: {}; taking the first, unless --density-unit is given",
                    both_charges(usual, other)));
  }
}

/// Warns if the values are an orbital's, and returns whether so.
bool warn_of_orbital(Grid& grid, const ValueSums& sums, const Reading& usual) {
  const double voxel = volume(grid.cell) / product(grid.mesh);
  if (!sums.is_normalised_orbital(voxel * usual.layout.factor(usual.unit))) return false;
  grid.warnings.emplace_back(
      "it has both signs and a norm of 1, as an orbital has; solving it as a density");
  return true;
}

void take_reading(StoredGrid& stored, const Reading& reading, const ReadOptions& options) {
  auto& grid = stored.grid;
  const bool drops = reading.layout.end_planes == EndPlanes::drop;
  if (drops) {
    drop_end_planes(grid);
    grid.cell = stored.closed_cell;
  }
  if (!options.end_planes && drops != (grid.format == GridFormat::xsf)) {
    grid.notes.emplace_back(drops
                                ? "dropped the last plane of each axis, which repeats the first"
                                : "kept the end planes, since they do not repeat the first planes");
  }
  if (reading.unit != DensityUnit::bohr) scale_values(grid, reading.layout.factor(reading.unit));
  const auto known = stored.conventions.unit;
  const bool is_plain = reading.unit == DensityUnit::bohr && (!known || known == reading.unit);
  if (!options.density_unit && !is_plain) {
    grid.notes.push_back(fmt::format("read its values as {}, going by its {}; see --density-unit",
                                     name_of(reading.unit),
                                     reading.unit == known ? "heading" : "charge"));
  }
}

}  // namespace

Grid as_density(const fs::path& path, StoredGrid stored, const ReadOptions& options) {
  auto& grid = stored.grid;
  const auto sums = sums_of(grid.values);
  const auto layouts = layouts_of(path, stored, sums, options.end_planes);
  const auto units = units_of(stored.conventions, options.density_unit);
  Reading reading{layouts.front(), units.front()};

  const bool counts_electrons = stored.quantity == Quantity::spin_density ||
                                (grid.warnings.empty() && !warn_of_orbital(grid, sums, reading));
  if (counts_electrons) {
    if (const auto found = reading_by_charge(path, stored, layouts, units)) {
      reading = *found;
    } else if (stored.quantity == Quantity::unnamed && sums.has_elf_range() &&
               NeutralAtoms{grid.atoms}.cannot_hold(reading.charge())) {
      grid.warnings.emplace_back(elf_range_warning);
    } else if (!options.density_unit && !stored.conventions.unit) {
      doubt_unit(path, stored, reading);
    }
  }
  take_reading(stored, reading, options);
  return std::move(grid);
}

}  // namespace crosskern::formats
