#include "formats/text_file.hpp"

#include <gmock/gmock.h>

#include "formats/json_file.hpp"
#include "tests/formats/gzip.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

using namespace std::string_literals;

class TextFile : public testing::Test {
 protected:
  std::string read(const std::string& bytes) const {
    write_file(path, bytes);
    return formats::read_text(path, 1024);
  }

  std::string read_json(const std::string& bytes, const formats::JsonLimits& limits = {}) const {
    write_file(path, bytes);
    return formats::read_json_text(path, limits);
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder / "text";
};

TEST_F(TextFile, ComesAsUtf8WithNoMarkHoweverItWasSaved) {
  const auto text = "\xCE\xBB=1"s;  // A Greek lambda, U+03BB
  const auto little = "\xFF\xFE\xBB\x03=\0001\0"s;
  const auto big = "\xFE\xFF\x03\xBB\0=\0001"s;
  for (const auto& bytes : {text, "\xEF\xBB\xBF" + text, little, big}) {
    EXPECT_EQ(read(bytes), text);
    EXPECT_EQ(read(gzipped(bytes)), text);
  }
}

TEST_F(TextFile, IsRefusedWithTheCause) {
  const auto refuses = [&](const std::string& bytes, const std::string& cause) {
    return throws<InputError>([&] { read(bytes); }, {path.string(), cause});
  };
  EXPECT_EQ(read(std::string(1024, 'a')).size(), 1024U);
  EXPECT_TRUE(refuses(std::string(1025, 'a'), "the limit is 1 KiB"));
  EXPECT_TRUE(refuses(gzipped(std::string(1025, 'a')), "the limit is 1 KiB"));
  EXPECT_TRUE(refuses("", "is empty"));
  EXPECT_TRUE(refuses("a\0b"s, "zero byte"));
  EXPECT_TRUE(refuses("\xFF\xFE=\0="s, "UTF-16 fails at byte 4"));
}

TEST_F(TextFile, OfJsonIsTakenUpToEachLimit) {
  const auto has_limit = [&](const formats::JsonLimits& limits, const std::string& within,
                             const std::string& past, const std::string& cause) {
    EXPECT_EQ(read_json(within, limits), within);
    return throws<InputError>([&] { read_json(past, limits); }, {cause});
  };
  EXPECT_TRUE(has_limit({.rows = 2}, "[{},{}]", "[{},{},{}]", "over 2 rows"));
  EXPECT_TRUE(has_limit({.values = 2}, "[1,2]", "[1,2,3]", "over 2 values"));
  EXPECT_TRUE(has_limit({.levels = 2}, "[[]]", "[[[]]]", "over 2 levels"));
  EXPECT_TRUE(has_limit({.keys = 1}, R"({"a":":"})", R"({"a":1,"b":2})", "over 1 keys"));
}

TEST_F(TextFile, OfBadJsonIsQuotedWithNothingThatSteersATerminal) {
  EXPECT_TRUE(
      throws<InputError>([&] { read_json("[\"\xC2\x9B\x7F\\q\"]"); }, {"not valid JSON", "\"???"}));
}

}  // namespace
}  // namespace crosskern::test
