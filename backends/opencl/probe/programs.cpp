// The calls that build programs, and those that launch their kernels.
#include <algorithm>
#include <cstring>

#include "backends/opencl/probe/commands.hpp"
#include "backends/opencl/probe/registers.hpp"

namespace crosskern::probe::opencl {
namespace {

constexpr auto takes_source = [](const auto& real, auto context, cl_uint count, const char** texts,
                                 const std::size_t* lengths, auto status) {
  auto* const program = record({.role = Role::load}, real, context, count, texts, lengths, status);
  if (program == nullptr) return program;
  ProgramNotes notes{.is_source = true};
  for (cl_uint at = 0; at < count; ++at) {
    const bool has_length = lengths != nullptr && lengths[at] != 0;
    notes.content =
        hash_of(texts[at], has_length ? lengths[at] : std::strlen(texts[at]), notes.content);
  }
  LockedObjects {
    } -> programs[program] = notes;
  return program;
};

cl_program noting_binary(cl_program program, const void* bytes, std::size_t size) {
  if (program != nullptr) LockedObjects {
      } -> programs[program] = {hash_of(bytes, size)};
  return program;
}

constexpr auto takes_binary = [](const auto& real, auto context, auto count, auto devices,
                                 auto sizes, auto binaries, auto... status) {
  auto* const program =
      record({.role = Role::load}, real, context, count, devices, sizes, binaries, status...);
  return program == nullptr ? program : noting_binary(program, binaries[0], sizes[0]);
};

constexpr auto takes_intermediate = [](const auto& real, auto context, auto bytes, auto size,
                                       auto status) {
  return noting_binary(record({.role = Role::load}, real, context, bytes, size, status), bytes,
                       size);
};

/// Two builds are the same if their text, their options and their first device are.
constexpr auto builds = [](const auto& real, auto program, auto count, const cl_device_id* devices,
                           const char* options, auto... rest) {
  Facts facts{.role = Role::build};
  {
    const LockedObjects objects;
    if (const auto found = objects->programs.find(program); found != objects->programs.end()) {
      facts.content = found->second.content + found->second.additions;
      facts.from_source = found->second.is_source;
    }
  }
  if (facts.content != 0) {
    const auto own = info<std::array<cl_device_id, 256>>(CROSSKERN_REAL(clGetProgramInfo), program,
                                                         CL_PROGRAM_DEVICES);
    facts.content += number_of(count > 0 && devices != nullptr ? devices[0] : own[0]) + real.id;
    const std::string_view text = options == nullptr ? "" : options;
    facts.content = hash_of(text.data(), text.size(), facts.content);
  }
  return record(facts, real, program, count, devices, options, rest...);
};

constexpr auto compiles = [](const auto& real, auto program, auto count, auto devices, auto options,
                             cl_uint header_count, const cl_program* headers, auto... rest) {
  for (cl_uint at = 0; headers != nullptr && at < header_count; ++at) {
    const LockedObjects objects;
    auto& notes = objects->programs[program];
    notes.additions = hash_of(&objects->programs[headers[at]].content, sizeof(std::uint64_t),
                              at == 0 ? 0 : notes.additions);
  }
  return builds(real, program, count, devices, options, header_count, headers, rest...);
};

constexpr auto specialises = [](const auto& real, auto program, auto id, auto size, auto value) {
  const auto status = record({.role = Role::load}, real, program, id, size, value);
  if (status != CL_SUCCESS) return status;
  const LockedObjects objects;
  auto& additions = objects->programs[program].additions;
  additions = hash_of(value, size, additions + id);
  return status;
};

constexpr auto unloads = [](const auto& real, auto handle) {
  return record({.role = is_last_release(handle) ? Role::unload : Role::query}, real, handle);
};

constexpr auto sets_argument = [](const auto& real, auto kernel, cl_uint place, std::size_t size,
                                  const void* value) {
  const auto status = record({.role = Role::submit}, real, kernel, place, size, value);
  if (status != CL_SUCCESS || size != sizeof(void*) || value == nullptr) return status;
  cl_mem buffer = nullptr;
  std::memcpy(static_cast<void*>(&buffer), value, size);
  const LockedObjects objects;
  const auto found = objects->buffers.find(buffer);
  if (found != objects->buffers.end() && !found->second.is_used) {
    objects->kernels[kernel].unused_buffers[place] = buffer;
  }
  return status;
};

Shape shape_of(cl_uint dimensions, const std::size_t* items, const std::size_t* group) {
  Shape shape{.groups = {1, 1, 1}};
  if (group != nullptr) shape.group = {1, 1, 1};
  for (cl_uint at = 0; items != nullptr && at < std::min<cl_uint>(dimensions, 3); ++at) {
    const auto side = group == nullptr ? 1 : std::max<std::size_t>(group[at], 1);
    if (group != nullptr) shape.group.at(at) = static_cast<std::uint32_t>(side);
    shape.groups.at(at) = static_cast<std::uint32_t>(
        std::min<std::size_t>((items[at] + side - 1) / side, UINT32_MAX));
  }
  return shape;
}

Facts launch_facts(cl_command_queue queue, cl_kernel kernel, const Shape& shape) {
  const auto device = device_of(queue);
  Facts facts{.role = Role::launch, .device = device.id, .shape = shape};
  if (kernel == nullptr || device.handle == nullptr) return facts;
  bool is_first = false;
  {
    const LockedObjects objects;
    auto& notes = objects->kernels[kernel];
    facts.kernel = notes.name;
    is_first = notes.launched_groups.insert(shape.group).second;
    for (const auto& [place, buffer] : notes.unused_buffers) {
      facts.deferred = std::max(facts.deferred, first_use(objects, buffer));
    }
    notes.unused_buffers.clear();
  }
  // A driver for a CPU compiles for each size of group, and has no buffers to move.
  if (device.is_cpu) facts.deferred = Deferred::nothing;
  if (is_first && facts.deferred == Deferred::nothing) facts.deferred = Deferred::compile;
  if (facts.kernel == 0) {
    facts.kernel =
        text_id(text_info(CROSSKERN_REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME));
    LockedObjects { } -> kernels[kernel].name = facts.kernel; }
  if (is_first && wants(Detail::contents)) facts.resources = resources_of(kernel, device);
  return facts;
}

constexpr auto launches = [](const auto& real, auto queue, auto kernel, auto dimensions,
                             auto offset, auto items, auto group, auto... events) {
  return submit(launch_facts(queue, kernel, shape_of(dimensions, items, group)), nullptr, real,
                queue, kernel, dimensions, offset, items, group, events...);
};

constexpr auto launches_task = [](const auto& real, auto queue, auto kernel, auto... events) {
  return submit(launch_facts(queue, kernel, {{1, 1, 1}, {1, 1, 1}}), nullptr, real, queue, kernel,
                events...);
};

}  // namespace

CROSSKERN_HOOK(clCreateProgramWithSource, 5, takes_source)
CROSSKERN_HOOK(clCreateProgramWithBinary, 7, takes_binary)
CROSSKERN_HOOK(clCreateProgramWithIL, 4, takes_intermediate)
CROSSKERN_HOOK(clCreateProgramWithBuiltInKernels, 5, plain(Role::load))
CROSSKERN_HOOK(clSetProgramSpecializationConstant, 4, specialises)
CROSSKERN_HOOK(clBuildProgram, 6, builds)
CROSSKERN_HOOK(clCompileProgram, 9, compiles)
CROSSKERN_HOOK(clLinkProgram, 9, plain(Role::load))
// PoCL compiles when it is asked for a binary.
CROSSKERN_HOOK(clGetProgramInfo, 5, plain(Role::load))
CROSSKERN_HOOK(clCreateKernel, 3, plain(Role::load))
CROSSKERN_HOOK(clCreateKernelsInProgram, 4, plain(Role::load))
CROSSKERN_HOOK(clCloneKernel, 2, plain(Role::load))
CROSSKERN_HOOK(clReleaseKernel, 1, unloads)
CROSSKERN_HOOK(clReleaseProgram, 1, unloads)
CROSSKERN_HOOK(clUnloadCompiler, 0, plain(Role::unload))
CROSSKERN_HOOK(clUnloadPlatformCompiler, 1, plain(Role::unload))
CROSSKERN_HOOK(clSetKernelArg, 4, sets_argument)
CROSSKERN_HOOK(clSetKernelExecInfo, 4, plain(Role::submit))
CROSSKERN_HOOK(clEnqueueNDRangeKernel, 9, launches)
CROSSKERN_HOOK(clEnqueueTask, 5, launches_task)
CROSSKERN_HOOK(clEnqueueNativeKernel, 10, submits)

}  // namespace crosskern::probe::opencl
