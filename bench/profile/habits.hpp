#pragma once
// What one process does again that it has done before.

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "bench/profile/observation.hpp"

namespace crosskern::profile {

/// Below this, a copy's time is mostly its latency. From the second size on, pinning shortens it.
inline constexpr std::size_t small_copy_bytes = 64 << 10;
inline constexpr std::size_t large_copy_bytes = 256 << 10;

/// Each of its tables forgets everything when it is full, so a repeat after that goes unnoticed.
class Habits {
 public:
  /// Takes each successful call in turn, and counts what it repeats in `use`. Returns the kind of
  /// repeat that the call belongs to.
  Repeat note(TextId function, const probe::Facts& call, DeviceUse& use);

  /// The bin of the work that a driver has put off until a call.
  [[nodiscard]] Bin bin_for(probe::Deferred work) const;

 private:
  struct Buffer {
    std::pair<Memory, std::uint64_t> kind;
    bool is_repeat;
  };

  bool takes_freed_buffer(const probe::Facts& call);
  bool frees_repeat(const probe::Facts& call);
  [[nodiscard]] bool is_filled_by_device(const probe::Facts& upload) const;
  void note_copy(const probe::Facts& call, DeviceUse& use);

  // What follows a repeat, such as a kernel's creation after a build, counts as a part of it.
  bool build_repeats_ = false;
  bool alloc_repeats_ = false;
  std::map<Role, bool> opening_repeats_;

  std::unordered_set<std::uint64_t> built_;
  std::unordered_map<std::uint64_t, Buffer> live_;
  std::multiset<std::pair<Memory, std::uint64_t>> freed_;
  std::map<std::pair<Role, TextId>, std::size_t> closed_;
  std::unordered_set<std::uint64_t> sent_;
  std::unordered_map<std::uint64_t, std::uint64_t> pageable_arrays_;
  std::map<std::uint64_t, std::uint64_t> read_into_;  ///< The ends of host ranges, by their starts
  Role series_direction_ = Role::query;
  std::size_t series_length_ = 0;
};

}  // namespace crosskern::profile
