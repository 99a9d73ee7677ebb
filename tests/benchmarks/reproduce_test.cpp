#include <gmock/gmock.h>

#include "bench/papers/paper.hpp"

namespace crosskern::papers {
namespace {

using report::Cell;

Record timed(const std::string& contender, const std::string& scenario, double ms) {
  Record record{"", scenario, "", contender, {{"remedy", contender}}};
  for (std::size_t process = 1; process <= 8; ++process) record.samples.push_back({process, {ms}});
  record.wall_ms.value = ms;
  record.median = {Milliseconds{ms}};
  return record;
}

/// Gives a cell by its line's number and its key.
auto lines_of(const Paper& paper, const std::vector<Record>& records, const Mesh& size = {}) {
  report::Table table{paper.keys};
  paper.add_lines(table, size, records);
  return [table](std::size_t line, const char* key) { return table.at(table.rows.at(line), key); };
}

TEST(Reproduction, KeepsTheFirstStepApart) {
  std::vector records{timed("a", "per-call", 2), timed("a", "first-step", 232),
                      timed("a", "mean-later-step", 2)};
  records[1].median.value().phases.context = Milliseconds{230};
  records[2].median.value().phases.host[Phase::copy] = Milliseconds{1};
  const auto cell = lines_of(mxdefm_paper(), records);
  EXPECT_EQ(cell(0, "wall_ms"), Cell{232.0});
  EXPECT_DOUBLE_EQ(std::get<double>(cell(1, "wall_ms")), 12);
  EXPECT_DOUBLE_EQ(std::get<double>(cell(1, "context_ms")), 10);
  EXPECT_EQ(cell(2, "wall_ms"), Cell{2.0});
  EXPECT_EQ(cell(2, "context_ms"), Cell{0.0});
  EXPECT_EQ(cell(2, "copy_ms"), Cell{1.0});
}

TEST(Reproduction, ARemedySavesAgainstTheLastRowThatRan) {
  std::vector records{timed("a", "", 8), timed("b", "", 1), timed("c", "", 5), timed("d", "", 6)};
  records[1].outcome = Outcome::wrong;
  const auto cell = lines_of(mxdefm_paper(), records);
  EXPECT_EQ(cell(0, "saved_ms"), Cell{});
  EXPECT_EQ(cell(1, "wall_ms"), Cell{});
  EXPECT_EQ(cell(2, "saved_ms"), Cell{3.0});
  EXPECT_EQ(cell(2, "verdict"), Cell{"faster"});
  EXPECT_EQ(cell(3, "saved_ms"), Cell{-1.0});
  EXPECT_EQ(cell(3, "verdict"), Cell{"slower"});
}

TEST(Reproduction, SetsHartreeAgainstOneCoreAndAll) {
  std::vector records{timed("cpu FFTW 1 core", "warm", 800), timed("cpu FFTW", "warm", 100),
                      timed("cuda:0", "warm", 20), timed("cuda:0", "resident", 2)};
  for (const std::size_t cpu : {0, 1}) {
    records[cpu].parameters["threads"] = 1 + 15 * cpu;
    records[cpu].energy = {.on_cpu = true, .host_joules = cpu == 0 ? 60 : 20};
  }
  records[2].energy = {.joules = 3, .peak_watts = 170, .host_joules = 2};
  const auto cell = lines_of(hartree_paper(), records, {480, 480, 432});
  EXPECT_EQ(cell(2, "transfers"), Cell{"with"});
  EXPECT_EQ(cell(2, "speedup_one_core"), Cell{40.0});
  EXPECT_EQ(cell(2, "efficiency"), Cell{20.0});
  EXPECT_EQ(cell(2, "efficiency_with_host"), Cell{12.0});
  EXPECT_EQ(cell(2, "peak_watts"), Cell{170.0});
  EXPECT_EQ(cell(3, "transfers"), Cell{"without"});
  EXPECT_EQ(cell(3, "speedup_all_cores"), Cell{50.0});
  EXPECT_EQ(cell(3, "joules"), Cell{});
  EXPECT_EQ(cell(5, "source"), Cell{published});
  EXPECT_EQ(cell(5, "peak_amperes"), Cell{4.634});
  EXPECT_EQ(lines_of(hartree_paper(), records, {64, 64, 64})(4, "peak_amperes"), Cell{});
}

}  // namespace
}  // namespace crosskern::papers
