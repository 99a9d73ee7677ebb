#include "formats/cube.hpp"

#include "formats/elements.hpp"
#include "formats/geometry.hpp"
#include "formats/grid_choice.hpp"
#include "formats/mesh_limits.hpp"
#include "formats/numbers.hpp"
#include "formats/text_reader.hpp"
#include "formats/text_writer.hpp"
#include "formats/units.hpp"

namespace crosskern::formats {
namespace {

/// The axes from the slowest in the file to the fastest.
using LoopOrder = std::array<std::size_t, 3>;
constexpr LoopOrder usual_order{0, 1, 2};

/// Gaussian, CP2K and Psi4 name the quantity on the second line, and PySCF on the first. Elsewhere
/// the first is the user's own title.
Quantity named_quantity(const std::string& title, const std::string& description) {
  const auto quantity = quantity_in_description(description);
  return quantity != Quantity::unnamed ? quantity : quantity_in_title(title);
}

/// Follows a heading such as "OUTER LOOP: Z, MIDDLE LOOP: Y, INNER LOOP: X".
LoopOrder loop_order(const std::string& heading, const Matrix3& cell) {
  const auto text = spaced_words(heading);
  const auto axis_of = [&](std::string_view loop) {
    std::size_t axis = 0;
    while (axis < 3 &&
           text.find(fmt::format(" {} LOOP {} ", loop, "XYZ"[axis])) == std::string::npos) {
      ++axis;
    }
    return axis;
  };
  const auto outer = axis_of("OUTER");
  const auto inner = axis_of("INNER");
  if (outer == 3 || inner == 3 || outer == inner) return usual_order;
  const LoopOrder order{outer, 3 - outer - inner, inner};
  // Some writers list the axes in that order too, so that the first one listed is still slowest.
  const auto points_along = [&](std::size_t line) {
    return std::pow(cell[line][order[line]], 2) > dot(cell[line], cell[line]) / 2;
  };
  return points_along(0) && points_along(2) ? usual_order : order;
}

/// The unit of length, where the writer states it otherwise than by the sign of the point counts.
std::optional<double> stated_length_unit(const TextReader& text, const std::string& heading) {
  // CP-PAW has written negative counts with lengths in Bohr.
  const auto all = spaced_words(heading);
  if (all.starts_with(" CP PAW CUBE FILE ")) return 1;
  const auto says = [&](std::string_view unit) {
    return all.find(fmt::format(" SISL VERSION UNIT {}", unit)) != std::string::npos;
  };
  if (says("ANG")) return bohrs_per_angstrom;
  if (says("") && !says("BOHR")) text.refuse_line("sisl's unit=Bohr or unit=Ang");
  return std::nullopt;
}

/// Reads the three axes, and returns the file's unit of length.
double read_axes(TextReader& text, Grid& grid, std::optional<double> stated_unit) {
  double unit = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto numbers = text.numbers(4, "a point count and a step");
    if (numbers[0] < 0) unit = bohrs_per_angstrom;
    grid.mesh[axis] = text.count(std::abs(numbers[0]), 1, "a point count");
    grid.cell[axis] = scaled({numbers[1], numbers[2], numbers[3]}, std::abs(numbers[0]));
  }
  unit = stated_unit.value_or(unit);
  for (auto& vector : grid.cell) vector = scaled(vector, unit);
  return unit;
}

Atom read_atom(TextReader& text, double unit) {
  const auto numbers = text.numbers(5, "an atom's number, charge and position");
  return {element_number(numbers[0]), numbers[1],
          scaled({numbers[2], numbers[3], numbers[4]}, unit)};
}

/// The number of orbitals. Molcas omits their list, so that a real number comes next.
std::size_t read_orbital_list(TextReader& text) {
  if (text.next_word().find_first_not_of("0123456789") != std::string_view::npos) return 1;
  const auto count = text.count(text.number("the orbital count"), 1, "the orbital count");
  for (std::size_t i = 0; i < count; ++i) text.number("an orbital's number");
  return count;
}

/// Which of the `count` values at each point to add, numbered from 1.
struct PointValues {
  std::size_t count = 1;
  std::vector<std::size_t> chosen{1};

