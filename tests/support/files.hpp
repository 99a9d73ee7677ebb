#pragma once
// Files that tests make, and files of the build tree.

#include <filesystem>
#include <string>
#include <string_view>

namespace crosskern::test {

/// A new, empty folder, which is removed with its content.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// The build tree's bin/, wherever the tree has been moved.
std::filesystem::path executable_folder();

/// Holds siesta/ and brams/.
std::filesystem::path data_folder();

/// Both take the bytes as they are, and throw where the file cannot be opened.
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace crosskern::test
