#include "runtime/cache_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "crosskern/cache.hpp"
#include "crosskern/error.hpp"
#include "formats/cleanup.hpp"

namespace crosskern {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t key_digits = 32;
constexpr std::string_view suffix = ".ckbin";
constexpr std::string_view draft_suffix = ".ckbin-draft-XXXXXX";

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path location() {
  if (const auto own = variable("CROSSKERN_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "crosskern";
  if (const fs::path home = variable("HOME"); !home.empty()) return home / ".cache" / "crosskern";
  return {};
}

std::size_t limit_bytes() {
  const auto text = variable("CROSSKERN_CACHE_MAX_MB");
  if (text.empty()) return std::size_t{512} << 20U;
  std::uint32_t mebibytes = 0;
  const auto* const end = text.data() + text.size();
  if (const auto parsed = std::from_chars(text.data(), end, mebibytes);
      parsed.ec != std::errc{} || parsed.ptr != end) {
    throw InputError{
        fmt::format("CROSSKERN_CACHE_MAX_MB must be a whole number of mebibytes, not '{}'", text)};
  }
  return std::size_t{mebibytes} << 20U;
}

struct Descriptor {
  explicit Descriptor(int opened) : number{opened} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  int number;
};

struct File {
  fs::path path;
  std::size_t bytes;
  fs::file_time_type used;
  bool is_draft;  ///< Being written, or left by a process that was killed
};

std::vector<File> our_files(const fs::path& folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator at{folder, error}; !error && at != fs::directory_iterator{};
       at.increment(error)) {
    const auto name = at->path().filename().string();
    if (name.find_first_not_of("0123456789abcdef") != key_digits) continue;
    const auto rest = name.substr(key_digits);
    const bool is_draft = rest.size() == draft_suffix.size() &&
                          rest.starts_with(draft_suffix.substr(0, draft_suffix.find('X')));
    std::error_code gone;
    const auto bytes = at->file_size(gone);
    if (!gone && (is_draft || rest == suffix)) {
      files.push_back({at->path(), bytes, at->last_write_time(gone), is_draft});
    }
  }
  return files;
}

void shrink(const fs::path& folder, std::size_t limit) {
  auto files = our_files(folder);
  std::sort(files.begin(), files.end(),
            [](const File& a, const File& b) { return a.used > b.used; });
  std::size_t kept = 0;
  for (const auto& file : files) {
    kept += file.bytes;
    if (std::error_code ignored; kept > limit) fs::remove(file.path, ignored);
  }
}

}  // namespace

void detail::cache_folder::check_settings() { limit_bytes(); }

bool detail::cache_folder::is_writable() {
  const auto folder = location();
  if (folder.empty() || limit_bytes() == 0) return false;
  if (std::error_code ignored; fs::create_directories(folder, ignored)) {
    fs::permissions(folder, fs::perms::owner_all, ignored);
  }
  return access(folder.c_str(), W_OK | X_OK) == 0;
}

std::optional<std::string> detail::cache_folder::read(const std::string& key) {
  const auto folder = location();
  const auto path = folder / (key + std::string{suffix});
  if (folder.empty()) return std::nullopt;
  // The checks are on the open file, so that nobody can put another in its place after them.
  const Descriptor entry{open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  struct stat file {};
  if (entry.number < 0 || fstat(entry.number, &file) != 0 || !S_ISREG(file.st_mode) ||
      file.st_uid != geteuid() || (file.st_mode & (S_IWGRP | S_IWOTH)) != 0 ||
      static_cast<std::size_t>(file.st_size) > limit_bytes()) {
    return std::nullopt;
  }
  std::string content(static_cast<std::size_t>(file.st_size), '\0');
  if (::read(entry.number, content.data(), content.size()) != file.st_size) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return content;
}

void detail::cache_folder::write(const std::string& key, std::string_view content) {
  const auto folder = location();
  const auto limit = limit_bytes();
  if (content.size() > limit) return;
  auto draft = (folder / (key + std::string{draft_suffix})).string();
  const auto no_draft_is_left = formats::delay_cleanups();
  const int file = mkostemp(draft.data(), O_CLOEXEC);  // Readable by its owner alone
  if (file < 0) return;
  const bool whole = ::write(file, content.data(), content.size()) == std::ssize(content);
  std::error_code error;
  fs::last_write_time(draft, fs::file_time_type::clock::now(), error);
  if (close(file) == 0 && whole) fs::rename(draft, folder / (key + std::string{suffix}), error);
  fs::remove(draft, error);
  shrink(folder, limit);
}

CacheInfo cache_info() {
  CacheInfo info{.directory = location(), .limit_bytes = limit_bytes()};
  for (const auto& file : our_files(info.directory)) {
    info.entries += file.is_draft ? 0 : 1;
    info.bytes += file.bytes;
  }
  return info;
}

std::size_t clear_cache() {
  std::size_t removed = 0;
  for (const auto& file : our_files(location())) {
    std::error_code error;
    removed += fs::remove(file.path, error) ? 1 : 0;
    if (error) {
      throw InputError{fmt::format("cannot remove {}: {}", file.path.string(), error.message())};
    }
  }
  return removed;
}

}  // namespace crosskern
