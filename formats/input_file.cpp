#include "formats/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <functional>
#include <numeric>

namespace crosskern::formats {

namespace fs = std::filesystem;

InputFile::InputFile(fs::path path) : path_{std::move(path)} {
  std::error_code error;
  const auto status = fs::status(path_, error);
  if (error) refuse(path_, "cannot be read: {}", error.message());
  if (fs::is_directory(status)) refuse(path_, "is a folder, where a file is needed");
  if (!fs::is_regular_file(status)) {
    refuse(path_, "is a pipe or a device; save its content to a file first");
  }
  size_ = fs::file_size(path_);
  if (size_ == 0) refuse(path_, "is empty");

  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(path_, "cannot be read: {}", std::strerror(errno));
  mapping_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (mapping_ == MAP_FAILED) refuse(path_, "cannot be read: {}", std::strerror(cause));
}

InputFile::~InputFile() { munmap(mapping_, size_); }

void InputFile::require_size(double expected, std::string_view content) const {
  const auto actual = static_cast<double>(size_);
  if (actual == expected) return;
  refuse(path_, "is {}: it has {} bytes, but {} takes {:.15g}",
         actual < expected ? "truncated" : "too long", size_, content, expected);
}

double product(std::span<const std::size_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<double>{});
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 32;
  std::string start{text.substr(0, longest)};
  std::replace_if(
      start.begin(), start.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return fmt::format("'{}{}'", start, text.size() > longest ? "..." : "");
}

std::string upper_case(std::string text) {
  for (auto& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return text;
}

}  // namespace crosskern::formats
