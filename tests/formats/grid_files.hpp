#pragma once
// A fixture that reads grids from text, and fields written as other programs write them.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "formats/grid.hpp"
#include "tests/formats/samples.hpp"

namespace crosskern::test {

constexpr double bohr = 0.529177210903;

inline std::string with(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

inline std::string stored_case(const std::string& name) {
  return read_file(std::filesystem::path{CROSSKERN_GRIDS} / name);
}

class GridReading : public testing::Test {
 protected:
  formats::Grid read(const std::string& bytes, const std::string& name = "grid",
                     const formats::ReadOptions& options = {}) const {
    write_file(folder / name, bytes);
    return formats::read_grid(folder / name, formats::GridPart::all, options);
  }

  std::string refused(const std::string& bytes, const std::string& name = "grid",
                      const formats::ReadOptions& options = {}) const {
    return refusal([&] { read(bytes, name, options); });
  }

  TemporaryFolder folder;
};

/// A function on a box whose points are 1.5 Bohr apart. By default, the density of the files in
/// tests/data/grids: eight electrons in 405 Bohr^3.
struct Field {
  static constexpr double step = 1.5;
  static constexpr double volume = 405;

  double scale = 1;
  Mesh period{4, 5, 6};
  Mesh points = period;  ///< Those that are written
  double mean = 1;
  double shift = 0;  ///< Of the points, in steps
  int atom = 8;

  [[nodiscard]] double at(const Mesh& point) const {
    double value = mean;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double turns =
          (static_cast<double>(point[axis]) + shift) / static_cast<double>(period[axis]);
      value += std::array{0.5, 0.3, 0.2}[axis] * std::cos(2 * std::numbers::pi * turns);
    }
    return value * scale * 8 / volume;
  }

  /// `order` gives the axes from the slowest to the fastest.
  [[nodiscard]] std::vector<double> values(const Mesh& order = {2, 1, 0}) const {
    std::vector<double> all;
    const auto [a, b, c] = order;
    for (Mesh point{}; point[a] < points[a]; ++point[a]) {
      for (point[b] = 0; point[b] < points[b]; ++point[b]) {
        for (point[c] = 0; point[c] < points[c]; ++point[c]) all.push_back(at(point));
      }
    }
    return all;
  }

  [[nodiscard]] std::string cube(const std::string& heading = "\n",
                                 const Mesh& order = {0, 1, 2}) const {
    return fmt::format("{}\n1 0 0 0\n{} 1.5 0 0\n{} 0 1.5 0\n{} 0 0 1.5\n{} 0 0 0 0\n{:.5e}\n",
                       heading, points[0], points[1], points[2], atom,
                       fmt::join(values(order), "\n"));
  }

  /// The box of so many steps, in Angstrom.
  static std::string box(const Mesh& steps) {
    const auto edge = [&](std::size_t i) { return static_cast<double>(steps[i]) * step * bohr; };
    return fmt::format("{:.7f} 0 0\n0 {:.7f} 0\n0 0 {:.7f}\n", edge(0), edge(1), edge(2));
  }

  [[nodiscard]] std::string xsf_structure() const {
    return fmt::format("CRYSTAL\nPRIMVEC\n{}PRIMCOORD\n1 1\n{} 0 0 0\n", box(period), atom);
  }

  [[nodiscard]] std::string xsf_grid(const std::string& name, const Mesh& span) const {
    return fmt::format("BEGIN_DATAGRID_3D{}\n{}\n0 0 0\n{}{:.6e}\nEND_DATAGRID_3D\n", name,
                       fmt::join(points, " "), box(span), fmt::join(values(), "\n"));
  }

  [[nodiscard]] std::string xsf(const Mesh& span, const std::string& name = "") const {
    return xsf_structure() + xsf_block(xsf_grid(name, span));
  }

  static std::string xsf_block(const std::string& grids, const std::string& name = "data") {
    return fmt::format("BEGIN_BLOCK_DATAGRID_3D\n{}\n{}END_BLOCK_DATAGRID_3D\n", name, grids);
  }

  [[nodiscard]] std::string vasp(const std::string& title = "title") const {
    auto all = values();
    for (auto& value : all) value *= volume;
    return fmt::format("{}\n1.0\n{}O\n1\nDirect\n0 0 0\n\n{}\n{:.8e}\n", title, box(period),
                       fmt::join(points, " "), fmt::join(all, "\n"));
  }
};

/// Expects the field's points, values and box, to the digits of a text file.
inline void expect_field(const formats::Grid& grid, const Field& field = {}) {
  ASSERT_EQ(grid.mesh, field.points);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(grid.cell[axis][axis], Field::step * static_cast<double>(field.points[axis]), 1e-5);
  }
  const double tolerance = 1e-4 * field.scale * 8 / Field::volume * (1 + std::abs(field.mean));
  EXPECT_THAT(grid.values, testing::Pointwise(testing::DoubleNear(tolerance), field.values()));
}

}  // namespace crosskern::test
