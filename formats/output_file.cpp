#include "formats/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "formats/input_file.hpp"

namespace crosskern::formats {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_{std::move(path)} {
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) refuse(path_, "cannot be written: {}", error.message());

  const auto existing = fs::status(target_, error);
  if (fs::exists(existing)) {
    if (!fs::is_regular_file(existing))
      refuse(path_, "cannot be written: it is a folder or a device");
    // A rename would go through even where the owner has protected the file.
    if (access(target_.c_str(), W_OK) != 0) fail();
  }

  temporary_ = target_.parent_path() / fmt::format(".crosskern-{:08x}.tmp", std::random_device{}());
  stream_ = std::fopen(temporary_.c_str(), "wbxe");
  if (stream_ == nullptr && errno == ENOENT) {
    refuse(path_, "cannot be written: its folder does not exist");
  }
  if (stream_ == nullptr) fail();
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), error);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write_bytes(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void OutputFile::flush() {
  if (std::fflush(stream_) != 0) fail();
}

void OutputFile::finish() {
  if (stream_ != nullptr && std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  finish();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const { refuse(path_, "cannot be written: {}", std::strerror(errno)); }

OutputFolder::OutputFolder(const fs::path& path) {
  fs::path folder;
  for (const auto& part : path) {
    std::error_code error;
    if (fs::create_directory(folder /= part, error)) made_.insert(made_.begin(), folder);
    if (!error) continue;
    remove_unused();
    refuse(path, "cannot be the output folder: {}",
           error == std::errc::file_exists ? folder.string() + " is a file" : error.message());
  }
}

OutputFolder::~OutputFolder() { remove_unused(); }

void OutputFolder::remove_unused() {
  for (const auto& folder : made_) rmdir(folder.c_str());
}

void check_output(const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const auto& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(output, input, missing)) {
      refuse(output, "would replace the input {}; choose another output", input.string());
    }
  }
  if (output.extension() == ".gz" || output.extension() == ".GZ") {
    refuse(
        output,
        "is named as gzip, but outputs are not compressed; leave .gz out, and run gzip afterwards");
  }
  const OutputFile trial{output};
}

}  // namespace crosskern::formats
