#pragma once
// A file's bytes, and what every reader does with them.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "crosskern/error.hpp"

namespace crosskern::formats {

/// Throws InputError with the file's name in front of the message.
template <class... Args>
[[noreturn]] void refuse(const std::filesystem::path& path, fmt::format_string<Args...> cause,
                         Args&&... args) {
  throw InputError{path.string() + ": " + fmt::format(cause, std::forward<Args>(args)...)};
}

/// Runs `work` on data from `path`, and puts that name in front of any InputError.
template <class Work>
auto naming(const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    refuse(path, "{}", error.what());
  }
}

/// `folder / name`, or if that is absent, the file whose name differs from it only in case. Throws
/// InputError if there are several.
std::filesystem::path file_in(const std::filesystem::path& folder, const std::string& name);

/// The size of a regular file that is not empty. Throws InputError for anything else.
std::size_t input_size(const std::filesystem::path& path);

/// Throws InputError unless `actual` bytes are just what `content` takes.
void require_size(const std::filesystem::path& path, std::size_t actual, double expected,
                  std::string_view content);

/// A regular file that is not empty. It is mapped, so a look at its header costs nothing.
class InputFile {
 public:
  /// Throws InputError.
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string_view bytes() const { return {static_cast<char*>(mapping_), size_}; }

 private:
  std::filesystem::path path_;
  std::size_t size_ = 0;
  void* mapping_ = nullptr;
};

/// The number stored at `bytes`, which need not be aligned.
template <class T>
T load(const char* bytes, std::endian order) {
  std::array<char, sizeof(T)> copy{};
  std::copy_n(bytes, sizeof(T), copy.begin());
  if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

/// In floating point, which no header can overflow and which is exact for any real file.
double product(std::span<const std::size_t> sizes);

/// The start of a file's text, in quotes and safe for a terminal.
std::string excerpt(std::string_view text);

std::string upper_case(std::string text);

}  // namespace crosskern::formats
