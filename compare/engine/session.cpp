// The course of compare(): passes over the tables, and then the results.
#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "compare/engine/devices.hpp"
#include "compare/engine/dispatcher.hpp"
#include "compare/engine/host_probe.hpp"
#include "compare/engine/load.hpp"
#include "compare/engine/memory.hpp"
#include "compare/engine/ratios.hpp"
#include "compare/engine/records.hpp"
#include "compare/engine/run_folder.hpp"
#include "compare/engine/sampling.hpp"
#include "compare/kernels/counting.hpp"
#include "compare/results/report.hpp"

namespace crosskern {
namespace engine {
namespace {

/// Where the rows do not fit in one batch, each pass brings other groups together.
void shuffle_groups(const Table& table, std::vector<Row*>& rows, std::size_t pass) {
  auto groups = groups_of(table);
  if (pass > 0) std::shuffle(groups.begin(), groups.end(), std::mt19937_64{pass});
  std::vector<std::size_t> ranks(table.rows.size());
  for (std::size_t rank = 0; rank < groups.size(); ++rank) {
    for (const auto at : groups[rank]) ranks[at] = rank;
  }
  std::ranges::stable_sort(rows, {},
                           [&](const Row* row) { return ranks[row - table.rows.data()]; });
}

class Session {
 public:
  Session(const std::vector<Benchmark>& benchmarks, const CompareOptions& options)
      : options_{options}, dispatcher_{benchmarks, options} {}

  /// Fills the tables' rows, and what `results` says of the whole run.
  void measure(std::vector<Table>& tables, Results& results) {
    const auto began = ProcessorTime::now();
    for (const auto& table : tables) {
      if (keeps_job(table.scenario)) with_kept_jobs_.insert(table.benchmark);
    }
    try {
      while (take_pass(tables)) ++pass_;
    } catch (const Stopped&) {
      results.interrupted = true;
    }
    dispatcher_.end_worker();  // Only a child that has ended counts as our own load.
    results.other_load = other_load(began, ProcessorTime::now());
    results.compiler_flags = dispatcher_.compiler_flags();
    results.host = host_.samples();
  }

  /// It takes the records, since their verdicts say which kernels are worth it.
  void count_instructions(Results& results) const {
    if (results.interrupted || images_.empty()) return;
    if (options_.progress && !options_.progress("reading the machine code")) return;
    inspection::add_instruction_counts(results, images_);
  }

 private:
  /// New processes come first, while no worker holds a device. False if no row took part.
  bool take_pass(std::vector<Table>& tables) {
    const auto began = steady_now();
    is_late_ = is_late_ || is_overdue(tables, pass_, began - start_ + last_pass_);
    bool has_rows = false;
    for (const bool in_new_processes : {true, false}) {
      for (auto& table : tables) {
        if (needs_new_process(table.scenario) != in_new_processes) continue;
        if (pass_ == 0) begin(table);
        auto rows = rows_in_pass(table, pass_, is_late_);
        if (rows.empty()) continue;
        has_rows = true;
        host_.sample(pass_);
        shuffle_groups(table, rows, pass_);
        for (const auto& batch : batches_of(rows, Processes::one, host_bytes_)) {
          measure_together(table, batch);
        }
      }
    }
    dispatcher_.end_worker();
    last_pass_ = steady_now() - began;
    return has_rows;
  }

  void begin(Table& table) {
    table.is_begun = true;
    std::vector<Row*> with_caches;
    for (auto& row : table.rows) {
      screen(table, row);
      if (row.is_active()) row.failure = dispatcher_.earlier_fault(table, row);
      if (row.is_active() && row.options.caching != Caching::none) with_caches.push_back(&row);
    }
    if (!needs_new_process(table.scenario)) return;
    // The first run builds our binaries. The second loads them, which drivers cache separately.
    for (int run = 0; run < 2; ++run) {
      for (const auto& batch : batches_of(with_caches, Processes::one_for_each, host_bytes_)) {
        dispatcher_.fill_caches(table, batch);
      }
      std::erase_if(with_caches, [](const Row* row) {
        return !row->is_active() || row->options.caching != Caching::disk;
      });
    }
  }

  void screen(const Table& table, Row& row) {
    if (row.variant.screening.empty() || !row.is_active()) return;
    const auto [passed, is_new] = screened_.emplace(key_of(table, row), false);
    if (!is_new) {
      row.is_done = !passed->second;
      return;
    }
    for (std::size_t run = 0; run < row.variant.screening.size(); ++run) {
      dispatcher_.ask(table, row, {.step = Step::screen, .screening = run}, "checking");
    }
    passed->second = row.is_active();
  }

  void measure_together(const Table& table, const std::vector<Row*>& rows) {
    const bool stays_open = !needs_new_process(table.scenario);
    for (auto* const row : rows) {
      row->last_pass = {};
      if (stays_open) open(table, *row);
    }
    interleave(rows, pass_, [&](Row& row) { take_turn(table, row); });
    for (auto* const row : rows) {
      if (pass_ == 0) add_details(table, *row);
      if (stays_open && is_checked_again(*row, pass_)) check_again(table, *row);
      row->spent += row->last_pass;
    }
    if (stays_open) dispatcher_.close(table, rows);
  }

  /// What all rows share is not held against this one, and neither is the first pass's compiling.
  void open(const Table& table, Row& row) {
    const auto checking = pass_ == 0 ? Checking::poisoned : Checking::none;
    const auto answer =
        dispatcher_.ask(table, row, {.step = Step::open, .checking = checking}, "warming up");
    if (answer && pass_ > 0) row.last_pass += answer->reply.own_time;
  }

