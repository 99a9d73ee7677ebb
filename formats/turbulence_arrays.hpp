#pragma once
// Reads one array of a turbulence case. Halo columns and levels below ground often hold marks, so
// its values are checked only in the cells that a routine reads.

#include <algorithm>
#include <initializer_list>

#include "formats/input_file.hpp"
#include "formats/turbulence_case.hpp"
#include "formats/turbulence_quantities.hpp"

namespace crosskern::formats {

/// The levels of a column that are read, counted from 1.
enum class Levels {
  active,           ///< lpw to nz - 1
  with_neighbours,  ///< lpw - 1 to nz
  below_lid,        ///< 1 to nz - 1
  all
};

class ArrayReader {
 public:
  using Columns = std::initializer_list<ColumnRange>;

  ArrayReader(std::filesystem::path folder, const TurbulenceCase& input)
      : folder_{std::move(folder)}, input_{input} {}

  [[nodiscard]] std::filesystem::path file(std::string_view name) const {
    return file_in(folder_, fmt::format("in_{}.npy", name));
  }

  /// Read from level `first` to `last`, counted from 1.
  [[nodiscard]] std::vector<float> profile(std::string_view name, const ValueRange& quantity,
                                           std::size_t first, std::size_t last) const {
    const Shape shape{input_.nz};
    auto values = read_npy<float>(file(name), shape);
    for (auto level = first - 1; level < last; ++level) {
      check(name, shape, level, values[level], quantity);
    }
    return values;
  }

  [[nodiscard]] std::vector<float> map(std::string_view name, const ValueRange& quantity,
                                       Columns read) const {
    const auto shape = map_shape();
    auto values = read_npy<float>(file(name), shape);
    for_each_column(read,
                    [&](auto column) { check(name, shape, column, values[column], quantity); });
    return values;
  }

  [[nodiscard]] std::vector<std::int32_t> lowest_levels(const ColumnRange& read) const {
    auto values = read_npy<std::int32_t>(file("lpw"), map_shape());
    const auto highest = static_cast<std::int32_t>(input_.nz - 2);
    for_each_column({read}, [&](std::size_t column) {
      if (values[column] >= 2 && values[column] <= highest) return;
      reject("lpw", map_shape(), column, values[column],
             fmt::format("be a level from 2 to nz - 2 = {}", highest));
    });
    return values;
  }

  /// Levels that start from lpw need the case's lowest levels.
  [[nodiscard]] std::vector<float> field(std::string_view name, const ValueRange& quantity,
                                         Columns read, Levels levels = Levels::active) const {
    const auto shape = input_.shape();
    auto values = read_npy<float>(file(name), shape);
    const bool from_ground = levels == Levels::active || levels == Levels::with_neighbours;
    const std::size_t margin = levels == Levels::active || levels == Levels::below_lid ? 0 : 1;
    for_each_column(read, [&](std::size_t column) {
      const auto first = from_ground ? input_.lowest_level[column] - 1 - margin : 0;
      const auto end = (column + 1) * input_.nz - 1 + margin;
      for (auto cell = column * input_.nz + first; cell < end; ++cell) {
        check(name, shape, cell, values[cell], quantity);
      }
    });
    return values;
  }

  /// For an element that a routine reads.
  void check(std::string_view name, const Shape& shape, std::size_t offset, float value,
             const ValueRange& quantity) const {
    if (is_missing(value, quantity, *input_.settings.fill)) {
      refuse(file(name),
             "element {} is {}, {}which marks a missing value, but a routine reads this element",
             numpy_index(shape, offset), value,
             value == *input_.settings.fill ? "the case's 'fill', " : "");
    }
    if (quantity.sign == Sign::positive && value <= 0) {
      reject(name, shape, offset, value, "be positive, not zero or negative, where it is read");
    }
    if (quantity.sign == Sign::not_negative && value < 0) {
      reject(name, shape, offset, value, "not be negative where it is read");
    }
  }

  template <class T>
  [[noreturn]] void reject(std::string_view name, const Shape& shape, std::size_t offset, T value,
                           std::string_view wanted) const {
    refuse(file(name), "element {} is {}, but must {}", numpy_index(shape, offset), value, wanted);
  }

  template <class Visit>
  void for_each_column(Columns ranges, Visit visit) const {
    for (const auto& range : ranges) {
      for (auto j = range.first_y - 1; j < range.last_y; ++j) {
        for (auto i = range.first_x - 1; i < range.last_x; ++i) visit(i + input_.nx * j);
      }
    }
  }

 private:
  [[nodiscard]] Shape map_shape() const { return {input_.ny, input_.nx}; }

  std::filesystem::path folder_;
  const TurbulenceCase& input_;
};

}  // namespace crosskern::formats
