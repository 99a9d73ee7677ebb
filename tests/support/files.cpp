#include "tests/support/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace crosskern::test {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "crosskern-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error{errno, std::generic_category(), "cannot make " + name};
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path executable_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path data_folder() { return executable_folder().parent_path() / "share" / "crosskern"; }

std::string read_file(const fs::path& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error{"cannot read " + path.string()};
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream file{path, std::ios::binary};
  if (!(file << bytes << std::flush)) throw std::runtime_error{"cannot write " + path.string()};
}

}  // namespace crosskern::test
