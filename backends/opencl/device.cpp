#include "backends/opencl/device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>

#include "backends/opencl/arguments.hpp"
#include "backends/opencl/known_drivers.hpp"
#include "backends/opencl/pci_address.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/queue.hpp"

namespace crosskern::opencl {
namespace {

/// In a step of an allocation, these two also mean that memory is short.
void check_allocation(cl_int status, const char* action) {
  if (status == CL_OUT_OF_RESOURCES || status == CL_MAP_FAILURE) {
    throw OutOfMemory{failure(status, action)};
  }
  check(status, action);
}

class DeviceBlock final : public seam::Memory {
 public:
  explicit DeviceBlock(cl::Buffer buffer) : buffer_{std::move(buffer)} { note_new_buffer(); }
  [[nodiscard]] seam::Handle handle() const override { return buffer_(); }
  [[nodiscard]] detail::Location location() const override { return {buffer_(), 0}; }

 private:
  cl::Buffer buffer_;
};

/// The end of each pinned block, by its start. The driver cannot be asked about a pointer.
using PinnedBlocks = std::map<const std::byte*, const std::byte*, std::greater<>>;

/// A buffer in host memory that stays mapped. Drivers copy from and to its pointer at full rate.
class PinnedBlock final : public seam::Memory {
 public:
  PinnedBlock(cl::Buffer buffer, cl::CommandQueue queue, std::size_t bytes, PinnedBlocks& all,
              bool is_shared = false)
      : is_shared_{is_shared}, buffer_{std::move(buffer)}, queue_{std::move(queue)}, all_{all} {
    cl_int status = CL_SUCCESS;
    address_ = static_cast<std::byte*>(queue_.enqueueMapBuffer(
        buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status));
    check_allocation(status, "map pinned memory");
    all_[address_] = address_ + bytes;
  }
  ~PinnedBlock() override {
    all_.erase(address_);
    queue_.enqueueUnmapMemObject(buffer_, address_);
    queue_.finish();
  }
  [[nodiscard]] seam::Handle handle() const override {
    return is_shared_ ? buffer_() : static_cast<void*>(address_);
  }
  [[nodiscard]] detail::Location location() const override { return seam::at_address(address_); }

 private:
  bool is_shared_;
  cl::Buffer buffer_;
  cl::CommandQueue queue_;
  PinnedBlocks& all_;
  std::byte* address_ = nullptr;
};

class Device final : public seam::Device {
 public:
  Device(cl::Context context, cl::Device device, std::size_t index)
      : context_{std::move(context)},
        device_{std::move(device)},
        info_{describe_device(device_, index)},
        housekeeping_{new_queue()} {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] seam::NativeDevice native() const override {
    return {.context = context_(), .device = device_()};
  }

  /// NVIDIA's driver declares 48 KiB. Version 580 compiles for sm_90a, though, for which a kernel
  /// may declare all that a group can have.
  [[nodiscard]] seam::Extras extras() const override {
    const bool has_more =
        info_.ptx_architecture == 90 &&
        std::strtoul(property<CL_DRIVER_VERSION>(device_).c_str(), nullptr, 10) >= 580;
    const auto known = known_driver(platform_name(device_));
    return {.local_bytes = has_more ? std::size_t{227} << 10U : 0,
            .shares_memory = create_buffer_nv_ != nullptr,
            .aborts_if_ended_in_first_launch = known && known->aborts_if_ended_in_first_launch};
  }

  std::unique_ptr<seam::Memory> allocate(detail::Memory memory, std::size_t bytes) override {
    if (memory == detail::Memory::shared) return allocate_shared(bytes);
    const bool pinned = memory == detail::Memory::pinned;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
    auto buffer = new_buffer(flags, bytes, nullptr);
    if (pinned)
      return std::make_unique<PinnedBlock>(std::move(buffer), housekeeping_, bytes, pinned_);

    // clCreateBuffer defers the cost and the failure to first use. On a CPU, only a write makes
    // the pages real.
    auto status = info_.type == DeviceType::cpu
                      ? housekeeping_.enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes / 4 * 4)
                      : housekeeping_.enqueueMigrateMemObjects(
                            {buffer}, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    if (status == CL_SUCCESS) status = housekeeping_.finish();
    check_allocation(status, "allocate device memory");
    return std::make_unique<DeviceBlock>(std::move(buffer));
  }

