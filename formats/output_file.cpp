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
  const auto lock = delay_cleanups();
  stream_ = std::fopen(temporary_.c_str(), "w+bxe");
  if (stream_ == nullptr && errno == ENOENT) {
    refuse(path_, "cannot be written: its folder does not exist");
  }
  if (stream_ == nullptr) fail();
  cleanup_.emplace([file = temporary_] { unlink(file.c_str()); });
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), error);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write_bytes(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void OutputFile::finish() {
  if (stream_ != nullptr && std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  finish();
  const auto lock = delay_cleanups();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const { refuse(path_, "cannot be written: {}", std::strerror(errno)); }

NamelessFile::NamelessFile(fs::path path) : unlinked_{std::move(path)} {
  unlink(std::exchange(unlinked_.temporary_, {}).c_str());
  unlinked_.cleanup_.reset();
  std::setvbuf(unlinked_.stream_, nullptr, _IONBF, 0);
}

void NamelessFile::write(std::string_view text) { unlinked_.write(text); }

void NamelessFile::copy_to(OutputFile& file) {
  std::vector<char> piece(std::size_t{1} << 18U);
  for (off_t done = 0;;) {
    const auto count = pread(fileno(unlinked_.stream_), piece.data(), piece.size(), done);
    if (count < 0) unlinked_.fail();
    if (count == 0) return;
    file.write(std::span{piece}.first(static_cast<std::size_t>(count)));
    done += count;
  }
}

OutputFolder::OutputFolder(const fs::path& path) {
  if (check_output_folder(path)) return;
  constexpr int most_attempts = 100;
  std::error_code error;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    error = make(path);
    // Either of these follows where another job removes a parent.
    if (error != std::errc::no_such_file_or_directory && error != std::errc::file_exists) break;
  }
  if (!error) return;
  remove_unused();
  refuse(path, "cannot be the output folder: {}", error.message());
}

OutputFolder::~OutputFolder() { remove_unused(); }

std::error_code OutputFolder::make(const fs::path& path) {
  fs::path folder;
  std::error_code error;
  for (const auto& part : path) {
    if (fs::create_directory(folder /= part, error)) made_.insert(made_.begin(), folder);
    if (error) break;
  }
  return error;
}

void OutputFolder::remove_unused() {
  for (const auto& folder : made_) rmdir(folder.c_str());
}

bool check_output_folder(const fs::path& folder) {
  const auto whole = fs::absolute(folder);
  for (auto nearest = whole;; nearest = nearest.parent_path()) {
    std::error_code error;
    const auto status = fs::status(nearest, error);
    if (status.type() == fs::file_type::not_found) continue;
    if (error) refuse(folder, "cannot be the output folder: {}", error.message());
    if (!fs::is_directory(status)) {
      refuse(folder, "cannot be the output folder: {} is a file", nearest.string());
    }
    if (nearest == whole || access(nearest.c_str(), W_OK | X_OK) == 0) return nearest == whole;
    if (errno != ENOENT) refuse(folder, "cannot be the output folder: {}", std::strerror(errno));
  }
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
