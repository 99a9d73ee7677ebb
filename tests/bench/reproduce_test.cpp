#include <gmock/gmock.h>

#include "bench/papers/paper.hpp"

namespace crosskern::reproduce {
namespace {

using bench::Cell;
using bench::Record;

Record timed(const std::string& contender, const std::string& scenario, double ms) {
  Record record{"", scenario, "", contender, {{"remedy", contender}}};
  record.samples_ms.assign(bench::fewest_blocks, {ms});
  record.wall_ms.value = ms;
  return record;
}

TEST(Reproduction, KeepsTheFirstStepApart) {
  std::vector<bench::Sample> steps(23, {Milliseconds{2}});
  for (auto& step : steps) step.phases.host[Phase::copy] = Milliseconds{1};
  steps[0].wall += steps[0].phases.context = Milliseconds{230};
  auto lines = step_lines(steps);
  EXPECT_EQ(lines.at(0)["wall_ms"], Cell{232.0});
  EXPECT_EQ(lines.at(1)["wall_ms"], Cell{12.0});
  EXPECT_EQ(lines.at(1)["context_ms"], Cell{10.0});
  EXPECT_EQ(lines.at(2)["wall_ms"], Cell{2.0});
  EXPECT_EQ(lines.at(2)["context_ms"], Cell{0.0});
  EXPECT_EQ(lines.at(2)["copy_ms"], Cell{1.0});
}

TEST(Reproduction, ARemedySavesAgainstTheLastRowThatRan) {
  std::vector records{timed("a", "", 8), timed("b", "", 1), timed("c", "", 5), timed("d", "", 6)};
  records[1].outcome = bench::Outcome::wrong;
  auto lines = remedy_lines(records);
  EXPECT_FALSE(lines.at(0).contains("saved_ms"));
  EXPECT_FALSE(lines.at(1).contains("wall_ms"));
  EXPECT_EQ(lines.at(2)["saved_ms"], Cell{3.0});
  EXPECT_EQ(lines.at(2)["verdict"], Cell{"faster"});
  EXPECT_EQ(lines.at(3)["saved_ms"], Cell{-1.0});
  EXPECT_EQ(lines.at(3)["verdict"], Cell{"slower"});
}

TEST(Reproduction, SetsHartreeAgainstOneCoreAndAll) {
  std::vector records{timed("cpu FFTW 1 core", "warm", 800), timed("cpu FFTW", "warm", 100),
                      timed("cuda:0", "warm", 20), timed("cuda:0", "resident", 2)};
  for (const std::size_t cpu : {0, 1}) {
    records[cpu].parameters["threads"] = 1 + 15 * cpu;
    records[cpu].energy = {.on_cpu = true, .host_joules = cpu == 0 ? 60 : 20};
  }
  records[2].energy = {.joules = 3, .peak_watts = 170, .host_joules = 2};
  auto lines = hartree_listing({480, 480, 432}, records).lines;
  EXPECT_EQ(lines.at(2)["transfers"], Cell{"with"});
  EXPECT_EQ(lines.at(2)["speedup_one_core"], Cell{40.0});
  EXPECT_EQ(lines.at(2)["efficiency"], Cell{20.0});
  EXPECT_EQ(lines.at(2)["efficiency_with_host"], Cell{12.0});
  EXPECT_EQ(lines.at(2)["peak_watts"], Cell{170.0});
  EXPECT_EQ(lines.at(3)["transfers"], Cell{"without"});
  EXPECT_EQ(lines.at(3)["speedup_all_cores"], Cell{50.0});
  EXPECT_EQ(lines.at(3)["joules"], Cell{});
  EXPECT_EQ(lines.back()["source"], Cell{published});
  EXPECT_EQ(lines.back()["peak_amperes"], Cell{4.634});
  EXPECT_EQ(hartree_listing({64, 64, 64}, records).lines.back()["peak_amperes"], Cell{});
}

}  // namespace
}  // namespace crosskern::reproduce
