#include "compare/results/sheet.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "compare/results/table.hpp"

namespace crosskern::test {
namespace {

std::string csv_field(const bench::Cell& cell) {
  const auto csv = bench::to_csv({{"a"}, {{cell}}});
  return csv.substr(2, csv.size() - 3);
}

TEST(Csv, QuotesTextAndKeepsEveryDigit) {
  EXPECT_EQ(csv_field("cuda:0 NVRTC"), "cuda:0 NVRTC");
  EXPECT_EQ(csv_field("a, \"b\""), "\"a, \"\"b\"\"\"");
  EXPECT_EQ(csv_field(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(csv_field(-2.5), "-2.5");
  EXPECT_EQ(csv_field(std::size_t{1} << 60U), "1152921504606846976");
  EXPECT_EQ(csv_field({}), "");
  EXPECT_EQ(csv_field(std::nan("")), "");
}

TEST(Csv, StartsNoCellWithAFormula) {
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("+1"), "'+1");
  EXPECT_EQ(csv_field("-cl-mad-enable"), "'-cl-mad-enable");
  EXPECT_EQ(csv_field("\t\r@SUM(A1)"), "  '@SUM(A1)");
  EXPECT_EQ(csv_field("a;=1\n=2"), "\"a;'=1 =2\"");
  EXPECT_EQ(bench::to_csv({{"=a"}}), "'=a\n");
}

TEST(Markdown, KeepsNamesAsText) {
  EXPECT_EQ(bench::markdown_text("<b>|[a](b) *c* `d` _e_ f_g &lt;\n# h \\"),
            R"(\<b\>\|\[a\](b) \*c\* \`d\` \_e\_ f_g \&lt; \# h \\)");
  EXPECT_EQ(bench::markdown_text("cuda:0 http://a www.b"), R"(cuda:0 http\://a www\.b)");
}

TEST(Markdown, AlignsNumbersRightAndDropsEmptyColumns) {
  EXPECT_EQ(bench::to_markdown({{"a", "b", "c"}, {{"x", {}, 1.23456}, {"y", "", 123456.7}}}),
            "| a | c |\n| --- | ---: |\n| x | 1.235 |\n| y | 123457 |\n");
}

TEST(Printable, LeavesLettersAndNoControls) {
  EXPECT_EQ(bench::printable("Å 测\x1B[2J\xC2\x9B\xFF"), "Å 测 [2J \uFFFD");
  EXPECT_EQ(bench::printable(std::string{'a', '\0', '\xE2', '\x80', '\xAE', 'b'}), "a  b");
}

}  // namespace
}  // namespace crosskern::test
