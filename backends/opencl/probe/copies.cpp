// The commands that move data: reads and writes, maps, and copies on the device.
#include <algorithm>
#include <utility>

#include "backends/opencl/probe/commands.hpp"

namespace crosskern::probe::opencl {
namespace {

Mapping* mapping_at(const LockedObjects& objects, const void* address) {
  auto after = objects->mappings.upper_bound(number_of(address));
  if (after == objects->mappings.begin()) return nullptr;
  auto& [first, mapping] = *--after;
  return number_of(address) - first < mapping.bytes ? &mapping : nullptr;
}

Facts copy_facts(Role role, cl_mem buffer, cl_bool blocks, const void* host, std::size_t bytes) {
  const LockedObjects objects;
  auto* const mapping = mapping_at(objects, host);
  // Mapped memory that serves as a copy's host side is pinned memory, and not itself sent.
  if (mapping != nullptr) mapping->written_bytes = 0;
  return {.role = role,
          .memory = mapping == nullptr ? Memory::pageable : mapping->memory,
          .deferred = first_use(objects, buffer),
          .blocks = blocks != CL_FALSE,
          .bytes = bytes,
          .object = number_of(host)};
}

std::size_t cells_in(const std::size_t* region) {
  return region == nullptr ? 0 : region[0] * region[1] * region[2];
}

std::size_t bytes_in(cl_mem image, const std::size_t* region) {
  return cells_in(region) *
         info<std::size_t>(CROSSKERN_REAL(clGetImageInfo), image, CL_IMAGE_ELEMENT_SIZE);
}

constexpr auto copies_range(Role way) {
  return [=](const auto& real, auto queue, auto buffer, auto blocks, auto offset, auto bytes,
             auto host, auto... events) {
    // The bytes of a copy that waits for events may not be there yet.
    const bool is_ready =
        way == Role::upload && (blocks || std::get<0>(std::tuple{events...}) == 0);
    return submit(copy_facts(way, buffer, blocks, host, bytes), is_ready ? host : nullptr, real,
                  queue, buffer, blocks, offset, bytes, host, events...);
  };
}

constexpr auto copies_box(Role way) {
  return [=](const auto& real, auto queue, auto buffer, auto blocks, auto origin, auto host_origin,
             auto region, auto... rest) {
    const void* const host = std::get<4>(std::tuple{rest...});
    return submit(copy_facts(way, buffer, blocks, host, cells_in(region)), nullptr, real, queue,
                  buffer, blocks, origin, host_origin, region, rest...);
  };
}

constexpr auto copies_image(Role way) {
  return [=](const auto& real, auto queue, auto image, auto blocks, auto origin, auto region,
             auto row, auto slice, auto host, auto... events) {
    const bool is_flat = way == Role::upload && row == 0 && slice == 0;
    return submit(copy_facts(way, image, blocks, host, bytes_in(image, region)),
                  is_flat ? host : nullptr, real, queue, image, blocks, origin, region, row, slice,
                  host, events...);
  };
}

/// Fills and copies, which name their buffers among the arguments.
constexpr auto moves_on_device = [](const auto& real, auto... arguments) {
  Facts facts{.role = Role::submit};
  const auto use = [&]<class Argument>([[maybe_unused]] Argument argument) {
    if constexpr (std::is_same_v<Argument, cl_mem>) {
      facts.deferred = std::max(facts.deferred, first_use(LockedObjects{}, argument));
    }
  };
  (use(arguments), ...);
  return submit(facts, nullptr, real, arguments...);
};

/// A map reads only what the device has had. A first one makes the memory real.
template <class Real, class... Arguments>
void* map(cl_mem buffer, cl_bool blocks, cl_map_flags access, std::size_t bytes, const Real& real,
          Arguments... arguments) {
  BufferNotes notes{.is_used = true};
  {
    const LockedObjects objects;
    const auto found = objects->buffers.find(buffer);
    if (found != objects->buffers.end()) notes = found->second;
    if (const auto parent = objects->buffers.find(notes.parent); parent != objects->buffers.end())
      notes = parent->second;
  }
  Facts facts{.role = notes.is_used ? Role::upload : Role::alloc, .blocks = blocks != CL_FALSE};
  if (notes.is_used && (access & CL_MAP_READ) != 0) {
    facts.role = Role::download;
    facts.memory = Memory::mapped;
    facts.bytes = bytes;
  }
  std::tuple all{arguments...};
  auto& event = std::get<sizeof...(Arguments) - 2>(all);
  Submission submission{real.id, std::get<0>(all), facts, event};
  event = submission.event();
  void* const address = std::apply(real, all);
  submission.end(address == nullptr ? CL_MAP_FAILURE : CL_SUCCESS);
  if (address != nullptr) {
    LockedObjects {
      } -> mappings[number_of(address)] = {
          bytes, (notes.flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? Memory::pinned : Memory::mapped,
          (access & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0 ? bytes : 0};
  }
  return address;
}

constexpr auto maps_buffer = [](const auto& real, auto queue, auto buffer, auto blocks, auto access,
                                auto offset, auto bytes, auto... rest) {
  return map(buffer, blocks, access, bytes, real, queue, buffer, blocks, access, offset, bytes,
             rest...);
};

constexpr auto maps_image = [](const auto& real, auto queue, auto image, auto blocks, auto access,
                               auto origin, auto region, auto... rest) {
  return map(image, blocks, access, bytes_in(image, region), real, queue, image, blocks, access,
             origin, region, rest...);
};

constexpr auto unmaps = [](const auto& real, auto queue, auto buffer, auto address,
                           auto... events) {
  const auto entry = LockedObjects {
    } -> mappings.extract(number_of(address));
  Facts facts{.role = Role::free};
  if (entry && entry.mapped().written_bytes > 0) {
    facts = {.role = Role::upload, .memory = Memory::mapped, .bytes = entry.mapped().bytes};
    hash_upload(facts, address);
  } else if (entry && entry.mapped().memory == Memory::mapped) {
    facts.role = Role::download;
  }
  return submit(facts, nullptr, real, queue, buffer, address, events...);
};

constexpr auto migrates = [](const auto& real, auto queue, cl_uint count, const cl_mem* buffers,
                             auto flags, auto... events) {
  auto deferred = Deferred::nothing;
  for (cl_uint at = 0; buffers != nullptr && at < count; ++at) {
    deferred = std::max(deferred, first_use(LockedObjects{}, buffers[at]));
  }
  auto role = deferred == Deferred::alloc ? Role::alloc : Role::upload;
  if ((flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0) role = Role::download;
  return submit({.role = role, .deferred = deferred}, nullptr, real, queue, count, buffers, flags,
                events...);
};

constexpr auto copies_shared = [](const auto& real, auto queue, auto blocks, auto to, auto from,
                                  auto bytes, auto... events) {
  const bool to_device = mapping_at(LockedObjects{}, to) != nullptr;
  const bool from_device = mapping_at(LockedObjects{}, from) != nullptr;
  Facts facts{.role = Role::submit, .blocks = blocks != CL_FALSE};
  if (to_device != from_device) {
    facts = copy_facts(to_device ? Role::upload : Role::download, nullptr, blocks,
                       to_device ? from : to, bytes);
  }
  return submit(facts, facts.role == Role::upload ? from : nullptr, real, queue, blocks, to, from,
                bytes, events...);
};

constexpr auto maps_shared = [](const auto& real, auto queue, auto blocks, auto access,
                                auto address, auto bytes, auto... events) {
  Facts facts{.role = Role::alloc, .blocks = blocks != CL_FALSE};
  if (const LockedObjects objects; auto* const shared = mapping_at(objects, address)) {
    shared->written_bytes =
        (access & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0 ? bytes : 0;
    if (shared->is_used && (access & CL_MAP_READ) != 0) {
      facts = {
          .role = Role::download, .memory = Memory::mapped, .blocks = facts.blocks, .bytes = bytes};
    }
  }
  return submit(facts, nullptr, real, queue, blocks, access, address, bytes, events...);
};

constexpr auto unmaps_shared = [](const auto& real, auto queue, auto address, auto... events) {
  Facts facts{.role = Role::download};
  if (const LockedObjects objects; auto* const shared = mapping_at(objects, address)) {
    shared->is_used = true;
    facts.bytes = std::exchange(shared->written_bytes, 0);
  }
  if (facts.bytes > 0)
    facts = {.role = Role::upload, .memory = Memory::mapped, .bytes = facts.bytes};
  return submit(facts, nullptr, real, queue, address, events...);
};

constexpr auto passes_shared = [](const auto& real, auto kernel, auto place, auto address) {
  if (const LockedObjects objects; auto* const shared = mapping_at(objects, address))
    shared->is_used = true;
  return record({.role = Role::submit}, real, kernel, place, address);
};

}  // namespace

CROSSKERN_HOOK(clEnqueueWriteBuffer, 9, copies_range(Role::upload))
CROSSKERN_HOOK(clEnqueueReadBuffer, 9, copies_range(Role::download))
CROSSKERN_HOOK(clEnqueueWriteBufferRect, 14, copies_box(Role::upload))
CROSSKERN_HOOK(clEnqueueReadBufferRect, 14, copies_box(Role::download))
CROSSKERN_HOOK(clEnqueueWriteImage, 11, copies_image(Role::upload))
CROSSKERN_HOOK(clEnqueueReadImage, 11, copies_image(Role::download))
CROSSKERN_HOOK(clEnqueueMapBuffer, 10, maps_buffer)
CROSSKERN_HOOK(clEnqueueMapImage, 12, maps_image)
CROSSKERN_HOOK(clEnqueueUnmapMemObject, 6, unmaps)
CROSSKERN_HOOK(clEnqueueMigrateMemObjects, 7, migrates)
CROSSKERN_HOOK(clEnqueueCopyBuffer, 9, moves_on_device)
CROSSKERN_HOOK(clEnqueueCopyBufferRect, 13, moves_on_device)
CROSSKERN_HOOK(clEnqueueCopyBufferToImage, 9, moves_on_device)
CROSSKERN_HOOK(clEnqueueCopyImage, 9, moves_on_device)
CROSSKERN_HOOK(clEnqueueCopyImageToBuffer, 9, moves_on_device)
CROSSKERN_HOOK(clEnqueueFillBuffer, 9, moves_on_device)
CROSSKERN_HOOK(clEnqueueFillImage, 8, moves_on_device)
CROSSKERN_HOOK(clEnqueueSVMMemcpy, 8, copies_shared)
CROSSKERN_HOOK(clEnqueueSVMMap, 8, maps_shared)
CROSSKERN_HOOK(clEnqueueSVMUnmap, 5, unmaps_shared)
CROSSKERN_HOOK(clSetKernelArgSVMPointer, 3, passes_shared)
CROSSKERN_HOOK(clEnqueueSVMMemFill, 8, submits)
CROSSKERN_HOOK(clEnqueueSVMMigrateMem, 8, submits)

}  // namespace crosskern::probe::opencl