  void take_turn(const Table& table, Row& row) {
    const auto step = needs_new_process(table.scenario) ? Step::first_call : Step::turn;
    row.last_pass += time_of([&] {
      if (row.turns.empty()) row.failure = dispatcher_.earlier_fault(table, row);
      auto answer =
          dispatcher_.ask(table, row, {.step = step, .half_turn = half_turn_of(row)}, "sampling");
      if (answer) row.turns.push_back({answer->process, std::move(answer->reply.calls)});
    });
  }

  void check_again(const Table& table, Row& row) {
    row.check_time = time_of([&] {
      dispatcher_.ask(table, row, {.step = Step::call, .checking = Checking::poisoned}, "checking");
    });
    if (pass_ > 1) row.last_pass += row.check_time;
  }

  /// What is measured once, in calls whose cost keeps them out of the wall times.
  void add_details(const Table& table, Row& row) {
    if (!row.is_active() || !table.benchmark->steps.empty()) return;
    if (row.notes.overlaps) row.serial = separate_call(table, row, Timing::host);
    const auto wanted = options_.device_times;
    if (wanted == DeviceTimes::all || (wanted != DeviceTimes::none && keeps_job(table.scenario))) {
      if (const auto call = separate_call(table, row, Timing::device)) row.profile = call->phases;
    }
    if (wanted != DeviceTimes::none && row.is_active()) inspect(table, row);
    if (!options_.energy) return;
    if (needs_new_process(table.scenario)) {
      row.energy = {.on_cpu = row.device.type == DeviceType::cpu,
                    .reason =
                        "this scenario starts a new process, and a meter cannot separate one call "
                        "from the rest of it"};
    } else if (const auto answer = dispatcher_.ask(table, row, {.step = Step::meter}, "metering")) {
      row.energy = answer->reply.energy;
    }
  }

  /// A kept job has shown its kernels already. In any other scenario that takes a further call,
  /// which is made once for a variant, and only where no kept job can stand for it.
  void inspect(const Table& table, Row& row) {
    if (!keeps_job(table.scenario) && (with_kept_jobs_.contains(table.benchmark) ||
                                       !inspected_.insert(key_of(table, row)).second)) {
      return;
    }
    auto reply = dispatcher_.inspect(table, row);
    if (!reply) return;
    row.kernels = std::move(reply->inspection.kernels);
    row.empty_kernel = reply->empty_kernel;
    for (auto& [key, bytes] : reply->inspection.images) {
      images_[key] = {std::move(bytes), row.device.ptx_architecture};
    }
  }

  /// The median of a few calls under `timing`.
  std::optional<Call> separate_call(const Table& table, Row& row, Timing timing) {
    const auto step = needs_new_process(table.scenario) ? Step::first_call : Step::call;
    const double affordable = step == Step::call ? Milliseconds{100} / row.median_call(0).wall : 1;
    std::vector<Call> calls;
    while (static_cast<double>(calls.size() + 1) <= std::clamp(affordable, 1.0, 10.0)) {
      const auto answer =
          dispatcher_.ask(table, row, {.step = step, .timing = timing}, "profiling");
      if (!answer) return std::nullopt;
      auto& call = calls.emplace_back(answer->reply.calls.front().front());
      if (timing == Timing::device) call.wall = call.phases.device.total();
    }
    // The first may pay for events, or for the GPU's switch of context.
    if (calls.size() > 1) calls.erase(calls.begin());
    return median_of(std::move(calls));
  }

  const CompareOptions& options_;
  Dispatcher dispatcher_;
  HostProbe host_;
  double host_bytes_ = available_host_bytes();
  std::map<std::string, bool> screened_;  ///< Whether each row has passed, by key_of()
  std::set<const Benchmark*> with_kept_jobs_;
  std::set<std::string> inspected_;  ///< By key_of()
  std::map<std::string, inspection::Image> images_;
  std::size_t pass_ = 0;
  Milliseconds start_ = steady_now();
  Milliseconds last_pass_{};
  bool is_late_ = false;
};

}  // namespace
}  // namespace engine

Results compare(const Benchmark& benchmark, const CompareOptions& options) {
  return compare(std::vector{benchmark}, options);
}

Results compare(const std::vector<Benchmark>& benchmarks, const CompareOptions& options) {
  engine::check_options(options);
  auto [devices, unavailable] = engine::available_devices(options.devices);
  Results results{.devices = std::move(devices), .unavailable = std::move(unavailable)};
  auto tables = engine::plan_tables(benchmarks, results.devices, options);

  auto settled = options;
  std::optional<engine::RunFolder> folder;
  const auto has_workers = [](const engine::Table& table) { return table.recipe.has_value(); };
  if (std::ranges::any_of(tables, has_workers)) {
    settled.folder = absolute(options.folder.empty() ? folder.emplace().path() : options.folder);
    std::filesystem::create_directories(settled.folder);
  }
  engine::Session session{benchmarks, settled};
  session.measure(tables, results);

  for (auto first = tables.begin(); first != tables.end();) {
    const auto end = std::find_if(first, tables.end(), [&](const engine::Table& table) {
      return table.benchmark != first->benchmark;
    });
    std::ranges::move(engine::records_of({first, end}), std::back_inserter(results.records));
    first = end;
  }
  session.count_instructions(results);
  results.findings = report::findings_of(results);
  return results;
}

}  // namespace crosskern
