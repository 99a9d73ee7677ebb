// Kernels that `crosskern kernel` must call wrong, and their right neighbours.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/cli/kernel_command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/// A kernel with the input x and the output y. Its body sees the item `i` and the define CASE.
struct Trial {
  std::string body;
  std::string cases = "0";
  std::string type = "float";
  std::string x = "length = 128, random = [1, 2]";
  std::string y = "role = 'out', length = 128";
  std::string launch = "items = 128, group = 32";
  std::string more{};
};

class KernelVerdict : public DeviceTest {
 protected:
  static Outcome run(const std::string& spec, Words more = {}) {
    more.insert(more.begin(), {"kernel", spec, "--device", device().id, "--seconds", "0"});
    more.emplace_back("--json");
    return run_crosskern(more);
  }

  std::string spec_of(const Trial& trial) {
    write_file(folder / "k.ck", fmt::format("KERNEL k(GLOBAL const {0}* x, GLOBAL {0}* y) {{\n"
                                            "const int i = GLOBAL_ID(0);\n{1}\n}}\n",
                                            trial.type, trial.body));
    write_file(folder / "k.toml",
               fmt::format("kernel = 'k'\nportable = 'k.ck'\ndefines.CASE = [{0}]\n"
                           "launch = {{{1}}}\n{2}\nargument = [\n"
                           "{{name = 'x', type = '{3}', role = 'in', {4}}},\n"
                           "{{name = 'y', type = '{3}', {5}}}]\n",
                           trial.cases, trial.launch, trial.more, trial.type, trial.x, trial.y));
    return folder / "k.toml";
  }

  Outcome judge(const Trial& trial) { return run(spec_of(trial), {"--scenario", "warm"}); }

  TemporaryFolder folder;
};

TEST_P(KernelVerdict, SeesAStrayReadThroughAMaximumOrAMinimumOfAnyType) {
  const std::string body = R"(
      #define MAX(a, b) ((b) > (a) ? (b) : (a))
      #define MIN(a, b) ((b) < (a) ? (b) : (a))
      if (CASE == 0) y[i] = MAX(x[i], x[i + 1]);
      if (CASE == 1) y[i] = MIN(x[i], x[i - 1]);
      if (CASE == 2) y[i] = MIN(x[i], y[i]);
      if (CASE == 3) y[i] = MAX(x[i], x[MIN(i + 1, 127)]);)";
  for (const char* type : {"float", "int", "uchar"}) {
    const auto outcome = judge({.body = body,
                                .cases = "0, 1, 2, 3",
                                .type = type,
                                .x = "length = 128, random = [1, 100]",
                                .more = "changes_result = 'CASE'"});
    EXPECT_THAT(column(outcome, "status"), ElementsAre("wrong", "wrong", "wrong", "ok")) << type;
  }
}

TEST_P(KernelVerdict, GuardsAnInoutBufferButLetsItsContentBeRead) {
  const auto outcome = judge({.body = "y[i] = fmin(y[i], CASE == 0 ? y[128] : x[i]);",
                              .cases = "0, 1",
                              .y = "role = 'inout', length = 128, random = [1, 2]"});
  EXPECT_THAT(column(outcome, "status"), ElementsAre("wrong", "ok"));
}

TEST_P(KernelVerdict, AllowsSomeInfinities) {
  const auto outcome = judge({.body = "y[i] = i % 4 == 0 ? x[i] : -INFINITY;", .cases = "0, 1"});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
}

// The two ends, where a neighbour is missing, are a million times the rest.
TEST_P(KernelVerdict, PassesAStencilWhoseTermsCancelButNotAWrongOne) {
  const auto outcome =
      judge({.body = R"(
          const float left = i > 0 ? x[i - 1] : 0.0f, right = i < 4095 ? x[i + 1] : 0.0f;
          const float wrong = CASE == 1 && i == 2000 ? 0.2f : 0.0f;
          y[i] = 300.0f * left - 600.0f * x[i] + 300.0f * right + wrong;)",
             .cases = "0, 1",
             .x = "length = 4096, values = '2 + sin(i / 1000)'",
             .y = "role = 'out', length = 4096, expect = '300 * (x[i - 1] - 2 * x[i] + x[i + 1])'",
             .launch = "items = 4096, group = 32"});
  EXPECT_THAT(column(outcome, "status"), ElementsAre("ok", "wrong")) << outcome.out;
}

