#include <gmock/gmock.h>

#include <regex>

#include "tests/cli/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(CommandLine, TellsItsVersion) {
  const auto outcome = run_crosskern({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::MatchesRegex("crosskern [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

/// The first group of each match.
std::vector<std::string> matches_in(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator{text.begin(), text.end(), pattern, 1}, {}};
}

TEST(CommandLine, EveryHelpFitsAndEndsWithExamplesOfItsOwnOptions) {
  const auto overview = run_crosskern({"--help"}).out;
  EXPECT_LE(width(overview), 100U);
  const auto commands = matches_in(overview, std::regex{"\n  ([a-z]+)  "});
  EXPECT_GE(commands.size(), 13U);
  for (const auto& command : commands) {
    const auto help = run_crosskern({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_LE(width(help.out), 100U) << help.out;
    const auto start = help.out.find("For example:\n  crosskern " + command);
    ASSERT_NE(start, std::string::npos) << help.out;
    for (const auto& option : matches_in(help.out.substr(start), std::regex{" (--[a-z-]+)"})) {
      EXPECT_THAT(help.out.substr(0, start), HasSubstr("\n  " + option + " "));
    }
  }
}

TEST(CommandLine, BadUsageIsNamed) {
  expect_failure(run_crosskern({}), 2, {"command", "hartree"});
  expect_failure(run_crosskern({"hartre"}), 2, {"no command 'hartre'", "compare"});
  expect_failure(run_crosskern({"devices", "--jsn"}), 2, {"--jsn"});
  expect_failure(run_crosskern({"hartree"}), 2, {"FILE"});
  expect_failure(run_crosskern({"turbulence", "case"}), 2, {"--output"});
  expect_failure(run_crosskern({"cache"}), 2, {"info", "clear"});
  expect_failure(run_crosskern({"cache", "purge"}), 2, {"purge"});
  expect_failure(run_crosskern({"cache", "info", "clear"}), 2, {"clear"});
}

TEST(CommandLine, LostOutputIsAFailure) {
  expect_failure(run_crosskern_after("exec >/dev/full", {"cache", "info"}), 2, {"standard output"});
}

TEST(DevicesCommand, ListsEveryDevice) {
  const auto document = run_crosskern({"devices", "--json"}).json();
  EXPECT_TRUE(document.at("schema").is_number_integer());
  EXPECT_TRUE(document.at("system").is_object());
  const auto text = run_crosskern({"devices"});
  EXPECT_EQ(text.status, 0);
  EXPECT_LE(width(text.out), 100U);
  for (const auto& device : devices()) {
    constexpr std::array types{"gpu", "accelerator", "cpu"};
    const nlohmann::json entry{{"id", device.id},
                               {"name", device.name},
                               {"type", types.at(static_cast<std::size_t>(device.type))}};
    EXPECT_THAT(document.at("devices").get<std::vector<nlohmann::json>>(), Contains(entry));
    EXPECT_THAT(text.out, HasSubstr(device.id + " "));
  }
}

TEST(DevicesCommand, SaysWhyABackendIsAbsent) {
  const EnvironmentGuard hidden{"CUDA_VISIBLE_DEVICES", ""};
  const auto outcome = run_crosskern({"devices", "--json"});
  EXPECT_EQ(outcome.status, 0);
  const auto missing = outcome.json().at("unavailable").at(0);
  EXPECT_EQ(missing.at("backend"), "cuda");
  EXPECT_NE(missing.at("reason"), "");
  EXPECT_THAT(run_crosskern({"devices"}).out, testing::ContainsRegex("cuda +unavailable: "));
}

TEST(CacheCommand, AFolderNameThatIsNotUtf8StillGivesJson) {
  const TemporaryFolder folder;
  const EnvironmentGuard variable{"CROSSKERN_CACHE_DIR", (folder / "S\xE3o \"x\"").string()};
  const auto document = run_crosskern({"cache", "clear", "--json"}).json();
  EXPECT_EQ(document.at("directory"), (folder / "S\uFFFDo \"x\"").string());
  EXPECT_EQ(document.at("removed"), 0);
  EXPECT_EQ(document.at("limit_bytes"), 512 << 20);
}

class CacheCommandOn : public DeviceTest {};

TEST_P(CacheCommandOn, ARunFillsItAndClearEmptiesIt) {
  const TemporaryCache cache;
  const TemporaryFolder output;
  write_file(cache.path() / "notes.txt", "mine");
  const auto run = run_crosskern({"turbulence", data_folder() / "brams/mxdefm_idiffk1", "--output",
                                  output.path(), "--device", device().id});
  ASSERT_EQ(run.status, 0) << run.err;

  const auto before = run_crosskern({"cache", "--json", "info"}).json();
  EXPECT_GT(before.at("entries"), 0);
  EXPECT_GT(before.at("bytes"), 0);
  EXPECT_EQ(run_crosskern({"cache", "clear", "--json"}).json().at("removed"), before.at("entries"));
  EXPECT_THAT(run_crosskern({"cache", "info"}).out, HasSubstr("entries  0\n"));
  EXPECT_EQ(read_file(cache.path() / "notes.txt"), "mine");
}

CROSSKERN_TEST_ON(CacheCommandOn, compiling_devices());

}  // namespace
}  // namespace crosskern::test
