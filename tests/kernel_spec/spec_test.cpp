// What `crosskern kernel` reads: expressions, specs and data.
#include <fmt/format.h>
#include <gmock/gmock.h>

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
  for (const auto& [text, value] : std::map<std::string, double>{{"1 + 2 * 3", 7},
                                                                 {"(1 + 2) * 3", 9},
                                                                 {"n - 4 - 3", 3},
                                                                 {"n / 4 / 5", 0.5},
                                                                 {"2 * -n", -20},
                                                                 {"-3 % n", 7},
                                                                 {"ceil(n / 4)", 3},
                                                                 {"pow(2, n) * _a1", 512},
                                                                 {"max(1e1, .5) <= n", 1},
                                                                 {"1 + n == 10", 0},
                                                                 {"\tsqrt( abs(-16) )\n", 4}}) {
    EXPECT_EQ(Expression(text, "here").value(scope), value) << text;
  }
}

TEST(Expression, NamesWhatIsWrong) {
  for (const auto& [text, words] :
       std::map<std::string, std::string>{{"", "at its end"},
                                          {"2 n", "an operator before 'n'"},
                                          {"(1", "')'"},
                                          {"pow(2)", "','"},
                                          {"sqr(2)", "'sqrt'"},
                                          {"lenght", "'length'"},
                                          {"x[0]", "'x'"},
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
  EXPECT_EQ(settings[4].shape.groups.x, 3U);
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
  EXPECT_TRUE(throws<InputError>([&] { read("", "", {"STPE=1"}); }, {"--set", "'STEP'"}));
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
