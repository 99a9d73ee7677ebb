#pragma once
// NumPy's .npy format.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "formats/output_file.hpp"

namespace crosskern::formats {

using Shape = std::vector<std::size_t>;

/// Reads an array of `shape` into C order, as `float`, `double` or `std::int32_t`. The file may
/// hold booleans, or integers or floats of up to 64 bits, in either byte order and either axis
/// order, and may have more axes of length 1 in front. Throws InputError for another shape, and for
/// a value that is not finite or that T cannot hold.
template <class T>
std::vector<T> read_npy(const std::filesystem::path& path, const Shape& shape);

/// The count of numbers in an array of any shape. A complex value is two.
std::size_t npy_length(const std::filesystem::path& path);

struct StoredNumbers {
  char kind;         ///< 'f', 'i' or 'u', which booleans are too
  std::size_t size;  ///< Of one number, in bytes
  std::vector<std::byte> bytes;
};

/// Reads those numbers bit for bit, in C order and this machine's byte order.
StoredNumbers read_npy_flat(const std::filesystem::path& path);

/// Writes `float` or `double` values in C order.
template <class Real>
void write_npy(OutputFile& file, const Shape& shape, std::span<const Real> values);

/// Element `offset` of a C-order array, as NumPy indexes it: "[4, 0, 17]".
std::string numpy_index(const Shape& shape, std::size_t offset);

}  // namespace crosskern::formats
