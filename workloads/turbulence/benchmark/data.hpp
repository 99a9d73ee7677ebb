#pragma once
// What the benchmarks of MXDEFM and of the whole step share: their fields, and their check.

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "formats/turbulence_case.hpp"
#include "workloads/benchmark/task.hpp"
#include "workloads/turbulence/benchmark/reference/turbulence.hpp"

namespace crosskern::bench {

/// A case and its results on the host. All rows of a process share these.
struct ColumnData {
  formats::TurbulenceCase input{};
  reference::Routines routines{};
  std::vector<reference::Output> written{};  ///< The outputs that a call gives
  std::array<std::vector<float>, reference::output_count> outputs{};

  /// Fills the outputs with NaN. The tendency is added to, so it goes back to the case's instead.
  void poison();

  /// Every cell must be finite, and those of the columns judged must lie in the reference's range.
  /// Throws InputError where that is beyond a float.
  [[nodiscard]] Check check() const;

  /// The reference is slow, so on a large grid it takes every so many columns: some in every row,
  /// and other ones from row to row.
  [[nodiscard]] std::size_t column_stride() const;
};

/// A benchmark with the name, the parameters, the description and the bytes of `fields` fields.
Benchmark column_benchmark(const std::string& name, const Task& task, const ColumnData& data,
                           std::size_t fields);

/// The case's size, or else the task's.
Mesh size_of(const Task& task, const ColumnData& data);

enum class Place { pageable, pinned, device };

/// One row's fields. Unless they are pageable, they are copies of the shared ones.
class RowFields {
 public:
  RowFields(ColumnData& data, Context context, Place place)
      : data_{data}, context_{std::move(context)}, place_{place} {}

  /// Both give an empty array for an empty field.
  Array<const float> input(std::span<const float> host);
  Array<float> output(reference::Output which);

  /// A job that checks and poisons these outputs, and keeps the fields alive.
  static Job job(const std::shared_ptr<RowFields>& fields, std::function<void()> run);

 private:
  Array<float> allocate(std::size_t count);
  void fill(Array<float> own, std::span<const float> host);

  ColumnData& data_;
  Context context_;
  Place place_;
  std::deque<Buffer<float>> buffers_;
  std::deque<PinnedBuffer<float>> pinned_;
  std::vector<std::pair<reference::Output, Array<float>>> own_outputs_;
};

}  // namespace crosskern::bench
