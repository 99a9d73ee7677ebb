#include "compare/results/text/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "crosskern/error.hpp"
#include "tests/micro/fakes.hpp"

namespace crosskern::micro {
namespace {

using testing::Contains;
using testing::ContainsRegex;

/// With the longest name, and on each device in turn twice as slow.
std::vector<bench::Record> transfers(const std::vector<DeviceInfo>& devices) {
  Round round{"transfer", {"up"}, 256 * mib, 6'000'000'000};
  double ms = 100;
  for (const auto& device : devices) {
    round.entries.push_back({device, "native-pinned", [ms] { return claiming(ms); }, "", true, 55});
    round.entries.push_back({device, "pinned", [ms] { return claiming(2 * ms); }, "native-pinned"});
    round.entries.push_back({device, "mapped", []() -> Probe { throw Unsupported{"no map"}; }});
    ms *= 2;
  }
  return run(round);
}

TEST(BenchText, ShowsTwoApisSideBySide) {
  const auto records = transfers({fake_device("cuda:0", "A"), fake_device("opencl:1", "A")});
  const auto lines = tables(find_experiment("transfer"), records);
  EXPECT_THAT(lines, Contains(ContainsRegex("^up +cuda:0 +GB/s ratio +opencl:1 +GB/s ratio +API")));
  EXPECT_THAT(lines, Contains(ContainsRegex("native-pinned 256 MiB +100.0 ms !60.00 +200.0 ms")));
  EXPECT_THAT(lines,
              Contains(ContainsRegex(
                  " pinned .* 30.00 2.00 slower +400.0 ms 15.00 2.00 slower +2.00 slower$")));
  EXPECT_THAT(lines, Contains(ContainsRegex("mapped +unsupported +unsupported$")));
  EXPECT_THAT(notes(records),
              testing::ElementsAre(
                  "pinned: the ratio is to native-pinned",
                  "cuda:0 native-pinned: ! is above the 55.0 GB/s that the PCIe link can carry",
                  "cuda:0 mapped, opencl:1 mapped: no map"));
}

TEST(BenchText, KeepsACardsApisTogetherWithinAHundredColumns) {
  const auto lines = tables(
      find_experiment("transfer"),
      transfers({fake_device("cuda:0", "A"), fake_device("cuda:1", "B"), fake_device("opencl:0"),
                 fake_device("opencl:1", "B"), fake_device("opencl:2", "A"), fake_device("cpu")}));
  for (const auto& line : lines) EXPECT_LE(line.size(), 100) << line;
  for (const auto* pair : {"cuda:0 .* opencl:2", "cuda:1 .* opencl:1", "opencl:0 .* cpu"}) {
    EXPECT_THAT(lines, Contains(ContainsRegex(pair))) << fmt::to_string(fmt::join(lines, "\n"));
  }
}

}  // namespace
}  // namespace crosskern::micro
