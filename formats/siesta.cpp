#include "formats/siesta.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

#include "formats/mesh_limits.hpp"
#include "formats/text_reader.hpp"

namespace crosskern::formats {
namespace {

constexpr std::size_t cell_bytes = 72;
constexpr std::size_t sizes_bytes = 16;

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
Framing find_framing(InputStream& input) {
  const auto bytes = input.peek(2 * cell_bytes);
  for (const auto& framing : framings) {
    if (framing.frames(bytes, 0, cell_bytes) &&
        framing.frames(bytes, framing.record_bytes(cell_bytes), sizes_bytes)) {
      return framing;
    }
  }
  refuse(input.path(), "is truncated or damaged within its SIESTA header");
}

SiestaHeader read_header(InputStream& input, const Framing& framing) {
  const auto length = framing.record_bytes(cell_bytes) + framing.record_bytes(sizes_bytes);
  const char* const cell = input.take(length, "its header").data() + framing.width;
  const char* const sizes = cell + framing.record_bytes(cell_bytes);
  SiestaNumbers numbers{};
  for (std::size_t i = 0; i < 9; ++i) numbers[i] = load<double>(cell + 8 * i, framing.order);
  for (std::size_t i = 0; i < 4; ++i)
    numbers[9 + i] = load<std::int32_t>(sizes + 4 * i, framing.order);
  return checked_siesta_header(input.path(), numbers);
}

template <class Stored>
Grid read_rows(InputStream& input, const Framing& framing, const SiestaHeader& header,
               GridPart part) {
  const auto length = header.mesh[0];
  const auto rows = header.mesh[1] * header.mesh[2];
  const auto payload = length * sizeof(Stored);
  const auto stride = framing.record_bytes(payload);
  const auto content = header.content();
  input.expect_size(
      static_cast<double>(input.offset()) + product(std::array{stride, rows, header.components}),
      content);
  Grid grid{.cell = header.cell, .mesh = header.mesh};
  if (!prepare_values(input.path(), grid, part)) return grid;

  for (std::size_t component = 0; component < header.components; ++component) {
    for (std::size_t row = 0; row < rows; ++row) {
      const auto record = input.take(stride, content);
      if (!framing.frames(record, 0, payload)) {
        refuse(input.path(), "is damaged: the record at byte {} is not a row of {} values",
               input.offset() - stride, length);
      }
      const char* const stored = record.data() + framing.width;
      for (std::size_t i = 0; i < length; ++i) {
        const auto value = load<Stored>(stored + i * sizeof(Stored), framing.order);
        if (!std::isfinite(value)) {
          refuse(input.path(), "point ({}, {}, {}) of component {} is {}, which is not finite", i,
                 row % header.mesh[1], row / header.mesh[1], component + 1, value);
        }
        if (component < charged_components) grid.values[row * length + i] += value;
      }
    }
  }
  input.require_end(content);
  return grid;
}

SiestaHeader read_header(const InputStream& input, TextReader& text) {
  SiestaNumbers numbers{};
  for (auto& number : numbers) {
    const auto value = text.number();
    if (!value) {
      refuse(input.path(),
             "is not a SIESTA grid, nor named or laid out as cube, VASP or XSF: {} where the cell "
             "and the mesh belong",
             text.describe_next());
    }
    number = *value;
  }
  return checked_siesta_header(input.path(), numbers);
}

template <class Range>
void write_record(OutputFile& file, const Range& payload) {
  const std::array count{static_cast<std::uint32_t>(std::span{payload}.size_bytes())};
  file.write(count);
  file.write(payload);
  file.write(count);
}

}  // namespace

std::string SiestaHeader::content() const {
  return describe_mesh(mesh) +
         (components > 1 ? fmt::format(" with {} spin components", components) : "");
}

SiestaHeader checked_siesta_header(const std::filesystem::path& path,
                                   const SiestaNumbers& numbers) {
  SiestaHeader header;
  for (std::size_t i = 0; i < 9; ++i) {
    if (!std::isfinite(numbers[i]))
      refuse(path, "its cell holds {}, which is not finite", numbers[i]);
    header.cell[i / 3][i % 3] = numbers[i];
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double size = numbers[9 + axis];
    if (size < 1 || size > std::numeric_limits<std::int32_t>::max() || size != std::trunc(size)) {
      refuse(path, "its mesh is {} x {} x {}; each size must be a positive 32-bit integer",
             numbers[9], numbers[10], numbers[11]);
    }
    header.mesh[axis] = static_cast<std::size_t>(size);
  }
  const double components = numbers.back();
  if (components != 1 && components != 2 && components != 4) {
    refuse(path, "has {} spin components, where SIESTA writes 1, 2 or 4", components);
  }
  header.components = static_cast<std::size_t>(components);
  return header;
}

bool is_siesta_binary(std::string_view bytes) {
  return std::any_of(framings.begin(), framings.end(),
                     [&](const Framing& framing) { return framing.counts(bytes, 0, cell_bytes); });
}

Grid read_siesta_binary(InputStream& input, GridPart part) {
  const auto framing = find_framing(input);
  const auto header = read_header(input, framing);
  return framing.counts(input.peek(framing.width), 0, header.mesh[0] * sizeof(double))
             ? read_rows<double>(input, framing, header, part)
             : read_rows<float>(input, framing, header, part);
}

Grid read_siesta_text(InputStream& input, GridPart part) {
  TextReader text{input};
  const auto header = read_header(input, text);
  text.expect_values(product(header.mesh) * static_cast<double>(header.components),
                     header.content());
  Grid grid{.cell = header.cell, .mesh = header.mesh};
  if (!prepare_values(input.path(), grid, part)) return grid;

  text.read_values(grid.values);
  std::vector<double> row(header.mesh[0]);
  for (std::size_t component = 1; component < header.components; ++component) {
    for (std::size_t first = 0; first < grid.values.size(); first += row.size()) {
      text.read_values(row);
      if (component >= charged_components) continue;
      for (std::size_t i = 0; i < row.size(); ++i) grid.values[first + i] += row[i];
    }
  }
  text.end_values();
  text.require_end();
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
