#include "formats/siesta.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <cstdint>
#include <limits>

#include "formats/number_stream.hpp"

namespace crosskern::formats {
namespace {

constexpr std::size_t cell_bytes = 72;
constexpr std::size_t sizes_bytes = 16;

/// Later components are off-diagonal parts of the spin density, and carry no charge.
constexpr std::size_t charged_components = 2;

/// The cell's nine numbers, the three mesh sizes and the number of spin components.
using HeaderNumbers = std::array<double, 13>;

struct Header {
  Matrix3 cell{};
  Mesh mesh{};
  std::size_t components = 0;

  [[nodiscard]] std::string content() const {
    return fmt::format("a {} mesh{}", fmt::join(mesh, " x "),
                       components > 1 ? fmt::format(" with {} spin components", components) : "");
  }
};

Header checked_header(const InputFile& file, const HeaderNumbers& numbers) {
  Header header;
  for (std::size_t i = 0; i < 9; ++i) {
    if (!std::isfinite(numbers[i]))
      refuse(file.path(), "its cell holds {}, which is not finite", numbers[i]);
    header.cell[i / 3][i % 3] = numbers[i];
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double size = numbers[9 + axis];
    if (size < 1 || size > std::numeric_limits<std::int32_t>::max() || size != std::trunc(size)) {
      refuse(file.path(), "its mesh is {} x {} x {}; each size must be a positive 32-bit integer",
             numbers[9], numbers[10], numbers[11]);
    }
    header.mesh[axis] = static_cast<std::size_t>(size);
  }
  const double components = numbers.back();
  if (components != 1 && components != 2 && components != 4) {
    refuse(file.path(), "has {} spin components, where SIESTA writes 1, 2 or 4", components);
  }
  header.components = static_cast<std::size_t>(components);
  return header;
}

/// How a Fortran compiler marks a record: with its byte count, before it and after it.
struct Framing {
  std::endian order;
  std::size_t width;

  [[nodiscard]] bool counts(std::string_view bytes, std::size_t offset, std::size_t count) const {
    if (bytes.size() < offset + width) return false;
    return count == (width == 4 ? load<std::uint32_t>(&bytes[offset], order)
                                : load<std::uint64_t>(&bytes[offset], order));
  }

  [[nodiscard]] bool frames(std::string_view bytes, std::size_t offset, std::size_t count) const {
    return counts(bytes, offset, count) && counts(bytes, offset + width + count, count);
  }

