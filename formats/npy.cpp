#include "formats/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "formats/half.hpp"
#include "formats/input_file.hpp"
#include "formats/mesh_limits.hpp"
#include "formats/npy_grid.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_dictionary = 65536;
constexpr std::size_t most_axes = 64;  // As in NumPy

/// How NumPy closes the header's dictionary.
constexpr std::string_view usual_ending = ", }";

struct Header {
  std::string type;  ///< As "<f4"
  bool fortran_order = false;
  Shape shape;
  std::size_t data_offset = 0;

  [[nodiscard]] std::endian order() const {
    return type.starts_with('>') ? std::endian::big : std::endian::little;
  }
};

std::string as_tuple(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string describe(const Header& header) {
  return fmt::format("an array of shape {} and type '{}'", as_tuple(header.shape), header.type);
}

/// The value of `key` in the header's Python dictionary, without its quotes or brackets.
std::string_view entry(const fs::path& path, std::string_view dictionary, std::string_view key) {
  const auto colon = dictionary.find(':', dictionary.find(key));
  auto first = dictionary.find_first_not_of(": ", colon);
  if (first == std::string_view::npos) refuse(path, "its .npy header has no '{}'", key);
  const char opening = dictionary[first];
  const bool enclosed = opening == '(' || opening == '\'' || opening == '"';
  if (enclosed) ++first;
  const auto last = dictionary.find_first_of(enclosed ? ")'\"" : ", }", first);
  return dictionary.substr(first, last - first);
}

Shape parse_shape(const fs::path& path, std::string_view text) {
  // Python 2 wrote an L after each size.
  constexpr std::string_view separators = ", L";
  Shape shape;
  for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    if (shape.size() == most_axes) refuse(path, "its .npy header has over {} axes", most_axes);
    const auto [end, error] =
        std::from_chars(text.data() + at, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc{}) refuse(path, "its .npy header has the shape {}", excerpt(text));
    at = text.find_first_not_of(separators, end - text.data());
  }
  return shape;
}

Header parse_header(const fs::path& path, std::string_view bytes) {
  if (!bytes.starts_with(magic)) refuse(path, "is not a .npy file; write it with numpy.save");
  if (bytes.size() < 12) refuse(path, "is truncated within its header");
  const int version = load<std::uint8_t>(&bytes[6], std::endian::little);
  if (version < 1 || version > 3) refuse(path, "has the unknown .npy version {}", version);
  const std::size_t start = version == 1 ? 10 : 12;
  const std::size_t length = version == 1 ? load<std::uint16_t>(&bytes[8], std::endian::little)
                                          : load<std::uint32_t>(&bytes[8], std::endian::little);
  if (length > longest_dictionary) refuse(path, "its .npy header is over the limit of 64 KiB");
  if (bytes.size() < start + length) refuse(path, "is truncated within its header");

  const auto dictionary = bytes.substr(start, length);
  const auto order = entry(path, dictionary, "fortran_order");
  if (order != "True" && order != "False") {
    refuse(path, "its .npy header has the fortran_order {}", excerpt(order));
  }
  return {.type = std::string{entry(path, dictionary, "descr")},
          .fortran_order = order == "True",
          .shape = parse_shape(path, entry(path, dictionary, "shape")),
          .data_offset = start + length};
}

/// Where a Fortran-order file keeps the element that C order has at `offset`.
std::size_t transposed(const Shape& shape, std::size_t offset) {
  std::size_t position = 0;
  for (auto axis = shape.size(); axis-- > 0; offset /= shape[axis]) {
    position = position * shape[axis] + offset % shape[axis];
  }
  return position;
}

/// Why T cannot take `value`; null if it can.
template <class T>
const char* objection(double value) {
  if (!std::isfinite(value)) return "not finite";
  if (std::abs(value) > static_cast<double>(std::numeric_limits<T>::max())) return "beyond 32 bits";
  if (std::is_integral_v<T> && value != std::trunc(value)) return "not a whole number";
  return nullptr;
}

