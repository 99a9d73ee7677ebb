#pragma once
// An Energy on its way from a worker, which meters its own calls so that no message lies between
// them.

#include "compare/results/energy.hpp"
#include "bench/kernel/channel.hpp"

namespace crosskern::user {

/// Calls `visit` with each member that a gauge sets.
template <class Energy, class Visit>
void each_member(Energy& e, Visit visit) {
  std::apply([&](auto&... member) { (visit(member), ...); },
             std::tie(e.on_cpu, e.reason, e.meter, e.joules, e.counter_joules, e.integrated_joules,
                      e.mean_watts, e.peak_watts, e.idle_watts, e.period, e.throttling, e.calls,
                      e.call, e.host_joules, e.host_estimate));
}

inline Message encode(const bench::Energy& energy) {
  auto list = Message::array();
  each_member(energy, [&]<class T>(const T& member) {
    if constexpr (std::is_same_v<T, std::optional<Milliseconds>>) {
      list.push_back(member ? Message(member->count()) : Message());
    } else if constexpr (std::is_same_v<T, std::optional<double>>) {
      list.push_back(member ? Message(*member) : Message());
    } else {
      list.push_back(member);
    }
  });
  return list;
}

inline bench::Energy decode_energy(const Message& list) {
  bench::Energy energy;
  std::size_t next = 0;
  each_member(energy, [&]<class T>(T& member) {
    const auto& value = list.at(next++);
    if constexpr (requires { member.has_value(); }) {
      if (!value.is_null()) member.emplace(value.get<double>());
    } else {
      value.get_to(member);
    }
  });
  return energy;
}

}  // namespace crosskern::user
