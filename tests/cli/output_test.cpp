// --save, --csv and --markdown, and `show`.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/cli/process.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<Words> quick_commands(const Words& options) {
  std::vector<Words> commands{{"compare", "mxdefm", "--scenario", "warm"},
                              {"bench", "launch", "--scenario", "enqueue"}};
  for (auto& command : commands) {
    command.insert(command.end(), {"--device", "cpu", "--seconds", "0"});
    command.insert(command.end(), options.begin(), options.end());
  }
  return commands;
}

TEST(Output, SavesTheDocumentThatItPrints) {
  const TemporaryFolder folder;
  for (const auto& command : quick_commands({"--json", "--save", folder / "a.json"})) {
    const auto outcome = run_crosskern(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(read_file(folder / "a.json"), outcome.out);
    EXPECT_EQ(outcome.json().at("command"), command);
    EXPECT_THAT(outcome.json().at("time").get<std::string>(),
                testing::MatchesRegex("....-..-..T..:..:..Z"));
  }
}

TEST(Output, PrintsTheSavedRowsAsCsv) {
  const TemporaryFolder folder;
  for (const auto& command : quick_commands({"--csv", "--save", folder / "a.json"})) {
    const auto outcome = run_crosskern(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto rows = json::parse(read_file(folder / "a.json")).at("results");
    EXPECT_THAT(outcome.out, StartsWith("experiment,scenario,device,device_name,contender,size,"));
    EXPECT_EQ(std::count(outcome.out.begin(), outcome.out.end(), '\n'), rows.size() + 1);
    EXPECT_EQ(std::stod(outcome.out.substr(outcome.out.find(",ok,") + 4)), rows[0].at("wall_ms"));
  }
}

TEST(Output, PrintsMarkdownAlone) {
  for (const auto& command : quick_commands({"--markdown"})) {
    const auto outcome = run_crosskern(command);
    EXPECT_THAT(outcome.out, StartsWith("- Measured: "));
    EXPECT_THAT(outcome.out, HasSubstr("\n\n| device | name | driver |\n"));
    EXPECT_THAT(outcome.out, HasSubstr("\n### " + command[1] + "\n\n| scenario | contender |"));
    EXPECT_THAT(outcome.out, testing::EndsWith(" |\n"));
  }
}

TEST(Show, PrintsAFileAsItsRunDid) {
  const TemporaryFolder folder;
  const std::string file = folder / "a.json";
  for (const Words& format : {Words{}, {"--details"}, {"--json"}, {"--csv"}, {"--markdown"}}) {
    auto commands = quick_commands({});
    commands.push_back({"compare", "--device", "cpu", "--seconds", "0", "--size", "8"});
    if (format.empty()) {
      commands.push_back({"reproduce", "hartree", "--device", "cpu", "--seconds", "0", "--size",
                          "8", "--no-energy"});
    }
    for (auto& command : commands) {
      command.insert(command.end(), {"--save", file});
      Words show{"show", file};
      for (auto* const words : {&command, &show})
        words->insert(words->end(), format.begin(), format.end());
      const auto run = run_crosskern(command);
      ASSERT_EQ(run.status, 0) << run.err;
      const auto shown = run_crosskern(show);
      EXPECT_EQ(shown.status, 0) << shown.err;
      EXPECT_EQ(shown.out, run.out);
    }
  }
}

TEST(Show, RefusesWhatIsNoResultFile) {
  const TemporaryFolder folder;
  write_file(folder / "a.json", "{}");
  expect_failure(run_crosskern({"show", folder / "a.json"}), 2, {"a.json", "no result file"});
  expect_failure(run_crosskern({"show", folder / "absent.json"}), 2, {"absent.json"});
}

TEST(Output, HoldsEachSizeThatCompareWasGiven) {
  const auto command = quick_commands({"--size", "8", "--size", "9x8x7", "--size", "8", "--json"});
  const auto rows = run_crosskern(command[0]).json().at("results");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].at("parameters").at("size"), json({8, 8, 8}));
  EXPECT_EQ(rows[1].at("parameters").at("size"), json({9, 8, 7}));
}

