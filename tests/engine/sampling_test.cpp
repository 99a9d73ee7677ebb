// The sampling policy, under a clock that only the rows' calls advance.
#include "compare/engine/sampling.hpp"

#include <gmock/gmock.h>

#include <set>
#include <utility>

namespace crosskern::engine {
namespace {

using testing::ElementsAre;

class Sampling : public testing::Test {
 protected:
  /// The order of one pass's turns, where each row's turn takes so many milliseconds.
  std::vector<std::size_t> turns_of(const std::vector<double>& costs, double share) {
    std::vector<Row> rows(costs.size(), Row{.share = Milliseconds{share}});
    std::vector<Row*> all;
    all.reserve(rows.size());
    for (auto& row : rows) all.push_back(&row);
    std::vector<std::size_t> order;
    const auto turn = [&](const Row& row) {
      clock += Milliseconds{costs[order.emplace_back(&row - rows.data())]};
    };
    interleave(all, 0, turn, now);
    return order;
  }

  /// How many passes each of two rows gets, if `time_of` gives their times in each pass.
  static std::array<std::size_t, 2> passes_of(
      double cost, bool are_partners, const std::function<double(std::size_t)>& second_time) {
    Table table{.rows = {2, Row{.share = Milliseconds{100}}}};
    if (are_partners) table.rows[0].partners = {1}, table.rows[1].partners = {0};
    for (std::size_t pass = 0;; ++pass) {
      const auto rows = rows_in_pass(table, pass);
      if (rows.empty()) return {table.rows[0].turns.size(), table.rows[1].turns.size()};
      for (auto* const row : rows) {
        const Call call{Milliseconds{row == table.rows.data() ? 1 : second_time(pass)}};
        row->turns.push_back({pass + 1, {Calls{call}}});
        row->spent += row->last_pass = Milliseconds{cost};
      }
    }
  }

  Milliseconds clock{};
  Clock now = [this] { return clock; };
};

TEST_F(Sampling, GivesEachRowATurnInEveryRoundInChangingOrder) {
  const auto turns = turns_of({1, 1, 1}, 80);
  ASSERT_EQ(turns.size(), 30);
  std::set<std::vector<std::size_t>> orders;
  for (auto round = turns.begin(); round != turns.end(); round += 3) {
    EXPECT_THAT(*orders.emplace(round, round + 3).first, testing::UnorderedElementsAre(0, 1, 2));
  }
  EXPECT_GT(orders.size(), 2);
}

TEST_F(Sampling, GivesEachRowItsPartOfAPassAndASlowRowOneTurn) {
  const auto turns = turns_of({100, 5000}, 4000);
  EXPECT_EQ(std::ranges::count(turns, 0), 5);
  EXPECT_EQ(std::ranges::count(turns, 1), 1);
  EXPECT_EQ(turns_of({1, 1}, 0).size(), 2);
}

TEST_F(Sampling, DoesNotChargeARowForTheSwitchFromAnother) {
  bool has_switched = true;
  TurnTaker turns{[&] {
                    const Milliseconds time{std::exchange(has_switched, false) ? 8 : 1};
                    clock += time;
                    return Calls{{time}};
                  },
                  now};
  const auto calls = turns.take(Milliseconds{5});
  EXPECT_EQ(calls.size(), 5);
  for (const auto& call : calls) EXPECT_EQ(call.front().wall.count(), 1);
}

TEST_F(Sampling, KeepsEverySlowCall) {
  TurnTaker turns{[&] { return Calls{{clock += Milliseconds{100}}}; }, now};
  EXPECT_EQ(turns.take(Milliseconds{5}).size(), 1);
  EXPECT_EQ(clock.count(), 100);
}

TEST_F(Sampling, GivesCheapRowsEightProcessesAndCostlyOnesFewer) {
  const auto steady = [](std::size_t) { return 1.0; };
  EXPECT_THAT(passes_of(10, false, steady), ElementsAre(8, 8));
  EXPECT_THAT(passes_of(10, true, steady), ElementsAre(8, 8));
  EXPECT_THAT(passes_of(1000, false, steady), ElementsAre(1, 1));
}

TEST_F(Sampling, GoesOnWithTwoApisUntilALargeRatioHasItsVerdict) {
  EXPECT_THAT(passes_of(1000, true, [](std::size_t) { return 13.0; }), ElementsAre(2, 2));
  const auto scattered = [](std::size_t pass) { return pass == 0 ? 1.6 : 2.0; };
  EXPECT_THAT(passes_of(1000, true, scattered), ElementsAre(3, 3));
}

TEST_F(Sampling, InALatePassTakesOnlyThePairsThatLackAVerdict) {
  std::vector tables{Table{.rows = {3, Row{.share = Milliseconds{1000}}}}};
  auto& rows = tables[0].rows;
  rows[0].partners = {1};
  rows[1].partners = {0};
  for (auto& row : rows) row.turns = {{1, {Calls{{Milliseconds{1}}}}}};
  EXPECT_FALSE(is_overdue(tables, 3, Milliseconds{20'000}));
  EXPECT_FALSE(is_overdue(tables, 2, Milliseconds{60'000}));
  EXPECT_TRUE(is_overdue(tables, 3, Milliseconds{60'000}));
  EXPECT_THAT(rows_in_pass(tables[0], 3, true), ElementsAre(rows.data(), &rows[1]));
}

Call call_of(double copy, double execute) {
  Call call{Milliseconds{copy + execute + 1}};
  call.phases.host[Phase::copy] = Milliseconds{copy};
  call.phases.host[Phase::execute] = Milliseconds{execute};
  return call;
}

TEST(MedianCall, KeepsThePhasesOfOneCallTogether) {
  std::vector calls{call_of(50, 2), call_of(1, 9), call_of(2, 2)};
  EXPECT_EQ(median_of(calls).phases.host[Phase::copy].count(), 1);
  EXPECT_EQ(median_of(calls).phases.host[Phase::execute].count(), 9);

  calls.push_back(call_of(3, 17));
  EXPECT_EQ(median_of(calls).wall.count(), 16);
  EXPECT_EQ(median_of(calls).phases.host[Phase::execute].count(), 13);
  EXPECT_EQ(median_of(calls).other().count(), 1);
}

}  // namespace
}  // namespace crosskern::engine
