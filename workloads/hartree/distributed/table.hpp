#pragma once
// A few numbers that each process shows to all the others.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "crosskern/error.hpp"
#include "workloads/hartree/distributed/exchange.hpp"

namespace crosskern::hartree {

/// A row of numbers from each process. The others add zeros to it, so all see the same bits.
class RankTable {
 public:
  static constexpr std::size_t width = 11;
  using Row = std::array<double, width>;

  explicit RankTable(detail::Exchange& exchange)
      : exchange_{exchange}, values_(exchange.ranks() * width) {}

  void share(const Row& own) {
    std::ranges::fill(values_, 0);
    std::ranges::copy(own, &values_[exchange_.rank() * width]);
    exchange_.add(values_);
  }

  [[nodiscard]] double at(std::size_t rank, std::size_t column) const {
    return values_[rank * width + column];
  }

  /// In the order of the ranks.
  [[nodiscard]] double total(std::size_t column) const {
    double sum = 0;
    for (std::size_t rank = 0; rank < exchange_.ranks(); ++rank) sum += at(rank, column);
    return sum;
  }

  void require_same(std::size_t begin, std::size_t end, const char* what) const {
    for (std::size_t rank = 1; rank < exchange_.ranks(); ++rank) {
      for (std::size_t column = begin; column < end; ++column) {
        if (at(rank, column) == at(0, column)) continue;
        throw InputError{
            fmt::format("ranks 0 and {} differ in {}, which must be the same on all", rank, what)};
      }
    }
  }

 private:
  detail::Exchange& exchange_;
  std::vector<double> values_;
};

}  // namespace crosskern::hartree
