#include "compare/engine/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "crosskern/error.hpp"
#include "runtime/driver_environment.hpp"

namespace crosskern::engine {
namespace {

std::filesystem::path temporary_root() {
  const char* const stated = std::getenv("TMPDIR");
  return stated != nullptr && *stated != '\0' ? stated : "/tmp";
}

/// Why `folder` cannot take the files of a compile, if it cannot. Unlike the free space that the
/// system reports, a trial also meets quotas and limits.
std::error_code lack_of_room(const std::filesystem::path& folder) {
  constexpr off_t needed_bytes = 4 << 20;  // PoCL 3.1 was seen to need 1 MiB for a compile.
  const auto trial = folder / "room";
  const int file = open(trial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return {errno, std::generic_category()};
  const int failure = posix_fallocate(file, 0, needed_bytes);
  close(file);
  unlink(trial.c_str());
  return {failure, std::generic_category()};
}

std::string temporary_folder_fault(const std::error_code& error) {
  return fmt::format(
      "cannot keep temporary files in {}: {}; set TMPDIR to a folder with free space that you can "
      "write to",
      temporary_root().string(), error.message());
}

}  // namespace

RunFolder::RunFolder() {
  auto pattern = std::filesystem::absolute(temporary_root() / "crosskern-XXXXXX").string();
  const auto lock = formats::delay_cleanups();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw InputError{temporary_folder_fault({errno, std::generic_category()})};
  }
  path_ = pattern;
  if (const auto error = lack_of_room(path_)) {
    rmdir(path_.c_str());
    throw InputError{temporary_folder_fault(error)};
  }
  cleanup_.emplace([this] { remove(); });
}

void RunFolder::take_caches() const {
  for (const auto& [variable, value] : detail::private_caches(path_)) {
    value ? setenv(variable.c_str(), value->c_str(), 1) : unsetenv(variable.c_str());
  }
}

RunFolder::~RunFolder() {
  const auto lock = formats::delay_cleanups();
  remove();
  cleanup_.reset();
}

void RunFolder::remove() const {
  if (const auto error = lack_of_room(path_)) {
    std::fprintf(stderr, "crosskern: %s\n", temporary_folder_fault(error).c_str());
  }
  // A driver's linker that is still running may add a file meanwhile.
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::error_code error;
    std::filesystem::remove_all(path_, error);
    if (!error) return;
  }
}

}  // namespace crosskern::engine
