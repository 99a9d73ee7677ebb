#include "compare/engine/records.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "compare/engine/ratios.hpp"
#include "compare/engine/statistics.hpp"
#include "compare/results/energy.hpp"
#include "compare/results/kernels.hpp"
#include "runtime/modules.hpp"

namespace crosskern::engine {
namespace {

/// With fewer, a resident call's time is mostly its launches.
constexpr std::size_t least_bytes_for_a_rate = std::size_t{16} << 20U;

Parameters parameters_of(const Benchmark& benchmark, const Row& row) {
  auto parameters = row.notes.parameters;
  parameters.insert(row.variant.parameters.begin(), row.variant.parameters.end());
  parameters.insert(benchmark.parameters.begin(), benchmark.parameters.end());
  if (benchmark.steps.empty()) {
    const bool is_ahead = row.options.prebuilt || row.device.dialect == Dialect::host;
    parameters.emplace("math", name(row.options.math));
    parameters.emplace("build", is_ahead ? "ahead" : "run-time");
  }
  return parameters;
}

/// Whether a driver's cache may have served a row that wants none. The runtime gives each build a
/// text of its own there, but it never sees the text of a library that compiles for itself.
bool may_have_been_cached(const Row& row) {
  if (row.options.caching != Caching::none || row.device.has_known_cache) return false;
  const auto* const backend = detail::find_backend(row.device.backend);
  return backend != nullptr && std::ranges::any_of(backend->ffts, [&](const auto& library) {
           return library.name == row.variant.library && !library.takes_our_flags;
         });
}

/// Gives the record these kernels, with its own times for them.
void set_kernels(Record& record, std::vector<KernelRecord> kernels) {
  for (auto& kernel : kernels) {
    const bool is_timed = record.profile && record.profile->kernels.contains(kernel.name);
    kernel.device = is_timed ? std::optional{record.profile->kernels[kernel.name]} : std::nullopt;
  }
  // The device's clock has every kernel that the row has really launched.
  if (record.profile) std::erase_if(kernels, [](const auto& kernel) { return !kernel.device; });
  record.kernels = std::move(kernels);
}

/// A row that was not inspected takes the kernels of its variant's first row that was.
void share_kernels(std::span<Record> records, const std::vector<std::vector<const Row*>>& groups) {
  std::map<std::pair<std::string, std::string>, std::vector<Record*>> variants;
  auto record = records.begin();
  for (const auto& rows : groups) {
    for (const auto* const row : rows) {
      if (record->ok()) variants[{row->contender(), row->variant.group}].push_back(&*record);
      ++record;
    }
  }
  for (const auto& [variant, own] : variants) {
    const auto inspected =
        std::ranges::find_if(own, [](const Record* each) { return !each->kernels.empty(); });
    for (auto* const each : own) {
      if (inspected == own.end() || !each->kernels.empty() || report::is_steady(*each)) continue;
      set_kernels(*each, (*inspected)->kernels);
      each->resources = each->profile ? report::main_resources(*each) : (*inspected)->resources;
    }
  }
}

Record record_of(const Table& table, const Row& row, std::size_t step) {
  const auto& benchmark = *table.benchmark;
  Record record{.experiment = benchmark.name,
                .scenario = benchmark.steps.empty() ? name(table.scenario) : benchmark.steps[step],
                .device = row.device.id,
                .contender = row.contender(),
                .parameters = parameters_of(benchmark, row),
                .description = benchmark.description,
                .bytes = row.variant.bytes.value_or(benchmark.bytes)};
  if (const auto& failure = row.failure) {
    record.outcome = failure->outcome;
    record.reason = failure->reason;
    record.is_input_at_fault = failure->is_input_at_fault;
    record.max_error = failure->max_error;
    return record;
  }
  record.max_error = row.notes.max_error;
  if (!record.max_error) record.warning = "its job has no check";
  if (may_have_been_cached(row)) {
    record.warning += record.warning.empty() ? "" : ", and ";
    record.warning +=
        "it may not be cold: the library compiles its own kernels, and crosskern cannot turn off "
        "this driver's cache";
  }
  record.samples = row.samples(step);
  record.wall_ms = estimate_median(record.samples);
  const auto median = row.median_call(step);
  const bool has_phases = benchmark.steps.empty() || median.other() < median.wall;
  if (has_phases && !row.serial) record.median = median;
  record.serial = row.serial;
  record.profile = row.profile;
  record.energy = row.energy;
  record.empty_kernel = row.empty_kernel;
  set_kernels(record, row.kernels);
  record.resources = report::main_resources(record);
  const bool is_large =
      table.scenario == Scenario::resident && record.bytes >= least_bytes_for_a_rate;
  if (benchmark.steps.empty() ? is_large : record.bytes > 0) {
    record.gb_s = static_cast<double>(record.bytes) / record.wall_ms.value / 1e6;
  }
  return record;
}

/// For a record that a review has found not to be `ok`.
void withdraw_times(Record& record) {
  record.samples.clear();
  record.wall_ms = {};
  record.median = record.serial = std::nullopt;
  record.profile = std::nullopt;
  record.gb_s = std::nullopt;
  record.energy = std::nullopt;
  record.kernels.clear();
  record.resources = std::nullopt;
  record.empty_kernel = std::nullopt;
}

}  // namespace

std::vector<Record> records_of(std::span<const Table> tables) {
  const auto& benchmark = *tables.front().benchmark;
  std::vector<Record> records;
  std::vector<std::vector<const Row*>>
      groups;  // One after another, they are parallel to `records`.
  for (const auto& table : tables) {
    for (std::size_t step = 0; step < std::max<std::size_t>(1, benchmark.steps.size()); ++step) {
      if (!table.is_begun || (!benchmark.steps.empty() && benchmark.steps[step].empty())) continue;
      for (const auto& group : groups_of(table)) {
        auto& rows = groups.emplace_back();
        for (const auto at : group) {
          const auto& row = table.rows[at];
          if (!row.failure && row.turns.empty()) continue;
          rows.push_back(&row);
          records.push_back(record_of(table, row, step));
        }
      }
    }
  }
  const auto count = records.size();
  if (benchmark.review) benchmark.review(records);
  if (records.size() != count) throw InputError{"a review must not add or remove records"};
  for (auto& record : records) {
    if (!record.ok()) withdraw_times(record);
  }
  share_kernels(records, groups);
  std::span rest{records};
  for (const auto& rows : groups) {
    add_ratios(benchmark, rows, rest.first(rows.size()));
    report::add_gains(rest.first(rows.size()));
    rest = rest.subspan(rows.size());
  }
  return records;
}

}  // namespace crosskern::engine
