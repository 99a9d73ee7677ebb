#pragma once
// Files that appear whole or not at all. Every failure is an InputError.

#include <bit>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <system_error>
#include <vector>

#include "formats/cleanup.hpp"

namespace crosskern::formats {

static_assert(std::endian::native == std::endian::little, "the writers emit values as they are");

/// Written under a temporary name beside `path`. Unless committed, it leaves nothing behind, also
/// after run_cleanups().
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  template <class Range>
  void write(const Range& values) {
    write_bytes(std::as_bytes(std::span{values}));
  }

  /// Reports a late failure, such as a full disk. Finish all files of a set, and then commit
  /// them under delay_cleanups().
  void finish();

  /// Finishes the file and gives it its name.
  void commit();

 private:
  friend class NamelessFile;

  void write_bytes(std::span<const std::byte> bytes);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;     ///< `path_` with links followed, so that a link stays one
  std::filesystem::path temporary_;  ///< Empty once committed
  std::FILE* stream_ = nullptr;      ///< Null once finished
  std::optional<Cleanup> cleanup_;
};

/// An output that grows through a whole run, perhaps of a program whose signals are not ours.
/// The file lies beside `path` with no name, so it is gone however the process ends.
class NamelessFile {
 public:
  explicit NamelessFile(std::filesystem::path path);

  /// Unbuffered, or the child of a fork would write the rest again at its exit.
  void write(std::string_view text);

  /// Copies what was written into `file`.
  void copy_to(OutputFile& file);

 private:
  OutputFile unlinked_;
};

/// Makes a folder and its parents, and on destruction removes those of them that are still empty.
/// Jobs may share parents: one that loses a parent in that way makes it again.
class OutputFolder {
 public:
  explicit OutputFolder(const std::filesystem::path& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

 private:
  std::error_code make(const std::filesystem::path& path);
  void remove_unused();

  std::vector<std::filesystem::path> made_;  ///< Innermost first
};

/// Whether `folder` exists. Fails now, before the work, if it does not and cannot be made. It makes
/// no folder, so it has none to remove from under another job.
bool check_output_folder(const std::filesystem::path& folder);

/// Fails now, before the work, if `output` cannot be written or is one of `inputs` by any name.
void check_output(const std::filesystem::path& output,
                  const std::vector<std::filesystem::path>& inputs);

}  // namespace crosskern::formats
