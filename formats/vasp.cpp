#include "formats/vasp.hpp"

#include <fmt/ranges.h>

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

constexpr std::string_view potential_title = "Hartree potential in eV, from crosskern";

Vector3 stretched(const Vector3& a, const Vector3& scale) {
  return {a[0] * scale[0], a[1] * scale[1], a[2] * scale[2]};
}

/// Reads the cell, and returns what turns the file's x, y and z into Bohr.
Vector3 read_cell(TextReader& text, Matrix3& cell) {
  constexpr std::string_view what = "VASP's scale: one number, or three positive ones";
  const auto numbers = text.numbers(1, what);
  const bool each = numbers.size() >= 3;
  if (each ? std::min({numbers[0], numbers[1], numbers[2]}) <= 0 : numbers[0] == 0) {
    text.refuse_line(what);
  }
  for (auto& vector : cell) vector = text.vector("a cell vector");
  if (volume(cell) == 0) text.refuse_line("a vector that gives the cell a volume");

  const double all = numbers[0] < 0 ? std::cbrt(-numbers[0] / volume(cell)) : numbers[0];
  const auto scale =
      scaled(each ? Vector3{numbers[0], numbers[1], numbers[2]} : Vector3{all, all, all},
             bohrs_per_angstrom);
  for (auto& vector : cell) vector = stretched(vector, scale);
  return scale;
}

struct Species {
  int number = 0;
  std::size_t count = 0;
};

/// VASP 4 has no line of symbols, though its title often serves. Long lists wrap.
std::vector<Species> read_species(TextReader& text, const std::string& title) {
  std::string symbols;
  while (read_number(text.next_word()).length == 0) {
    symbols += text.line("the atom counts") + ' ';
    if (symbols.size() > 4096) text.refuse_line("the atom counts");
  }
  const auto labels = words(symbols.empty() ? title : symbols);
  std::vector<Species> species;
  do {
    for (const double count : text.numbers(1, "the atom counts")) {
      species.push_back({.count = text.count(count, 0, "an atom count")});
    }
  } while (!symbols.empty() && species.size() < labels.size() &&
           read_number(text.next_word()).length != 0);
  if (labels.size() != species.size()) return species;
  for (std::size_t i = 0; i < labels.size(); ++i) species[i].number = element_number(labels[i]);
  return species;
}

char read_initial(TextReader& text) {
  const auto word = upper_case(std::string{text.next_word()});
  text.line("Direct or Cartesian");
  if (word.find_first_of("SDCK") != 0) text.refuse_line("Direct or Cartesian");
  return word.front();
}

void read_atoms(TextReader& text, Grid& grid, const std::vector<Species>& species,
                const Vector3& scale) {
  char initial = read_initial(text);
  if (initial == 'S') initial = read_initial(text);
  const auto& [a, b, c] = grid.cell;
  for (const auto& [number, count] : species) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto given = text.vector("an atom's position");
      auto position = stretched(given, scale);
      if (initial == 'D') {
        for (std::size_t x = 0; x < 3; ++x) position[x] = dot(given, {a[x], b[x], c[x]});
      }
      grid.atoms.push_back({.number = number, .position = position});
    }
  }
}

/// Whether the text starts with a scale, a cell, the species and the kind of coordinates.
bool starts_with_structure(std::string_view text) {
  const auto scale = take_line(text);
  if (const auto count = leading_numbers(scale).size(); count != 1 && count != 3) return false;
  for (int axis = 0; axis < 3; ++axis) {
    if (leading_numbers(take_line(text)).size() != 3) return false;
  }
  for (bool counted = false; !text.empty();) {
    const auto line = take_line(text);
    const auto numbers = leading_numbers(line);
    if (numbers.empty() && counted) {
      const auto all = words(line);
      return !all.empty() && all[0].find_first_of("SDCKsdck") == 0;
    }
    if (!std::ranges::all_of(numbers, [](double count) { return count == std::trunc(count); })) {
      return false;
    }
    counted = !numbers.empty();
  }
  return false;
}

