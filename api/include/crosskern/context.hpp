#pragma once
/// @file
/// An open device and its options.

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "crosskern/device.hpp"
#include "crosskern/export.hpp"
#include "crosskern/phases.hpp"
#include "crosskern/queue.hpp"

namespace crosskern {

/// One floating-point setting for the compilers of both APIs.
///
/// The CPU backend ignores it, and the turbulence kernels refine their own roots and inverses. See
/// also DeviceInfo::rounds_correctly.
enum class Math {
  matched,  ///< Division and square root round correctly. A multiply and an add may be fused.
  strict,   ///< Division and square root round correctly, and nothing is fused.
  fast,     ///< Each compiler uses its fast-math mode.
};

/// Where compiled programs are kept.
///
/// A program's key covers its text, defines, instances and flags, the device and the driver. It
/// also covers the content of each of your headers that the text may reach, in any branch of an
/// `#if`. An edit, or a new header in an earlier folder, therefore brings a compile, past the
/// driver's own cache too. The CUDA toolkit's headers count by NVRTC's version alone.
///
/// A text is compiled every time if its headers cannot be known beforehand:
/// - Macros put a header's name together. A macro that stands for one whole name, such as
///   `"config.h"`, is followed, unless a flag defines it.
/// - A flag names a file or a folder, as `-I` does. Use Source::include_folders instead.
/// - The headers exceed 16 MiB or 4096 files.
enum class Caching {
  /// Nothing is kept. NVRTC is asked to bypass its own cache, and an unknown OpenCL driver is never
  /// shown the same text twice.
  none,

  driver,  ///< Only the driver keeps programs, in its own cache.
  memory,  ///< Programs are kept for the life of the context.

  /// Programs are kept in memory, and their binaries in the folder that cache_info() describes. The
  /// folder also keeps VkFFT's binaries, and the outcomes of tuning and of plan checks. A damaged
  /// entry or an unusable folder costs only a compile.
  disk,
};

/// The settings of a Context.
struct ContextOptions {
  Timing timing = Timing::off;      ///< What is timed. Context::set_timing() changes it later.
  Math math = Math::matched;        ///< How kernels are compiled for floating point.
  Caching caching = Caching::disk;  ///< Where compiled programs are kept.

  /// Whether released buffers are kept in a pool for reuse. Blocks are multiples of 512 bytes, and
  /// one is reused if it is at most an eighth too large. The pools are emptied by Context::trim(),
  /// and before an allocation fails.
  bool pooling = true;

  /// Whether the workloads load the CUDA kernels that nvcc built with the library, instead of
  /// compiling them at run time. It applies under Math::matched, if the library has such kernels.
  bool prebuilt = false;

  /// The number of threads of the CPU backend; 0 takes OpenMP's default.
  ///
  /// The backend starts threads of its own, and takes their settings from `OMP_NUM_THREADS`,
  /// `OMP_THREAD_LIMIT`, `OMP_PROC_BIND` and `OMP_PLACES`. A call from inside your parallel region
  /// runs on the calling thread, unless nesting is on. After a call the threads spin for 10 ms, but
  /// no call waits for a thread that has lost its core between tasks. A kernel needs up to 300 KiB
  /// of the calling thread's stack.
  std::size_t cpu_threads = 0;

  /// The number of threads that stage large copies of pageable memory through pinned buffers; 0
  /// takes `CROSSKERN_TRANSFER_THREADS`, or else 8.
  ///
  /// The count includes the caller, and never exceeds the processors that the thread which makes
  /// the context may use. With only one processor, large copies are left to the driver. That is the
  /// case in an MPI rank bound to a core, and under `OMP_PROC_BIND` in a program linked with
  /// OpenMP. A stated count stages them even then, and also on PoCL and on integrated GPUs.
  std::size_t transfer_threads = 0;
};

/// What a context has asked of its driver so far. A buffer or a program that is reused counts once.
struct Counters {
  std::size_t device_allocations = 0;  ///< The number of allocations of device memory.
  std::size_t pinned_allocations = 0;  ///< The number of allocations of pinned memory.
  std::size_t compiles = 0;            ///< The number of programs built from source.
  std::size_t binary_loads = 0;  ///< The number of programs loaded from a given or cached binary.
  std::size_t device_bytes = 0;  ///< The device memory held now, pooled buffers included.
  std::size_t pinned_bytes = 0;  ///< The pinned memory held now, pooled buffers included.

  /// Compares all members.
  friend bool operator==(const Counters&, const Counters&) = default;
};

/// An open device, with its queue, memory pools, programs and phase times.
///
/// Copies of a context share all of these. The device stays open until the last copy, and the last
/// object made from one, is destroyed.
///
/// One thread at a time may use a context and the objects made from it. Separate contexts are
/// independent, and refuse each other's buffers, kernels and events with InputError.
class CROSSKERN_API Context {
 public:
  /// Opens the device that find_device() gives for the selector `device`.
  ///
  /// On CUDA this uses the device's primary context, as the CUDA runtime does. Throws what
  /// find_device() throws, and DeviceError if the device cannot be opened. A card in NVIDIA's
  /// exclusive-process mode takes one context at a time; the message names that mode if NVML is
  /// installed.
  explicit Context(std::string_view device = {}, const ContextOptions& options = {});

  /// Makes a context that works on your own queue, and so in the driver context that owns it.
  ///
  /// `backend` is "cuda" for a `CUstream` or `cudaStream_t`, and "opencl" for an in-order
  /// `cl_command_queue`; "cpu" ignores the queue. The queue must outlive the context and all that
  /// is made from it. Workloads run on it, after the commands that you have put there. A staged
  /// upload first waits for those commands, since they may write its source.
  ///
  /// A null CUDA stream is the legacy default stream, even in a program built with
  /// `--default-stream per-thread`. `cudaStreamPerThread` is another stream on each thread, so if
  /// you lend it, stay on one thread and do not call TurbulenceStep::start().
  ///
  /// Throws InputError for an unknown backend, and DeviceError for an unavailable one.
  static Context borrow(std::string_view backend, void* native_queue,
                        const ContextOptions& options = {});

  /// Returns the description of the open device.
  [[nodiscard]] const DeviceInfo& device() const;

  /// Returns the options in force.
  [[nodiscard]] const ContextOptions& options() const;

  /// Returns the flags that the device's compiler gets for this context's Math.
  [[nodiscard]] std::string compiler_flags() const;

  /// Returns the allocations and compiles so far, and the bytes held now.
  [[nodiscard]] Counters counters() const;

  /// Returns the queue on which the workloads run.
  [[nodiscard]] Queue& queue() { return queue_; }

  /// Frees the pooled buffers, the staging memory and its threads, and the programs not in use.
  void trim();

  /// Changes what later calls time. The times so far are kept.
  void set_timing(Timing timing);

  /// Returns the times since the context was opened, or since reset_phases().
  [[nodiscard]] PhaseReport phases() const;

  /// Sets all times to zero, except PhaseReport::context.
  void reset_phases();

  /// Calls `work` and counts its time under `phase`.
  ///
  /// With timing on, there is one wait at its end instead of one for each command. A call inside it
  /// that belongs to another phase is counted there instead. What `work` throws is passed on.
  void measure(Phase phase, const std::function<void()>& work);

 private:
  friend detail::Access;
  explicit Context(Queue queue) : queue_{std::move(queue)} {}

  Queue queue_;
};

}  // namespace crosskern