TEST_P(KernelVerdict, PassesWhatRoundingTheFormulaExplainsAndNoMore) {
  const auto statuses = [&](const std::string& right, const std::string& wrong,
                            const std::string& x, const std::string& expected) {
    return column(judge({.body = fmt::format("y[i] = CASE == 0 ? {} : {};", right, wrong),
                         .cases = "0, 1",
                         .x = x,
                         .y = "role = 'out', length = 128, expect = '" + expected + "'"}),
                  "status");
  };
  EXPECT_THAT(statuses("log(1 + exp(x[i]))", "fmax(x[i], 0.0f)", "length = 128, random = [-20, -4]",
                       "log(1 + exp(x[i]))"),
              ElementsAre("ok", "wrong"));
  EXPECT_THAT(statuses("1 - cos(x[i])", "x[i] * x[i] * 0.49f",
                       "length = 128, random = [-0.03, 0.03]", "1 - cos(x[i])"),
              ElementsAre("ok", "wrong"));
  EXPECT_THAT(
      statuses("x[i] - 2 * x[i + 1] + x[i + 2]", "0", "length = 130, values = '1 + sin(i / 100)'",
               "x[i] - 2 * x[i + 1] + x[i + 2]"),
      ElementsAre("ok", "wrong"));
}

TEST_P(KernelVerdict, LetsNeitherAMaskNorAPaddedLengthHideAFault) {
  const auto masked = judge({.body = "y[i] = i % 8 >= 3 ? -1e9f : CASE == 0 ? x[i] : 0;",
                             .cases = "0, 1",
                             .y = "role = 'out', length = 128, "
                                  "expect = '(i % 8 >= 3) * -1e9 + (i % 8 < 3) * x[i]'"});
  EXPECT_THAT(column(masked, "status"), ElementsAre("ok", "wrong"));
  const auto padded = judge({.body = "y[i] = x[i] * (100 / CASE * CASE);",
                             .cases = "1, 64",
                             .y = "role = 'out', length = 'ceil(128 / CASE) * CASE'"});
  EXPECT_THAT(column(padded, "status"), ElementsAre("wrong", "wrong"));
}

TEST_P(KernelVerdict, PassesLongSignedSumsInAnyOrder) {
  Trial trial{.body = R"(
                  float parts[CASE], sum = 0.0f;
                  for (int k = 0; k < CASE; ++k) parts[k] = 0.0f;
                  for (int j = 0; j < TERMS; ++j) parts[j % CASE] += x[i * TERMS + j];
                  for (int k = 0; k < CASE; ++k) sum += parts[k];
                  y[i] = sum;)",
              .cases = "1, 16",
              .x = "length = '128 * TERMS', random = [-1, 1]",
              .more = "defines.TERMS = 20000"};
  EXPECT_THAT(column(judge(trial), "status"), ElementsAre("ok", "ok"));
  trial.y += ", expect = 'x[i * TERMS + j]', terms = 'TERMS'";
  EXPECT_THAT(column(judge(trial), "status"), ElementsAre("ok", "ok"));

  // One sum over whole periods, of which only rounding is left.
  trial.x = "length = 'TERMS', values = 'sin(i * 0.06283185307179587)'";
  trial.y = "role = 'out', length = 1";
  trial.launch = "items = 1, group = 1";
  EXPECT_THAT(column(judge(trial), "status"), ElementsAre("ok", "ok"));
}

TEST_P(KernelVerdict, NamesNoBestAmongSettingsThatDisagreeWhateverTheMajority) {
  Trial trial{.body = "y[i] = x[i] * (100 - 100 % CASE);", .type = "int"};
  for (const char* cases : {"1, 8", "1, 8, 16", "8, 1, 4"}) {
    trial.cases = cases;
    const auto outcome = judge(trial);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(column(outcome, "status"), Each("wrong")) << cases;
    EXPECT_THAT(column(outcome, "reason"), Each(HasSubstr("'changes_result'")));
    EXPECT_THAT(outcome.json().at("best"), IsEmpty());
  }
  trial.more = "changes_result = ['CASE']";
  EXPECT_EQ(judge(trial).status, 0);
}