  [[nodiscard]] std::size_t record_bytes(std::size_t count) const { return count + 2 * width; }
};

constexpr std::array<Framing, 4> framings{{{std::endian::little, 4},
                                           {std::endian::big, 4},
                                           {std::endian::little, 8},
                                           {std::endian::big, 8}}};

// The first count alone cannot tell the widths apart, since a cell often starts with zero bytes.
Framing find_framing(const InputFile& file) {
  for (const auto& framing : framings) {
    if (framing.frames(file.bytes(), 0, cell_bytes) &&
        framing.frames(file.bytes(), framing.record_bytes(cell_bytes), sizes_bytes)) {
      return framing;
    }
  }
  refuse(file.path(), "is truncated or damaged within its SIESTA header");
}

Header read_header(const InputFile& file, const Framing& framing) {
  const char* const cell = file.bytes().data() + framing.width;
  const char* const sizes = cell + framing.record_bytes(cell_bytes);
  HeaderNumbers numbers{};
  for (std::size_t i = 0; i < 9; ++i) numbers[i] = load<double>(cell + 8 * i, framing.order);
  for (std::size_t i = 0; i < 4; ++i)
    numbers[9 + i] = load<std::int32_t>(sizes + 4 * i, framing.order);
  return checked_header(file, numbers);
}

template <class Stored>
Grid read_rows(const InputFile& file, const Framing& framing, const Header& header,
               std::size_t offset, GridPart part) {
  const auto length = header.mesh[0];
  const auto rows = header.mesh[1] * header.mesh[2];
  const auto payload = length * sizeof(Stored);
  const auto stride = framing.record_bytes(payload);
  file.require_size(
      static_cast<double>(offset) + product(std::array{stride, rows, header.components}),
      header.content());
  Grid grid{.cell = header.cell, .mesh = header.mesh, .values = {}};
  if (part == GridPart::header) return grid;

  grid.values.resize(length * rows);
  for (std::size_t component = 0; component < header.components; ++component) {
    for (std::size_t row = 0; row < rows; ++row, offset += stride) {
      if (!framing.frames(file.bytes(), offset, payload)) {
        refuse(file.path(), "is damaged: the record at byte {} is not a row of {} values", offset,
               length);
      }
      const char* const stored = file.bytes().data() + offset + framing.width;
      for (std::size_t i = 0; i < length; ++i) {
        const auto value = load<Stored>(stored + i * sizeof(Stored), framing.order);
        if (!std::isfinite(value)) {
          refuse(file.path(), "point ({}, {}, {}) of component {} is {}, which is not finite", i,
                 row % header.mesh[1], row / header.mesh[1], component + 1, value);
        }
        if (component < charged_components) grid.values[row * length + i] += value;
      }
    }
  }
  return grid;
}

Header read_header(const InputFile& file, NumberStream& stream) {
  HeaderNumbers numbers{};
  for (auto& number : numbers) {
    const auto value = stream.next();
    if (!value) {
      refuse(file.path(),
             "is not a SIESTA grid, binary or text: {} where the cell and the mesh belong",
             stream.describe_next());
    }
    number = *value;
  }
  return checked_header(file, numbers);
}

template <class Range>
void write_record(OutputFile& file, const Range& payload) {
  const std::array count{static_cast<std::uint32_t>(std::span{payload}.size_bytes())};
  file.write(count);
  file.write(payload);
  file.write(count);
}

}  // namespace

bool is_siesta_binary(std::string_view bytes) {
  return std::any_of(framings.begin(), framings.end(),
                     [&](const Framing& framing) { return framing.counts(bytes, 0, cell_bytes); });
}

Grid read_siesta_binary(const InputFile& file, GridPart part) {
  const auto framing = find_framing(file);
  const auto header = read_header(file, framing);
  const auto offset = framing.record_bytes(cell_bytes) + framing.record_bytes(sizes_bytes);
  return framing.counts(file.bytes(), offset, header.mesh[0] * sizeof(double))
             ? read_rows<double>(file, framing, header, offset, part)
             : read_rows<float>(file, framing, header, offset, part);
}

Grid read_siesta_text(const InputFile& file, GridPart part) {
  NumberStream stream{file.bytes()};
  const auto header = read_header(file, stream);
  // Each value but the first takes a digit and a space or a sign at the least.
  const double count = product(header.mesh) * static_cast<double>(header.components);
  if (2 * count - 1 > static_cast<double>(stream.remaining())) {
    refuse(file.path(), "is truncated: its {} bytes cannot hold {}", file.bytes().size(),
           header.content());
  }
  Grid grid{.cell = header.cell, .mesh = header.mesh, .values = {}};
  if (part == GridPart::header) return grid;

  const auto points = static_cast<std::size_t>(product(header.mesh));
  grid.values.resize(points);
  for (std::size_t component = 0; component < header.components; ++component) {
    for (std::size_t point = 0; point < points; ++point) {
      if (stream.remaining() == 0) {
        refuse(file.path(), "is truncated: it has {} values, but {} takes {}",
               component * points + point, header.content(), points * header.components);
      }
      const auto value = stream.next();
      if (!value) refuse(file.path(), "{}, which is not a finite number", stream.describe_next());
      if (component < charged_components) grid.values[point] += *value;
    }
  }
  if (stream.remaining() != 0) {
    refuse(file.path(), "is too long: {} after the last value of {}", stream.describe_next(),
           header.content());
  }
  if (stream.ends_in_cut_number(points * header.components - 1)) {
    refuse(file.path(),
           "seems truncated: its last number is shorter than the others; if it is whole, add a "
           "line end");
  }
  return grid;
}

template <class Real>
void write_siesta_binary(OutputFile& file, const Matrix3& cell, const Mesh& mesh,
                         std::span<const Real> values) {
  write_record(file, cell);
  write_record(file,
               std::array{static_cast<std::int32_t>(mesh[0]), static_cast<std::int32_t>(mesh[1]),
                          static_cast<std::int32_t>(mesh[2]), 1});
  std::vector<float> row(mesh[0]);
  for (; !values.empty(); values = values.subspan(row.size())) {
    std::transform(values.begin(), values.begin() + row.size(), row.begin(), [&](Real value) {
      if (std::abs(value) > std::numeric_limits<float>::max()) {
        refuse(file.path(), "cannot hold {}, since SIESTA's grids are float32; write .npy", value);
      }
      return static_cast<float>(value);
    });
    write_record(file, row);
  }
}

template void write_siesta_binary(OutputFile&, const Matrix3&, const Mesh&, std::span<const float>);
template void write_siesta_binary(OutputFile&, const Matrix3&, const Mesh&,
                                  std::span<const double>);

}  // namespace crosskern::formats