template <class T, class Stored>
std::vector<T> convert(const InputFile& file, const Header& header) {
  const auto count = product(header.shape);
  require_size(file.path(), file.bytes().size(),
               static_cast<double>(header.data_offset) + count * sizeof(Stored), describe(header));
  require_host_memory(file.path(), count * sizeof(T));
  const char* const data = file.bytes().data() + header.data_offset;
  const auto order = header.order();
  std::vector<T> values(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto position = header.fortran_order ? transposed(header.shape, i) : i;
    const auto value = static_cast<double>(load<Stored>(data + position * sizeof(Stored), order));
    if (const char* const cause = objection<T>(value)) {
      refuse(file.path(), "element {} is {}, which is {}", numpy_index(header.shape, i), value,
             cause);
    }
    values[i] = static_cast<T>(value);
  }
  return values;
}

template <class Stored>
Grid stream_grid(InputStream& input, const Header& header, GridPart part, AxisOrder axis_order) {
  const auto& shape = header.shape;
  const auto content = describe(header);
  input.expect_size(static_cast<double>(header.data_offset) + product(shape) * sizeof(Stored),
                    content);
  const bool is_xyz = axis_order == AxisOrder::xyz;
  Grid grid{.mesh = {shape[is_xyz ? 0 : 2], shape[1], shape[is_xyz ? 2 : 0]}};
  if (!prepare_values(input.path(), grid, part)) return grid;

  input.skip(header.data_offset);
  const auto order = header.order();
  // Each value goes straight to its place in the grid, which has the first axis fastest.
  const Shape mesh(grid.mesh.begin(), grid.mesh.end());
  const bool has_third_fastest = is_xyz != header.fortran_order;
  for (std::size_t i = 0; i < grid.values.size(); ++i) {
    const auto value =
        static_cast<double>(load<Stored>(input.take(sizeof(Stored), content).data(), order));
    if (!std::isfinite(value)) {
      const auto in_c_order =
          header.fortran_order ? transposed({shape[2], shape[1], shape[0]}, i) : i;
      refuse(input.path(), "element {} is {}, which is not finite", numpy_index(shape, in_c_order),
             value);
    }
    grid.values[has_third_fastest ? transposed(mesh, i) : i] = value;
  }
  input.require_end(content);
  return grid;
}

/// A complex value is two numbers.
std::size_t parts_of(const Header& header) {
  return header.type.ends_with("c8") || header.type.ends_with("c16") ? 2 : 1;
}

/// Calls `read` with a zero of the type that the file holds.
template <class Read>
auto with_stored_type(const fs::path& path, const Header& header, Read read) {
  // A type of one byte has no order, and starts with "|".
  if (header.type.find_first_of("<>|") == 0) {
    const auto kind = header.type.substr(1);
    if (kind == "f2") return read(Half{});
    if (kind == "f4") return read(float{});
    if (kind == "f8") return read(double{});
    if (kind == "i1") return read(std::int8_t{});
    if (kind == "i2") return read(std::int16_t{});
    if (kind == "i4") return read(std::int32_t{});
    if (kind == "i8") return read(std::int64_t{});
    if (kind == "u1" || kind == "b1") return read(std::uint8_t{});
    if (kind == "u2") return read(std::uint16_t{});
    if (kind == "u4") return read(std::uint32_t{});
    if (kind == "u8") return read(std::uint64_t{});
  }
  refuse(path, "holds values of type {}; save them as integers, or as floats of up to 64 bits",
         excerpt(header.type));
}

template <class Real>
void write_npy_header(OutputFile& file, const Shape& shape, std::string_view ending) {
  constexpr std::size_t preamble = magic.size() + 4;
  constexpr std::size_t alignment = 64;
  auto dictionary = fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': {}{}",
                                sizeof(Real), as_tuple(shape), ending);
  dictionary.append(alignment - 1 - (preamble + dictionary.size()) % alignment, ' ') += '\n';
  file.write(magic);
  file.write(std::array<std::uint8_t, 2>{1, 0});
  file.write(std::array{static_cast<std::uint16_t>(dictionary.size())});
  file.write(dictionary);
}

}  // namespace

template <class T>
std::vector<T> read_npy(const std::filesystem::path& path, const Shape& shape) {
  const InputFile file{path};
  const auto header = parse_header(path, file.bytes());
  // One step of a model's output keeps its time axis.
  auto stored = header.shape;
  while (stored.size() > shape.size() && stored.front() == 1) stored.erase(stored.begin());
  if (stored != shape) {
    refuse(path, "has shape {}, but {} is needed", as_tuple(header.shape), as_tuple(shape));
  }
  return with_stored_type(path, header,
                          [&](auto zero) { return convert<T, decltype(zero)>(file, header); });
}

