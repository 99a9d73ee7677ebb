// The gate of diff, on made-up runs of `bench` on a shared host.

#include <gtest/gtest.h>

#include <algorithm>

#include "compare/results/diff/time_change.hpp"
#include "tests/verdicts/noise.hpp"

namespace crosskern::report {
namespace {

using test::processes;
using test::scaled;
using test::Shape;

struct RowKind {
  std::size_t count;
  double spread;  ///< Between processes
  std::size_t processes;
};

/// 316 rows: large kernels, launches, small copies, pageable copies and allocation, and start-up.
std::vector<RowKind> whole_bench() {
  return {{60, 0.001, 8}, {10, 0.001, 3}, {90, 0.05, 8}, {80, 0.15, 8}, {50, 0.3, 8},
          {10, 0.4, 8},   {6, 0.1, 3},    {4, 0.3, 3},   {4, 0.1, 2},   {2, 0.1, 1}};
}

std::vector<RowKind> launches_on_a_cpu() { return {{6, 0.1, 8}, {6, 0.3, 8}}; }

bool is_steady(const RowKind& kind) { return kind.spread < 0.01; }

struct MadeUpRun {
  std::vector<RowKind> kinds;  ///< Parallel to `rows`
  std::vector<Samples> rows;
  std::map<std::string, Samples> host;
};

/// The host takes `drift` times its usual time, and each pass differs by a further 5%. Every row
/// that is not steady follows that by a share of its own, from 0.4 to 1.2.
MadeUpRun make_run(test::Noise& noise, const std::vector<RowKind>& kinds, Shape shape,
                   double drift = 1) {
  const auto passes = noise.offsets(Shape::normal, 0.05, 8);
  const auto samples = [&](const RowKind& kind, double share) {
    // An outlier among under three processes is the row's median, which no rule can see through.
    const bool is_too_few = shape == Shape::outliers && kind.processes < 3;
    auto offsets = noise.offsets(is_too_few ? Shape::normal : shape, kind.spread, kind.processes);
    for (std::size_t pass = 0; pass < offsets.size(); ++pass) {
      offsets[pass] += share * (std::log(drift) + passes[pass]);
    }
    return noise.samples(1, offsets, kind.spread / 5);
  };
  MadeUpRun run;
  for (const auto& kind : kinds) {
    for (std::size_t at = 0; at < kind.count; ++at) {
      run.kinds.push_back(kind);
      run.rows.push_back(
          samples(kind, is_steady(kind) ? 0 : 0.4 + 0.2 * static_cast<double>(at % 5)));
    }
  }
  run.host = {{"loop", samples({1, 0.02, 8}, 0.8)}, {"copy", samples({1, 0.05, 8}, 1)}};
  return run;
}

using Runs = std::vector<MadeUpRun>;

struct Changes {
  std::vector<TimeChange> rows;
  HostChanges host;

  Changes(const Runs& before, const Runs& after) {
    const auto measure = [&](auto samples_of) {
      const auto repeats = [&](const Runs& runs) {
        Repeats all;
        for (const auto& run : runs) all.push_back(&samples_of(run));
        return all;
      };
      return measure_change(repeats(before), repeats(after));
    };
    for (std::size_t at = 0; at < before.front().rows.size(); ++at) {
      rows.push_back(measure([&](const MadeUpRun& run) -> auto& { return run.rows[at]; }));
      // Like a real family, each mixes several spreads.
      rows.back().family = before.front().kinds[at].spread < 0.2 ? "quiet" : "noisy";
    }
    for (const auto& work : before.front().host) {
      host[work.first] =
          measure([&](const MadeUpRun& run) -> auto& { return run.host.at(work.first); });
    }
  }

  [[nodiscard]] std::vector<TimeChange> gated() const {
    auto judged = rows;
    std::vector<TimeChange*> places;
    places.reserve(judged.size());
    for (auto& row : judged) places.push_back(&row);
    apply_gate(places, host, {});
    return judged;
  }

