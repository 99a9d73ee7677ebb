#include "formats/output_file.hpp"

#include <gmock/gmock.h>

#include <future>

#include "formats/output_sort.hpp"
#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;
using formats::check_output;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void replace(const fs::path& path, std::string_view text) {
  formats::OutputFile file{path};
  file.write(text);
  file.commit();
}

TEST(OutputFile, AppearsOnlyWhenCommitted) {
  const TemporaryFolder folder;
  {
    formats::OutputFile file{folder / "a"};
    file.write(std::string_view{"half"});
    file.finish();
    EXPECT_FALSE(fs::exists(folder / "a"));
  }
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
  replace(folder / "a", "whole");
  EXPECT_THAT(names_in(folder.path()), ElementsAre("a"));
  EXPECT_EQ(read_file(folder / "a"), "whole");
}

TEST(OutputFile, KeepsALinkAndThePermissions) {
  const TemporaryFolder folder;
  const auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  write_file(folder / "a", "old");
  fs::permissions(folder / "a", private_file);
  fs::create_symlink("a", folder / "link");
  replace(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "a"), "new");
  EXPECT_EQ(fs::status(folder / "a").permissions(), private_file);
}

TEST(OutputFile, TakesTheLongestName) {
  const TemporaryFolder folder;
  replace(folder / std::string(255, 'n'), "text");
  EXPECT_EQ(read_file(folder / std::string(255, 'n')), "text");
}

TEST(OutputFile, TheInputIsKnownByAnyName) {
  const TemporaryFolder folder;
  write_file(folder / "input", "data");
  fs::create_symlink("input", folder / "soft");
  fs::create_hard_link(folder / "input", folder / "hard");
  for (const char* name : {"input", "./input", "soft", "hard"}) {
    EXPECT_THAT(refusal([&] { check_output(folder / name, {folder / "input"}); }),
                HasSubstr("would replace"));
  }
}

TEST(OutputFile, TheEarlyCheckFindsWhatWouldFailAndLeavesNothing) {
  const TemporaryFolder folder;
  check_output(folder / "a", {});
  EXPECT_THAT(refusal([&] { check_output(folder / "none/a", {}); }),
              HasSubstr("folder does not exist"));
  EXPECT_THAT(refusal([&] { check_output(folder.path(), {}); }), HasSubstr("is a folder"));
  EXPECT_THAT(refusal([&] { check_output(folder / std::string(256, 'n'), {}); }),
              HasSubstr("too long"));
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
}

TEST(OutputFolder, RemovesOnlyWhatItMadeAndIsEmpty) {
  const TemporaryFolder folder;
  fs::create_directory(folder / "mine");
  {
    const formats::OutputFolder unused{folder / "mine/a/b/"};
    const formats::OutputFolder roundabout{folder / "detour/../mine"};
    const formats::OutputFolder used{folder / "kept"};
    EXPECT_TRUE(fs::is_directory(folder / "mine/a/b"));
    write_file(folder / "kept/file", "data");
  }
  EXPECT_THAT(names_in(folder.path()), ElementsAre("kept", "mine"));
  EXPECT_THAT(names_in(folder / "mine"), IsEmpty());
  EXPECT_THAT(refusal([&] { formats::OutputFolder{folder / "kept/file"}; }),
              HasSubstr("output folder"));
}

TEST(OutputFolder, IsCheckedWithoutBeingMade) {
  const TemporaryFolder folder;
  EXPECT_TRUE(formats::check_output_folder(folder.path()));
  EXPECT_FALSE(formats::check_output_folder(folder / "a/b"));
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
  write_file(folder / "a", "data");
  EXPECT_THAT(refusal([&] { formats::check_output_folder(folder / "a/b"); }),
              HasSubstr("a is a file"));
}

TEST(OutputFolder, SurvivesSiblingsThatRemoveItsParents) {
  const TemporaryFolder folder;
  std::vector<std::future<void>> jobs(16);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    jobs[job] = std::async(std::launch::async, [own = folder / "run/all" / std::to_string(job)] {
      for (int round = 0; round < 200; ++round) {
        const formats::OutputFolder made{own};
        check_output(own / "file", {});
      }
    });
  }
  for (auto& job : jobs) EXPECT_NO_THROW(job.get());
}

TEST(NamelessFile, ShowsNothingUntilItIsCopied) {
  const TemporaryFolder folder;
  formats::NamelessFile spilled{folder / "a"};
  const std::string text(1'000'003, 'x');
  spilled.write(text);
  spilled.write("end");
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
  formats::OutputFile file{folder / "a"};
  spilled.copy_to(file);
  file.commit();
  EXPECT_EQ(read_file(folder / "a"), text + "end");
}

TEST(OutputSort, ReplacesOnlyItsOwnSortOrNoData) {
  using enum formats::OutputSort;
  using namespace std::string_literals;
  const TemporaryFolder folder;
  const std::string saved = R"({"schema": 1, "system": {"crosskern": "1"}, "results": []})";
  std::string wide = "\xFF\xFE";
  for (const char each : saved) wide += {each, '\0'};
  for (const auto& [name, content, sort, is_allowed] :
       std::vector<std::tuple<std::string, std::string, formats::OutputSort, bool>>{
           {"a", "", trace, true},
           {"a", saved, results, true},
           {"a", wide, results, true},
           {"a.json", "crosskern: an error", results, true},
           {"a.json", R"({"traceEvents": []})", trace, true},
           {"a.json", saved, trace, false},
           {"a.json", wide, trace, false},
           {"a.json", "\x1F\x8B\x08\0"s, trace, false},
           {"params.json", "\xEF\xBB\xBF {\"csx\": 0.2}", results, false},
           {"a.csv", "distance_bohr,distance_angstrom", planar_average, true},
           {"a.csv", "run,energy", planar_average, false},
           {"CHGCAR", "water\n1.0\n", results, false},
           {"index.html", "<!doctype html><title>Mine</title>", report, false}}) {
    write_file(folder / name, content);
    const auto check = [path = folder / name, wanted = sort] {
      formats::check_output_sort(path, wanted);
    };
    if (is_allowed) {
      EXPECT_NO_THROW(check()) << content;
    } else {
      EXPECT_THAT(refusal(std::cref(check)), HasSubstr("would replace")) << content;
    }
  }
}

}  // namespace
}  // namespace crosskern::test
