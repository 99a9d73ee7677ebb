#include "backends/cuda/probe/activity.hpp"

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "backends/cuda/probe/functions.hpp"

namespace crosskern::probe::cuda {
namespace {

constexpr std::size_t buffer_bytes = 1U << 20U;

/// After these, fetching may take a twentieth of the time.
constexpr int free_flushes = 200;
constexpr std::int64_t pause_for_each_flush = 20;

std::array<std::atomic<TextId>, 256> devices{};

// Later versions of these records only add members at their ends.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;

template <class Record>
void report(const Record& record, Facts facts) {
  facts.serial = record.correlationId;
  facts.device = devices.at(record.deviceId % devices.size());
  facts.object = record.streamId;
  // A command that never finished has no times.
  const bool is_timed = record.start != 0 && record.end >= record.start;
  if (is_timed) facts.device_ns = static_cast<std::int64_t>(record.end - record.start);
  add_command(is_timed ? static_cast<std::int64_t>(record.start) : 0, facts);
}

void report_kernel(const KernelRecord& kernel) {
  const auto count = [](std::int32_t value) { return static_cast<std::uint32_t>(value); };
  const auto name = text_id(kernel.name == nullptr ? "" : kernel.name);
  report(kernel, {.role = Role::launch,
                  .kernel = name,
                  .shape = {{count(kernel.gridX), count(kernel.gridY), count(kernel.gridZ)},
                            {count(kernel.blockX), count(kernel.blockY), count(kernel.blockZ)}},
                  .resources = {kernel.registersPerThread,
                                count(kernel.staticSharedMemory + kernel.dynamicSharedMemory),
                                private_bytes_of(name)}});
}

void report_copy(const CopyRecord& copy) {
  const bool is_upload = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ||
                         copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
  const bool is_download = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
                           copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
  if (!is_upload && !is_download) return report(copy, {.role = Role::submit});
  const auto host = is_upload ? copy.srcKind : copy.dstKind;
  report(copy,
         {.role = is_upload ? Role::upload : Role::download,
          .memory = host == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ? Memory::pageable : Memory::pinned,
          .bytes = copy.bytes});
}

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
  *size = *buffer == nullptr ? 0 : buffer_bytes;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t filled) {
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      report_kernel(*reinterpret_cast<const KernelRecord*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      report_copy(*reinterpret_cast<const CopyRecord*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      report(*reinterpret_cast<const CUpti_ActivityMemset4*>(record), {.role = Role::submit});
    }
  }
  std::free(buffer);
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped > 0)
    refuse("CUPTI has dropped records, so the kernels' and copies' times are too low");
}

}  // namespace

void check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error{
        "another profiler or a debugger is attached, and CUPTI takes only one"};
  }
  const char* reason = "an unknown error";
  cuptiGetResultString(result, &reason);
  throw std::runtime_error{std::string{"CUPTI gives "} + reason};
}

void start_activities() {
  check(cuptiActivityRegisterTimestampCallback([] { return static_cast<std::uint64_t>(now()); }));
  check(cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMSET}) {
    check(cuptiActivityEnable(kind));
  }
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() != owner) return;
    const OwnWork own;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  });
}

void flush_activities() {
  static std::atomic<std::int64_t> flushes = 0;
  static std::atomic<std::int64_t> next_due = 0;
  const auto began = now();
  if (++flushes > free_flushes && began < next_due) return;
  const OwnWork own;
  cuptiActivityFlushAll(0);
  next_due = began + pause_for_each_flush * (now() - began);
}

TextId device_at(std::uint32_t ordinal) {
  auto& id = devices.at(ordinal % devices.size());
  if (id != 0) return id;
  CUdevice device{};
  std::array<char, 256> name{};
  CUuuid uuid{};
  if (cuDeviceGet(&device, static_cast<int>(ordinal)) != CUDA_SUCCESS) return 0;
  cuDeviceGetName(name.data(), name.size() - 1, device);
  cuDeviceGetUuid(&uuid, device);
  return id = device_id("cuda", name.data(), reinterpret_cast<const unsigned char*>(&uuid), "");
}

}  // namespace crosskern::probe::cuda
