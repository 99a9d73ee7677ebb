#include "compare/results/table.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "crosskern/error.hpp"

namespace crosskern::report {
namespace {

std::string csv_field(const Cell& cell) {
  const auto csv = to_csv(Table{{"a"}, {{cell}}});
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
  EXPECT_EQ(to_csv(Table{{"=a"}}), "'=a\n");
}

TEST(Markdown, KeepsNamesAsText) {
  EXPECT_EQ(markdown_text("<b>|[a](b) *c* `d` _e_ f_g &lt;\n# h \\"),
            R"(\<b\>\|\[a\](b) \*c\* \`d\` \_e\_ f_g \&lt; \# h \\)");
  EXPECT_EQ(markdown_text("cuda:0 http://a www.b"), R"(cuda:0 http\://a www\.b)");
}

TEST(Markdown, AlignsNumbersRightAndDropsEmptyColumns) {
  EXPECT_EQ(to_markdown(Table{{"a", "b", "c"}, {{"x", {}, 1.23456}, {"y", "", 123456.7}}}),
            "| a | c |\n| --- | ---: |\n| x | 1.235 |\n| y | 123457 |\n");
}

TEST(Table, GoesToJsonAndBack) {
  Table table{{"name", "count", "ms"}};
  table.add({{"name", "a \"b\""}, {"ms", 0.1 + 0.2}});
  table.add({{"count", std::size_t{3}}, {"ms", 2.0}});
  EXPECT_EQ(to_json(table), R"([{"name":"a \"b\"","count":null,"ms":0.30000000000000004},)"
                            R"({"name":null,"count":3,"ms":2.0}])");
  const auto read = table_from_json(to_json(table));
  EXPECT_EQ(read.heading, table.heading);
  EXPECT_EQ(read.rows, table.rows);
  EXPECT_EQ(to_text(table.where("count", std::size_t{3}).select({{"name", "N"}, {"ms", "T"}}), 0),
            "    T\n2.000\n");
  for (const char* bad : {"[1]", "{", "7"}) EXPECT_THROW(table_from_json(bad), InputError) << bad;
}

TEST(Table, GivesALongNameALineOfItsOwn) {
  const std::string name(98, 'n');
  const auto text = to_text({{"name", "ms"}, {{name, 1.5}, {"Å", 2.5}}});
  const std::string gap(94, ' ');
  EXPECT_EQ(text, "name" + gap + "ms\n" + name + "\n" + gap + " 1.500\nÅ" + gap + "2.500\n");
}

TEST(Figures, KeepToFiveCharactersAcrossARounding) {
  EXPECT_EQ(five_figures(0), "-");
  EXPECT_EQ(five_figures(0.0123), "0.012");
  EXPECT_EQ(five_figures(9.9996), "10.00");
  EXPECT_EQ(five_figures(999.96), "1000");
  EXPECT_EQ(five_figures(54321.2), "54321");
}

TEST(Figures, TakeTheUnitThatSuitsThem) {
  EXPECT_EQ(duration_text(0.001624), "1.62 us");
  EXPECT_EQ(duration_text(999.6), "1 s");
  EXPECT_EQ(duration_text(12345678), "12300 s");
  EXPECT_EQ(bytes_text(1536), "1.5 KiB");
}

TEST(Printable, LeavesLettersAndNoControls) {
  EXPECT_EQ(printable("Å 测\x1B[2J\xC2\x9B\xFF"), "Å 测 [2J \uFFFD");
  EXPECT_EQ(printable(std::string{'a', '\0', '\xE2', '\x80', '\xAE', 'b'}), "a  b");
}

}  // namespace
}  // namespace crosskern::report
