// What `crosskern kernel` reads: expressions, specs and data.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "bench/kernel/data.hpp"
#include "crosskern/error.hpp"
#include "formats/npy.hpp"
#include "tests/kernel_spec/spec_file.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::user {
namespace {

using test::throws;
using testing::ElementsAre;

TEST(Expression, FollowsTheUsualRules) {
  const Scope scope{{{"n", 10}, {"_a1", 0.5}}};
  for (const auto& [text, value] :
       std::map<std::string, double>{{"1 + 2 * 3", 7},
                                     {"(1 + 2) * 3", 9},
                                     {"n - 4 - 3", 3},
                                     {"n / 4 / 5", 0.5},
                                     {"2 * -n", -20},
                                     {"-3 % n", 7},
                                     {"ceil(n / 4)", 3},
                                     {"pow(2, n) * _a1", 512},
                                     {"max(1e1, .5) <= n", 1},
                                     {"1 + n == 10", 0},
                                     {"-n // 4 * 2", -6},
                                     {"1 << 2 + 1", 8},
                                     {"n >> 1 & 4 | 1", 5},
                                     {"n & 1 == 0", 1},
                                     {"n > 3 && n < 5 || !0", 1},
                                     {"n > 3 and n < 5 or 0", 0},
                                     {"n < 5 ? 1 / 0 : n < 20 ? 7 : sqrt(-1)", 7},
                                     {"round(2.5) + log2(8)", 6},
                                     {"0x10 + 2u + 0.5f", 18.5},
                                     {"\tsqrt( abs(-16) )\n", 4}}) {
    EXPECT_EQ(Expression(text, "here").value(scope), value) << text;
  }
}

TEST(Expression, NamesWhatIsWrong) {
  for (const auto& [text, words] :
       std::map<std::string, std::string>{{"", "at its end"},
                                          {"2 n", "an operator before 'n'"},
                                          {"n^2", "pow("},
                                          {"(n^2)", "pow("},
                                          {"(1", "')'"},
                                          {"pow(2)", "','"},
                                          {"sqr(2)", "'sqrt'"},
                                          {"lenght", "'length'"},
                                          {"x[0]", "can read x["},
                                          {"1e999", "a number"},
                                          {"é", "a name"},
                                          {std::string(2000, '('), "1000"},
                                          {"length / 4", "ceil()"},
                                          {"0", "from 1"}}) {
    EXPECT_TRUE(throws<InputError>(
        [&] {
          return Expression(text, "a.toml:3").count({{{"length", 10}}});
        },
        {"a.toml:3: ", words}));
  }
}

#define EXPECT_AS_IN_C(literal) EXPECT_EQ(literal_value(#literal), static_cast<double>(literal))

TEST(Literal, HasTheValueThatTheCompilerGivesIt) {
  EXPECT_AS_IN_C(0.1f);
  EXPECT_AS_IN_C(.5e-3);
  EXPECT_AS_IN_C(0xFFu);
  EXPECT_AS_IN_C(0x1p-3f);
  EXPECT_AS_IN_C(017);
  EXPECT_AS_IN_C(0);
  EXPECT_AS_IN_C(5000000000ULL);
  EXPECT_AS_IN_C((-3));
  EXPECT_AS_IN_C(true);
  for (const auto* const text : {"", "float", "7 / 2", "1x", "(1) + (2)", "-"}) {
    EXPECT_FALSE(literal_value(text)) << text;
  }
}

TEST(Half, HoldsEachOfItsValuesAndRoundsBetweenThemToTheEvenOne) {
  const auto with_bits = [](unsigned bits) {
    return std::bit_cast<formats::Half>(static_cast<std::uint16_t>(bits));
  };
  const auto bits_of = [](double value) {
    return std::bit_cast<std::uint16_t>(formats::Half{value});
  };
  EXPECT_EQ(+with_bits(0x3555), 0.333251953125);  // IEEE 754's nearest to a third
  EXPECT_EQ(+with_bits(1), 0x1p-24);
  for (unsigned bits = 0; bits < 0x7BFF; ++bits) {
    const double value = with_bits(bits);
    const double next = with_bits(bits + 1);
    ASSERT_EQ(bits_of(-value), bits | 0x8000U);
    ASSERT_EQ(bits_of((value + next) / 2), bits + bits % 2);
    ASSERT_EQ(bits_of(0.49 * value + 0.51 * next), bits + 1);
  }
  EXPECT_EQ(bits_of(65519), 0x7BFF);
  EXPECT_EQ(bits_of(65520), 0x7C00);
}

TEST_F(SpecFile, LeavesOutWhatItsRestrictionsForbid) {
  const auto labels = [&](const std::string& restrictions) {
    std::vector<std::string> all;
    const auto spec =
        read("[sizes]", "let.half = 'group_x / 2'\nrestrictions = " + restrictions + "\n[sizes]",
             {"STEP=1,2,3"});
    for (const auto& setting : settings_of(spec)) all.push_back(setting.tuning + setting.fault);
    return all;
  };
  text.replace(text.find("group = 2"), 9, "group = ['4 / STEP', 8]");
  EXPECT_THAT(labels("['4 % STEP == 0', 'STEP <= half']"),
              ElementsAre("STEP=1 group=4", "STEP=1 group=8", "STEP=2 group=8"));
  EXPECT_THAT(
      labels("'STEP == 3'"),
      ElementsAre(testing::ContainsRegex("group=4 / STEP.*whole number"), "STEP=3 group=8"));
  EXPECT_TRUE(throws<InputError>([&] { labels("'STEP > 3'"); }, {"allow no setting"}));
  EXPECT_TRUE(throws<InputError>([&] { labels("'1 < STEP < 3'"); }, {"k.toml:4", "chains"}));
  EXPECT_TRUE(throws<InputError>([&] { labels("'STPE < 3'"); }, {"k.toml:4", "'STEP'"}));
}

TEST_F(SpecFile, GivesEachApiItsDefinesAndFlags) {
  test::write_file(folder / "k.cu", "\n");
  text.replace(text.find("STEP = 2"), 8,
               "STEP = 2\nFAST = [true, false]\nHALF = { value = '-n / 8' }");
  const auto spec = read("opencl = \"k.cl\"", R"(
      cuda = { source = 'k.cu', defines = { STEP = 5, N = { value = '1e9 * n' } } }
      opencl = { source = 'k.cl', flags = '-cl-mad-enable -D A=1 -DB -I lib -include first.h' })");
  const auto setting = settings_of(spec).at(1);
  using Defines = std::map<std::string, std::string>;
  EXPECT_EQ(defines_of(spec.builds.at(0), setting),
            (Defines{{"STEP", "5"}, {"FAST", "0"}, {"HALF", "(-0.5)"}, {"N", "4000000000"}}));
  const auto& opencl = spec.builds.at(1);
  EXPECT_EQ(defines_of(opencl, setting),
            (Defines{{"STEP", "2"}, {"FAST", "0"}, {"HALF", "(-0.5)"}, {"A", "1"}, {"B", "1"}}));
  EXPECT_THAT(opencl.flags, ElementsAre("-cl-mad-enable"));
  EXPECT_THAT(opencl.include_folders, ElementsAre(folder / "lib"));
  EXPECT_THAT(opencl.sources, ElementsAre(folder / "first.h", folder / "k.cl"));
}

TEST_F(SpecFile, GivesInputsAndExpectedOutputs) {
  const auto spec = read();
  const auto setting = settings_of(spec).at(0);
  const auto inputs = make_inputs(spec, setting);
  EXPECT_THAT(values<std::int32_t>(inputs[0]), ElementsAre(0, 1, 4, 9));
  EXPECT_THAT(values<double>(make_expected(spec, setting, 1, views_of(inputs))),
              ElementsAre(2.5, 4.5));
}

TEST_F(SpecFile, SumsAcrossBlocks) {
  text.replace(text.find("terms = 3"), 9, "terms = 5000");
  const auto spec = read("n = 4", "n = 5000");
  const auto setting = settings_of(spec).at(0);
  const auto sums =
      values<double>(make_expected(spec, setting, 1, views_of(make_inputs(spec, setting))));
  const auto squares_below = [](double n) { return (n - 1) * n * (2 * n - 1) / 6; };
  for (std::size_t i = 0; i < sums.size(); ++i) {
    ASSERT_EQ(sums[i], (squares_below(5000) - squares_below(3.0 * static_cast<double>(i))) / 2);
  }
}

TEST_F(SpecFile, DrawsTheSameNumbersForASeedAndReachesBothEnds) {
  const auto draw = [&](const std::string& how) {
    const auto spec = read("values = \"i * i\"", how, {"n=300"});
    return values<std::int32_t>(make_inputs(spec, settings_of(spec).at(0))[0]);
  };
  const auto first = draw("random = [-1, 2]");
  EXPECT_THAT(std::set(first.begin(), first.end()), ElementsAre(-1, 0, 1, 2));
  EXPECT_EQ(draw("random = [-1, 2]\nseed = 0"), first);
  EXPECT_NE(draw("random = [-1, 2]\nseed = 1"), first);
}

TEST_F(SpecFile, TakesLengthsAndValuesFromNpyFiles) {
  formats::OutputFile file{folder / "x.npy"};
  formats::write_npy<double>(file, {2, 3}, std::vector<double>{1, 2, 3, 4, 5, 6});
  file.commit();
  const auto spec = read("length = \"n\"\nvalues = \"i * i\"", "file = \"x.npy\"");
  EXPECT_THAT(values<std::int32_t>(make_inputs(spec, settings_of(spec).at(0))[0]),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_TRUE(
      throws<InputError>([&] { settings_of(read("values = \"i * i\"", "file = \"x.npy\"")); },
                         {"k.toml:10", "has 6 values", "needs 4"}));
}

TEST_F(SpecFile, SweepsEveryCombinationWithTheSizesSlowest) {
  const auto spec = read("group = 2", "group = [\"STEP\", 2]", {"n=4,2*4", "STEP=2,3"});
  std::vector<std::string> labels;
  for (const auto& setting : settings_of(spec)) labels.push_back(setting.label());
  EXPECT_THAT(labels,
              ElementsAre("n=4 STEP=2 group=2", "n=4 STEP=3 group=3", "n=4 STEP=3 group=2",
                          "n=8 STEP=2 group=2", "n=8 STEP=3 group=3", "n=8 STEP=3 group=2"));
  const auto settings = settings_of(spec);
  EXPECT_EQ(setting_at(spec, settings[4].combination).label(), settings[4].label());
  EXPECT_EQ(settings[4].most_items, 9);
}

TEST_F(SpecFile, NamesAnArrayByAllThatItsContentDependsOn) {
  const auto shares = [&](const std::string& from, const std::string& to) {
    const auto settings = settings_of(read(from, to, {"STEP=2,3"}));
    const auto& [one, other] = std::tie(settings.at(0).arrays, settings.at(1).arrays);
    return std::pair{one[0].input == other[0].input, one[1].reference == other[1].reference};
  };
  EXPECT_EQ(shares("", ""), std::pair(true, false));
  text.replace(text.find(" / STEP"), 7, "");
  EXPECT_EQ(shares("", ""), std::pair(true, true));
  EXPECT_EQ(shares("terms = 3", "terms = 'STEP'"), std::pair(true, false));
  EXPECT_EQ(shares("ceil(n / 3)", "STEP"), std::pair(true, false));
  EXPECT_EQ(shares("i * i", "i * STEP"), std::pair(false, false));
  EXPECT_EQ(shares("length = \"n\"", "length = 'STEP'"), std::pair(false, false));
}

TEST_F(SpecFile, TakesSizesWithUnitsAndNoThousandsSeparator) {
  const auto sizes = [&](const std::string& list) {
    return read("", "", {list}).sizes.at(0).values;
  };
  EXPECT_THAT(sizes("n=1MB,64k,1e6,2*4"), ElementsAre("1000000", "65536", "1000000", "8"));
  EXPECT_THAT(sizes("n=64,128,256"), ElementsAre("64", "128", "256"));
  EXPECT_THAT(read("n = 4", "n = ['4k', 1e3]").sizes.at(0).values, ElementsAre("4096", "1000"));
  EXPECT_THAT(read("", "", {"STEP=1,0,0.5,0x10,"}).defines.at(0).values,
              ElementsAre("1", "0", "0.5", "0x10"));
  for (const auto& [list, words] :
       std::map<std::string, std::string>{{"n=1,024", "leading zero"},
                                          {"n=2*4,000", "leading zero"},
                                          {"STEP=1,024", "leading zero"},
                                          {"n=0", "from 1"},
                                          {"n=300T", "2^48"},
                                          {"n=4x", "64k"}}) {
    EXPECT_TRUE(throws<InputError>([&, &list = list] { sizes(list); }, {"--set", words})) << list;
  }
}

TEST_F(SpecFile, AsWindowsSavesItIsTheSame) {
  for (auto at = text.size(); at-- > 0;) {
    if (text[at] == '\n') text.insert(at, 1, '\r');
  }
  std::ranges::replace(text, ' ', '\t');
  text += "\r\n\t\r\n";
  EXPECT_EQ(settings_of(read("", "\xEF\xBB\xBF")).at(0).label(), "n=4 STEP=2 group=2");
}

TEST_F(SpecFile, WithAFaultGetsItsLineAndTheNearestName) {
  const std::vector<std::array<std::string, 4>> faults{
      {"kernel", "kernal", ":1:", "'kernel'"},
      {"[launch]", "[lanch]", ":7:", "'launch'"},
      {"[launch]", "[[[launch]", ":7:", "key"},
      {"[launch]", "[=launch]", ":7:", "key"},
      {"length = \"n\"", "lenght = 4", ":14:", "'length'"},
      {"int32", "int23", ":12:", "mean 'int32'"},
      {"float64", "flaot64", ":18:", "'float64'"},
      {"\"out\"", "\"output\"", ":19:", "'out'"},
      {"\"in\"", "\"input\"", ":13:", "in, out, inout"},
      {"values", "seed = 1\nvalues", ":15:", "'random'"},
      {"[sizes]", "include = \"k.cl\"\n[sizes]", ":3:", "folders"},
      {"[sizes]", "changes_result = [\"STPE\"]\n[sizes]", ":3:", "'STEP'"},
      {"terms = 3", "terms = 3\ntypical = -1", ":23:", "'typical'"},
      {"\"k\"", "3", ":1:", "must be a string"},
      {"n = 4", "größe = 4", ":4:", "saw 'ö'"},
      {"n = 4", "λ = 4", ":4:", "saw 'λ'"},
      {"n = 4", "n = true", ":4:", "boolean"},
      {"n = 4", "n = 4.5", ":4:", "whole"},
      {"n = 4", "n = ", ":4:", ""},
      {"n = 4", "i = 4", ":4:", "taken"},
      {"k.cl", "none.cl", ":2:", "none.cl"},
      {"values = \"i * i\"", "file = 'none.npy'", ":15:", "does not exist"},
      {"group = 2", "group = [[2, 2]]", ":9:", "dimensions"},
      {"/ STEP", "/ step", ":21:", "'STEP'"},
      {"x[3 * i + j]", "x", ":21:", "x[i]"},
      {"terms = 3", "terms = 1e12", ":22:", "2^36"},
      {"i * i", "i / 2", ":10:", "0.5 at element 1"},
      {"i * i", "i * 1e9", ":10:", "int32 cannot hold"},
      {"values", "random = [0, 1]\nvalues", ":16:", "exclude"},
      {"role = \"in\"", "value = 1", ":14:", "a scalar has no key"},
      {"kernel", "version = 2\nnovelty = 1\nkernel", ":1:", "upgrade"}};
  for (const auto& [from, to, line, words] : faults) {
    const auto load = [&, &from = from, &to = to] {
      const auto spec = read(from, to);
      make_inputs(spec, settings_of(spec).at(0));
    };
    EXPECT_TRUE(throws<InputError>(load, {"k.toml" + line, words})) << to;
  }
  EXPECT_TRUE(throws<InputError>([&] { read("", "", {"STPE=1"}); }, {"--set", "has n, STEP"}));
}

/// `pattern` for each number below `count`.
std::string for_each_number(const std::string& pattern, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += fmt::format(fmt::runtime(pattern), number);
  return text;
}

TEST_F(SpecFile, PastALimitIsRefused) {
  const std::vector<std::array<std::string, 3>> cases{
      {"STEP = 2", "#" + std::string(300000, ' '), "256 KiB"},
      {"STEP", for_each_number("a.", 100000) + "a", "4096 dots"},
      {"n = 4", "n = " + std::string(100000, '['), "nested"},
      {"n = 4", "n = [" + for_each_number("1,", 10001) + "]", "list of over 10000"},
      {"n = 4", "n = 4\n" + for_each_number("m{} = [1, 2]\n", 63), "the limit is 10000"},
      {"n = 4", for_each_number("m{} = 1\n", 65), "at most 64 sizes"},
      {"STEP = 2", "STEP = '" + std::string(1001, '1') + "'", "at most 1000 characters"},
      {"STEP", std::string(101, 'S'), "at most 100 characters"},
      {"[[argument]]",
       for_each_number("[[argument]]\nname = 'a{}'\ntype = 'int'\nvalue = 1\n", 127) +
           "[[argument]]",
       "at most 128 arguments"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(
        throws<InputError>([&] { settings_of(read(each[0], each[1])); }, {"k.toml", each[2]}));
  }
}

TEST_F(SpecFile, TellsHowFarALongSumHasGot) {
  const auto spec = read("terms = 3", "terms = 4096");
  const auto setting = settings_of(spec).at(0);
  std::vector<double> heard;
  make_expected(spec, setting, 1, views_of(make_inputs(spec, setting)),
                [&](double share) { heard.push_back(share); });
  EXPECT_THAT(heard, ElementsAre(0, 0, 0.5, 0.5));
}

}  // namespace
}  // namespace crosskern::user
