// The page, as headless Chromium draws it.
#include <gmock/gmock.h>

#include "tests/cli/made_up_results.hpp"
#include "tests/cli/process.hpp"

namespace crosskern::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* narrow = "--window-size=500,900";  // Chromium's least width
constexpr const char* wide = "--window-size=1400,900";

class Page : public testing::Test {
 protected:
  void SetUp() override {
    if (run_program({"/bin/sh", "-c", "command -v chromium"}).status != 0) {
      GTEST_SKIP() << "chromium is not installed";
    }
  }

  /// What report_probe.js sees in the report of `files`.
  [[nodiscard]] json look_at(Words files, const char* window = wide) const {
    const auto page = folder / "page.html";
    files.insert(files.begin(), {"report", "--output", page});
    const auto outcome = run_crosskern(files);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const auto probe = read_file(CROSSKERN_TESTS "/cli/report_probe.js");
    write_file(page, read_file(page) + "<script>" + probe + "</script>");
    // Chromium's sandbox does not start as root, nor in most containers. No host name resolves.
    const auto shown =
        run_program({"/usr/bin/env", "timeout", "120", "chromium", "--headless", "--no-sandbox",
                     "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND",
                     "--user-data-dir=" + (folder / "profile").string(), window, "--dump-dom",
                     "file://" + page.string()});
    const auto begin = shown.out.rfind("<output>");
    if (begin == std::string::npos) throw std::runtime_error{"no page was drawn: " + shown.err};
    auto seen = json::parse(shown.out.substr(begin + 8, shown.out.rfind("</output>") - begin - 8));
    EXPECT_EQ(seen.at("errors"), json::array());
    EXPECT_EQ(seen.at("foreign"), 0);
    return seen;
  }

  TemporaryFolder folder;
};

json figure(const json& seen, const std::string& title) {
  for (const auto& each : seen.at("figures")) {
    if (each.at("title") == title) return each;
  }
  throw std::runtime_error{"no figure is named " + title};
}

Words words(const json& list) { return list; }
std::string text(const json& seen, const char* section) { return seen.at(section); }

json api_ratio(const char* against, double ratio, const char* contrast = "api") {
  return json::array({{{"against", against},
                       {"contrast", contrast},
                       {"ratio", ratio},
                       {"interval", {ratio * 0.99, ratio * 1.01}}}});
}

/// The host takes 1 ms for 1000 points and CUDA always 8 ms, so they meet at 8000 points.
json full_run() {
  std::vector<json> rows;
  for (const std::size_t edge : {10, 40}) {
    rows.push_back(made_up_row("cuda:0", 8, edge));
    rows.back()["phases_ms"] = {{"copy", 4.87654}, {"execute", 2}, {"read", 1}};
    rows.back()["joules"] = 1.25;
    rows.push_back(made_up_row("cuda:0", 2, edge));
    rows.back().update({{"scenario", "resident"}, {"interval_ms", nullptr}});
    rows.push_back(made_up_row("opencl:1", 12, edge));
    rows.back()["ratios"] = api_ratio("cuda:0", 1.5);
    rows.push_back(made_up_row("cpu", static_cast<double>(edge * edge * edge) / 1000, edge));
  }
  for (const auto& [size, ms] : {std::pair{1 << 10, 0.01}, {1 << 30, 50.0}}) {
    rows.push_back(made_up_row("cuda:0", ms));
    rows.back().update({{"experiment", "transfer"},
                        {"scenario", "up"},
                        {"parameters", {{"size", size}}},
                        {"gb_s", size / ms / 1e6}});
  }
  return made_up_run(rows);
}

