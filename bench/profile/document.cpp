// A subject as rows of a result file.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bench/micro/topology.hpp"
#include "bench/profile/profile.hpp"
#include "bench/profile/subject.hpp"
#include "compare/engine/statistics.hpp"
#include "compare/kernels/resources.hpp"
#include "compare/results/kernels.hpp"
#include "compare/results/kernels_json.hpp"
#include "compare/results/system.hpp"
#include "runtime/symbols.hpp"

namespace crosskern::profile {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json rate(double bytes, double ms) { return ms > 0 ? Json(bytes / ms / 1e6) : Json{}; }

KernelRecord record_of_kernel(const NamedKernel& kernel, const DeviceInfo& device) {
  const auto known = [](std::uint32_t count) {
    return count == probe::unknown_count ? std::nullopt : std::optional<std::size_t>{count};
  };
  Resources resources{.registers = known(kernel.resources.registers),
                      .spill_bytes = known(kernel.resources.spill_bytes),
                      .local_bytes = known(kernel.resources.local_bytes),
                      .private_bytes = known(kernel.resources.private_bytes)};
  if (auto& bytes = resources.local_bytes) bytes = inspection::real_local_bytes(*bytes, device);
  const auto& group = kernel.shape.group;
  const auto group_size = std::size_t{group[0]} * std::max(group[1], 1U) * std::max(group[2], 1U);
  return {.name = kernel.name,
          .launches = kernel.launches(),
          .device = Milliseconds{kernel.device_ms},
          .resources = inspection::completed(resources, group_size, device)};
}

/// Gives the record its kernels, and returns them as JSON with their shapes too.
Json add_kernels(Record& record, const Usage& usage) {
  auto list = Json::array();
  for (const auto& kernel : kernels_of(usage)) {
    const auto& [groups, group] = kernel.shape;
    Json items;
    for (std::size_t at = 0; kernel.finished > 0 && at < groups.size(); ++at) {
      items.push_back(std::uint64_t{groups.at(at)} * std::max(group.at(at), 1U));
    }
    record.kernels.push_back(record_of_kernel(kernel, usage.device));
    auto& json = list.emplace_back(report::kernel_json(record, record.kernels.back()));
    json.update({{"items", items},
                 {"group", group[0] == 0 ? Json{} : Json(group)},
                 {"shape_varies", kernel.shape_varies}});
  }
  record.resources = report::main_resources(record);
  return list;
}

Json copies_json(const Usage& usage) {
  constexpr std::array memory_names{"unknown", "pageable", "pinned", "mapped", "initial"};
  auto list = Json::array();
  for (const auto& [key, use] : usage.timed.copies) {
    const auto [count, bytes] = use.moved();
    list.push_back(
        {{"direction", key.direction == Role::upload ? "up" : "down"},
         {"memory", memory_names.at(static_cast<std::size_t>(key.memory) % memory_names.size())},
         {"count", count},
         {"bytes", bytes},
         {"device_ms", use.device_ms},
         {"ms", usage.copies_ms(key)},
         {"gb_s", rate(static_cast<double>(bytes), usage.copies_ms(key))}});
  }
  return list;
}

Json link_json(const Usage& usage) {
  const auto measured = [&](Role direction) {
    const auto gb_s = usage.link == nullptr ? std::nullopt : usage.link->gb_s(direction);
    return gb_s ? Json(*gb_s) : Json{};
  };
  const auto limit = micro::link_gb_s(usage.device, "/sys");
  return {{"up_gb_s", measured(Role::upload)},
          {"down_gb_s", measured(Role::download)},
          {"empty_kernel_ms", usage.kernel_floor_ms() > 0 ? Json(usage.kernel_floor_ms()) : Json{}},
          {"limit_gb_s", limit ? Json(*limit) : Json{}}};
}

Json calls_json(const Observation& seen, TextId device) {
  std::map<std::string, std::pair<CallTotals, bool>> by_name;
  for (const auto& [key, totals] : seen.calls) {
    if (seen.device_of(key) != device) continue;
    auto& [sum, is_classified] = by_name[seen.line(key.function, 1)];
    sum.count += totals.count;
    sum.ms += totals.ms;
    is_classified = key.role != Role::unclassified;
  }
  std::vector<Json> list;
  list.reserve(by_name.size());
  for (const auto& [name, call] : by_name) {
    list.push_back({{"name", name},
                    {"count", call.first.count},
                    {"host_ms", call.first.ms},
                    {"classified", call.second}});
  }
  std::ranges::stable_sort(list, std::greater{},
                           [](const Json& call) { return call["host_ms"].get<double>(); });
  return list;
}

Record new_record(Results& results, const Subject& subject, const DeviceInfo& device) {
  if (std::ranges::count(results.devices, device.id, &DeviceInfo::id) == 0) {
    results.devices.push_back(device);
  }
  return {.experiment = experiment_name,
          .scenario = "program",
          .device = device.id,
          .contender = device.id + (subject.label.empty() ? "" : " " + subject.label),
          .description = subject.command->text,
          .outcome = subject.failure.empty() ? Outcome::ok : Outcome::error,
          .reason = subject.failure};
}

void add_row(report::Report& report, Subject& subject, Record record, Json keys) {
  keys["exit_status"] = subject.exit_status;
  keys["runs"] = subject.started;
  subject.rows.push_back(report.results.records.size());
  report.results.records.push_back(std::move(record));
  report.row_extras.push_back(dumped(keys));
}

std::string why_nothing_was_seen(const Observation& seen, int exit_status) {
  if (!seen.refusals.empty()) return *seen.refusals.begin();
  constexpr int loader_failure = 127;  // The dynamic loader's status, before any library starts
  if (!seen.entered && exit_status == loader_failure) {
    return "it probably never started, since that is the status for a shared library that cannot "
           "be loaded; see its own message";
  }
  if (!seen.entered) {
    return "it cannot be watched: it is linked statically, is setuid, or is built for another kind "
           "of processor, and so does not load crosskern's probe library";
  }
  if (!seen.calls.empty()) {
    return fmt::format("it called {}, but opened no device",
                       seen.line(seen.calls.begin()->first.function, 1));
  }
  return "it used neither CUDA nor OpenCL while it ran. A child process cannot be followed if it "
         "is static or setuid, gets a new environment, or outlives the command";
}

}  // namespace

