#pragma once
// The keyword sections of an XSF file, from one 3-D grid to the next. Lengths are given in Bohr.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/grid.hpp"
#include "formats/text_reader.hpp"

namespace crosskern::formats {

struct XsfGrid {
  std::string block;  ///< The name of its block
  std::string name;   ///< What follows DATAGRID_3D
  Mesh counts{};      ///< Both ends of each span included
  Vector3 origin{};
  Matrix3 spans{};

  [[nodiscard]] std::string label() const { return name.empty() ? block : block + ' ' + name; }
};

class XsfSections {
 public:
  explicit XsfSections(InputStream& input)
      : path_{input.path()}, text_{input, TextReader::Comments::hash} {}

  /// Reads up to the next grid's values, past any that were left unread. Throws InputError if the
  /// file has no grid at all.
  std::optional<XsfGrid> next_grid();

  /// Adds that grid's values to `sum`.
  void add_values(const XsfGrid& grid, std::span<double> sum);

  /// The first list of atoms.
  [[nodiscard]] const std::vector<Atom>& atoms() const { return atoms_; }

  /// The latest PRIMVEC.
  [[nodiscard]] const std::optional<Matrix3>& lattice() const { return lattice_; }

 private:
  bool number_follows();
  Vector3 read_vector(std::string_view what);
  XsfGrid read_grid_header(std::string_view line);

  std::filesystem::path path_;
  TextReader text_;
  std::vector<Atom> atoms_;
  std::optional<Matrix3> lattice_;
  std::string block_;
  bool has_grid_ = false;
};

}  // namespace crosskern::formats
