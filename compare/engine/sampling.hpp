#pragma once
// The sampling policy: which rows are measured when, and for how long.
//
// Processes differ by more than the turns within one, and a host drifts. So a run has several
// passes over all of its tables, each in a new process. In a pass, a table's rows take turns.

#include <cstddef>
#include <functional>
#include <vector>

#include "compare/engine/clock.hpp"
#include "compare/engine/plan.hpp"

namespace crosskern::engine {

using Clock = std::function<Milliseconds()>;

/// Whether a pass, counted from 0, would end too long after the run's start.
bool is_overdue(const std::vector<Table>& tables, std::size_t pass, Milliseconds expected_end);

/// The rows that take part in a pass. In a late one they are only the pairs that lack their verdict
/// on the APIs. A run ends with the first pass that has none.
std::vector<Row*> rows_in_pass(Table& table, std::size_t pass, bool is_late = false);

/// Whether a row's result is checked after its samples in this pass.
bool is_checked_again(const Row& row, std::size_t pass);

/// Gives the rows turns, in a new seeded order each round, until each has failed or has spent this
/// pass's part of its share.
void interleave(const std::vector<Row*>& rows, std::size_t pass,
                const std::function<void(Row&)>& turn, const Clock& now = steady_now);

/// How long each half of a row's turn lasts.
Milliseconds half_turn_of(const Row& row);

/// Takes the turns of one row in one process.
class TurnTaker {
 public:
  explicit TurnTaker(std::function<Calls()> sample, Clock now = steady_now)
      : sample_{std::move(sample)}, now_{std::move(now)} {}

  /// A slow call is a turn by itself. Of quick ones, the first half is thrown away: they pay for
  /// the GPU's switch of context, and outlast the last row's spinning threads.
  std::vector<Calls> take(Milliseconds half_turn);

 private:
  std::function<Calls()> sample_;
  Clock now_;
  std::optional<bool> is_quick_;
};

}  // namespace crosskern::engine