Amount moved(const DeviceUse& use, Role direction) {
  Amount sum;
  for (const auto& [key, copies] : use.copies) {
    if (key.direction != direction) continue;
    sum.count += copies.moved().count;
    sum.bytes += copies.moved().bytes;
  }
  return sum;
}

std::vector<NamedKernel> kernels_of(const Usage& usage) {
  std::vector<NamedKernel> kernels;
  for (const auto& [id, use] : usage.timed.kernels) {
    auto& kernel =
        kernels.emplace_back(NamedKernel{use, detail::kernel_name(usage.timed_run.line(id))});
    if (const auto first = usage.first.kernels.find(id); first != usage.first.kernels.end()) {
      kernel.resources = first->second.resources;
    }
  }
  std::ranges::stable_sort(kernels, std::greater{}, &NamedKernel::device_ms);
  return kernels;
}

void add_rows(report::Report& report, Subject& subject) {
  const auto& breakdown = subject.breakdown;
  if (subject.usages.empty()) {
    DeviceInfo host;
    host.id = host.backend = "cpu";
    host.name = "The host";
    auto record = new_record(report.results, subject, host);
    record.reason +=
        (record.ok() ? "" : ", and ") + why_nothing_was_seen(*breakdown.first, subject.exit_status);
    record.is_input_at_fault = record.ok();
    if (record.ok()) record.outcome = Outcome::unsupported;
    add_row(report, subject, record, Json::object());
  }
  for (std::size_t at = 0; at < subject.usages.size(); ++at) {
    const auto& usage = subject.usages[at];
    auto record = new_record(report.results, subject, usage.device);
    const auto up = moved(usage.timed, Role::upload).bytes;
    const auto down = moved(usage.timed, Role::download).bytes;
    record.bytes = up + down;
    Call call{Milliseconds{engine::median_ms(breakdown.wall)}};
    call.phases.context = Milliseconds{usage.parts.of(Part::context)};
    for (const auto phase : all_phases) {
      call.phases.host[phase] = Milliseconds{usage.parts.of(part_of(phase))};
      call.phases.device[phase] = Milliseconds{usage.timed.busy.of(part_of(phase))};
    }
    for (const auto& kernel : kernels_of(usage)) {
      call.phases.kernels[kernel.name] += Milliseconds{kernel.device_ms};
    }
    Json keys{{"bytes_up", up},
              {"bytes_down", down},
              {"kernels", add_kernels(record, usage)},
              {"copies", copies_json(usage)},
              {"link", link_json(usage)},
              {"calls", calls_json(*breakdown.host, breakdown.first->device_order[at])},
              {"exit_ms", breakdown.host->exit_ms},
              {"processes", breakdown.first->processes},
              {"calls_overlap_ms", breakdown.host->calls_overlap_ms},
              {"device_overlap_ms", breakdown.device->device_overlap_ms}};
    if (record.ok()) {
      record.samples = breakdown.wall;
      record.wall_ms = engine::estimate_median(record.samples);
      record.median = call;
      record.profile = call.phases;
    } else {
      // A failed row has no wall time, so that nothing compares it, but keeps what was seen.
      keys.update({{"context_ms", call.phases.context.count()},
                   {"phases_ms", report::phases_json(call.phases.host)},
                   {"other_ms", call.other().count()},
                   {"device_phases_ms", report::phases_json(call.phases.device)}});
    }
    add_row(report, subject, record, keys);
  }
}

void add_diagnoses(report::Report& report, const std::vector<Subject>& subjects) {
  std::vector<Json> list;
  for (const auto& subject : subjects) {
    for (const auto& each : subject.diagnoses) {
      list.push_back(
          {{"kind", each.kind},
           {"count", each.count},
           {"saving_ms", each.saving_ms},
           {"text", each.text},
           {"contender", each.device + (subject.label.empty() ? "" : " " + subject.label)}});
    }
  }
  std::ranges::stable_sort(list, std::greater{},
                           [](const Json& each) { return each["saving_ms"].get<double>(); });
  report.extras["diagnoses"] = dumped(list);
}

}  // namespace crosskern::profile
