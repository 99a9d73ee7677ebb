#include "formats/output_file.hpp"

#include <gmock/gmock.h>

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

}  // namespace
}  // namespace crosskern::test
