#pragma once
// The bytes of a plain or compressed file (gzip, bzip2, xz or zstd), in order, through a small
// window.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace crosskern::formats {

/// The most by which gzip and netCDF-4 can shrink data.
inline constexpr double best_deflate_ratio = 1032;

/// Whether the bytes start as a file does that InputStream would unpack.
bool is_compressed(std::string_view head);

/// Every failure is an InputError. Offsets count bytes after decompression.
class InputStream {
 public:
  explicit InputStream(std::filesystem::path path, std::function<void(double)> progress = {});
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;
  ~InputStream();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool compressed() const;
  [[nodiscard]] std::size_t offset() const { return dropped_ + next_; }

  /// What comes next: `count` bytes or more, unless the file ends. It lasts until the next peek().
  std::string_view peek(std::size_t count) {
    if (end_ - next_ < count && !ended_) refill(count);
    return {window_.data() + next_, end_ - next_};
  }

  /// Passes bytes that peek() has shown.
  void skip(std::size_t count) { next_ += count; }

  /// The last few thousand bytes passed.
  [[nodiscard]] std::string_view behind() const { return {window_.data(), next_}; }

  /// Passes all that is left, so that a compressed file's checksum is tested.
  void finish();

  /// Throws if the file is too small to have `bytes` in all, which `content` takes at the least.
  void require_room(double bytes, std::string_view content) const;

  /// Throws unless the file has just that many. Of a compressed file, only its end can tell.
  void expect_size(double bytes, std::string_view content) const;

  /// The next `count` bytes, passed. They last until the next peek().
  std::string_view take(std::size_t count, std::string_view content);

  /// Throws if anything is left.
  void require_end(std::string_view content);

 private:
  struct Source;

  void refill(std::size_t count);
  void read_chunk();
  bool read_last_member();

  std::filesystem::path path_;
  std::function<void(double)> progress_;
  std::size_t size_;  ///< As stored
  std::unique_ptr<Source> source_;
  bool ended_ = false;
  std::string window_;
  std::size_t dropped_ = 0;  ///< The bytes before the window
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

}  // namespace crosskern::formats
