// The calls that create and release buffers, images and shared memory.
#include "backends/opencl/probe/objects.hpp"

namespace crosskern::probe::opencl {
namespace {

/// A buffer that starts with the host's data is an allocation and an upload. The driver puts the
/// allocation off, so the call's time is the upload's.
template <class Real, class... Arguments>
cl_mem create(cl_mem_flags flags, const void* data, bool is_flat, const Real& real,
              Arguments... arguments) {
  const bool is_copied = (flags & CL_MEM_COPY_HOST_PTR) != 0;
  const bool is_lent = (flags & CL_MEM_USE_HOST_PTR) != 0 && (flags & CL_MEM_WRITE_ONLY) == 0;
  const bool uploads = is_copied || is_lent;
  begin_call(real.id, Role::alloc);
  if (uploads) begin_call(real.id, Role::upload);
  const auto began = now();
  auto* const buffer = real(arguments...);
  const auto duration = now() - began;
  Facts facts{.role = Role::alloc, .failed = buffer == nullptr, .object = number_of(buffer)};
  if (buffer != nullptr) {
    facts.bytes = info<std::size_t>(CROSSKERN_REAL(clGetMemObjectInfo), buffer, CL_MEM_SIZE);
    LockedObjects { } -> buffers[buffer] = {flags}; }
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) facts.memory = Memory::pinned;
  if (uploads) {
    Facts upload{.role = Role::upload,
                 .memory = Memory::initial,
                 .failed = facts.failed,
                 .bytes = facts.bytes,
                 .object = number_of(data),
                 .device_ns = duration};
    if (is_flat && is_copied) hash_upload(upload, data);
    end_call(upload);
    if (!facts.failed && wants(Detail::commands)) add_command(0, upload);
  }
  end_call(facts);
  return buffer;
}

constexpr auto creates_buffer = [](const auto& real, auto context, auto flags, auto size, auto data,
                                   auto status) {
  return create(flags, data, true, real, context, flags, size, data, status);
};

constexpr auto creates_buffer_from_list = [](const auto& real, auto context, auto list, auto flags,
                                             auto size, auto data, auto status) {
  return create(flags, data, true, real, context, list, flags, size, data, status);
};

/// It has no memory of its own.
template <class Real, class... Arguments>
cl_mem create_view(cl_mem parent, const Real& real, Arguments... arguments) {
  auto* const view = record({.role = Role::alloc}, real, arguments...);
  if (view != nullptr) LockedObjects {
      } -> buffers[view] = {.parent = parent};
  return view;
}

constexpr auto creates_part = [](const auto& real, auto parent, auto... rest) {
  return create_view(parent, real, parent, rest...);
};

template <class Real, class... Arguments>
cl_mem create_image(cl_mem_flags flags, const Real& real, Arguments... arguments) {
  if constexpr ((std::is_same_v<Arguments, const cl_image_desc*> || ...)) {
    const auto* const shape = std::get<const cl_image_desc*>(std::tuple{arguments...});
    if (shape != nullptr && shape->buffer != nullptr)
      return create_view(shape->buffer, real, arguments...);
  }
  return create(flags, nullptr, false, real, arguments...);
}

constexpr auto creates_image = [](const auto& real, auto context, auto flags, auto... rest) {
  return create_image(flags, real, context, flags, rest...);
};

constexpr auto creates_image_from_list = [](const auto& real, auto context, auto list, auto flags,
                                            auto... rest) {
  return create_image(flags, real, context, list, flags, rest...);
};

constexpr auto releases_buffer = [](const auto& real, auto buffer) {
  if (!is_last_release(buffer)) return record({.role = Role::query}, real, buffer);
  return record({.role = Role::free, .object = number_of(buffer)}, real, buffer);
};

constexpr auto allocates_shared = [](const auto& real, auto context, auto flags, auto size,
                                     auto alignment) {
  begin_call(real.id, Role::alloc);
  void* const address = real(context, flags, size, alignment);
  end_call({.role = Role::alloc,
            .memory = Memory::mapped,
            .failed = address == nullptr,
            .bytes = size,
            .object = number_of(address)});
  if (address != nullptr) LockedObjects {
      } -> mappings[number_of(address)] = {size};
  return address;
};

constexpr auto frees_shared = [](const auto& real, auto context, auto address) {
  LockedObjects {
    } -> mappings.erase(number_of(address));
  record({.role = Role::free, .object = number_of(address)}, real, context, address);
};

}  // namespace

CROSSKERN_HOOK(clCreateBuffer, 5, creates_buffer)
CROSSKERN_HOOK(clCreateBufferWithProperties, 6, creates_buffer_from_list)
CROSSKERN_HOOK(clCreateImage, 6, creates_image)
CROSSKERN_HOOK(clCreateImage2D, 8, creates_image)
CROSSKERN_HOOK(clCreateImage3D, 10, creates_image)
CROSSKERN_HOOK(clCreateImageWithProperties, 7, creates_image_from_list)
CROSSKERN_HOOK(clCreatePipe, 6, plain(Role::alloc))
CROSSKERN_HOOK(clCreateSubBuffer, 5, creates_part)
CROSSKERN_HOOK(clReleaseMemObject, 1, releases_buffer)
CROSSKERN_HOOK(clSVMAlloc, 4, allocates_shared)
CROSSKERN_HOOK(clSVMFree, 2, frees_shared)
CROSSKERN_HOOK(clEnqueueSVMFree, 8, plain(Role::free))

}  // namespace crosskern::probe::opencl
