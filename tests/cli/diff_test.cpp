#include <gmock/gmock.h>

#include <random>

#include "tests/cli/made_up_results.hpp"
#include "tests/cli/process.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Outcome diff(const json& before, const json& after, Words options = {"--json"}) {
  const TemporaryFolder folder;
  options.insert(options.begin(),
                 {"diff", saved(folder / "old.json", before), saved(folder / "new.json", after)});
  return run_crosskern(options);
}

Words verdicts(const Outcome& outcome) {
  const auto document = outcome.json();
  Words all;
  for (const auto& row : document.at("rows")) all.push_back(row.at("verdict"));
  return all;
}

json one_row(double ms) { return made_up_run({made_up_row("cuda:0", ms)}); }

/// Each sample is a turn of its own.
json sampled(std::vector<double> samples, std::size_t edge = 64) {
  auto row = made_up_row("cuda:0", 1, edge);
  row["samples_ms"] = samples;
  row["turn_sizes"] = std::vector<int>(samples.size(), 1);
  std::sort(samples.begin(), samples.end());
  row["wall_ms"] = (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
  return row;
}

/// Each sample is a process of its own.
json across_processes(json row) {
  row["turn_processes"] = json::array();
  for (std::size_t turn = 0; turn < row["turn_sizes"].size(); ++turn) {
    row["turn_processes"].push_back(turn);
  }
  return row;
}

json untimed(json row, const char* status) {
  row.update({{"status", status}, {"reason", "a cause"}, {"wall_ms", nullptr}});
  return row;
}

TEST(Diff, GivesEachVerdictWhateverTheOrderOfTheRows) {
  const auto outcome =
      diff(made_up_run({made_up_row("cuda:0", 10, 1), made_up_row("cuda:0", 10, 2),
                        made_up_row("cuda:0", 10, 3), made_up_row("cuda:0", 10, 4)}),
           made_up_run({sampled({7, 8, 9, 10, 11, 12, 13}, 4), made_up_row("cuda:0", 10.05, 3),
                        made_up_row("cuda:0", 10.5, 2), made_up_row("cuda:0", 5, 1)}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(verdicts(outcome), ElementsAre("faster", "slower", "same", "unclear"));
  EXPECT_EQ(outcome.json().at("rows")[0].at("ratio"), 0.5);
}

TEST(Diff, FailsPastTheThreshold) {
  EXPECT_EQ(diff(one_row(10), one_row(10.9)).status, 0);
  EXPECT_EQ(diff(one_row(10), one_row(11.1)).status, 1);
  EXPECT_EQ(diff(one_row(10), one_row(11.1), {"--threshold", "12"}).status, 0);
  EXPECT_EQ(diff(one_row(10), one_row(10.4), {"--threshold", "3"}).status, 1);
  EXPECT_EQ(diff(one_row(20), one_row(10), {"--threshold", "0"}).status, 0);
  for (const char* bad : {"-1", "nan", "inf", "ten"}) {
    expect_failure(diff(one_row(1), one_row(1), {"--threshold", bad}), 2, {"--threshold"});
  }
  const auto text = diff(one_row(10), one_row(20), {}).out;
  EXPECT_THAT(text, HasSubstr("hartree warm at 64x64x64, cuda:0: 2.000 times as long"));
  EXPECT_THAT(text, testing::StartsWith("FAILED at a threshold of 10%: 1 of 1"));
  EXPECT_LE(width(text), 100U);
}

TEST(Diff, LetsANoisyMedianPassUnlessStrict) {
  const auto noisy = made_up_run({sampled({8, 9, 10, 12, 13, 14, 15})});
  const auto outcome = diff(one_row(10), noisy);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.json().at("rows")[0].at("in_doubt"), true);
  EXPECT_EQ(diff(one_row(10), noisy, {"--strict"}).status, 1);
  EXPECT_THAT(verdicts(diff(noisy, noisy)), ElementsAre("same"));
}

TEST(Diff, CatchesAGrossChangeInFewSamples) {
  const auto before = made_up_run({sampled({10})});
  EXPECT_THAT(verdicts(diff(before, made_up_run({sampled({15})}))), ElementsAre("unclear"));
  EXPECT_EQ(diff(before, made_up_run({sampled({20})})).status, 1);
  const auto outcome = diff(before, made_up_run({sampled({30})}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("rows")[0].at("interval"), json({2, 4.5}));
  EXPECT_EQ(outcome.json().at("rows")[0].at("rough"), true);
}

TEST(Diff, NoiseAloneNeverFailsAndThriceTheTimeAlwaysDoes) {
  std::mt19937_64 random{7};
  const auto run = [&](double ms) {
    std::vector<json> rows;
    for (std::size_t edge = 1; edge <= 200; ++edge) {
      std::vector<double> samples(1 + edge % 20);
      for (auto& each : samples) each = ms * (0.9 + static_cast<double>(random() % 2001) / 1e4);
      rows.push_back(sampled(samples, edge));
    }
    return made_up_run(rows);
  };
  const auto before = run(10);
  EXPECT_THAT(diff(before, run(10), {}).out, HasSubstr(" 0 of 200 rows fail"));
  EXPECT_THAT(diff(before, run(30), {}).out, HasSubstr(" 200 of 200 rows fail"));
}

TEST(Diff, RepeatsTakeInHowFarProcessesDiffer) {
  const TemporaryFolder folder;
  const auto outcome =
      diff(one_row(10), one_row(12), {"--json", "--old", saved(folder / "a.json", one_row(13))});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(verdicts(outcome), ElementsAre("unclear"));
  EXPECT_EQ(outcome.json().at("rows")[0].at("old_ms"), 11.5);
}

TEST(Diff, SetsADisturbedRunAside) {
  const TemporaryFolder folder;
  const auto outcome =
      diff(one_row(31), one_row(30), {"--json", "--old", saved(folder / "a.json", one_row(10))});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("rows")[0].at("ratio"), 3);
  EXPECT_THAT(outcome.out, HasSubstr("far slower than their repeats: 1"));
}

TEST(Diff, TakesTimesFromTheSamplesAlone) {
  auto after = one_row(20);
  after["results"][0].update({{"wall_ms", 10}, {"interval_ms", {9.98, 10.02}}});
  EXPECT_EQ(diff(one_row(10), after).json().at("rows")[0].at("new_ms"), 20);
}

TEST(Diff, WarnsOfOneProcessOnlyWhereThereIsOne) {
  const auto run = [](double ms) {
    return made_up_run({across_processes(made_up_row("cpu", ms))});
  };
  EXPECT_THAT(diff(one_row(10), one_row(9)).out, HasSubstr("how far processes differ"));
  EXPECT_THAT(diff(run(10), run(9)).out, Not(HasSubstr("how far processes differ")));
}

TEST(Diff, SaysThatTheHostDriftedAndAllowsForIt) {
  const auto noisy = [](double ms) {
    std::vector<double> samples{0.94, 0.96, 0.98, 1, 1, 1.02, 1.04, 1.06};
    for (auto& sample : samples) sample *= ms;
    return across_processes(sampled(samples));
  };
  const auto run = [&](double host_ms, double noisy_ms, double steady_ms) {
    auto document =
        made_up_run({noisy(noisy_ms), across_processes(made_up_row("cuda:0", steady_ms, 512))});
    const auto work = noisy(host_ms);
    for (const char* key : {"samples_ms", "turn_sizes", "turn_processes"}) {
      document["host"]["loop"][key] = work.at(key);
    }
    return document;
  };
  const auto drifted = diff(run(1, 10, 10), run(1.25, 12.5, 10));
  EXPECT_EQ(drifted.status, 0);
  EXPECT_THAT(verdicts(drifted), ElementsAre("unclear", "same"));
  EXPECT_THAT(drifted.out, HasSubstr("the host itself drifted"));
  EXPECT_THAT(drifted.out, HasSubstr("loop +25%"));
  EXPECT_EQ(drifted.json().at("host_changes")[0].at("drifted"), true);

  const auto slower = diff(run(1, 10, 10), run(1, 12.5, 10));
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.out, Not(HasSubstr("the host itself drifted")));
  EXPECT_EQ(diff(run(1, 10, 10), run(1.25, 12.5, 11.2)).status, 1);
}

TEST(Diff, ListsOnlyWhatChangedUnlessAsked) {
  const auto before = made_up_run({made_up_row("cuda:0", 10), made_up_row("opencl:1", 10)});
  const auto after = made_up_run({made_up_row("cuda:0", 5), made_up_row("opencl:1", 10)});
  const auto text = diff(before, after, {}).out;
  EXPECT_THAT(text, HasSubstr("cuda:0"));
  EXPECT_THAT(text, Not(HasSubstr("opencl:1")));
  for (const char* option : {"--details", "--csv", "--markdown"}) {
    EXPECT_THAT(diff(before, after, {option}).out, HasSubstr("opencl:1")) << option;
  }
}

TEST(Diff, FailsOnARowThatMostRepeatsLack) {
  const TemporaryFolder folder;
  const auto both = made_up_run({made_up_row("cpu", 1), made_up_row("cuda:0", 1)});
  const auto one = made_up_run({made_up_row("cpu", 1)});
  const auto whole = saved(folder / "whole.json", both);
  const auto first = saved(folder / "first.json", one);
  const auto second = saved(folder / "second.json", one);
  const auto outcome = diff(both, both, {"--json", "--new", first, second});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(verdicts(outcome), ElementsAre("same", "missing"));
  EXPECT_EQ(diff(both, both, {"--allow-missing", "--new", first, second}).status, 0);
  EXPECT_EQ(diff(both, both, {"--new", first, whole}).status, 0);
  EXPECT_EQ(diff(both, both, {"--new", first, first}).status, 0);
  EXPECT_EQ(diff(both, both, {"--old", first, second, "--new", first, second}).status, 0);
}

TEST(Diff, FailsOnRowsThatBreakOrGo) {
  const auto kept = made_up_row("cpu", 1);
  const auto row = made_up_row("cuda:0", 1);
  const auto both = made_up_run({kept, row});
  for (const std::string status : {"wrong", "error", "unsupported"}) {
    const auto broken = made_up_run({kept, untimed(row, status.c_str())});
    const auto outcome = diff(both, broken);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(verdicts(outcome), ElementsAre("same", status));
    EXPECT_EQ(diff(both, broken, {"--allow-missing"}).status, status == "unsupported" ? 0 : 1);
    EXPECT_THAT(verdicts(diff(broken, both)), ElementsAre("same", "fixed"));
    EXPECT_EQ(diff(broken, broken).status, status == "wrong" ? 1 : 0);
  }
  EXPECT_EQ(diff(both, made_up_run({kept})).status, 1);
  EXPECT_EQ(diff(both, made_up_run({kept}), {"--allow-missing"}).status, 0);
  EXPECT_THAT(verdicts(diff(made_up_run({kept}), both)), ElementsAre("same", "added"));
}

TEST(Diff, FollowsADeviceToItsNewIdAndListsWhatChanged) {
  auto before = made_up_run({made_up_row("opencl:1", 10)});
  before["system"]["fft_libraries"]["opencl"]["vkfft"] = "1.2";
  auto after = made_up_run({made_up_row("opencl:0", 5), made_up_row("opencl:1", 99)});
  after["system"]["fft_libraries"]["opencl"]["vkfft"] = "1.3";
  auto& devices = after["system"]["devices"];
  devices[1].update({{"id", "opencl:0"}, {"driver", "560.2"}});
  devices.push_back({{"id", "opencl:1"}, {"name", "PoCL"}, {"type", "cpu"}});
  const auto outcome = diff(before, after);
  EXPECT_THAT(verdicts(outcome), ElementsAre("faster", "added"));
  const auto change = [](const char* what, const char* was, const char* is) {
    return json{{"what", what}, {"old", was}, {"new", is}};
  };
  EXPECT_EQ(outcome.json().at("system_changes"),
            json({change("opencl:0 driver", "550.1", "560.2"),
                  change("opencl:0 id", "opencl:1", "opencl:0"), change("opencl:1", "", "PoCL"),
                  change("fft_libraries.opencl.vkfft", "1.2", "1.3")}));
}

TEST(Diff, MatchesAnotherMachineAndAnotherCheckout) {
  auto before = one_row(10);
  before["results"][0]["parameters"].update({{"input", "/a/case/"}, {"threads", 8}});
  auto after = made_up_run({made_up_row("cuda:0", 5)}, "Newer card");
  after["results"][0]["parameters"].update({{"input", "b/case"}, {"threads", 64}});
  const auto text = diff(before, after, {}).out;
  for (const char* words : {"faster", "Card", "Newer card", "threads was 8, is 64"}) {
    EXPECT_THAT(text, HasSubstr(words));
  }
}

TEST(Diff, KeepsAKernelsSettingsApart) {
  const auto setting = [](const char* text, double ms) {
    auto row = made_up_row("cuda:0", ms);
    row["parameters"]["setting"] = text;
    return row;
  };
  const auto outcome = diff(made_up_run({setting("group=64", 1), setting("group=128", 2)}),
                            made_up_run({setting("group=128", 4), setting("group=64", 1)}), {});
  EXPECT_THAT(outcome.out, HasSubstr("cuda:0 group=128: 2.000 times as long"));
  EXPECT_THAT(outcome.out, HasSubstr("1 same, 1 slower"));
}

TEST(Diff, NamesStayText) {
  auto before = one_row(1);
  before["results"][0]["contender"] = "=SUM(1)|<b>\x1B[2J";
  auto after = before;
  after["system"]["devices"][0]["driver"] = "[a](b)\n# c";
  EXPECT_THAT(diff(before, after, {"--csv"}).out, HasSubstr(",'=SUM(1)"));
  const auto markdown = diff(before, after, {"--markdown"}).out;
  for (const char* mark : {")|", "|<b>", "[a](b)", "\n# c", "\x1B"}) {
    EXPECT_THAT(markdown, Not(HasSubstr(mark)));
  }
  EXPECT_THAT(diff(before, after, {"--details"}).out, Not(Contains('\x1B')));
}

TEST(Diff, RefusesWhatItCannotJudge) {
  auto newer = one_row(1);
  newer["schema"] = 2;
  expect_failure(diff(one_row(1), newer), 2, {"new.json", "schema 2"});
  auto damaged = one_row(1);
  damaged["results"][0]["wall_ms"] = "fast";
  expect_failure(diff(damaged, one_row(1)), 2, {"old.json", "results[0].wall_ms"});
  expect_failure(diff(one_row(1), made_up_run({made_up_row("cuda:0", 1, 32)})), 2, {"no row"});
}

TEST(Diff, TakesRealFiles) {
  for (const auto& file : std::filesystem::directory_iterator{CROSSKERN_TESTS "/data/results"}) {
    const auto before = json::parse(read_file(file.path()));
    EXPECT_EQ(diff(before, before).status, 0) << file;
    auto after = before;
    for (auto& row : after.at("results")) {
      if (row.at("status") != "ok") continue;
      row["wall_ms"] = 5 * row["wall_ms"].get<double>();
      for (auto& sample : row["samples_ms"]) sample = 5 * sample.get<double>();
    }
    EXPECT_EQ(diff(before, after).status, 1) << file;
    EXPECT_EQ(diff(after, before).status, 0) << file;
  }
}

}  // namespace
}  // namespace crosskern::test