  std::unique_ptr<seam::Memory> part_of(seam::Handle buffer, std::size_t offset,
                                        std::size_t bytes) override {
    const cl_buffer_region region{offset, bytes};
    cl_int status = CL_SUCCESS;
    cl::Buffer part{clCreateSubBuffer(static_cast<cl_mem>(buffer), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &region, &status)};
    check(status, "divide a buffer");
    return std::make_unique<DeviceBlock>(std::move(part));
  }

  [[nodiscard]] bool has_own_memory() const override {
    cl_bool unified = CL_FALSE;
    check(clGetDeviceInfo(device_(), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified,
                          nullptr),
          "describe a device");
    return unified == CL_FALSE && info_.type != DeviceType::cpu;
  }
  /// No call promises to pin, but NVIDIA's driver locks the array of such a buffer while it is
  /// mapped.
  std::unique_ptr<seam::Memory> pin(std::span<std::byte> host) override {
    if (!has_own_memory() || host.size() > info_.max_buffer_bytes) return nullptr;
    if (pinning(host) != seam::Pinning::none) {
      throw InputError{"OpenCL cannot pin an array that is pinned already"};
    }
    auto buffer = new_buffer(CL_MEM_USE_HOST_PTR, host.size(), host.data());
    return std::make_unique<PinnedBlock>(std::move(buffer), housekeeping_, host.size(), pinned_);
  }
  seam::Pinning pinning(std::span<const std::byte> host) override {
    const auto block = pinned_.lower_bound(&host.back());
    constexpr std::less<> before;
    if (block == pinned_.end() || !before(host.data(), block->second)) return seam::Pinning::none;
    const bool inside = !before(host.data(), block->first) && before(&host.back(), block->second);
    return inside ? seam::Pinning::whole : seam::Pinning::part;
  }

  detail::Location borrow(seam::Handle handle, std::size_t bytes) override {
    note_new_buffer();
    const cl::Buffer buffer{static_cast<cl_mem>(handle), true};
    if (property<CL_MEM_CONTEXT>(buffer)() != context_()) {
      throw InputError{
          "the borrowed buffer belongs to another OpenCL context; borrow a context from one of its "
          "queues"};
    }
    if (const auto held = property<CL_MEM_SIZE>(buffer); bytes > held) {
      throw InputError{fmt::format("the borrowed buffer holds {} bytes, not {}", held, bytes)};
    }
    // A sub-buffer's parent is never a sub-buffer itself.
    const auto parent = property<CL_MEM_ASSOCIATED_MEMOBJECT>(buffer);
    if (parent() == nullptr) return {handle, 0};
    return {parent(), property<CL_MEM_OFFSET>(buffer)};
  }

  [[nodiscard]] bool is_aligned(seam::Handle handle, std::size_t bytes) const override {
    // Null, and so aligned, unless the buffer wraps the host program's own memory.
    void* host = nullptr;
    check(clGetMemObjectInfo(static_cast<cl_mem>(handle), CL_MEM_HOST_PTR, sizeof host, &host,
                             nullptr),
          "describe a buffer");
    return reinterpret_cast<std::uintptr_t>(host) % bytes == 0;
  }

  std::unique_ptr<seam::Queue> make_queue() override { return opencl::make_queue(new_queue()); }
  std::unique_ptr<seam::Queue> make_traced_queue() override {
    return opencl::make_queue(new_queue(CL_QUEUE_PROFILING_ENABLE));
  }

  std::unique_ptr<seam::Queue> borrow_queue(void* native_queue) override {
    if (native_queue == nullptr) throw InputError{"the borrowed OpenCL queue is null"};
    cl::CommandQueue queue{static_cast<cl_command_queue>(native_queue), true};
    if (property<CL_QUEUE_CONTEXT>(queue)() != context_() ||
        property<CL_QUEUE_DEVICE>(queue)() != device_()) {
      throw InputError{
          "the borrowed queue belongs to another OpenCL context; borrow a context from it"};
    }
    if ((property<CL_QUEUE_PROPERTIES>(queue) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      throw InputError{"the borrowed OpenCL queue must run its commands in order"};
    }
    return opencl::make_queue(std::move(queue));
  }

  [[nodiscard]] std::string compiler_flags(Math math) const override {
    return opencl::compiler_flags(device_, math);
  }
  std::unique_ptr<seam::Program> build(const seam::BuildRequest& request) override {
    return build_program(context_, device_, request);
  }
  std::unique_ptr<seam::Program> load(seam::Binary binary) override {
    return load_program(context_, device_, binary.image);
  }

 private:
  using CreateBufferNv = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t,
                                              void*, cl_int*);

