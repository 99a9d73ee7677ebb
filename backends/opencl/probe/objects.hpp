#pragma once
// What the probe remembers of the program's OpenCL objects.

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "backends/opencl/probe/hook.hpp"

namespace crosskern::probe::opencl {

struct DeviceNotes {
  cl_device_id handle = nullptr;
  TextId id = 0;
  bool is_cpu = false;
  bool is_nvidia = false;
};

struct QueueNotes {
  DeviceNotes device{};
  bool hides_profiling = false;              ///< The probe turned it on, and the program did not
  std::vector<cl_queue_properties> asked{};  ///< The program's own list, with its end
};

struct BufferNotes {
  cl_mem_flags flags = 0;
  bool is_used = false;     ///< By a command, so that the driver has made it real
  cl_mem parent = nullptr;  ///< Of a sub-buffer, or of an image that is a view
};

/// A range of host addresses that the driver gave out.
struct Mapping {
  std::size_t bytes = 0;
  Memory memory = Memory::mapped;
  std::size_t written_bytes = 0;  ///< Unmapping it uploads these
  bool is_used = false;           ///< Of shared memory: the device has had it
};

struct KernelNotes {
  TextId name = 0;
  std::map<cl_uint, cl_mem> unused_buffers{};  ///< By argument
  std::set<std::array<std::uint32_t, 3>> launched_groups{};
};

struct ProgramNotes {
  std::uint64_t content = 0;
  bool is_source = false;
  std::uint64_t additions = 0;  ///< A hash of its headers and its constants
  std::optional<std::string> assembler_log{};
};

struct Objects {
  std::unordered_map<const void*, std::size_t> retains;  ///< Beyond the one from its creation
  std::unordered_map<cl_command_queue, QueueNotes> queues;
  std::unordered_map<cl_mem, BufferNotes> buffers;
  std::map<std::uint64_t, Mapping> mappings;  ///< By first address
  std::unordered_map<cl_kernel, KernelNotes> kernels;
  std::unordered_map<cl_program, ProgramNotes> programs;
};

/// Holds the lock on them. Never call the driver meanwhile: its callbacks may come back here.
class LockedObjects {
 public:
  LockedObjects();
  Objects* operator->() const { return objects_; }

 private:
  std::unique_lock<std::mutex> lock_;
  Objects* objects_;
};

DeviceNotes describe(cl_device_id device);

/// Of a context's first device.
TextId device_of(cl_context context);

DeviceNotes device_of(cl_command_queue queue);

/// Counts a release, and forgets the object if that was the program's last reference.
bool is_last_release(void* handle);

/// Marks the buffer as used, and says what the driver has put off until now.
Deferred first_use(const LockedObjects& objects, cl_mem buffer);

}  // namespace crosskern::probe::opencl
