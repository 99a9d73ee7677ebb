#include "bench/profile/waits.hpp"

#include <algorithm>
#include <tuple>

namespace crosskern::profile {
namespace {

/// Half of these are kept, which is several times what a driver holds back.
constexpr std::size_t most_held = 100'000;

}  // namespace

void Waits::add_call(const Span& span, const CallKey& key, double ms, CallTotals& totals) {
  calls_.push_back({span, key.bin, key.role == Role::wait || key.role == Role::poll,
                    key.waiting_for != 0, ms, &totals});
  make_room();
}

void Waits::add_command(const Span& span, Bin bin) {
  if (span.end > span.start) work_.push_back({span, bin, false});
  make_room();
}

void Waits::add_delay(const Span& span, Bin bin) {
  if (span.end > span.start) work_.push_back({span, bin, true});
}

double Waits::finish() {
  settle(calls_.size());
  return waited_ms_;
}

void Waits::make_room() {
  if (calls_.size() >= most_held) settle(most_held / 2);
  if (work_.size() < most_held) return;
  const auto dropped_end = work_[most_held / 2].span.end;
  settle(std::ranges::find_if(calls_,
                              [&](const Call& call) { return call.span.start > dropped_end; }) -
         calls_.begin());
  work_.erase(work_.begin(), work_.begin() + most_held / 2);
}

void Waits::settle(std::size_t count) {
  if (count == 0) return;
  const auto all = stretches();
  for (std::size_t at = 0; at < count; ++at) share_out(calls_[at], all);
  calls_.erase(calls_.begin(), calls_.begin() + static_cast<std::ptrdiff_t>(count));
}

/// In the order of the processes, and of time within each.
std::vector<Waits::Stretch> Waits::stretches() const {
  struct Edge {
    std::int32_t process;
    std::int64_t time;
    int step;
    const Work* work;
  };
  std::vector<Edge> edges;
  edges.reserve(2 * work_.size());
  for (const auto& work : work_) {
    edges.push_back({work.span.process, work.span.start, 1, &work});
    edges.push_back({work.span.process, work.span.end, -1, &work});
  }
  std::ranges::sort(edges, {}, [](const Edge& edge) { return std::pair{edge.process, edge.time}; });

  // Commands, and then delays.
  std::array<std::array<int, bin_count>, 2> counts{};
  std::array<BinSet, 2> active{};
  std::vector<Stretch> all;
  for (std::size_t at = 0; at + 1 < edges.size(); ++at) {
    const auto& [process, time, step, work] = edges[at];
    const std::size_t layer = work->is_delay ? 1 : 0;
    const BinSet bit = 1U << work->bin;
    const bool is_on = (counts.at(layer).at(work->bin) += step) > 0;
    active.at(layer) = is_on ? active.at(layer) | bit : active.at(layer) & ~bit;
    const auto bins = active[0] != 0 ? active[0] : active[1];
    if (bins != 0 && edges[at + 1].time > time) {
      all.push_back({{process, time, edges[at + 1].time}, bins, active[0] == 0});
    }
  }
  return all;
}

void Waits::share_out(const Call& call, const std::vector<Stretch>& all) {
  const auto [process, start, end] = call.span;
  Bins seen;
  auto stretch = std::ranges::upper_bound(all, std::pair{process, start}, {}, [](const auto& each) {
    return std::pair{each.span.process, each.span.end};
  });
  for (; stretch != all.end() && stretch->span.process == process && stretch->span.start < end;
       ++stretch) {
    const double ms = 1e-6 * static_cast<double>(std::min(end, stretch->span.end) -
                                                 std::max(start, stretch->span.start));
    if (!stretch->is_delay) waited_ms_ += ms;
    if (!call.may_wait) continue;
    const BinSet own = 1U << call.own;
    const auto bins = !call.only_waits && (stretch->bins & own) != 0 ? own : stretch->bins;
    for (auto rest = bins; rest != 0; rest &= rest - 1) {
      seen.ms.at(std::countr_zero(rest)) += ms / std::popcount(bins);
    }
  }
  // While the device is idle a call does its own work, and a mere wait belongs to what it awaited.
  if (!call.only_waits || seen.total() == 0) {
    seen.ms.at(call.own) += std::max(1e-6 * static_cast<double>(end - start) - seen.total(), 1e-9);
  }
  call.totals->split.add(seen, call.ms / seen.total());
}

}  // namespace crosskern::profile
