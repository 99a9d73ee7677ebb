#include "formats/xsf_sections.hpp"

#include <fmt/ranges.h>

#include "formats/elements.hpp"
#include "formats/geometry.hpp"
#include "formats/mesh_limits.hpp"
#include "formats/numbers.hpp"
#include "formats/units.hpp"

namespace crosskern::formats {
namespace {

constexpr std::string_view grid_keyword = "DATAGRID_3D";

bool starts_with_no_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return read_number(text).length == 0;
}

std::string single_spaced(std::string_view text) {
  return fmt::to_string(fmt::join(words(text), " "));
}

}  // namespace

bool XsfSections::number_follows() { return read_number(text_.next_word()).length != 0; }

Vector3 XsfSections::read_vector(std::string_view what) {
  Vector3 vector{};
  for (auto& component : vector) component = text_.number(what) * bohrs_per_angstrom;
  return vector;
}

XsfGrid XsfSections::read_grid_header(std::string_view line) {
  line.remove_prefix(upper_case(std::string{line}).find(grid_keyword) + grid_keyword.size());
  if (line.starts_with('_')) line.remove_prefix(1);
  XsfGrid grid{.block = block_, .name = single_spaced(line)};
  for (auto& count : grid.counts) {
    count = text_.count(text_.number("a point count"), 2, "a point count");
  }
  grid.origin = read_vector("the origin");
  for (auto& span : grid.spans) span = read_vector("a spanning vector");
  text_.expect_values(product(grid.counts), describe_mesh(grid.counts));
  has_grid_ = true;
  return grid;
}

std::optional<XsfGrid> XsfSections::next_grid() {
  for (bool listing = false;;) {
    if (has_grid_ && !listing) text_.skip_lines_until(starts_with_no_number);
    const auto word = upper_case(std::string{text_.next_word()});
    if (word.empty() && has_grid_) return std::nullopt;
    const auto line = text_.line("a 3-D grid (BEGIN_DATAGRID_3D)");
    if (word.starts_with("BEGIN_DATAGRID_3D") ||
        (word.starts_with(grid_keyword) && number_follows())) {
      return read_grid_header(line);
    }
    const auto numbers =
        leading_numbers(std::string_view{line}.substr(std::min(word.size(), line.size())));
    const auto label = read_number(word);
    if (listing && numbers.size() >= 3) {
      require_atom_count(path_, atoms_.size() + 1);
      atoms_.push_back(
          {.number = label.length != 0 ? element_number(label.value) : element_number(word),
           .position = scaled({numbers[0], numbers[1], numbers[2]}, bohrs_per_angstrom)});
    } else if (label.length == 0) {
      listing = atoms_.empty() && (word == "PRIMCOORD" || word == "ATOMS");
      if (!word.starts_with("END_")) block_ = word.starts_with("BEGIN_") ? "" : single_spaced(line);
      if (word == "PRIMVEC" && number_follows()) {
        for (auto& vector : lattice_.emplace()) vector = read_vector("a vector of PRIMVEC");
      }
    }
  }
}

void XsfSections::add_values(const XsfGrid& grid, std::span<double> sum) {
  std::vector<double> row(grid.counts[0]);
  for (; !sum.empty(); sum = sum.subspan(row.size())) {
    text_.read_values(row);
    for (std::size_t i = 0; i < row.size(); ++i) sum[i] += row[i];
  }
  text_.end_values();
  if (text_.next_word().empty()) {
    refuse(path_, "is truncated: {} where END_DATAGRID_3D belongs", text_.describe_next());
  }
  if (!upper_case(std::string{text_.next_word()}).starts_with("END_")) text_.refuse_surplus();
}

}  // namespace crosskern::formats
