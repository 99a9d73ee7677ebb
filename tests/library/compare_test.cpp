// The comparison as a user's program sees it: through the public headers and the shared library.
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <set>
#include <sstream>

#include "tests/library/served.hpp"

namespace crosskern::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

CompareOptions quick() { return {.devices = {"cpu"}, .seconds = 0}; }

std::size_t process_of(const Record& record) {
  return std::get<std::size_t>(record.parameters.at("process"));
}

TEST(Library, RunsAllFiveScenariosInOtherProcesses) {
  const auto results = compare(round_trip(), quick());
  std::vector<std::string> scenarios;
  std::set<std::size_t> processes{static_cast<std::size_t>(getpid())};
  for (const auto& record : results.records) {
    ASSERT_TRUE(record.ok()) << record.reason;
    scenarios.push_back(record.scenario);
    processes.insert(process_of(record));
    const auto& phases = record.median.value().phases;
    const bool keeps_job = record.scenario == "warm" || record.scenario == "resident";
    EXPECT_EQ(phases.host[Phase::alloc].count() == 0, keeps_job) << record.scenario;
    EXPECT_EQ(phases.context.count() > 0, record.scenario.starts_with('c')) << record.scenario;
  }
  EXPECT_THAT(scenarios, ElementsAre("cold", "cached", "per-call", "warm", "resident"));
  // This one, one each for `cold` and `cached`, and one for the rest.
  EXPECT_EQ(processes.size(), 4U);
}

TEST(Library, RunsABenchmarkThatWasNotServedHereAndNeverItsNamesake) {
  int calls = 0;
  auto other = round_trip();
  other.setup = [&](Context&, Scenario) { return Job{.run = [&] { ++calls; }}; };
  std::vector<Outcome> found;
  for (const auto& record : compare(other, quick()).records) found.push_back(record.outcome);
  EXPECT_THAT(found, ElementsAre(Outcome::unsupported, Outcome::unsupported, Outcome::ok,
                                 Outcome::ok, Outcome::ok));
  EXPECT_GE(calls, 3);
}

TEST(Library, KnowsTheProgramsExceptions) {
  const auto records = compare(outcomes(), quick()).records;
  std::vector<std::string> found;
  found.reserve(records.size());
  for (const auto& record : records) found.push_back(name(record.outcome) + (": " + record.reason));
  EXPECT_THAT(found, ElementsAre(testing::StartsWith("wrong: "), "unsupported: no halves here",
                                 "error: a slip", "ok: "));
  EXPECT_THROW(compare(outcomes(), {.devices = {"abacus"}}), InputError);
}

TEST(Library, TimesOneWholeCallForAJobThatTimesItself) {
  const Context context{"cpu", {.pooling = false}};
  Check check{true};
  const auto call = time_call(round_trip().setup, context, &check);
  for (const auto phase : {Phase::alloc, Phase::copy, Phase::read, Phase::free}) {
    EXPECT_GT(call.phases.host[phase].count(), 0) << name(phase);
  }
  EXPECT_GE(call.other().count(), 0);

  const auto wrong = outcomes().variants(context.device(), Scenario::warm).front().setup;
  EXPECT_NO_THROW(time_call(wrong, context));
  EXPECT_THROW(time_call(wrong, context, &check), WrongResult);
}

TEST(Library, PrintsAndSavesTheResults) {
  const auto results = compare(outcomes(), quick());
  for (const auto& text : {to_string(results), to_string(results, true), to_csv(results),
                           to_markdown(results), to_json(results)}) {
    EXPECT_THAT(text, HasSubstr("a slip"));
  }
  const auto file = testing::TempDir() + "crosskern-library-" + std::to_string(getpid()) + ".json";
  EXPECT_EQ(results.save(file), file);
  std::ostringstream saved;
  saved << std::ifstream{file}.rdbuf();
  std::filesystem::remove(file);
  EXPECT_THAT(saved.str(), HasSubstr("\"samples_ms\""));
}

}  // namespace
}  // namespace crosskern::test
