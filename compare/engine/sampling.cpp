#include "compare/engine/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "compare/engine/statistics.hpp"

namespace crosskern::engine {
namespace {

/// With eight, an interval can leave out the highest and the lowest process and still be narrow.
constexpr std::size_t usual_passes = 8;
constexpr std::size_t most_passes = 12;

/// What a row may cost in all, setting up included, in multiples of its share.
constexpr double patience = 8;
constexpr double patience_for_apis = 16;
constexpr double patience_for_scattered_rows = 25;
constexpr double patience_for_open_verdicts = 40;

/// Five are the fewest processes of which a disturbed one can be left out.
constexpr std::size_t passes_for_scattered_rows = 5;
constexpr double wide_spread = 0.3;

/// What a whole run may take, in multiples of all shares, beside the starts of its workers. These
/// keep the default `compare` within 90 s and `bench` within 150 s on an H200.
constexpr double patience_for_run = 4.3;
constexpr Milliseconds time_for_starts{12'000};

/// An interval from two processes is 13 times their half difference, and says little.
constexpr std::size_t passes_for_a_spread = 3;

/// An unclear ratio beyond this helps nobody, and is worth so many passes whatever they cost.
constexpr std::size_t passes_for_open_verdicts = 4;
constexpr double large_ratio = 1.4;

constexpr std::size_t most_turns_in_pass = 25;
constexpr std::size_t most_samples_in_turn = 8;
constexpr Milliseconds quick_call{50};
constexpr Milliseconds cheap_check{30};

/// Whether the verdict between a row and its partner on the other API is missing where it matters.
bool is_open(const Row& row, const Row& partner) {
  if (row.turns.empty() || partner.turns.empty()) return false;
  for (std::size_t step = 0; step < row.step_count; ++step) {
    const auto ratio = estimate_ratio(row.samples(step), partner.samples(step));
    const bool is_large = std::abs(std::log(ratio.value)) > std::log(large_ratio);
    if (!ratio.interval || (is_large && verdict(ratio) == Verdict::unclear)) return true;
  }
  return false;
}

/// Whether a row's own median is too uncertain for a later run to be held against it.
bool is_scattered(const Row& row) {
  if (row.turns.empty()) return false;
  for (std::size_t step = 0; step < row.step_count; ++step) {
    if (spread(estimate_median(row.samples(step))).value_or(0) > wide_spread) return true;
  }
  return false;
}

bool can_afford(const Row& row, const Row& partner, double shares) {
  const auto cost = [](const Row& each) { return each.spent + each.last_pass; };
  return cost(row) + cost(partner) < shares * (row.share + partner.share);
}

Milliseconds slice_of(const Row& row) { return row.share / static_cast<double>(usual_passes); }

}  // namespace

bool is_overdue(const std::vector<Table>& tables, std::size_t pass, Milliseconds expected_end) {
  Milliseconds shares{};
  for (const auto& table : tables) {
    for (const auto& row : table.rows) shares += row.share * (row.is_active() ? 1.0 : 0.0);
  }
  return pass >= passes_for_a_spread && expected_end > time_for_starts + patience_for_run * shares;
}

std::vector<Row*> rows_in_pass(Table& table, std::size_t pass, bool is_late) {
  const auto needs_verdict = [&](const Row& row, const Row& partner) {
    const bool may_go_on =
        pass < passes_for_open_verdicts
            ? row.share.count() > 0
            : pass < most_passes && can_afford(row, partner, patience_for_open_verdicts);
    return may_go_on && partner.is_active() && is_open(row, partner);
  };
  const auto goes_on = [&](const Row& row) {
    const auto any_partner = [&](const auto& holds) {
      return std::ranges::any_of(row.partners,
                                 [&](auto other) { return holds(row, table.rows[other]); });
    };
    if (pass == 0 || any_partner(needs_verdict)) return true;
    if (is_late || pass >= usual_passes) return false;
    if (pass >= passes_for_a_spread && pass < passes_for_scattered_rows &&
        can_afford(row, row, patience_for_scattered_rows) && is_scattered(row)) {
      return true;
    }
    if (row.partners.empty()) return can_afford(row, row, patience);
    return any_partner(
        [](const Row& one, const Row& other) { return can_afford(one, other, patience_for_apis); });
  };
  std::vector<Row*> rows;
  for (auto& row : table.rows) {
    if (row.is_active() && goes_on(row)) rows.push_back(&row);
  }
  return rows;
}

bool is_checked_again(const Row& row, std::size_t pass) {
  // The first process compiles from source, and the second loads what that has cached.
  return pass < 2 || row.check_time < std::max(cheap_check, slice_of(row));
}

void interleave(const std::vector<Row*>& rows, std::size_t pass,
                const std::function<void(Row&)>& turn, const Clock& now) {
  std::vector<Milliseconds> spent(rows.size());
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random{pass};
  for (std::size_t round = 0; round < most_turns_in_pass; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const auto at : order) {
      auto& row = *rows[at];
      if (!row.is_active() || (round > 0 && spent[at] >= slice_of(row))) continue;
      const auto began = now();
      turn(row);
      spent[at] += now() - began;
    }
  }
}

Milliseconds half_turn_of(const Row& row) {
  return std::clamp(slice_of(row) / 6, Milliseconds{2}, Milliseconds{5});
}

std::vector<Calls> TurnTaker::take(Milliseconds half_turn) {
  const auto began = now_();
  auto first = sample_();
  // Decided once: to keep a call for being slow would bias the median.
  if (!is_quick_) is_quick_ = now_() - began < quick_call;
  if (!*is_quick_) return {std::move(first)};

  while (now_() - began < half_turn) sample_();
  const auto settled = now_();
  std::vector<Calls> calls;
  do {
    calls.push_back(sample_());
  } while (calls.size() < most_samples_in_turn && now_() - settled < half_turn);
  return calls;
}

}  // namespace crosskern::engine