TEST_F(Page, ShowsTheFiguresOfItsFile) {
  const auto seen = look_at({saved(folder / "a.json", full_run())});
  EXPECT_THAT(words(seen["sections"]), ElementsAre("findings", "phases", "apis", "bandwidth",
                                                   "sizes", "samples", "energy", "rows", "system"));
  for (const char* finding :
       {"CUDA (cuda:0) against OpenCL (opencl:1) on Card", "OpenCL takes 4 ms longer (+48 to +52%)",
        "CUDA is 8 times as fast", "pays from 40x40x40 on", "copy is 61%", "1250 mJ",
        "residentthe data stay on the device"}) {
    EXPECT_THAT(text(seen, "findings"), HasSubstr(finding));
  }
  EXPECT_THAT(text(seen, "rows"), HasSubstr("Card through OpenCL"));
  const auto phases = figure(seen, "Phases: hartree, 40×40×40");
  EXPECT_THAT(words(phases["tips"]).at(0), HasSubstr("copy: 4.87654 ms"));
  EXPECT_THAT(words(phases["table"]), Contains(HasSubstr("|cuda:0|4.87654|2|1|")));
  EXPECT_NEAR(phases["widths"][1].get<double>() / phases["widths"][2].get<double>(), 2, 0.05);
  EXPECT_THAT(words(figure(seen, "Time against size: hartree, warm")["text"]),
              Contains("break-even: about 8k points"));
  EXPECT_THAT(words(figure(seen, "Bandwidth: transfer, up")["tips"]),
              Contains(HasSubstr("21.4748 GB/s")));
  EXPECT_THAT(text(seen, "system"), HasSubstr("550.1"));

  EXPECT_NE(seen["papers"][0], seen["papers"][1]);
  ASSERT_EQ(seen["exports"].size(), 6);
  for (const auto& file : seen["exports"]) {
    EXPECT_EQ(file["space"], "http://www.w3.org/2000/svg");
    EXPECT_EQ(file["paper"], "#ffffff");
    EXPECT_THAT(text(file, "text"), HasSubstr("cuda:0"));
  }
}

TEST_F(Page, GivesNoVerdictOnTheApisAcrossMachinesOrLibraries) {
  auto second = made_up_run({made_up_row("cuda:0", 40), made_up_row("opencl:1", 30)}, "Other card");
  second["results"][1]["ratios"] = api_ratio("cuda:0", 0.75, "library");
  std::filesystem::create_directory(folder / "second");
  const auto seen = look_at({saved(folder / "a.json", made_up_run({made_up_row("cuda:0", 10)})),
                             saved(folder / "second/a.json", second)},
                            narrow);
  EXPECT_THAT(words(seen["sections"]), Not(Contains("apis")));
  EXPECT_THAT(text(seen, "findings"), HasSubstr("B · opencl:1 takes 3 times as long"));
  EXPECT_THAT(text(seen, "system"), HasSubstr("Other card"));
  EXPECT_THAT(text(seen, "system"), HasSubstr("B · second/a.json"));
}

TEST_F(Page, ShowsStoredFindingsAndVerdictsOnAnyApi) {
  auto run = made_up_run({made_up_row("cuda:0", 2), made_up_row("vulkan:0", 3)});
  run["system"]["devices"][1]["id"] = "vulkan:0";
  run["results"][1]["ratios"] = api_ratio("cuda:0", 1.5);
  run["results"][1]["ratios"][0]["verdict"] = "unclear";
  run["findings"] = {"Topic: As it was stored."};
  const auto seen = look_at({saved(folder / "a.json", run)});
  EXPECT_THAT(text(seen, "findings"), testing::StartsWith("FindingsTopicAs it was stored.warm"));
  EXPECT_THAT(words(figure(seen, "CUDA against vulkan: Like for like, hartree")["text"]),
              Contains("1.5, unclear"));
}

TEST_F(Page, PairsAKernelsRowsByTheirSetting) {
  std::vector<json> rows;
  for (const auto& [setting, ms] : {std::pair{"group=64", 6.0}, {"group=128", 2.0}}) {
    for (const char* device : {"cuda:0", "opencl:1"}) {
      rows.push_back(made_up_row(device, ms));
      rows.back().update({{"experiment", "kernel"}, {"parameters", {{"setting", setting}}}});
    }
    rows.back()["ratios"] = api_ratio("cuda:0", 1);
  }
  const auto seen = look_at({saved(folder / "a.json", made_up_run(rows))});
  EXPECT_THAT(text(seen, "findings"), HasSubstr("CUDA is quickest with group=128"));
  EXPECT_THAT(text(seen, "apis"), HasSubstr("cuda:0 group=1282opencl:1 group=1282"));
}

TEST_F(Page, HasEachSpecsKernelsAndItsBestOfEachApi) {
  const std::string name = "<img src=x onerror=fail()>";
  std::vector<json> rows;
  for (const char* spec : {"one/a.toml", "two/a.toml"}) {
    for (const auto& [setting, ms] : {std::pair{"group=64", 6.0}, {"group=128", 2.0}}) {
      for (const char* device : {"cuda:0", "opencl:1"}) {
        const json kernel{{"name", name},
                          {"launches", 1},
                          {"resources", {{"registers", 37}}},
                          {"instructions", {{"divisions", 91}}}};
        rows.push_back(made_up_row(device, ms));
        rows.back().update({{"experiment", "kernel"},
                            {"parameters", {{"input", spec}, {"setting", setting}}},
                            {"kernels", json::array({kernel})}});
      }
      rows.back()["ratios"] = api_ratio("cuda:0", 1);
    }
  }
  const auto seen = look_at({saved(folder / "a.json", made_up_run(rows))}, narrow);
  for (const std::string spec : {"one/a.toml", "two/a.toml"}) {
    EXPECT_THAT(text(seen, "apis"), HasSubstr("kernel (" + spec + ")"));
    EXPECT_THAT(text(seen, "best"), HasSubstr(spec + "warmopencl:1group=1282cuda:0group=1282"));
    EXPECT_THAT(text(seen, "kernels"),
                HasSubstr(std::string{spec}.append("warmcuda:0 group=64" + name + "13791")));
  }
}

