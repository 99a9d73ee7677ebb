#include "formats/input_stream.hpp"

#include <unistd.h>

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "formats/input_file.hpp"

namespace crosskern::formats {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 18U;
constexpr std::size_t history_bytes = 8192;
constexpr std::size_t quiet_bytes = std::size_t{1} << 23U;  ///< Read before any word of progress

namespace io = boost::iostreams;

/// The file's bytes as they are stored, in the form that Boost's filters read.
struct StoredBytes {
  using char_type = char;           // NOLINT(readability-identifier-naming)
  using category = io::source_tag;  // NOLINT(readability-identifier-naming)

  std::filesystem::path path;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  std::size_t offset = 0;
  bool exhausted = false;

  /// Gives -1 at the end.
  std::streamsize read(char* bytes, std::streamsize count) {
    const auto got = std::fread(bytes, 1, count, file.get());
    if (std::ferror(file.get()) != 0) refuse(path, "cannot be read: {}", std::strerror(errno));
    offset += got;
    exhausted = got == 0;
    return exhausted ? -1 : static_cast<std::streamsize>(got);
  }
};

using Unpack = std::function<std::streamsize(StoredBytes&, char*, std::streamsize)>;

template <class Filter, auto... Arguments>
Unpack unpacker() {
  return [filter = Filter(Arguments..., chunk_bytes / 4)](StoredBytes& stored, char* bytes,
                                                          std::streamsize count) mutable {
    return filter.read(stored, bytes, count);
  };
}

struct Compression {
  std::string_view name;
  std::string_view signature;
  double best_ratio;  ///< A bound on the unpacked size over the stored size
  Unpack (*start)();
};

// The library is Boost.Iostreams, since libarchive does not test a gzip file's checksum.
constexpr std::array<Compression, 4> compressions{{
    {"gzip", "\x1F\x8B", best_deflate_ratio, unpacker<io::gzip_decompressor, 15>},
    {"bzip2", "BZh", 2.5e6, unpacker<io::bzip2_decompressor, false>},
    {"xz", "\xFD\x37zXZ", 7500, unpacker<io::lzma_decompressor>},
    {"zstd", "\x28\xB5\x2F\xFD", 32768, unpacker<io::zstd_decompressor>},
}};

const Compression* compression_of(std::string_view head) {
  const auto* const found = std::ranges::find_if(
      compressions, [&](const Compression& each) { return head.starts_with(each.signature); });
  return found == compressions.end() ? nullptr : found;
}

}  // namespace

struct InputStream::Source {
  StoredBytes stored;
  const Compression* compression = nullptr;
  Unpack unpack = &StoredBytes::read;
};

bool is_compressed(std::string_view head) { return compression_of(head) != nullptr; }

InputStream::InputStream(std::filesystem::path path, std::function<void(double)> progress)
    : path_{std::move(path)},
      progress_{std::move(progress)},
      size_{input_size(path_)},
      source_{std::make_unique<Source>()} {
  source_->stored.path = path_;
  source_->stored.file.reset(std::fopen(path_.c_str(), "rbe"));
  auto* const file = source_->stored.file.get();
  if (file == nullptr) refuse(path_, "cannot be read: {}", std::strerror(errno));
  std::array<char, 8> head{};
  const auto got = pread(fileno(file), head.data(), head.size(), 0);
  if (got < 0) refuse(path_, "cannot be read: {}", std::strerror(errno));
  source_->compression = compression_of({head.data(), static_cast<std::size_t>(got)});
  if (compressed()) source_->unpack = source_->compression->start();
}

InputStream::~InputStream() = default;

bool InputStream::compressed() const { return source_->compression != nullptr; }

void InputStream::read_chunk() try {
  if (window_.size() < end_ + chunk_bytes) window_.resize(end_ + chunk_bytes);
  const auto got = source_->unpack(source_->stored, window_.data() + end_, chunk_bytes);
  ended_ = got < 0;
  if (!ended_) end_ += got;
  // The zstd filter takes a cut file for a short one. The readers notice that, unless it is empty.
  if (dropped_ + end_ == 0 && ended_) refuse(path_, "is truncated, or unpacks to nothing");
} catch (const std::ios_base::failure& failure) {
  const auto* const of_gzip = dynamic_cast<const io::gzip_error*>(&failure);
  if (of_gzip != nullptr && of_gzip->error() == io::gzip::bad_header && read_last_member()) return;
  const auto name = source_->compression->name;
  if (source_->stored.exhausted) {
    refuse(path_, "is truncated: its {} data stop at byte {}", name, size_);
  }
  refuse(path_, "is damaged: its {} data fail before byte {}", name, source_->stored.offset);
}

/// gzip ignores what follows its last member, such as a tape's zeros. Boost throws there, and loses
/// the count of the bytes before, so this unpacks them again one by one. False if there are none.
bool InputStream::read_last_member() try {
  auto& [stored, compression, unpack] = *source_;
  if (std::fseek(stored.file.get(), 0, SEEK_SET) != 0) return false;
  stored.offset = 0;
  unpack = compression->start();
  for (std::size_t left = dropped_ + end_; left > 0;) {
    left -=
        unpack(stored, &window_[end_], static_cast<std::streamsize>(std::min(left, chunk_bytes)));
  }
  while (end_ < window_.size() && unpack(stored, &window_[end_], 1) > 0) ++end_;
  return true;
} catch (const io::gzip_error&) {
  ended_ = true;
  return dropped_ + end_ > 0;
}

void InputStream::refill(std::size_t count) {
  const auto drop = next_ - std::min(next_, history_bytes);
  std::memmove(window_.data(), window_.data() + drop, end_ - drop);
  dropped_ += drop;
  next_ -= drop;
  end_ -= drop;

  while (end_ - next_ < count && !ended_) {
    read_chunk();
    if (progress_ && dropped_ + end_ > quiet_bytes) {
      progress_(static_cast<double>(source_->stored.offset) / static_cast<double>(size_));
    }
  }
}

void InputStream::finish() {
  if (!compressed()) return;
  for (auto rest = peek(1); !rest.empty(); rest = peek(1)) skip(rest.size());
}

void InputStream::require_room(double bytes, std::string_view content) const {
  const double ratio = compressed() ? source_->compression->best_ratio : 1;
  if (bytes <= static_cast<double>(size_) * ratio) return;
  refuse(path_, "is truncated: its {} bytes cannot hold {}", size_, content);
}

void InputStream::expect_size(double bytes, std::string_view content) const {
  if (compressed()) return require_room(bytes, content);
  require_size(path_, size_, bytes, content);
}

std::string_view InputStream::take(std::size_t count, std::string_view content) {
  const auto bytes = peek(count);
  if (bytes.size() < count) {
    refuse(path_, "is truncated: it ends at byte {}, within {}", offset() + bytes.size(), content);
  }
  skip(count);
  return bytes.substr(0, count);
}

void InputStream::require_end(std::string_view content) {
  if (!peek(1).empty()) refuse(path_, "is too long: {} ends at byte {}", content, offset());
}

}  // namespace crosskern::formats