  void read(TextReader& text, std::span<double> points) const {
    if (count == 1) return text.read_values(points);
    for (auto& point : points) {
      point = 0;
      for (std::size_t number = 1; number <= count; ++number) {
        double value = 0;
        text.read_values({&value, 1});
        if (is_chosen(chosen, number)) point += value;
      }
    }
  }
};

/// Several of the file's planes are turned at once, to fill cache lines.
void read_transposed(TextReader& text, Grid& grid, const LoopOrder& order,
                     const PointValues& point_values) {
  const Mesh strides{1, grid.mesh[0], grid.mesh[0] * grid.mesh[1]};
  const auto [outer, middle, inner] = order;
  const auto plane = grid.mesh[middle] * grid.mesh[inner];
  const auto batch = outer == 0 ? std::clamp<std::size_t>(grid.mesh[0] / 8, 1, 16) : 1;
  std::vector<double> planes(batch * plane);
  for (std::size_t first = 0; first < grid.mesh[outer]; first += batch) {
    const auto count = std::min(batch, grid.mesh[outer] - first);
    point_values.read(text, {planes.data(), count * plane});
    const double* stored = planes.data();
    for (std::size_t j = 0; j < grid.mesh[middle]; ++j) {
      for (std::size_t k = 0; k < grid.mesh[inner]; ++k, ++stored) {
        double* const row =
            &grid.values[first * strides[outer] + j * strides[middle] + k * strides[inner]];
        for (std::size_t i = 0; i < count; ++i) row[i] = stored[i * plane];
      }
    }
  }
}

struct CubeHeader {
  StoredGrid stored;
  LoopOrder order = usual_order;
  PointValues point_values;
};

CubeHeader read_cube_header(const std::filesystem::path& path, TextReader& text) {
  CubeHeader header;
  auto& [stored, order, point_values] = header;
  auto& grid = stored.grid;
  const auto title = text.line("a title");
  const auto description = text.line("a description");
  const auto heading = title + '\n' + description;
  const auto stated_unit = stated_length_unit(text, heading);
  stored.conventions = conventions_of(heading);

  const auto first = text.numbers(4, "a cube's atom count and origin");
  const bool orbitals = first[0] < 0;
  const auto atoms = text.count(std::abs(first[0]), 0, "the atom count");
  require_atom_count(path, atoms);
  if (first.size() > 4 && !orbitals) {
    point_values.count = text.count(first[4], 1, "the values per point");
  }
  const double unit = read_axes(text, grid, stated_unit);
  grid.origin = scaled({first[1], first[2], first[3]}, unit);
  while (grid.atoms.size() < atoms) grid.atoms.push_back(read_atom(text, unit));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    stored.closed_cell[axis] =
        scaled(grid.cell[axis], 1 - 1 / static_cast<double>(grid.mesh[axis]));
  }
  order = loop_order(heading, grid.cell);

  stored.quantity = orbitals ? Quantity::orbital : named_quantity(title, description);
  if (orbitals) {
    point_values.count = read_orbital_list(text);
    grid.warnings.emplace_back("its negative atom count marks an orbital; solving it as a density");
  }
  const bool has_spins =
      point_values.count == 2 && stored.quantity == Quantity::density && title.starts_with("DFTpy");
  if (has_spins) point_values.chosen = {1, 2};
  return header;
}

StoredGrid read_body(const std::filesystem::path& path, TextReader& text, CubeHeader header,
                     GridPart part) {
  auto& [stored, order, point_values] = header;
  auto& grid = stored.grid;
  text.expect_values(product(grid.mesh) * static_cast<double>(point_values.count),
                     describe_mesh(grid.mesh));
  if (prepare_values(path, grid, part)) {
    read_transposed(text, grid, order, point_values);
    text.end_values();
  }
  return std::move(stored);
}

/// Whether a further cube follows, as when CP2K appends one for each ionic step.
bool find_next_cube(TextReader& text) {
  bool found = false;
  text.skip_lines_until([&](std::string_view rest) {
    found = is_cube(rest);
    return found || !words(take_line(rest)).empty();
  });
  if (!found) text.require_end();
  return found;
}

}  // namespace

bool is_cube(std::string_view text) {
  if (leading_numbers(take_line(text)).size() > 3) return false;
  take_line(text);
  for (int line = 0; line < 4; ++line) {
    const auto numbers = leading_numbers(take_line(text));
    const bool fits = numbers.size() == 4 || (line == 0 && numbers.size() == 5);
    if (!fits || numbers[0] != std::trunc(numbers[0])) return false;
  }
  return true;
}

StoredGrid read_cube(InputStream& input, GridPart part, const std::vector<std::size_t>& grids) {
  const auto& path = input.path();
  TextReader text{input};
  auto header = read_cube_header(path, text);
  auto& [count, chosen] = header.point_values;
  if (count > 1) {
    require_grids(path, grids, count, "values at a point");
    if (!grids.empty()) {
      chosen = grids;
    } else {
      header.stored.grid.notes.push_back(
          chosen.size() == 2
              ? std::string{added_spins_note}
              : fmt::format("read the first of {} values at each point; see --grid", count));
    }
    auto stored = read_body(path, text, std::move(header), part);
    if (part == GridPart::all) text.require_end();
    return stored;
  }
  return read_ionic_step(
      path, part, grids,
      [&](std::size_t step) {
        return read_body(path, text, step == 1 ? header : read_cube_header(path, text), part);
      },
      [&] { return find_next_cube(text); });
}

template <class Real>
void write_cube(OutputFile& file, const Grid& header, std::span<const Real> potential) {
  file.write(fmt::format("crosskern\nHartree potential in Ry; lengths in Bohr\n{:5}{}\n",
                         header.atoms.size(), in_columns(header.origin)));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto step = scaled(header.cell[axis], 1 / static_cast<double>(header.mesh[axis]));
    file.write(fmt::format("{:5}{}\n", header.mesh[axis], in_columns(step)));
  }
  for (const auto& atom : header.atoms) {
    file.write(
        fmt::format("{:5} {:11.6f}{}\n", atom.number, atom.charge, in_columns(atom.position)));
  }
  const auto [n1, n2, n3] = header.mesh;
  ValueLines<Real> lines{file, 6};
  for (std::size_t i = 0; i < n1; ++i) {
    for (std::size_t j = 0; j < n2; ++j) {
      for (std::size_t k = 0; k < n3; ++k) lines.add(potential[i + n1 * (j + n2 * k)]);
      lines.end_line();
    }
  }
}

template void write_cube(OutputFile&, const Grid&, std::span<const float>);
template void write_cube(OutputFile&, const Grid&, std::span<const double>);

}  // namespace crosskern::formats
