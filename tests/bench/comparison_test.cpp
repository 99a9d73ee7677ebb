// What becomes of a row when its contender goes wrong, on a problem that does as it is told.
#include "bench/compare/comparison.hpp"

#include <gmock/gmock.h>

#include "crosskern/error.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace crosskern::bench {
namespace {

using testing::HasSubstr;

/// `call` hears which call of the first contender this is, and says whether it writes its output.
/// The second contender always works.
class ScriptedProblem final : public Problem {
 public:
  explicit ScriptedProblem(std::function<bool(int)> call) : call_{std::move(call)} {}

  [[nodiscard]] std::string description() const override { return "a script"; }
  [[nodiscard]] Parameters parameters() const override { return {}; }
  [[nodiscard]] Footprint footprint(Scenario) const override { return {}; }
  [[nodiscard]] std::size_t bytes() const override { return 0; }
  void prepare() override {}
  void poison() override { written_ = false; }
  Check check() override { return {written_ ? 1e-9 : 0.5, written_}; }

  std::unique_ptr<Job> start(Context&, const Contender& contender, bool) override {
    return std::make_unique<ScriptedJob>(*this, contender.device.name == "first");
  }

 private:
  struct ScriptedJob final : Job {
    ScriptedJob(ScriptedProblem& owner, bool is_first) : problem{owner}, first{is_first} {}
    void run() override { problem.written_ |= !first || problem.call_(problem.calls_++); }
    void upload_outputs() override {}
    void download_outputs() override {}
    ScriptedProblem& problem;
    bool first;
  };

  std::function<bool(int)> call_;
  int calls_ = 0;
  bool written_ = true;
};

class Rows : public testing::Test {
 protected:
  Comparison compare(std::function<bool(int)> call, std::vector<std::string> child = {}) {
    ComparisonSettings settings{{find_device("cpu"), find_device("cpu")},
                                {std::move(child), folder_.path()}};
    settings.devices[0].name = "first";
    return {{Workload::mxdefm}, std::make_unique<ScriptedProblem>(std::move(call)), settings};
  }

  Record first_row(std::function<bool(int)> call, Scenario scenario = Scenario::warm) {
    const auto records = compare(std::move(call)).run(scenario);
    EXPECT_TRUE(records.at(1).ok());
    return records.at(0);
  }

 private:
  test::TemporaryFolder folder_;
};

TEST_F(Rows, AContenderThatWritesNothingIsWrongAndHasNoTime) {
  for (const auto scenario : {Scenario::per_call, Scenario::warm, Scenario::resident}) {
    const auto record = first_row([](int) { return false; }, scenario);
    EXPECT_EQ(record.outcome, Outcome::wrong);
    EXPECT_EQ(record.max_error, 0.5);
    EXPECT_TRUE(record.samples_ms.empty());
  }
}

TEST_F(Rows, AContenderThatWorksOnlyOnceIsWrong) {
  EXPECT_EQ(first_row([](int call) { return call == 0; }).outcome, Outcome::wrong);
}

TEST_F(Rows, AFailureAtAnyCallIsOneRow) {
  for (const int failing : {0, 1, 5}) {
    const auto record =
        first_row([=](int call) { return call != failing ? true : throw DeviceError{"lost"}; });
    EXPECT_EQ(record.outcome, Outcome::error);
    EXPECT_EQ(record.reason, "lost");
  }
  EXPECT_EQ(first_row([](int) -> bool { throw OutOfMemory{""}; }).outcome, Outcome::unsupported);
  EXPECT_EQ(first_row([](int) -> bool { throw Unsupported{""}; }).outcome, Outcome::unsupported);
}

TEST_F(Rows, BadInputEndsTheComparison) {
  EXPECT_THROW(first_row([](int) -> bool { throw InputError{"singular"}; }), InputError);
}

TEST_F(Rows, AContenderThatKillsItsProcessIsNotRunInOurs) {
  int calls = 0;
  auto comparison = compare([&](int) { return ++calls > 0; },
                            {"/bin/sh", "-c", "echo last words; kill -KILL $$"});
  const auto cold = comparison.run(Scenario::cold).at(0);
  EXPECT_EQ(cold.outcome, Outcome::error);
  EXPECT_THAT(cold.reason, testing::AllOf(HasSubstr("signal 9"), HasSubstr("last words")));
  EXPECT_EQ(comparison.run(Scenario::warm).at(0).outcome, Outcome::error);
  EXPECT_EQ(calls, 0);
}

using PerCall = test::DeviceTest;

TEST_P(PerCall, AllocatesDeviceMemoryEachTimeButNoNewRing) {
  const Task task{.workload = Workload::mxdefm, .size = {19, 13, 11}};
  const auto problem = make_problem(task);
  const Contender contender{device()};
  auto options = options_for(task, contender, Scenario::per_call);
  options.transfer_threads = 2;
  const auto own = open(options);
  const auto trial = make_trial(*problem, contender, Scenario::per_call, own);
  trial->warm_up();

  const auto before = own.counters();
  trial->sample(Timing::host);
  EXPECT_GT(own.counters().device_allocations, before.device_allocations);
  EXPECT_EQ(own.counters().device_bytes, 0U);
  EXPECT_EQ(own.counters().pinned_allocations, before.pinned_allocations);
}

CROSSKERN_TEST_ON(PerCall, test::compiling_devices());

}  // namespace
}  // namespace crosskern::bench