TEST_F(Page, KeepsNamesAsText) {
  const std::string name = "</script><!--<script><img src=x onerror=fail()>&amp; @data@ ]]>";
  auto run = full_run();
  run["system"]["devices"][0].update({{"name", name}, {"driver", "\x01" + std::string(999, 'w')}});
  for (auto& row : run["results"]) {
    row["parameters"]["input"] = name + "\x02";
    row["kernels_ms"] = {{name, 1}};
    if (row["device"] == "cpu") row["contender"] = name;
  }
  run["results"][0].update({{"status", "wrong"}, {"reason", name}});
  run.update({{"command", {name, 1}}, {"reproduction", {{{name, name}}, nullptr}}, {"fits", 1}});
  const auto seen = look_at({saved(folder / "<img src=x>.json", run)}, narrow);
  EXPECT_THAT(text(seen, "findings"), HasSubstr("WrongFor hartree in warm"));
  for (const char* section : {"findings", "papers", "kernels", "rows", "system"}) {
    EXPECT_THAT(text(seen, section), HasSubstr(name));
  }
}

TEST_F(Page, DrawsRealFilesOfEveryVersionAndCommand) {
  Words files{folder / "paper.json", saved(folder / "none.json", made_up_run({}))};
  ASSERT_EQ(run_crosskern({"reproduce", "hartree", "--device", "cpu", "--size", "8", "--size", "12",
                           "--no-energy", "--seconds", "0", "--save", files[0]})
                .status,
            0);
  for (const auto& file : std::filesystem::directory_iterator{CROSSKERN_TESTS "/data/results"}) {
    files.push_back(file.path());
  }
  const auto seen = look_at(files, narrow);
  EXPECT_THAT(text(seen, "papers"), HasSubstr("published, other hardware"));
  EXPECT_THAT(text(seen, "energy"), HasSubstr("est. 6.62 mJ"));
  EXPECT_THAT(text(seen, "findings"), HasSubstr("No row has a time"));
}

TEST_F(Page, HasTheSentencesOfAGpusFiles) {
  Words files;
  for (const auto& file : std::filesystem::directory_iterator{CROSSKERN_TESTS "/../docs/h200"}) {
    if (file.path().extension() == ".gz") files.push_back(file.path());
  }
  ASSERT_FALSE(files.empty());
  const auto findings = text(look_at(files), "findings");
  for (const auto& file : files) {
    const Words stored = run_crosskern({"show", file, "--json"}).json().at("findings");
    EXPECT_THAT(stored, Not(testing::IsEmpty()));
    for (const auto& each : stored)
      EXPECT_THAT(findings, HasSubstr(each.substr(each.find(": ") + 2)));
  }
}

TEST(Report, RefusesBadFilesAndKeepsTheOlderPage) {
  const TemporaryFolder folder;
  const auto page = folder / "page.html";
  write_file(page, "older");
  const auto good = saved(folder / "good", full_run());
  auto newer = full_run();
  newer["schema"] = 2;
  write_file(folder / "cut.json", read_file(good).substr(0, 500));
  const auto report = [&](const std::string& file, const std::string& output) {
    return run_crosskern({"report", good, file, "--output", output});
  };
  expect_failure(report(saved(folder / "newer.json", newer), page), 2, {"newer.json", "schema 2"});
  expect_failure(report(folder / "cut.json", page), 2, {"cut.json", "truncated"});
  expect_failure(report(folder / "absent.json", page), 2, {"absent.json"});
  expect_failure(report(good, good), 2, {"good"});
  expect_failure(report(good, folder / "newer.json"), 2, {"named like a result file"});
  expect_failure(report(good, folder / "NEWER.JSON"), 2, {"named like a result file"});
  EXPECT_EQ(read_file(page), "older");
  EXPECT_EQ(json::parse(read_file(good)), full_run());
}

}  // namespace
}  // namespace crosskern::test
