#include "compare/energy/sysfs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <system_error>

#include "crosskern/error.hpp"

namespace crosskern::energy {

namespace fs = std::filesystem;

std::vector<fs::path> entries(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> paths{fs::directory_iterator{folder, ignored}, {}};
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string first_line(const fs::path& file) {
  errno = 0;
  std::ifstream stream{file};
  std::string line;
  if (std::getline(stream, line)) return line;
  const int cause = errno;
  throw Unsupported{fmt::format("cannot read {}: {}{}", file.string(),
                                cause == 0 ? "it is empty" : std::generic_category().message(cause),
                                cause == EACCES ? "; an administrator can grant read access" : "")};
}

std::uint64_t number_in(const fs::path& file) {
  const auto line = first_line(file);
  std::uint64_t number = 0;
  const auto* const end = line.data() + line.size();
  const auto parsed = std::from_chars(line.data(), end, number);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    throw Unsupported{fmt::format("{} does not hold a whole number", file.string())};
  }
  return number;
}

}  // namespace crosskern::energy
