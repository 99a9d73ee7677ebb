// The cache's files: damage, the size bound, clearing, and where they go.

#include <chrono>

#include "tests/layer/kernels.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mebibyte = 1U << 20U;

std::string entry_name(char digit) { return std::string(32, digit) + ".ckbin"; }

void make_old(const fs::path& path, int hours) {
  fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours{hours});
}

class CacheFiles : public DeviceTest {
 protected:
  /// Runs a program that memory does not hold, and says whether it had to be compiled.
  bool compiles(int value) {
    own_.trim();
    const auto before = own_.counters().compiles;
    EXPECT_EQ(answer(own_, Program{own_, constant_source(std::to_string(value))}), value);
    return own_.counters().compiles > before;
  }

  [[nodiscard]] fs::path only_entry() const {
    const std::vector<fs::path> files(fs::directory_iterator{cache.path()}, {});
    EXPECT_EQ(files.size(), 1U);
    return files.at(0);
  }

  TemporaryCache cache;

 private:
  Context own_ = open();
};

TEST_P(CacheFiles, ThatAreDamagedAreReplaced) {
  ASSERT_TRUE(compiles(42));
  const auto entry = only_entry();
  const auto whole = read_file(entry);
  std::vector<std::string> damaged{"", whole.substr(0, 5), whole.substr(0, whole.size() / 2),
                                   whole.substr(0, whole.size() - 1), whole + "x"};
  for (const auto at : {std::size_t{0}, whole.size() / 2, whole.size() - 1}) {
    damaged.push_back(whole);
    damaged.back()[at] ^= 1;
  }
  for (std::size_t i = 0; i < damaged.size(); ++i) {
    write_file(entry, damaged[i]);
    EXPECT_TRUE(compiles(42)) << "damage " << i;
    EXPECT_FALSE(compiles(42)) << "damage " << i;
  }
  EXPECT_EQ(only_entry(), entry);
}

TEST_P(CacheFiles, ThatWereUsedLongestAgoGoAtTheBound) {
  ASSERT_TRUE(compiles(42));
  make_old(only_entry(), 9);
  const auto plant = [&](const std::string& name, int hours) {
    write_file(cache.path() / name, std::string(mebibyte * 6 / 10, 'x'));
    make_old(cache.path() / name, hours);
  };
  plant("notes.txt", 20);
  plant(entry_name('a'), 5);
  plant(entry_name('b'), 2);
  ASSERT_FALSE(compiles(42));

  const EnvironmentGuard bound{"CROSSKERN_CACHE_MAX_MB", "1"};
  EXPECT_TRUE(compiles(43));
  EXPECT_LE(cache_info().bytes, cache_info().limit_bytes);
  EXPECT_FALSE(fs::exists(cache.path() / entry_name('a')));
  EXPECT_TRUE(fs::exists(cache.path() / entry_name('b')));
  EXPECT_TRUE(fs::exists(cache.path() / "notes.txt"));
  EXPECT_FALSE(compiles(42));
  EXPECT_FALSE(compiles(43));
}

TEST_P(CacheFiles, GoToAFolderThatIsMadeOnDemand) {
  const auto folder = cache.path() / "données du" / "modèle";
  const EnvironmentGuard variable{"CROSSKERN_CACHE_DIR", folder.string()};
  EXPECT_EQ(cache_info().entries, 0U);
  EXPECT_TRUE(compiles(42));
  EXPECT_FALSE(compiles(42));
  EXPECT_EQ(clear_cache(), 1U);
  EXPECT_TRUE(compiles(42));
}

TEST_P(CacheFiles, WithNoUsableFolderCostOnlyTime) {
  // Permissions do not stop root; a file in the folder's place does.
  write_file(cache.path() / "file", "kept");
  const EnvironmentGuard variable{"CROSSKERN_CACHE_DIR", (cache.path() / "file" / "in").string()};
  EXPECT_TRUE(compiles(42));
  EXPECT_TRUE(compiles(42));
  EXPECT_EQ(cache_info().entries, 0U);
  EXPECT_EQ(read_file(cache.path() / "file"), "kept");
}

TEST_P(CacheFiles, WithABadBoundAreRefusedBeforeAnyWork) {
  const EnvironmentGuard bound{"CROSSKERN_CACHE_MAX_MB", "1.5"};
  EXPECT_TRUE(throws<InputError>([&] { open(); }, {"CROSSKERN_CACHE_MAX_MB"}));
}

CROSSKERN_TEST_ON(CacheFiles, compiling_devices());

TEST(CacheFolder, IsCountedAndClearedOfOurFilesOnly) {
  const TemporaryCache cache;
  write_file(cache.path() / entry_name('0'), "123");
  write_file(cache.path() / entry_name('f'), "12345");
  fs::create_directory(cache.path() / "inner");
  const std::vector<std::string> others{"notes.txt",          "mine.ckbin",
                                        entry_name('z'),      entry_name('1') + ".backup",
                                        std::string(32, '1'), "inner/" + entry_name('2')};
  for (const auto& name : others) write_file(cache.path() / name, "kept");

  const auto info = cache_info();
  EXPECT_EQ(info.directory, cache.path());
  EXPECT_EQ(info.entries, 2U);
  EXPECT_EQ(info.bytes, 8U);
  EXPECT_EQ(info.limit_bytes, 512 * mebibyte);
  EXPECT_EQ(clear_cache(), 2U);
  EXPECT_EQ(clear_cache(), 0U);
  for (const auto& name : others) EXPECT_TRUE(fs::exists(cache.path() / name)) << name;
}

TEST(CacheFolder, RefusesABoundThatIsNoWholeNumber) {
  for (const std::string text : {"-1", "1.5", "2GB", "99999999999999999999"}) {
    const EnvironmentGuard bound{"CROSSKERN_CACHE_MAX_MB", text};
    EXPECT_TRUE(throws<InputError>(cache_info, {"CROSSKERN_CACHE_MAX_MB", text}));
  }
}

TEST(CacheFolder, FollowsTheXdgRules) {
  const TemporaryFolder folder;
  const EnvironmentGuard ours{"CROSSKERN_CACHE_DIR", std::nullopt};
  const EnvironmentGuard home{"HOME", folder.path().string()};
  const EnvironmentGuard xdg{"XDG_CACHE_HOME", (folder / "xdg").string()};
  EXPECT_EQ(cache_info().directory, folder / "xdg/crosskern");
  const EnvironmentGuard no_xdg{"XDG_CACHE_HOME", std::nullopt};
  EXPECT_EQ(cache_info().directory, folder / ".cache/crosskern");
  const EnvironmentGuard no_home{"HOME", std::nullopt};
  EXPECT_TRUE(cache_info().directory.empty());
  EXPECT_EQ(clear_cache(), 0U);
}

}  // namespace
}  // namespace crosskern::test