/// The test above, which first passes over the long lines of values by their length alone.
bool starts_next_step(std::string_view text) {
  constexpr std::size_t longest_scale_line = 80;
  return text.find('\n') <= longest_scale_line && starts_with_structure(text);
}

/// After the first grid come PAW blocks, or a few numbers an atom and the mesh again, or the next
/// ionic step. Any other numbers mean that the mesh was wrong.
void check_sequel(TextReader& text, InputStream& input, const Grid& grid) {
  const Vector3 mesh{static_cast<double>(grid.mesh[0]), static_cast<double>(grid.mesh[1]),
                     static_cast<double>(grid.mesh[2])};
  Vector3 last{};
  for (std::size_t seen = 0; last != mesh; ++seen) {
    if (seen > 3 * grid.atoms.size() + 3) text.refuse_surplus();
    text.next_word();
    if (starts_with_structure(input.peek(TextReader::look_ahead_bytes))) return;
    const auto number = text.number();
    if (!number) return;
    last = {last[1], last[2], *number};
  }
}

/// Reads from the scale to the end of the first grid.
Grid read_step(const std::filesystem::path& path, TextReader& text, const std::string& title,
               GridPart part) {
  Grid grid;
  const auto scale = read_cell(text, grid.cell);
  const auto species = read_species(text, title);
  std::size_t atoms = 0;
  for (const auto& each : species) atoms += each.count;
  require_atom_count(path, atoms);
  read_atoms(text, grid, species, scale);
  text.next_word();
  const auto sizes = text.vector("the mesh");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    grid.mesh[axis] = text.count(sizes[axis], 1, "a mesh size");
  }

  text.expect_values(product(grid.mesh), describe_mesh(grid.mesh));
  if (!prepare_values(path, grid, part)) return grid;
  text.read_values(grid.values);
  text.end_values();
  return grid;
}

}  // namespace

bool is_vasp(std::string_view text) {
  take_line(text);
  return starts_with_structure(text);
}

StoredGrid read_vasp(InputStream& input, GridPart part, const std::vector<std::size_t>& grids) {
  TextReader text{input};
  const auto title = text.line("a title");
  // Any other title is the user's name for the system.
  const auto quantity = title == potential_title ? Quantity::potential : Quantity::unnamed;
  return read_ionic_step(
      input.path(), part, grids,
      [&](std::size_t) {
        StoredGrid stored{read_step(input.path(), text, title, part), quantity};
        if (part == GridPart::all) check_sequel(text, input, stored.grid);
        return stored;
      },
      [&] { return text.skip_lines_until(starts_next_step); });
}

template <class Real>
void write_locpot(OutputFile& file, const Grid& header, std::span<const Real> potential) {
  auto text = fmt::format("{}\n   1.0\n", potential_title);
  for (const auto& vector : header.cell)
    text += in_columns(scaled(vector, angstroms_per_bohr)) + '\n';

  // An element may come up again, so that the atoms keep their order.
  const auto atoms = atoms_or_dummy(header);
  std::vector<Species> species;
  for (const auto& atom : atoms) {
    if (species.empty() || species.back().number != atom.number) species.push_back({atom.number});
    ++species.back().count;
  }
  for (const auto& each : species) text += fmt::format(" {:>5}", element_symbols.at(each.number));
  text += '\n';
  for (const auto& each : species) text += fmt::format(" {:5}", each.count);
  text += "\nDirect\n";
  for (const auto& atom : atoms) {
    Vector3 fractions{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto normal = scaled(face(header.cell, axis), 1 / determinant(header.cell));
      fractions[axis] = dot(atom.position, normal) - dot(header.origin, normal);
    }
    text += in_columns(fractions) + '\n';
  }
  file.write(text + fmt::format("\n {:4}\n", fmt::join(header.mesh, " ")));

  ValueLines<Real> lines{file, 5};
  for (const double value : potential) lines.add(value * electronvolts_per_rydberg);
  lines.end_line();
}

template void write_locpot(OutputFile&, const Grid&, std::span<const float>);
template void write_locpot(OutputFile&, const Grid&, std::span<const double>);

}  // namespace crosskern::formats
