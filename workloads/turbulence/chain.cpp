#include "workloads/turbulence/chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "crosskern/error.hpp"
#include "runtime/memory.hpp"
#include "runtime/state.hpp"
#include "workloads/turbulence/checks.hpp"

namespace crosskern::detail {
namespace {

using namespace cpu_kernels;
using turbulence::DeviceSlice;
using turbulence::HostField;
using turbulence::Rows;
using turbulence::SlabPipeline;
using turbulence::slots;
using Use = Chain::Use;

/// The most that the pool adds to a buffer's size.
constexpr std::size_t rounding = 512;

bool is_written(const Chain::Field& field) {
  return field.use >= Use::written && field.array.size() > 0;
}

std::size_t halo_of(std::size_t slot) {
  return slot == slot_u || slot == slot_v || slot == slot_w || slot == slot_metrics ||
         slot == slot_lifts;
}

template <class T>
Chain::Field table(Slot slot, const std::vector<T>& values) {
  const std::span floats{reinterpret_cast<const float*>(values.data()),
                         values.size() * sizeof(T) / sizeof(float)};
  return {slot, "a table", values.empty() ? Use::ignored : Use::read, floats};
}

}  // namespace

Chain::Chain(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
             int stages, bool bounds, const Fields& constants)
    : context_{context},
      settings_{settings},
      bounds_{bounds},
      name_{turbulence::describe(grid)},
      room_{settings.device_bytes > 0 ? settings.device_bytes
                                      : context.device().memory_bytes / 4 * 3} {
  turbulence::ChainKernels::check(grid);
  const turbulence::ChainTables tables{grid, settings, stages, bounds};
  plan_ = tables.plan;
  size_ = grid.nz * grid.nx * grid.ny;
  check(constants);
  kernels_.emplace(context, tables, bounds);
  room_ -= std::min(room_, tables.levels.size() * sizeof(float) + rounding);

  auto all = constants;
  all.insert(all.end(),
             {table(slot_sites, tables.sites), table(slot_tracer_sites, tables.tracer_sites),
              table(slot_metrics, tables.metrics), table(slot_lifts, tables.lifts)});
  std::erase_if(all, [](const Field& field) { return field.use != Use::read; });
  hold(all);
}

Chain::~Chain() {
  try {
    wait();
  } catch (const std::exception&) {
    return;  // Nobody is left to tell.
  }
}

void Chain::hold(const Fields& constants) {
  std::size_t bytes = 0;
  for (const auto& field : constants) bytes += field.array.size() * sizeof(float) + rounding;
  // Half of the room stays free for slabs.
  if (bytes <= room_ / 2 || context_.device().addresses_host_memory) {
    try {
      for (const auto& field : constants)
        constants_.at(field.slot).device = {context_, field.array.size()};
      room_ -= std::min(room_, bytes);
    } catch (const OutOfMemory&) {
      if (context_.device().addresses_host_memory) throw;
      constants_ = {};
    }
  }
  auto& queue = context_.queue();
  queue.finish();
  for (const auto& [slot, name, use, array] : constants) {
    auto& [device, host] = constants_.at(slot);
    if (device.size() > 0) {
      array.on_device() ? queue.copy(array.device(), device) : queue.upload(array.host(), device);
    } else if (array.on_device()) {
      host.resize(array.size());
      queue.download(array.device(), host);
    } else {
      host.assign(array.host().begin(), array.host().end());
    }
  }
  queue.finish();
}

void Chain::check(const Fields& fields) {
  for (const auto& field : fields) {
    if (field.use == Use::refused && field.array.size() > 0) {
      if (field.slot == slot_horizontal_tracer) {
        throw InputError{"horizontal_tracer needs a step that was made with a tracer advection"};
      }
      throw InputError{fmt::format("the closure (idiffk) {} does not give {}",
                                   static_cast<int>(settings_.closure), field.name)};
    }
    if (field.use != Use::read && !is_written(field)) continue;
    check_owner(context_, field.array.device().raw(), field.name);
    turbulence::check_count(field.name, field.array.size(), size_);
  }
  for (const auto& output : fields) {
    for (const auto& other : fields) {
      if (&other == &output || !is_written(output)) continue;
      if (other.use != Use::read && !is_written(other)) continue;
      const bool may_be_same =
          plan_.stages == STAGE_TKEMY && output.use == Use::written && other.use == Use::read;
      const auto shared = overlap(output.array, other.array);
      if (shared == Overlap::none || (shared == Overlap::same && may_be_same)) continue;
      throw InputError{fmt::format("{} overlaps {}", output.name, other.name)};
    }
  }
  for (const auto& [slot, name, use, array] : fields) {
    if (!settings_.scan_inputs || (use != Use::read && use != Use::updated)) continue;
    turbulence::scan(context_, name, array, plan_.nz, plan_.nx);
  }
}

Chain::Job Chain::prepare(const Fields& fields) {
  wait();
  check(fields);
  Job job;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    job.direct.at(slot).view = constants_.at(slot).device.raw();
    job.host_fields.at(slot) = {.sent = constants_.at(slot).host, .halo = halo_of(slot)};
  }
  for (const auto& field : fields) {
    const auto& [slot, name, use, array] = field;
    if (use != Use::read && !is_written(field)) continue;
    if (use != Use::read) job.writes |= 1 << slot;
    job.uses_host |= !array.on_device();
    job.direct.at(slot).view = direct_view(context_, array).raw();
    if (job.direct.at(slot).view.bytes > 0) continue;
    auto& copied = job.host_fields.at(slot);
    // Kept cells make the round trip.
    if (use != Use::written || !settings_.fill) copied.sent = array.host();
    if (use != Use::read) copied.fetched = {const_cast<float*>(array.host().data()), size_};
  }
  const bool needs_copy =
      std::ranges::any_of(job.host_fields, [](const HostField& each) { return each.size() > 0; });
  if (needs_copy && !pipeline_) pipeline_.emplace(context_, plan_.ny, slab_rows(fields));
  return job;
}

