#include "formats/xsf.hpp"

#include <fmt/ranges.h>

#include "formats/geometry.hpp"
#include "formats/grid_choice.hpp"
#include "formats/mesh_limits.hpp"
#include "formats/numbers.hpp"
#include "formats/text_writer.hpp"
#include "formats/units.hpp"
#include "formats/xsf_sections.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

/// The comments near the start, where a writer names itself.
std::string opening_comments(InputStream& input) {
  std::string comments;
  constexpr auto bytes = TextReader::look_ahead_bytes;
  for (auto text = input.peek(bytes).substr(0, bytes); !text.empty();) {
    const auto line = take_line(text);
    if (const auto at = line.find('#'); at != std::string_view::npos) comments += line.substr(at);
  }
  return comments;
}

/// Within what six digits leave of a length.
bool is_near(const Vector3& a, const Vector3& b) {
  const Vector3 gap{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return dot(gap, gap) <= 1e-8 * dot(a, a);
}

/// Each span times (n + more) / (n + fewer), where n is its point count.
Matrix3 rescaled_spans(const XsfGrid& grid, double more, double fewer) {
  Matrix3 cell{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto count = static_cast<double>(grid.counts[axis]);
    cell[axis] = scaled(grid.spans[axis], (count + more) / (count + fewer));
  }
  return cell;
}

/// The vectors may come in any order: FHI-aims and cube2xsf reverse them.
bool is_lattice(const Matrix3& cell, const std::optional<Matrix3>& lattice) {
  return lattice && std::ranges::all_of(cell, [&](const Vector3& a) {
           return std::ranges::any_of(*lattice, [&](const Vector3& b) { return is_near(a, b); });
         });
}

/// ASE writes n points for a cell, and a span of n + 1 steps. It gives a molecule no PRIMVEC, but
/// an origin one step along each axis.
bool has_ase_spans(const XsfGrid& grid, const std::optional<Matrix3>& lattice) {
  if (!grid.name.ends_with("grid#1")) return false;
  if (lattice) return is_lattice(rescaled_spans(grid, 0, 1), lattice);
  Vector3 steps{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t x = 0; x < 3; ++x) {
      steps[x] += grid.spans[axis][x] / static_cast<double>(grid.counts[axis] + 1);
    }
  }
  return is_near(steps, grid.origin);
}

StoredGrid header_of(const XsfGrid& source, const XsfSections& sections,
                     const std::string& comments) {
  StoredGrid stored{.grid = {.cell = rescaled_spans(source, 0, -1),
                             .mesh = source.counts,
                             .origin = source.origin,
                             .atoms = sections.atoms()},
                    .quantity = quantity_in_description(source.label()),
                    .conventions = conventions_of(comments + ' ' + source.label()),
                    .closed_cell = source.spans};
  // What Gaussian and its like do in a cube says nothing of a conversion to XSF.
  if (stored.conventions.unit == DensityUnit::bohr) stored.conventions.end_planes.reset();
  auto& cell = stored.grid.cell;
  if (is_lattice(source.spans, sections.lattice())) {
    cell = source.spans;
  } else if (has_ase_spans(source, sections.lattice())) {
    cell = stored.closed_cell = rescaled_spans(source, 0, 1);
    stored.conventions.end_planes = EndPlanes::keep;
  } else if (is_lattice(cell, sections.lattice())) {
    stored.conventions.end_planes = EndPlanes::keep;
  }
  return stored;
}

bool share_points(const XsfGrid& a, const XsfGrid& b) {
  return a.counts == b.counts && is_near(a.origin, b.origin) &&
         std::ranges::equal(a.spans, b.spans, is_near);
}