TEST(Output, RefusesBeforeMeasuring) {
  const TemporaryFolder folder;
  for (const char* command : {"compare", "bench"}) {
    expect_failure(run_crosskern({command, "--save", folder / "none/a.json"}), 2,
                   {"folder does not exist"});
    expect_failure(run_crosskern({command, "--save", folder.path()}), 2, {"is a folder"});
    expect_failure(run_crosskern({command, "--csv", "--json"}), 2, {"excludes"});
  }
  std::filesystem::copy(data_folder() / "brams/mxdefm_idiffk2/", folder / "case");
  expect_failure(
      run_crosskern({"compare", "--input", folder / "case", "--save", folder / "case/params.json"}),
      2, {"would replace the input"});
}

/// Ends a run once it has had several workers, by when the first have given their samples.
Outcome run_until_a_signal(const std::string& file) {
  return run_crosskern_after(
      R"sh({ while kill -0 $$ && [ "$(echo "$seen" | wc -w)" -lt 5 ]; do
               seen=$(printf '%s\n' $seen $(cat /proc/$$/task/*/children) | sort -u)
             done; kill $$; } 2>/dev/null & true)sh",
      {"compare", "mxdefm", "--device", "cpu", "--seconds", "8", "--save", file});
}

TEST(Output, SavesAndPrintsTheRowsBeforeASignal) {
  const TemporaryFolder folder;
  const auto outcome = run_until_a_signal(folder / "a.json");
  EXPECT_THAT(outcome.out, HasSubstr("Interrupted"));
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  const auto document = json::parse(read_file(folder / "a.json"));
  EXPECT_EQ(document.at("interrupted"), true);
  EXPECT_EQ(document.at("results").at(0).at("scenario"), "cold");
  for (const auto& row : document.at("results")) EXPECT_EQ(row.at("status"), "ok");
}

class OlderResults : public testing::Test {
 protected:
  OlderResults() {
    EXPECT_EQ(run_crosskern(quick_commands({"--save", file}).front()).status, 0);
    older = read_file(file);
  }

  TemporaryFolder folder;
  std::string file = folder / "a.json";
  std::string older;
};

TEST_F(OlderResults, OutlastARunThatMeasuredNothing) {
  for (const std::string name : {"a.partial.json", "a.partial-2.json"}) {
    const auto outcome = run_crosskern({"bench", "compile", "--device", "cpu", "--seconds", "0",
                                        "--variant", "no-cache", "--save", file});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(name));
    EXPECT_EQ(read_file(file), older);
    EXPECT_EQ(json::parse(read_file(folder / name)).at("results").at(0).at("status"),
              "unsupported");
  }
  // One that measures replaces them.
  EXPECT_EQ(run_crosskern(quick_commands({"--save", file}).back()).status, 0);
  EXPECT_EQ(json::parse(read_file(file)).at("results").at(0).at("experiment"), "launch");
}

TEST_F(OlderResults, OutlastASignal) {
  EXPECT_THAT(run_until_a_signal(file).err, HasSubstr("a.partial.json"));
  EXPECT_EQ(read_file(file), older);
  EXPECT_EQ(json::parse(read_file(folder / "a.partial.json")).at("interrupted"), true);
}

TEST(Output, SavesAWholeRunThatPrintsIntoAClosedPipe) {
  const TemporaryFolder folder;
  auto command = quick_commands({"--save", folder / "a.json"}).front();
  command.insert(command.begin(), {"/bin/sh", "-c", R"("$0" "$@" | true)", crosskern_program()});
  run_program(command);
  const auto document = json::parse(read_file(folder / "a.json"));
  EXPECT_EQ(document.at("interrupted"), false);
  EXPECT_EQ(document.at("results").at(0).at("status"), "ok");
}

TEST_F(OlderResults, AreReplacedByNoTraceAndNoReport) {
  const auto command = quick_commands({}).back();
  expect_failure(run_crosskern(quick_commands({"--trace", file}).back()), 2, {"is a result file"});
  expect_failure(run_crosskern_after("export CROSSKERN_TRACE=" + file, command), 2,
                 {"CROSSKERN_TRACE", "is a result file"});
  write_file(folder / "results", older);
  expect_failure(run_crosskern({"report", file, "--output", folder / "results"}), 2,
                 {"is a result file"});
  EXPECT_EQ(read_file(file), older);
  EXPECT_EQ(read_file(folder / "results"), older);
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(run_crosskern({"report", file, "--output", folder / "page"}).status, 0);
    EXPECT_EQ(run_crosskern(quick_commands({"--trace", folder / "trace"}).back()).status, 0);
  }
  expect_failure(run_crosskern({"bench", "--save", folder / "trace"}), 2, {"is a trace"});
}

}  // namespace
}  // namespace crosskern::test