/// The slabs leave room for every field that a later run could bring.
std::size_t Chain::slab_rows(const Fields& fields) const {
  const auto ny = static_cast<std::size_t>(plan_.ny);
  std::vector<std::size_t> row_bytes;
  for (const auto& constant : constants_) {
    if (!constant.host.empty()) row_bytes.push_back(constant.host.size() / ny * sizeof(float));
  }
  const std::size_t field_row = size_ / ny * sizeof(float);
  bool pageable = false;
  for (const auto& [slot, name, use, array] : fields) {
    if (use == Use::ignored || use == Use::refused) continue;
    row_bytes.push_back(field_row);
    pageable |= !array.host().empty() && is_pageable(context_, array.host());
  }
  const std::size_t all_rows = std::reduce(row_bytes.begin(), row_bytes.end());
  const std::size_t usable =
      room_ - std::min(room_, SlabPipeline::depth * row_bytes.size() * rounding);
  const std::size_t fitting =
      std::min(usable / SlabPipeline::depth / all_rows,
               context_.device().max_buffer_bytes / std::ranges::max(row_bytes));

  const std::size_t least = bounds_ ? 2 : 1;  // KLBND copies between the outer two rows.
  if (fitting < std::min(least + SlabPipeline::spare_rows, ny)) {
    throw Unsupported{
        fmt::format("{} is too wide for {}: its slabs need {} bytes, and device_bytes leaves {}",
                    name_, context_.device().id,
                    (least + SlabPipeline::spare_rows) * SlabPipeline::depth * all_rows, usable)};
  }
  const std::size_t wanted = settings_.slab_rows > 0
                                 ? std::max(settings_.slab_rows, least)
                                 : turbulence::usual_slab_rows(ny, field_row, pageable);
  return std::min(wanted, fitting >= ny ? ny : fitting - SlabPipeline::spare_rows);
}

void Chain::enqueue(const Job& job) {
  const Rows rows{static_cast<std::size_t>(plan_.begin_row),
                  static_cast<std::size_t>(plan_.end_row)};
  if (std::ranges::all_of(job.host_fields,
                          [](const HostField& each) { return each.size() == 0; })) {
    return kernels_->launch(rows, job.direct, job.writes);
  }
  try {
    pipeline_->run(job.host_fields, rows, [&](Rows slab, std::span<const DeviceSlice> slices) {
      auto arrays = job.direct;
      for (std::size_t slot = 0; slot < slots; ++slot) {
        if (job.host_fields.at(slot).size() > 0) arrays.at(slot) = slices[slot];
      }
      kernels_->launch(slab, arrays, job.writes);
    });
  } catch (...) {
    finish();
    throw;
  }
}

void Chain::finish() { pipeline_ ? pipeline_->finish() : context_.queue().finish(); }

void Chain::run(const Fields& fields) {
  const auto job = prepare(fields);
  enqueue(job);
  if (job.uses_host) finish();
}

void Chain::start(const Fields& fields) {
  const auto& backend = Access::state(context_)->backend;
  backend.refuse_if_inherited();
  if (!helper_) helper_ = backend.share(std::make_unique<turbulence::HelperThread>());
  // With pinned arrays the task ends once all is queued, and leaves the processor to the caller.
  helper_->start(std::packaged_task<void()>{[this, job = prepare(fields)] {
    enqueue(job);
    static_cast<void>(context_.queue().record());  // OpenCL may hold commands back until then.
  }});
}

void Chain::wait() {
  if (!helper_ || !helper_->has_task()) return;
  Access::state(context_)->backend.refuse_if_inherited();
  helper_->wait();
  finish();
}

}  // namespace crosskern::detail
