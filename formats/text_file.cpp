#include "formats/text_file.hpp"

#include <iconv.h>

#include <utility>

#include "formats/input_file.hpp"
#include "formats/input_stream.hpp"
#include "formats/numbers.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

void require_within(const fs::path& path, std::size_t bytes, std::size_t most_bytes) {
  if (bytes <= most_bytes) return;
  const bool in_mib = most_bytes % (1U << 20U) == 0;
  refuse(path, "is too large: the limit is {} {}", most_bytes >> (in_mib ? 20U : 10U),
         in_mib ? "MiB" : "KiB");
}

void for_each_piece(InputStream& stream, std::size_t most_bytes,
                    const std::function<void(std::string_view)>& take) {
  for (auto piece = stream.peek(1); !piece.empty(); piece = stream.peek(1)) {
    require_within(stream.path(), stream.offset() + piece.size(), most_bytes);
    take(piece);
    stream.skip(piece.size());
  }
}

std::string from_utf16(const fs::path& path, std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  auto* const converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) refuse(path, "is UTF-16; save it as UTF-8");
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  if (left != 0) refuse(path, "is damaged: its UTF-16 fails at byte {}", bytes.size() - left);
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_text(const fs::path& path, std::size_t most_bytes,
                      const std::function<void(std::string_view)>& inspect) {
  require_within(path, input_size(path), most_bytes);
  InputStream stream{path};
  const auto mark = stream.peek(2).substr(0, 2);
  const bool is_utf16 = mark == "\xFF\xFE" || mark == "\xFE\xFF";
  std::string text;
  if (inspect) {
    InputStream first_pass{path};
    for_each_piece(first_pass, most_bytes, [&](std::string_view piece) {
      if (!is_utf16) inspect(piece);
    });
    text.reserve(first_pass.offset());
  }
  for_each_piece(stream, most_bytes, [&](std::string_view piece) { text += piece; });
  if (is_utf16) text = from_utf16(path, std::move(text));
  if (is_utf16 && inspect) inspect(text);
  if (text.find('\0') != std::string::npos)
    refuse(path, "holds a zero byte, so it is not text; a text file must be saved as UTF-8");
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace crosskern::formats