  [[nodiscard]] CreateBufferNv find_create_buffer_nv() const {
    if (property<CL_DEVICE_EXTENSIONS>(device_).find("cl_nv_create_buffer") == std::string::npos)
      return nullptr;
    cl_platform_id platform = nullptr;
    check(device_.getInfo(CL_DEVICE_PLATFORM, &platform), "find its platform");
    return reinterpret_cast<CreateBufferNv>(
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
  }

  /// Such a buffer never moves to the device, so its mapping shows what kernels have written.
  std::unique_ptr<seam::Memory> allocate_shared(std::size_t bytes) {
    constexpr cl_bitfield location_host_nv = 1;
    cl_int status = CL_SUCCESS;
    note_new_buffer();
    cl::Buffer buffer{create_buffer_nv_(context_(), CL_MEM_READ_WRITE, location_host_nv, bytes,
                                        nullptr, &status)};
    check_allocation(status, "allocate shared memory");
    return std::make_unique<PinnedBlock>(std::move(buffer), housekeeping_, bytes, pinned_, true);
  }

  [[nodiscard]] cl::Buffer new_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const {
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer{context_, flags, bytes, host, &status};
    check_allocation(status, host == nullptr ? "allocate memory" : "pin an array");
    return buffer;
  }
  [[nodiscard]] cl::CommandQueue new_queue(cl_command_queue_properties properties = 0) const {
    return create<cl::CommandQueue>("create a queue", context_, device_, properties);
  }

  cl::Context context_;
  cl::Device device_;
  DeviceInfo info_;
  cl::CommandQueue housekeeping_;  // So that an allocation never waits for queued kernels.
  PinnedBlocks pinned_;
  CreateBufferNv create_buffer_nv_ = find_create_buffer_nv();
};

DeviceType type_of(const cl::Device& device) {
  const auto type = property<CL_DEVICE_TYPE>(device);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu : DeviceType::accelerator;
}

}  // namespace

DeviceInfo describe_device(const cl::Device& device, std::size_t index) {
  const auto platform = platform_name(device);
  const auto uuid = extension<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, "cl_khr_device_uuid",
                                                                      CL_DEVICE_UUID_KHR);
  const auto known = known_driver(platform);
  const auto version = property<CL_DRIVER_VERSION>(device);
  // PoCL answers these queries for NVIDIA's cards too. Our PTX is of version 7.4, from driver 470.
  const bool takes_ptx =
      platform == nvidia_platform && std::strtol(version.c_str(), nullptr, 10) >= 470;
  const auto nvidias = [&](cl_device_info query) {
    if (!takes_ptx) return 0U;
    return extension<cl_uint>(device, "cl_nv_device_attribute_query", query).value_or(0);
  };
  return {
      .id = fmt::format("opencl:{}", index),
      .backend = "opencl",
      .name = property<CL_DEVICE_NAME>(device),
      .type = type_of(device),
      .dialect = Dialect::opencl,
      .driver = fmt::format("{} {}", platform, version),
      .uuid = uuid ? fmt::format("{:02x}", fmt::join(*uuid, "")) : "",
      .pci_address = pci_address_of(device),
      .memory_bytes = property<CL_DEVICE_GLOBAL_MEM_SIZE>(device),
      .max_buffer_bytes = property<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device),
      .compute_units = property<CL_DEVICE_MAX_COMPUTE_UNITS>(device),
      .max_group_size = property<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device),
      .has_double = property<CL_DEVICE_EXTENSIONS>(device).find("cl_khr_fp64") != std::string::npos,
      .local_memory_bytes = property<CL_DEVICE_LOCAL_MEM_SIZE>(device),
      .ptx_architecture = 10 * nvidias(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                          nvidias(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
      .rounds_correctly =
          (property<CL_DEVICE_SINGLE_FP_CONFIG>(device) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .has_makers_driver = known && known->is_from_device_maker,
      .has_known_cache = known.has_value()};
}

std::unique_ptr<seam::Device> open_device(const cl::Context& context, const cl::Device& device,
                                          std::size_t index) {
  return std::make_unique<Device>(context, device, index);
}

}  // namespace crosskern::opencl
