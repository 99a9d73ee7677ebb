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

fs::path file_in(const fs::path& folder, const std::string& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  fs::path found;
  for (const auto& entry : fs::directory_iterator{folder, error}) {
    const auto other = entry.path().filename();
    if (upper_case(other) != upper_case(name)) continue;
    if (!found.empty())
      refuse(folder, "has both {} and {}; keep one", found.string(), other.string());
    found = other;
  }
  return folder / (found.empty() ? name : found.string());
}

std::size_t input_size(const fs::path& path) {
  std::error_code error;
  const auto status = fs::status(path, error);
  if (error) refuse(path, "cannot be read: {}", error.message());
  if (fs::is_directory(status)) refuse(path, "is a folder, where a file is needed");
  if (!fs::is_regular_file(status)) {
    refuse(path, "is a pipe or a device; save its content to a file first");
  }
  const auto size = fs::file_size(path);
  if (size == 0) refuse(path, "is empty");
  return size;
}

void require_size(const fs::path& path, std::size_t actual, double expected,
                  std::string_view content) {
  if (static_cast<double>(actual) == expected) return;
  refuse(path, "is {}: it has {} bytes, but {} takes {:.15g}",
         static_cast<double>(actual) < expected ? "truncated" : "too long", actual, content,
         expected);
}

InputFile::InputFile(fs::path path) : path_{std::move(path)}, size_{input_size(path_)} {
  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(path_, "cannot be read: {}", std::strerror(errno));
  mapping_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (mapping_ == MAP_FAILED) refuse(path_, "cannot be read: {}", std::strerror(cause));
}

InputFile::~InputFile() { munmap(mapping_, size_); }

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
