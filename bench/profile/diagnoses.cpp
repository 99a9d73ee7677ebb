#include "bench/profile/diagnoses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/profile/habits.hpp"
#include "compare/results/table.hpp"
#include "runtime/modules.hpp"

namespace crosskern::profile {
namespace {

using report::bytes_text;
using report::duration_text;

/// A saving is worth telling from this share of the run on, and from this time on.
constexpr double least_share = 0.01;
constexpr double least_saving_ms = 0.2;

/// So many repeats are a habit, which a longer run would pay for, and are told whatever they cost.
constexpr std::size_t habit_count = 3;

/// A program may well send a handful of small arrays together, or launch a few short kernels.
constexpr std::size_t least_series = 16;
constexpr std::size_t least_launches = 50;

/// What a copy costs the host beyond its time on the device's clock, on an H200. It only weighs the
/// parts of a time that was measured.
constexpr double copy_latency_ms = 0.007;

double real(std::size_t count) { return static_cast<double>(count); }

std::string times_text(std::size_t count) {
  return count == 1 ? "once" : fmt::format("{} times", count);
}

/// The copies of one class, and the part of the phase `copy` or `read` that each of them takes.
struct PricedCopies {
  CopyKey key;
  Amount moved;
  const CopyUse& first;
  double each_ms;

  [[nodiscard]] double mean_bytes() const { return real(moved.bytes) / real(moved.count); }
};

std::vector<PricedCopies> price_copies(const Usage& usage) {
  const auto weight = [&](const CopyKey& key, const CopyUse& use) {
    return std::max(usage.copies_ms(key),
                    use.device_ms + copy_latency_ms * real(use.moved().count));
  };
  std::map<Role, double> weights;
  for (const auto& [key, use] : usage.timed.copies) weights[key.direction] += weight(key, use);
  std::vector<PricedCopies> priced;
  for (const auto& [key, use] : usage.timed.copies) {
    const auto first = usage.first.copies.find(key);
    // The share of a first copy that went to making its buffer real is no cost of copying.
    const double phase_ms =
        usage.parts.ms.at(bin_of(key.direction == Role::upload ? Part::copy : Part::read));
    priced.push_back(
        {key, use.moved(), first == usage.first.copies.end() ? use : first->second,
         phase_ms * weight(key, use) / weights[key.direction] / real(use.moved().count)});
  }
  return priced;
}

Diagnosis repeats(const Usage& usage, Repeat repeat, const char* kind, const char* what) {
  Diagnosis found{kind, 0, usage.parts.of(repeat)};
  if (const auto counts = usage.timed.repeats.find(repeat); counts != usage.timed.repeats.end()) {
    for (const auto& [function, count] : counts->second) {
      // A compile and the loading of its result are one build.
      found.count = repeat == Repeat::rebuild ? std::max(found.count, count) : found.count + count;
    }
  }
  found.text = fmt::format("It {}, {}", what, times_text(found.count));
  return found;
}

Diagnosis resend(const std::vector<PricedCopies>& copies) {
  Diagnosis found{"resend"};
  std::size_t bytes = 0;
  for (const auto& each : copies) {
    const auto count = std::min(each.first.resent.count, each.moved.count);
    found.count += count;
    found.saving_ms += each.each_ms * real(count);
    bytes += each.first.resent.bytes;
  }
  // Two arrays may start alike.
  if (found.count < 2) return {};
  found.text = fmt::format("It uploads bytes that it has sent before, {} and {} in all",
                           times_text(found.count), bytes_text(real(bytes)));
  return found;
}

Diagnosis pageable(const Usage& usage, const std::vector<PricedCopies>& copies) {
  if (usage.link == nullptr) return {};
  const auto pinning_ms = usage.link->pinning_ms(real(usage.timed.pageable_bytes));
  if (!pinning_ms) return {};
  Diagnosis found{"pageable", 0, -*pinning_ms};
  for (const auto& each : copies) {
    const auto pinned_ms = usage.link->copy_ms(each.key.direction, each.mean_bytes());
    if (each.key.memory != Memory::pageable || each.mean_bytes() < large_copy_bytes || !pinned_ms) {
      continue;
    }
    found.count += each.moved.count;
    found.saving_ms += (each.each_ms - *pinned_ms) * real(each.moved.count);
  }
  found.text = fmt::format("It copies large pageable arrays {}, and pinning their {} takes only {}",
                           times_text(found.count), bytes_text(real(usage.timed.pageable_bytes)),
                           duration_text(*pinning_ms));
  return found;
}

Diagnosis small_copies(const Usage& usage, const std::vector<PricedCopies>& copies) {
  if (usage.timed.longest_series < least_series) return {};
  Diagnosis found{"small-copies", usage.timed.small_copy_series};
  for (const auto& each : copies) {
    const auto [count, bytes] = usage.timed.copies.at(each.key).following;
    // Their bytes must still cross.
    const auto gb_s = usage.link == nullptr ? std::nullopt : usage.link->gb_s(each.key.direction);
    found.count += count;
    found.saving_ms += each.each_ms * real(count) - (gb_s ? real(bytes) / *gb_s / 1e6 : 0);
  }
  found.text =
      fmt::format("It makes {} copies of under {} in {} series with no kernel between", found.count,
                  bytes_text(small_copy_bytes), usage.timed.small_copy_series);
  return found;
}

Diagnosis short_kernels(const Usage& usage) {
  Diagnosis found{"short-kernels"};
  for (const auto& [name, kernel] : usage.timed.kernels) found.count += kernel.launched;
  const double work_ms = std::max(
      usage.timed.busy.of(Part::execute) - usage.kernel_floor_ms() * real(found.count), 0.0);
  const double host_ms = usage.parts.of(Part::execute);
  if (found.count < least_launches || host_ms < 2 * work_ms) return {};
  found.saving_ms = host_ms - work_ms;
  found.text = fmt::format(
      "It spends {} on launching and awaiting {} kernels, whose work takes {:.0f}% of that",
      duration_text(host_ms), found.count, 100 * work_ms / host_ms);
  return found;
}

}  // namespace

std::vector<Diagnosis> diagnose(const Usage& usage) {
  const auto copies = price_copies(usage);
  const auto* const backend = detail::find_backend(usage.device.backend);
  std::vector<Diagnosis> all;
  const auto add = [&](Diagnosis found, bool is_habit = false) {
    const bool is_worth =
        found.saving_ms >= std::max(least_share * usage.steady_ms, least_saving_ms);
    if (found.count == 0 || !(is_worth || (is_habit && found.count >= habit_count))) return;
    if (backend != nullptr && backend->remedies.contains(found.kind)) {
      found.text += ". " + backend->remedies.at(found.kind);
    }
    found.text += '.';
    found.device = usage.device.id;
    all.push_back(std::move(found));
  };
  add(repeats(usage, Repeat::rebuild, "rebuild",
              "builds or loads a program that it has built or loaded before"),
      true);
  add(repeats(usage, Repeat::realloc, "realloc", "allocates a buffer like one that it has freed"),
      true);
  add(repeats(usage, Repeat::recreate, "recreate", "opens a context or a queue after closing one"),
      true);
  add(resend(copies), true);
  add(pageable(usage, copies));
  add(small_copies(usage, copies));
  add(short_kernels(usage));
  return all;
}

}  // namespace crosskern::profile