std::size_t npy_length(const std::filesystem::path& path) {
  const InputFile file{path};
  const auto header = parse_header(path, file.bytes());
  const double length = product(header.shape) * static_cast<double>(parts_of(header));
  if (!(length <= static_cast<double>(file.bytes().size()))) refuse(path, "is truncated");
  return static_cast<std::size_t>(length);
}

StoredNumbers read_npy_flat(const std::filesystem::path& path) {
  const InputFile file{path};
  const auto header = parse_header(path, file.bytes());
  const std::size_t parts = parts_of(header);
  auto of_part = header;
  if (parts == 2)
    of_part.type.replace(1, std::string::npos, header.type.ends_with('8') ? "f4" : "f8");
  const std::size_t size = with_stored_type(path, of_part, [](auto zero) { return sizeof zero; });
  const double bytes = product(header.shape) * static_cast<double>(parts * size);
  require_size(path, file.bytes().size(), static_cast<double>(header.data_offset) + bytes,
               describe(header));
  require_host_memory(path, bytes);

  StoredNumbers numbers{of_part.type[1] == 'b' ? 'u' : of_part.type[1], size,
                        std::vector<std::byte>(static_cast<std::size_t>(bytes))};
  const auto data = std::as_bytes(std::span{file.bytes()}).subspan(header.data_offset);
  for (std::size_t at = 0; at < numbers.bytes.size() / size; ++at) {
    const auto position =
        header.fortran_order ? transposed(header.shape, at / parts) * parts + at % parts : at;
    const auto number = std::span{numbers.bytes}.subspan(at * size, size);
    std::ranges::copy(data.subspan(position * size, size), number.begin());
    if (header.order() != std::endian::native) std::ranges::reverse(number);
  }
  return numbers;
}

Grid read_npy_grid(InputStream& input, GridPart part, AxisOrder order) {
  const auto header = parse_header(input.path(), input.peek(longest_dictionary + 12));
  if (header.shape.size() != 3) {
    refuse(input.path(), "has shape {}, but {} is needed", as_tuple(header.shape),
           order == AxisOrder::xyz ? "(N1, N2, N3)" : "(N3, N2, N1)");
  }
  return with_stored_type(input.path(), header, [&](auto zero) {
    return stream_grid<decltype(zero)>(input, header, part, order);
  });
}

template <class Real>
void write_npy(OutputFile& file, const Shape& shape, std::span<const Real> values) {
  write_npy_header<Real>(file, shape, usual_ending);
  file.write(values);
}

template <class Real>
void write_npy_grid(OutputFile& file, const Mesh& mesh, std::span<const Real> values,
                    AxisOrder order, std::string_view ending) {
  const auto [n1, n2, n3] = mesh;
  if (order == AxisOrder::zyx) {
    write_npy_header<Real>(file, {n3, n2, n1}, ending);
    return file.write(values);
  }
  write_npy_header<Real>(file, {n1, n2, n3}, ending);
  std::vector<Real> row(n3);
  for (std::size_t i = 0; i < n1; ++i) {
    for (std::size_t j = 0; j < n2; ++j) {
      for (std::size_t k = 0; k < n3; ++k) row[k] = values[i + n1 * (j + n2 * k)];
      file.write(row);
    }
  }
}

std::string numpy_index(const Shape& shape, std::size_t offset) {
  Shape index(shape.size());
  for (auto axis = shape.size(); axis-- > 0; offset /= shape[axis])
    index[axis] = offset % shape[axis];
  return fmt::format("[{}]", fmt::join(index, ", "));
}

template std::vector<float> read_npy(const std::filesystem::path&, const Shape&);
template std::vector<double> read_npy(const std::filesystem::path&, const Shape&);
template std::vector<std::int32_t> read_npy(const std::filesystem::path&, const Shape&);
template void write_npy(OutputFile&, const Shape&, std::span<const float>);
template void write_npy(OutputFile&, const Shape&, std::span<const double>);
template void write_npy_grid(OutputFile&, const Mesh&, std::span<const float>, AxisOrder,
                             std::string_view);
template void write_npy_grid(OutputFile&, const Mesh&, std::span<const double>, AxisOrder,
                             std::string_view);

}  // namespace crosskern::formats