TEST_P(KernelVerdict, ComparesOnlySettingsThatShareTheirData) {
  // Groups must agree for each value of the marked define.
  Trial trial{.body = "y[i] = x[i] + (CASE == 0 ? 1 : LOCAL_SIZE(0));",
              .cases = "0, 1",
              .launch = "items = 128, group = [16, 32]",
              .more = "changes_result = ['CASE']"};
  EXPECT_THAT(column(judge(trial), "status"), ElementsAre("ok", "ok", "wrong", "wrong"));
  trial.more = "changes_result = ['CASE', 'group']";
  EXPECT_THAT(column(judge(trial), "status"), testing::AllOf(SizeIs(4), Each("ok")));
  EXPECT_EQ(
      judge({.body = "y[i] = x[i];", .cases = "0, 1", .x = "length = 128, values = 'i + CASE'"})
          .status,
      0);
}

// Such a fault stands for a race, which no test can call up at will: it spares every call that
// starts from poison, and so all but the timed ones.
TEST_P(KernelVerdict, ChecksTheTimedCalls) {
  const auto spec = spec_of({.body = "y[i] = CASE == 0 && y[i] == x[i] ? 0.0f : x[i];",
                             .cases = "0, 1",
                             .y = "role = 'out', length = 128, expect = 'x[i]'"});
  const auto outcome = run(spec, {"--scenario", "cold", "--scenario", "resident"});
  EXPECT_THAT(column(outcome, "status"), ElementsAre("wrong", "ok", "wrong", "ok"));
  EXPECT_THAT(column(outcome, "reason").at(0), HasSubstr("in resident, in a later call"));
}

// No clock decides this: rows that take turns share their processes, and so whatever drifts.
TEST_P(KernelVerdict, SamplesIdenticalSettingsInTheSameProcesses) {
  const auto spec = spec_of({.body = "y[i] = x[i];", .cases = "0, 1, 2"});
  const auto outcome =
      run_crosskern({"kernel", spec, "--device", device().id, "--seconds", "2", "--json"});
  const auto rows = outcome.json().at("results");
  ASSERT_EQ(rows.size(), 3U) << outcome.err;
  for (const auto& row : rows) {
    EXPECT_EQ(row.at("turn_processes").at(0), rows[0].at("turn_processes").at(0));
    EXPECT_EQ(row.at("contender"), device().id);
    EXPECT_THAT(row.value("ratios", json::array()), IsEmpty());
  }
}

CROSSKERN_TEST_ON(KernelVerdict, compiling_devices());

using KernelInOpenclC = KernelVerdict;

TEST_P(KernelInOpenclC, FindsEachStoredFault) {
  for (const auto& [spec, words] :
       std::map<std::string, std::string>{{"one-large-value/k", "is 0, and the spec expects"},
                                          {"small-elements/small", "is 0, and the spec expects"},
                                          {"dropped-tail/sweep", "UNROLL=64 group=64 disagrees"},
                                          {"reads-outside/oob", "reads outside a buffer"},
                                          {"reads-output/uninit", "what an 'out' buffer held"},
                                          {"all-infinite/inf", "every element of y is infinite"}}) {
    const auto outcome = run(CROSSKERN_SPECS "/wrong/" + spec + ".toml");
    EXPECT_EQ(outcome.status, 1) << spec;
    EXPECT_THAT(column(outcome, "status"), Each("wrong")) << spec;
    EXPECT_THAT(column(outcome, "reason"), Each(HasSubstr(words))) << spec;
    EXPECT_THAT(outcome.json().at("best"), IsEmpty()) << spec;
  }
}

CROSSKERN_TEST_ON(KernelInOpenclC, opencl_devices());

}  // namespace
}  // namespace crosskern::test
