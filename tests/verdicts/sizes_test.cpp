#include "formats/sizes.hpp"

#include <gmock/gmock.h>

#include <map>

#include "tests/support/errors.hpp"

namespace crosskern::formats {
namespace {

using testing::ElementsAre;

TEST(Sizes, TakeEverySpelling) {
  const std::map<std::string, std::size_t> sizes{{"0", 0},
                                                 {"4096", 4096},
                                                 {"064", 64},
                                                 {"12B", 12},
                                                 {"64k", 65536},
                                                 {"64KiB", 65536},
                                                 {"2kB", 2000},
                                                 {"256M", 268435456},
                                                 {"1 G", 1073741824},
                                                 {"1MB", 1000000},
                                                 {"1mb", 1000000},
                                                 {"1.5MB", 1500000},
                                                 {"1.1MB", 1100000},
                                                 {"8.2GB", 8200000000},
                                                 {"1.5K", 1536},
                                                 {"1.3GiB", 1395864371},
                                                 {"1e6", 1000000},
                                                 {"2.5e3 kB", 2500000},
                                                 {"1000TB", 1000000000000000},
                                                 {"1TiB", 1099511627776},
                                                 {"9007199254740991", 9007199254740991}};
  for (const auto& [text, size] : sizes) {
    EXPECT_EQ(parse_size(text, "--size"), size) << text;
    EXPECT_EQ(parse_size(size_label(size), "--size"), size) << text;
  }
}

TEST(Sizes, AreRefusedWithTheOptionAndTheCause) {
  const std::map<std::string, std::vector<std::string>> causes{
      {"such as", {"", " ", "MiB", "-4", "-0", "4x4", "0x10", "1PB", "1e", "nan", "inf", "1e999"}},
      {"whole", {"1.5", "0.1B", "1e-3"}},
      {"below 2^53", {"9007199254740993", "99999999999999999999", "17179869185G"}},
      {"commas", {"1,024", "1,5MB"}}};
  for (const auto& [cause, texts] : causes) {
    for (const auto& text : texts) {
      EXPECT_TRUE(test::throws<InputError>([&] { parse_size(text, "--up"); }, {"--up", cause}))
          << text;
    }
  }
}

TEST(Sizes, MakeAListUnlessTheCommasGroupDigits) {
  EXPECT_THAT(parse_sizes("64,128,256", "n"), ElementsAre(64, 128, 256));
  EXPECT_THAT(parse_sizes("1e4, 0.5M,0", "n"), ElementsAre(10000, 524288, 0));
  EXPECT_THAT(split_list("n / 2, -1", "n"), ElementsAre("n / 2", "-1"));
  for (const char* text : {"1,024", "1,000,000"}) {
    EXPECT_TRUE(test::throws<InputError>([&] { parse_sizes(text, "n"); }, {"leading zero", text}));
  }
  for (const char* text : {"", "1,", ",1", "1,,2"}) {
    EXPECT_TRUE(test::throws<InputError>([&] { parse_sizes(text, "--set n"); }, {"--set n"}));
  }
}

TEST(Sizes, AreLabelledExactly) {
  EXPECT_EQ(size_label(0), "0 B");
  EXPECT_EQ(size_label(1000000), "1000000 B");
  EXPECT_EQ(size_label(1536U << 10U), "1536 KiB");
  EXPECT_EQ(size_label(256U << 20U), "256 MiB");
}

}  // namespace
}  // namespace crosskern::formats