/// The label's letters and digits, in upper case.
std::string compact_label(const XsfGrid& grid) {
  auto label = upper_case(grid.label());
  std::erase_if(label, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return label;
}

std::string letters_without(std::string label, std::initializer_list<std::string_view> parts) {
  for (const auto part : parts) {
    for (auto at = label.find(part); at != std::string::npos; at = label.find(part, at)) {
      label.erase(at, part.size());
    }
  }
  std::erase_if(label, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return label;
}

/// Whether two labels name the two spins, and apart from numbering, differ in nothing else.
bool are_spins(const XsfGrid& a, const XsfGrid& b, bool from_dftpy) {
  if (!share_points(a, b)) return false;
  if (from_dftpy && a.name == "#0" && b.name == "#1") return true;
  const auto label_a = compact_label(a);
  const auto label_b = compact_label(b);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> spins{
      {{"SPIN1", "SPIN2"},
       {"SPIN0", "SPIN1"},
       {"UP", "DOWN"},
       {"UP", "DN"},
       {"UP", "DW"},
       {"ALPHA", "BETA"},
       {"MAJORITY", "MINORITY"}}};
  return std::ranges::any_of(spins, [&](const auto& pair) {
    const auto up = pair.first;
    const auto down = pair.second;
    const auto name_both = [&](const std::string& first, const std::string& second) {
      return first.find(up) != std::string::npos && second.find(down) != std::string::npos;
    };
    return (name_both(label_a, label_b) || name_both(label_b, label_a)) &&
           letters_without(label_a, {up, down}) == letters_without(label_b, {up, down});
  });
}

/// SIESTA's rho2xsf writes a non-collinear density's off-diagonal parts, which carry no charge.
bool is_off_diagonal(const XsfGrid& grid, std::size_t number) {
  return grid.name.ends_with(fmt::format(":spin_{}", number));
}

[[noreturn]] void refuse_several(const fs::path& path, XsfSections& sections,
                                 std::vector<std::string> labels) {
  constexpr std::size_t most_listed = 12;
  while (labels.size() <= most_listed) {
    const auto next = sections.next_grid();
    if (!next) break;
    labels.push_back(next->label());
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto tail = labels[i].size() - std::min<std::size_t>(labels[i].size(), 32);
    labels[i] =
        i == most_listed ? "..." : fmt::format("{} {}", i + 1, excerpt(labels[i].substr(tail)));
  }
  refuse(path,
         "holds several grids that are not named as a pair of spins ({}); choose one with --grid "
         "N, or add some with --grid N,M",
         fmt::join(labels, ", "));
}

/// Adds a second spin, and refuses any other grid.
void add_spin(const fs::path& path, XsfSections& sections, const XsfGrid& first,
              StoredGrid& stored) {
  const auto second = sections.next_grid();
  if (!second) return;
  std::vector labels{first.label(), second->label()};
  if (!are_spins(first, *second, stored.conventions.uses_both_units)) {
    refuse_several(path, sections, labels);
  }
  sections.add_values(*second, stored.grid.values);
  while (const auto next = sections.next_grid()) {
    labels.push_back(next->label());
    if (!is_off_diagonal(*next, labels.size())) refuse_several(path, sections, labels);
  }
  stored.grid.notes.emplace_back(added_spins_note);
}

}  // namespace

StoredGrid read_xsf(InputStream& input, GridPart part, const std::vector<std::size_t>& grids) {
  const auto& path = input.path();
  const auto comments = opening_comments(input);
  XsfSections sections{input};
  std::size_t number = 0;
  const auto advance_to = [&](std::size_t wanted) {
    std::optional<XsfGrid> grid;
    for (; number < wanted; ++number) {
      grid = sections.next_grid();
      if (!grid) require_grids(path, {wanted}, number, "3-D grids");
    }
    return grid.value_or(XsfGrid{});
  };

  const auto first = advance_to(grids.empty() ? 1 : grids.front());
  auto stored = header_of(first, sections, comments);
  if (!prepare_values(path, stored.grid, part)) return stored;
  sections.add_values(first, stored.grid.values);
  if (grids.empty()) add_spin(path, sections, first, stored);
  for (std::size_t i = 1; i < grids.size(); ++i) {
    const auto next = advance_to(grids[i]);
    if (!share_points(first, next)) {
      refuse(path, "grids {} and {} lie on different points, and cannot be added", grids.front(),
             grids[i]);
    }
    sections.add_values(next, stored.grid.values);
  }
  // The sum of an "alpha spin density" and a "beta spin density" is the charge.
  const bool is_sum = grids.size() > 1 || !stored.grid.notes.empty();
  if (is_sum && stored.quantity == Quantity::spin_density) stored.quantity = Quantity::density;
  return stored;
}

template <class Real>
void write_xsf(OutputFile& file, const Grid& header, std::span<const Real> potential) {
  const auto line = [](const Vector3& vector) {
    return in_columns(scaled(vector, angstroms_per_bohr)) + '\n';
  };
  const auto cell = line(header.cell[0]) + line(header.cell[1]) + line(header.cell[2]);
  const auto atoms = atoms_or_dummy(header);
  file.write(fmt::format(
      "# Hartree potential in Ry, from crosskern\nCRYSTAL\nPRIMVEC\n{}PRIMCOORD\n{} 1\n", cell,
      atoms.size()));
  for (const auto& atom : atoms)
    file.write(fmt::format("{:3}{}", atom.number, line(atom.position)));

  const auto [n1, n2, n3] = header.mesh;
  file.write(fmt::format(
      "BEGIN_BLOCK_DATAGRID_3D\nHartree_potential\nBEGIN_DATAGRID_3D_Ry\n{} {} {}\n{}{}", n1 + 1,
      n2 + 1, n3 + 1, line(header.origin), cell));
  ValueLines<Real> lines{file, 6};
  for (std::size_t k = 0; k <= n3; ++k) {
    for (std::size_t j = 0; j <= n2; ++j) {
      const auto row = potential.subspan(n1 * (j % n2 + n2 * (k % n3)), n1);
      for (const double value : row) lines.add(value);
      lines.add(row.front());
    }
  }
  lines.end_line();
  file.write(std::string_view{"END_DATAGRID_3D\nEND_BLOCK_DATAGRID_3D\n"});
}

template void write_xsf(OutputFile&, const Grid&, std::span<const float>);
template void write_xsf(OutputFile&, const Grid&, std::span<const double>);

}  // namespace crosskern::formats
