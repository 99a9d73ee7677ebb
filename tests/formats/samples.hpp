#pragma once
// Files built byte by byte from the formats' descriptions, with none of the code under test.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {

/// `values` as Stored, end to end.
template <class Stored>
std::string packed(const std::vector<double>& values, bool big_endian = false) {
  std::string bytes;
  for (const double value : values) {
    const auto stored = static_cast<Stored>(value);
    std::string one(reinterpret_cast<const char*>(&stored), sizeof stored);
    if (big_endian) std::reverse(one.begin(), one.end());
    bytes += one;
  }
  return bytes;
}

template <class Stored>
std::vector<double> unpacked(const std::string& bytes) {
  std::vector<Stored> values(bytes.size() / sizeof(Stored));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Stored));
  return {values.begin(), values.end()};
}

struct Variant {
  bool big_endian = false;
  bool wide_counts = false;
  bool double_rows = false;
};

/// Its parts need not agree with each other.
struct SiestaSample {
  std::vector<double> cell{8, 0, 0, -1.5, 7, 0, 0.25, 0, 9};
  std::vector<double> sizes{3, 2, 2, 1};  ///< The mesh and the spin components
  std::vector<double> values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

  [[nodiscard]] std::string binary(const Variant& variant = {}) const {
    const bool big = variant.big_endian;
    const auto record = [&](const std::string& payload) {
      const std::vector size{static_cast<double>(payload.size())};
      const auto count =
          variant.wide_counts ? packed<std::int64_t>(size, big) : packed<std::int32_t>(size, big);
      return count + payload + count;
    };
    auto bytes = record(packed<double>(cell, big)) + record(packed<std::int32_t>(sizes, big));
    const auto length = static_cast<std::ptrdiff_t>(sizes[0]);
    for (auto first = values.begin(); first != values.end(); first += length) {
      const std::vector row(first, first + length);
      bytes += record(variant.double_rows ? packed<double>(row, big) : packed<float>(row, big));
    }
    return bytes;
  }

  [[nodiscard]] std::string text(const std::string& newline = "\n") const {
    std::string lines;
    for (std::size_t i = 0; i < 9; ++i)
      lines += fmt::format(" {}{}", cell[i], i % 3 == 2 ? newline : "");
    for (const double size : sizes) lines += fmt::format(" {}", size);
    for (const double value : values) lines += fmt::format("{} {:.16E}", newline, value);
    return lines + newline;
  }
};

inline std::string npy_file(const std::string& type, const std::string& shape,
                            const std::string& data, bool fortran_order = false) {
  const auto dictionary = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type,
                                      fortran_order ? "True" : "False", shape);
  return fmt::format("\x93NUMPY\x01{0}\x76{0}{1:<117}\n", '\0', dictionary) + data;
}

/// The same as crosskern writes a potential, which has one more space in its header.
inline std::string potential_npy_file(const std::string& type, const std::string& shape,
                                      const std::string& data) {
  auto file = npy_file(type, shape, data);
  return file.replace(file.find("} "), 2, " }");
}

/// NumPy gives any array of up to three ordinary sizes a header of this length.
constexpr std::size_t npy_header_bytes = 128;

/// A copy of one of the reference turbulence cases, to be spoilt.
class CaseCopy {
 public:
  explicit CaseCopy(const std::string& name) {
    std::filesystem::copy(data_folder() / "brams" / name, path());
  }

  [[nodiscard]] std::filesystem::path path() const { return folder_ / "caso de São Paulo"; }

  /// Throws if params.json lacks `from`.
  void edit(const std::string& from, const std::string& to) const {
    auto text = read_file(path() / "params.json");
    write_file(path() / "params.json", text.replace(text.find(from), from.size(), to));
  }

  /// Gives a key of params.json, which must be there, this JSON text.
  void set_key(const std::string& key, const std::string& value) const {
    auto text = read_file(path() / "params.json");
    const auto first = text.find_first_not_of(' ', text.find(':', text.find('"' + key + '"')) + 1);
    const auto end =
        text.at(first) == '[' ? text.find(']', first) + 1 : text.find_first_of(",\n}", first);
    write_file(path() / "params.json", text.replace(first, end - first, value));
  }

  template <class Stored = float>
  void set(const std::string& file, std::size_t element, double value) const {
    auto bytes = read_file(path() / file);
    write_file(path() / file, bytes.replace(npy_header_bytes + element * sizeof(Stored),
                                            sizeof(Stored), packed<Stored>({value})));
  }

  /// The element that NumPy calls [j, i, k].
  static constexpr std::size_t cell(std::size_t j, std::size_t i, std::size_t k) {
    return k + 19 * (i + 13 * j);
  }

 private:
  TemporaryFolder folder_;
};

/// The message of the InputError that `work` throws.
template <class Work>
std::string refusal(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

/// Sorted, hidden ones included.
inline std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace crosskern::test