  [[nodiscard]] bool fails() const {
    const auto judged = gated();
    return std::any_of(judged.begin(), judged.end(), [](const auto& row) { return row.fails; });
  }

  [[nodiscard]] bool tells_of_drift() const {
    return has_drifted(host.at("loop")) || has_drifted(host.at("copy"));
  }

  /// Whether that row fails once its new times are multiplied, all others being as they were.
  [[nodiscard]] bool catches(const MadeUpRun& before, const MadeUpRun& after, std::size_t at,
                             double factor) const {
    auto changed = *this;
    const auto slower = scaled(after.rows[at], factor);
    changed.rows[at] = measure_change({&before.rows[at]}, {&slower});
    changed.rows[at].family = rows[at].family;
    return changed.gated()[at].fails;
  }
};

double share_called(const std::vector<TimeChange>& rows) {
  const auto called = std::count_if(rows.begin(), rows.end(), [](const TimeChange& row) {
    const auto verdict = engine::verdict(row.ratio);
    return verdict == Verdict::faster || verdict == Verdict::slower;
  });
  return static_cast<double>(called) / static_cast<double>(rows.size());
}

/// By turns no drift, and 10 to 30% either way.
double drift_of(test::Noise& noise, int pair) {
  const double drift = noise.real(1.1, 1.3);
  return std::pow(drift, pair % 3 - 1);
}

class MadeUpBench : public testing::TestWithParam<Shape> {};
INSTANTIATE_TEST_SUITE_P(Each, MadeUpBench, testing::ValuesIn(test::shapes),
                         testing::PrintToStringParamName());

TEST_P(MadeUpBench, SeldomFailsOrCallsARowChangedWhenNothingDid) {
  constexpr int pairs = 200;
  for (const auto& kinds : {whole_bench(), launches_on_a_cpu()}) {
    test::Noise noise{1};
    int failed = 0;
    double called = 0;
    for (int pair = 0; pair < pairs; ++pair) {
      const auto before = make_run(noise, kinds, GetParam());
      const double drift = drift_of(noise, pair);
      const Changes changes{{before}, {make_run(noise, kinds, GetParam(), drift)}};
      failed += changes.fails() ? 1 : 0;
      called += share_called(changes.gated()) / pairs;
    }
    EXPECT_LE(failed, pairs / 20);
    EXPECT_LE(called, 0.05);
  }
}

TEST_P(MadeUpBench, FailsOnEachRowMadeTwiceAsSlow) {
  test::Noise noise{2};
  const auto run = make_run(noise, whole_bench(), GetParam());
  const Changes changes{{run}, {run}};
  EXPECT_FALSE(changes.fails());
  for (std::size_t at = 0; at < run.rows.size(); ++at) {
    EXPECT_TRUE(changes.catches(run, run, at, 2)) << at;
  }
}

// In another run, chance can cancel much of a noisy row's doubling. diff then has to say so.
TEST_P(MadeUpBench, FailsOnADoubledRowOfAnotherRunOrWarnsOfItsNoise) {
  test::Noise noise{3};
  int quiet_rows = 0;
  int missed = 0;
  for (int pair = 0; pair < 6; ++pair) {
    const auto before = make_run(noise, whole_bench(), GetParam());
    const auto after = make_run(noise, whole_bench(), GetParam(), drift_of(noise, pair));
    const Changes changes{{before}, {after}};
    const auto rows = changes.gated();
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (rows[at].hides_a_doubling) continue;
      ++quiet_rows;
      missed += changes.catches(before, after, at, 2) ? 0 : 1;
    }
  }
  EXPECT_GE(quiet_rows, 6 * 220);
  EXPECT_LE(missed, quiet_rows / 20);
}

TEST(Gate, SaysThatTheHostDriftedOnlyWhereItDid) {
  test::Noise noise{4};
  int told_rightly = 0;
  int told_wrongly = 0;
  for (int pair = 0; pair < 100; ++pair) {
    const Runs before{make_run(noise, {}, Shape::normal)};
    told_rightly += Changes{before, {make_run(noise, {}, Shape::normal, 1.2)}}.tells_of_drift();
    told_wrongly += Changes{before, {make_run(noise, {}, Shape::normal)}}.tells_of_drift();
  }
  EXPECT_GE(told_rightly, 95);
  EXPECT_LE(told_wrongly, 5);
}

TEST(Gate, FailsOnASteadyRowJustPastTheThresholdWhateverTheHostDid) {
  test::Noise noise{5};
  const auto before = make_run(noise, whole_bench(), Shape::normal);
  const auto after = make_run(noise, whole_bench(), Shape::normal, 1.3);
  const Changes changes{{before}, {after}};
  for (std::size_t at = 0; is_steady(before.kinds[at]); ++at) {
    EXPECT_TRUE(changes.catches(before, after, at, 1.11)) << at;
    EXPECT_FALSE(changes.catches(before, after, at, 1.09)) << at;
  }
}

TEST(Gate, FailsWhenManyNoisyRowsSlowDownAndTheHostDoesNot) {
  test::Noise noise{6};
  int failed = 0;
  for (int pair = 0; pair < 40; ++pair) {
    const auto before = make_run(noise, whole_bench(), Shape::normal);
    auto after = make_run(noise, whole_bench(), Shape::normal);
    for (std::size_t at = 0; at < after.rows.size(); at += 2) {
      if (!is_steady(after.kinds[at])) after.rows[at] = scaled(after.rows[at], 1.25);
    }
    failed += Changes{{before}, {after}}.fails() ? 1 : 0;
  }
  EXPECT_GE(failed, 38);
}

TEST(Gate, FailsOnThriceTheTimeThoughAnOldRunWasDisturbed) {
  test::Noise noise{7};
  const std::vector<RowKind> kinds{{5, 0.001, 8}, {5, 0.15, 8}, {5, 0.1, 2}, {5, 0.1, 1}};
  for (const double disturbance : {1.3, 2.0, 3.0, 10.0}) {
    for (const std::size_t quiet_runs : {1, 2}) {
      Runs before{make_run(noise, kinds, Shape::normal)};
      for (auto& row : before.front().rows) row = scaled(row, disturbance);
      while (before.size() <= quiet_runs) before.push_back(make_run(noise, kinds, Shape::normal));
      auto after = make_run(noise, kinds, Shape::normal);
      for (auto& row : after.rows) row = scaled(row, 3);
      for (const auto& row : Changes{before, {after}}.gated()) {
        EXPECT_TRUE(row.fails) << disturbance << " with " << quiet_runs;
      }
    }
  }
}

TimeChange gated(const Samples& before, const Samples& after, const Gate& gate = {}) {
  auto change = measure_change({&before}, {&after});
  apply_gate({&change}, {}, gate);
  return change;
}

TEST(Gate, PassesARowWhoseMedianFlipsBetweenTwoModes) {
  const auto change =
      gated(processes({1, 1, 1, 1, 1, 1, 1, 3}), processes({1, 3, 3, 3, 3, 3, 3, 3}));
  EXPECT_EQ(change.ratio.value, 3);
  EXPECT_FALSE(change.fails);
  EXPECT_TRUE(change.in_doubt);
}

TEST(Gate, LetsAGrossChangePassUnderAHigherThreshold) {
  EXPECT_TRUE(gated(processes({1}), processes({2}), {.threshold_percent = 90}).fails);
  EXPECT_FALSE(gated(processes({1}), processes({2}), {.threshold_percent = 110}).fails);
}

TEST(Gate, GivesNoVerdictOnTimesOfZero) {
  const auto change = gated(processes({0, 0, 0.001}), processes({0.001, 0.001, 0}));
  EXPECT_TRUE(std::isfinite(change.ratio.value));
  EXPECT_EQ(engine::verdict(change.ratio), Verdict::unclear);
  EXPECT_FALSE(change.fails);
}

}  // namespace
}  // namespace crosskern::report
