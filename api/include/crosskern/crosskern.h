/**
 * @file
 * The C API, for C99 and later. It needs no CUDA or OpenCL header.
 */

/**
 * @defgroup c_api The C API
 * Devices, your own kernels, both workloads and the phase times, for C.
 *
 * Each handle wraps a C++ class, whose comment has the details. These rules hold throughout:
 *
 * - A function that can fail returns a ::crosskern_status, and crosskern_message() then says why.
 *   No C++ exception leaves the library.
 * - A new handle is returned through the last argument, and is NULL after a failure. Destroy each
 *   handle once, in any order: the device stays open until the last is gone.
 * - Destroying NULL does nothing. Other functions refuse a NULL handle with
 *   ::CROSSKERN_INPUT_ERROR, or return 0 or NULL if they have no status.
 * - A struct whose first member is `size` may gain members at its end. Set `size` to its `sizeof`,
 *   also in a struct that the library fills, and leave zero in what you do not set:
 *   `crosskern_counters counters = {.size = sizeof counters};`.
 * - Zero is each member's default, except in crosskern_mixing_settings.
 * - Sizes and offsets of memory count bytes. A switch is on if it is not 0.
 * - One thread at a time may use a context and the handles made from it. Separate contexts are
 *   independent.
 */
#ifndef CROSSKERN_CROSSKERN_H
#define CROSSKERN_CROSSKERN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/**
 * @defgroup c_errors Errors and the version
 * @ingroup c_api
 * @{
 */

/** The outcome of a call. */
typedef enum crosskern_status {
  CROSSKERN_OK = 0,          /**< The call succeeded. */
  CROSSKERN_INPUT_ERROR = 1, /**< An argument, a size, a selector or a handle is wrong. */

  /** The request is valid, but this device, FFT library or version cannot serve it. */
  CROSSKERN_UNSUPPORTED = 2,

  /** A kernel's text does not compile. The message holds the compiler's log. */
  CROSSKERN_COMPILE_ERROR = 3,

  CROSSKERN_DEVICE_ERROR = 4,  /**< A driver is missing, or a call into it failed. */
  CROSSKERN_OUT_OF_MEMORY = 5, /**< The device or the host has no memory left. */
  CROSSKERN_SYSTEM_ERROR = 6,  /**< Something else failed, such as starting a thread. */

  /** The device no longer answers. Every later use of the context returns this too. */
  CROSSKERN_DEVICE_LOST = 7
} crosskern_status;

/**
 * Returns the cause of the calling thread's last failure, cut at 16 KiB, or "" if there was none.
 * The library owns the text, and only the thread's next failure changes it.
 */
const char* crosskern_message(void);

/**
 * Copies `message` into the calling thread's message, and returns `status`. It is for bindings to
 * other languages that make checks of their own.
 */
crosskern_status crosskern_fail(crosskern_status status, const char* message);

/** Returns the library's version, such as "0.1.0". The text is never freed. */
const char* crosskern_version(void);

/** @} */

/**
 * @defgroup c_devices Devices
 * @ingroup c_api
 * @{
 */

/** The values of crosskern_device_info::type. */
enum {
  CROSSKERN_GPU = 0,         /**< A graphics processor. */
  CROSSKERN_ACCELERATOR = 1, /**< Any other OpenCL device, such as an FPGA. */
  CROSSKERN_CPU = 2          /**< The host's processor, through OpenCL or the CPU backend. */
};

/** A device as one backend sees it. Each text ends with a zero byte, and is cut if too long. */
typedef struct crosskern_device_info {
  size_t size;          /**< Set this to the struct's `sizeof`. */
  char id[32];          /**< The selector that names it, such as "cuda:0", "opencl:1" or "cpu". */
  char backend[32];     /**< The backend's name: "cuda", "opencl" or "cpu". */
  char name[256];       /**< The hardware's name. */
  char driver[256];     /**< The versions of the driver and the compiler. */
  char uuid[64];        /**< The hardware's UUID, or empty if the driver gives none. */
  char pci_address[32]; /**< An address such as "0000:3b:00.0", or empty if it is not certain. */
  size_t memory_bytes;  /**< The size of the device's memory. */
  size_t max_buffer_bytes; /**< The size of the largest buffer that it can allocate. */

  /** The local memory that a kernel may declare; 0 on the CPU backend. */
  size_t local_memory_bytes;

  size_t compute_units;  /**< The number of multiprocessors, compute units or CPU threads. */
  size_t max_group_size; /**< The most items in a group. A kernel may allow fewer. */
  int32_t type;          /**< ::CROSSKERN_GPU, ::CROSSKERN_ACCELERATOR or ::CROSSKERN_CPU. */
  int32_t has_double;    /**< Whether kernels can compute in double precision. */
  int32_t addresses_host_memory; /**< Whether kernels work on host arrays, with no copy. */

  /**
   * Whether the driver has been seen to compile at a kernel's first launch. Only
   * crosskern_context_device() sets it, and only after timed launches.
   */
  int32_t compiles_at_launch;
} crosskern_device_info;

/** Sets `count` to the number of devices of all backends. This starts every driver. */
crosskern_status crosskern_device_count(size_t* count);

/** Describes the device at `index`, counted from 0. This starts every driver. */
crosskern_status crosskern_device_at(size_t index, crosskern_device_info* info);

/**
 * Describes the device that `selector` names, and starts only the backends that it needs.
 *
 * `selector` is an id such as "cuda:0" or "cpu", or "cuda" or "opencl" for that API's best device:
 * see crosskern::find_device(). NULL and "" mean the variable `CROSSKERN_DEVICE`, or else the first
 * GPU, or else "cpu". An unavailable backend gives ::CROSSKERN_DEVICE_ERROR, and the message says
 * what is missing.
 */
crosskern_status crosskern_device_find(const char* selector, crosskern_device_info* info);

/** @} */

/**
 * @defgroup c_contexts Contexts
 * @ingroup c_api
 * @{
 */

/** An open device, with its queue, memory pools, programs and times: a crosskern::Context. */
typedef struct crosskern_context crosskern_context;

/** What a context times. Timing adds waits, so work that would overlap no longer does. */
enum {
  CROSSKERN_TIMING_OFF = 0,   /**< Nothing is timed, and no wait is added. */
  CROSSKERN_TIMING_HOST = 1,  /**< The host's clock times each phase. */
  CROSSKERN_TIMING_DEVICE = 2 /**< The device's clock also times each phase and each kernel. */
};

/** One floating-point setting for the compilers of both APIs: see crosskern::Math. */
enum {
  CROSSKERN_MATH_MATCHED = 0, /**< Division and square root round correctly. */
  CROSSKERN_MATH_STRICT = 1,  /**< They do so, and no multiply is fused with an add. */
  CROSSKERN_MATH_FAST = 2     /**< Each compiler uses its fast-math mode. */
};

/** Where compiled programs are kept: see crosskern::Caching. */
enum {
  CROSSKERN_CACHING_DISK = 0,   /**< They are kept in memory, and their binaries on disk. */
  CROSSKERN_CACHING_MEMORY = 1, /**< They are kept for the life of the context. */
  CROSSKERN_CACHING_DRIVER = 2, /**< Only the driver keeps them, in its own cache. */
  CROSSKERN_CACHING_NONE = 3    /**< Nothing is kept. */
};

/** The settings of a context: see crosskern::ContextOptions. */
typedef struct crosskern_context_options {
  size_t size;        /**< Set this to the struct's `sizeof`. */
  size_t cpu_threads; /**< The threads of the CPU backend; 0 takes OpenMP's default. */

  /** The threads that stage large copies; 0 takes `CROSSKERN_TRANSFER_THREADS`, or else up to 8. */
  size_t transfer_threads;

  int32_t timing;     /**< What is timed; by default ::CROSSKERN_TIMING_OFF. */
  int32_t math;       /**< The floating-point setting; by default ::CROSSKERN_MATH_MATCHED. */
  int32_t caching;    /**< Where programs are kept; by default ::CROSSKERN_CACHING_DISK. */
  int32_t no_pooling; /**< Whether released buffers are freed, and not kept for reuse. */
  int32_t prebuilt;   /**< Whether the workloads load CUDA kernels that were built ahead. */
  int32_t reserved;   /**< This must be 0. */
} crosskern_context_options;

/** What a context has asked of its driver so far. */
typedef struct crosskern_counters {
  size_t size;               /**< Set this to the struct's `sizeof`. */
  size_t device_allocations; /**< The number of allocations of device memory. */
  size_t pinned_allocations; /**< The number of allocations of pinned memory. */
  size_t compiles;           /**< The number of programs built from source. */
  size_t binary_loads;       /**< The number of programs loaded from a given or cached binary. */
  size_t device_bytes;       /**< The device memory held now, pooled buffers included. */
  size_t pinned_bytes;       /**< The pinned memory held now, pooled buffers included. */
} crosskern_counters;

/** Opens the device that crosskern_device_find() gives for `selector`. `options` may be NULL. */
crosskern_status crosskern_context_create(const char* selector,
                                          const crosskern_context_options* options,
                                          crosskern_context** context);

/**
 * Makes a context that works on your own queue, and so in the driver context that owns it.
 *
 * `backend` is "cuda" for a `cudaStream_t` or `CUstream`, and "opencl" for an in-order
 * `cl_command_queue`; "cpu" ignores the queue. The queue must outlive the context and all that is
 * made from it. `options` may be NULL. crosskern::Context::borrow() describes CUDA's default
 * streams.
 */
crosskern_status crosskern_context_borrow(const char* backend, void* native_queue,
                                          const crosskern_context_options* options,
                                          crosskern_context** context);

/** Destroys the handle. The handles that were made from it stay valid. */
void crosskern_context_destroy(crosskern_context* context);

/** Describes the context's device. */
crosskern_status crosskern_context_device(const crosskern_context* context,
                                          crosskern_device_info* info);

/** Gives the allocations and compiles so far, and the bytes held now. */
crosskern_status crosskern_context_counters(const crosskern_context* context,
                                            crosskern_counters* counters);

/** Frees the pooled buffers, the staging memory and its threads, and the programs not in use. */
crosskern_status crosskern_context_trim(crosskern_context* context);

/** @} */

/**
 * @defgroup c_phases Phase times
 * @ingroup c_api
 * @{
 */

/** The kinds of work. They index the arrays of crosskern_phase_times. */
enum {
  CROSSKERN_PHASE_ALLOC = 0,   /**< Allocating device memory and pinned memory. */
  CROSSKERN_PHASE_COPY = 1,    /**< Copying from the host to the device. */
  CROSSKERN_PHASE_COMPILE = 2, /**< Compiling or loading kernels, and planning transforms. */
  CROSSKERN_PHASE_EXECUTE = 3, /**< Running kernels, transforms, and copies within the device. */
  CROSSKERN_PHASE_READ = 4,    /**< Copying from the device to the host. */
  CROSSKERN_PHASE_FREE = 5     /**< Releasing buffers, programs and plans. */
};

/** Where a context's time went, in milliseconds. */
typedef struct crosskern_phase_times {
  size_t size;         /**< Set this to the struct's `sizeof`. */
  double context_ms;   /**< The time to start the driver and open the device. It is in no phase. */
  double host_ms[6];   /**< Each phase on the host's clock, unless timing is off. */
  double device_ms[6]; /**< Each phase on the device's clock, under ::CROSSKERN_TIMING_DEVICE. */
} crosskern_phase_times;

/** Changes what later calls time, such as to ::CROSSKERN_TIMING_HOST. The times so far are kept. */
crosskern_status crosskern_context_set_timing(crosskern_context* context, int32_t timing);

/** Sets all times to zero, except that of opening the device. */
crosskern_status crosskern_context_reset_phases(crosskern_context* context);

/** Gives the times since the context was opened, or since the last reset. */
crosskern_status crosskern_context_phases(const crosskern_context* context,
                                          crosskern_phase_times* times);

/**
 * Gives the total milliseconds of the kernel `name` under ::CROSSKERN_TIMING_DEVICE, or 0 if no
 * such kernel has been timed.
 */
crosskern_status crosskern_context_kernel_time(const crosskern_context* context, const char* name,
                                               double* device_ms);

/** Gives the times as a small table. The handle owns the text, until this is next called on it. */
crosskern_status crosskern_context_report(crosskern_context* context, const char** text);

/**
 * Calls `work(data)` and counts its time under `phase`, with one wait at its end if timing is on.
 * `work` must return, and not leave by `longjmp`.
 */
crosskern_status crosskern_context_measure(crosskern_context* context, int32_t phase,
                                           void (*work)(void* data), void* data);

/** @} */

/**
 * @defgroup c_memory Memory
 * @ingroup c_api
 * @{
 */

/** Device memory: a crosskern::Buffer, or a crosskern::BufferView of your own memory. */
typedef struct crosskern_buffer crosskern_buffer;

/** Allocates uninitialised device memory, or returns ::CROSSKERN_OUT_OF_MEMORY. */
crosskern_status crosskern_buffer_create(crosskern_context* context, size_t bytes,
                                         crosskern_buffer** buffer);

/**
 * Views your own memory, which stays yours and must outlive the handle.
 *
 * `native` is a device pointer on CUDA, a `cl_mem` on OpenCL, and a host pointer on the CPU
 * backend. crosskern::BufferView::borrow() says which contexts may use it.
 */
crosskern_status crosskern_buffer_borrow(crosskern_context* context, void* native, size_t bytes,
                                         crosskern_buffer** buffer);

/**
 * Destroys the handle. Memory that the library allocated may still be in use by queued commands.
 */
void crosskern_buffer_destroy(crosskern_buffer* buffer);

/** Returns the buffer's size. */
size_t crosskern_buffer_bytes(const crosskern_buffer* buffer);

/** Returns the device pointer, `cl_mem` or host pointer. Its owner does not change. */
void* crosskern_buffer_native(const crosskern_buffer* buffer);

/**
 * Pinned host memory, which the device copies at the link's full rate: a crosskern::PinnedBuffer or
 * a crosskern::PinnedRange.
 */
typedef struct crosskern_pinned crosskern_pinned;

/** Allocates uninitialised pinned memory, or returns ::CROSSKERN_OUT_OF_MEMORY. */
crosskern_status crosskern_pinned_create(crosskern_context* context, size_t bytes,
                                         crosskern_pinned** pinned);

/**
 * Pins an array of your own, if the device can. The array must outlive the handle, and must not be
 * pinned already.
 */
crosskern_status crosskern_pinned_borrow(crosskern_context* context, void* host, size_t bytes,
                                         crosskern_pinned** pinned);

/** Releases the memory, or unpins your array after waiting for the context's queues. */
void crosskern_pinned_destroy(crosskern_pinned* pinned);

/** Returns the memory's address. */
void* crosskern_pinned_data(const crosskern_pinned* pinned);

/**
 * A workload's argument: a host array or a whole buffer, of exactly the size that the workload
 * needs. It owns nothing, and all zeros mean that the argument is left out.
 */
typedef struct crosskern_array {
  const void* host; /**< A host array, or NULL. An output is written through it, despite `const`. */
  size_t bytes;     /**< The size of `host`, or 0 for a buffer. */
  const crosskern_buffer* buffer; /**< A buffer, or NULL. */
} crosskern_array;

/** Returns an argument that views a host array. */
static inline crosskern_array crosskern_on_host(const void* host, size_t bytes) {
  const crosskern_array array = {host, bytes, NULL};
  return array;
}

/** Returns an argument that views a whole buffer. */
static inline crosskern_array crosskern_on_device(const crosskern_buffer* buffer) {
  const crosskern_array array = {NULL, 0, buffer};
  return array;
}

/** @} */

/**
 * @defgroup c_programs Programs and kernels
 * @ingroup c_api
 * @{
 */

/** Kernels that are loaded on a device: a crosskern::Program. */
typedef struct crosskern_program crosskern_program;

/** One entry point of a program, which it keeps loaded: a crosskern::Kernel. */
typedef struct crosskern_kernel crosskern_kernel;

/**
 * A table that kernels only read: a crosskern::Constant.
 *
 * If a kernel's program has a `__constant__` variable of the table's name, a launch copies the
 * table there, and the kernel has no parameter for it. Otherwise the kernel takes it as a pointer.
 */
typedef struct crosskern_constant crosskern_constant;

/** Copies `values`, which must not be empty, to the device as the table `name`. */
crosskern_status crosskern_constant_create(crosskern_context* context, const char* name,
                                           const void* values, size_t bytes,
                                           crosskern_constant** constant);

/** Replaces the table's values for later launches. `bytes` must be the table's size. */
crosskern_status crosskern_constant_set(crosskern_constant* constant, const void* values,
                                        size_t bytes);

/** Releases the table. */
void crosskern_constant_destroy(crosskern_constant* constant);

/** The kinds of a kernel's argument, each with the way to write its crosskern_argument. */
enum {
  CROSSKERN_BUFFER = 1,  /**< A buffer: `{CROSSKERN_BUFFER, 0, buffer}`. */
  CROSSKERN_INTEGER = 2, /**< An integer: `{CROSSKERN_INTEGER, sizeof count, &count}`. */
  CROSSKERN_REAL = 3,    /**< A floating-point number: `{CROSSKERN_REAL, sizeof x, &x}`. */
  CROSSKERN_STRUCT = 4,  /**< A plain struct: `{CROSSKERN_STRUCT, sizeof value, &value}`. */

  /**
   * Local memory for each group: `{CROSSKERN_LOCAL, bytes, NULL}`. On CUDA it is the
   * `extern __shared__` array, and not a parameter: see crosskern::LocalMemory.
   */
  CROSSKERN_LOCAL = 5,

  CROSSKERN_CONSTANT = 6 /**< A table: `{CROSSKERN_CONSTANT, 0, constant}`. */
};

/** One argument of a launch, or one parameter of a host kernel. */
typedef struct crosskern_argument {
  int32_t kind; /**< The kind, such as ::CROSSKERN_BUFFER. */

  /** The size of the value or of the local memory. It is ignored for a buffer and a constant. */
  uint32_t bytes;

  const void* value; /**< The value's address, or the handle of the buffer or the constant. */
} crosskern_argument;

/** The part of a launch that one call of a host kernel does. Each array has x, y and z. */
typedef struct crosskern_work_group {
  size_t index[3];      /**< The group's place among the groups, counted from 0. */
  size_t groups[3];     /**< The number of groups in the launch. */
  size_t group_size[3]; /**< The number of items in each group. */
} crosskern_work_group;

/** A C function as a kernel of the CPU backend. */
typedef struct crosskern_host_kernel {
  const char* name; /**< The name under which crosskern_kernel_create() finds it. */

  /**
   * Does all the items of one group. Groups run in parallel.
   *
   * `arguments` has a pointer for each parameter. It points to the memory of a buffer, a constant
   * or local memory, and to the value of any other argument, which must only be read.
   */
  void (*function)(const crosskern_work_group* group, void* const* arguments);
  const crosskern_argument* parameters; /**< The `kind` and the `bytes` of each parameter. */
  size_t parameter_count;               /**< The number of parameters, at most 32. */
} crosskern_host_kernel;

/**
 * The same kernels in up to three dialects: see crosskern::Source. A device needs only its own
 * dialect, and what is not needed may be NULL.
 */
typedef struct crosskern_source {
  size_t size;        /**< Set this to the struct's `sizeof`. */
  const char* name;   /**< The file name that compiler messages show; by default "program". */
  const char* cuda;   /**< CUDA C++ for NVRTC, with no host code. */
  const char* opencl; /**< OpenCL C 1.2. */
  const crosskern_host_kernel* host; /**< The functions for the CPU backend. */
  size_t host_count;                 /**< The length of `host`. */
  const char* const* defines; /**< Macros, each as "NAME=VALUE", or as "NAME" for the value 1. */
  size_t define_count;        /**< The length of `defines`. */
  const char* const* include_folders; /**< The folders to search for headers, in order. */
  size_t include_folder_count;        /**< The length of `include_folders`. */

  /** The instances of CUDA templates to compile, such as `scale<float, 4>`. */
  const char* const* instances;

  size_t instance_count; /**< The length of `instances`. */

  /** Options for NVRTC, one in each string. They follow the context's flags. */
  const char* const* cuda_flags;

  size_t cuda_flag_count;          /**< The length of `cuda_flags`. */
  const char* const* opencl_flags; /**< Options for the OpenCL compiler, in the same way. */
  size_t opencl_flag_count;        /**< The length of `opencl_flags`. */
  int32_t own_math;                /**< Whether to leave out the flags for the context's `math`. */
  int32_t reserved;                /**< This must be 0. */
} crosskern_source;

/**
 * Compiles `source`, or takes it from the cache. Of its pointers, only the host functions are kept.
 *
 * Returns ::CROSSKERN_COMPILE_ERROR if the text does not compile, and ::CROSSKERN_UNSUPPORTED if
 * the source lacks the device's dialect.
 */
crosskern_status crosskern_program_create(crosskern_context* context,
                                          const crosskern_source* source,
                                          crosskern_program** program);

/**
 * Loads a cubin, a fatbin, PTX or an OpenCL binary. Drivers trust these bytes, so a truncated
 * binary can end the process. Returns ::CROSSKERN_INPUT_ERROR if the driver rejects it.
 */
crosskern_status crosskern_program_load(crosskern_context* context, const void* binary,
                                        size_t bytes, crosskern_program** program);

/** Destroys the handle. The program's kernels stay valid. */
void crosskern_program_destroy(crosskern_program* program);

/**
 * Gives the compiled program, for crosskern_program_load(). The handle owns the bytes, which last
 * as long as it does. Returns ::CROSSKERN_UNSUPPORTED on the CPU backend.
 */
crosskern_status crosskern_program_binary(crosskern_program* program, const void** binary,
                                          size_t* bytes);

/**
 * Finds the kernel that has `name` in the source, such as `filter::blur`, `scale<float, 4>` or
 * `sum(float*)`. Returns ::CROSSKERN_INPUT_ERROR if the name fits no kernel or several.
 */
crosskern_status crosskern_kernel_create(const crosskern_program* program, const char* name,
                                         crosskern_kernel** kernel);

/** Destroys the handle. */
void crosskern_kernel_destroy(crosskern_kernel* kernel);

/** Returns the most items that a group of this kernel may have. */
size_t crosskern_kernel_max_group_size(const crosskern_kernel* kernel);

/** @} */

/**
 * @defgroup c_queues Queues and events
 * @ingroup c_api
 * @{
 */

/** Runs commands in order: a crosskern::Queue. */
typedef struct crosskern_queue crosskern_queue;

/** A point in a queue: a crosskern::Event. */
typedef struct crosskern_event crosskern_event;

/** Gives a new handle, which you must destroy, to the queue on which the workloads run. */
crosskern_status crosskern_context_queue(crosskern_context* context, crosskern_queue** queue);

/** Makes a further queue, whose work may overlap with that of the context's other queues. */
crosskern_status crosskern_queue_create(crosskern_context* context, crosskern_queue** queue);

/**
 * Uses your own stream or in-order `cl_command_queue` as a further queue. It must belong to the
 * context's driver context, and outlive the handle.
 */
crosskern_status crosskern_queue_borrow(crosskern_context* context, void* native_queue,
                                        crosskern_queue** queue);

/** Destroys the handle. If nothing else holds the queue, this waits for its commands. */
void crosskern_queue_destroy(crosskern_queue* queue);

/** Returns the `CUstream` or `cl_command_queue`, or NULL on the CPU backend. */
void* crosskern_queue_native(const crosskern_queue* queue);

/**
 * Copies `bytes` bytes from `host` into `buffer`, from `offset` on. Unless `wait` is on, keep
 * `host` alive and unchanged until the queue has finished the copy.
 */
crosskern_status crosskern_queue_upload(crosskern_queue* queue, const void* host, size_t bytes,
                                        crosskern_buffer* buffer, size_t offset, int32_t wait);

/**
 * Copies `bytes` bytes of `buffer`, from `offset` on, to `host`. Unless `wait` is on, keep `host`
 * alive, and do not use it, until the queue has finished the copy.
 */
crosskern_status crosskern_queue_download(crosskern_queue* queue, void* host, size_t bytes,
                                          const crosskern_buffer* buffer, size_t offset,
                                          int32_t wait);

/** Copies all of `from` to the start of `to`, without waiting. They must not overlap in part. */
crosskern_status crosskern_queue_copy(crosskern_queue* queue, const crosskern_buffer* from,
                                      crosskern_buffer* to);

/**
 * Runs `kernel`, without waiting.
 *
 * `groups` counts the groups and `group_size` the items in each. Both have `dimensions` values,
 * from 1 to 3. The arguments are read during the call, and are checked against the kernel as in
 * crosskern::Queue::launch().
 */
crosskern_status crosskern_queue_launch(crosskern_queue* queue, const crosskern_kernel* kernel,
                                        size_t dimensions, const size_t* groups,
                                        const size_t* group_size,
                                        const crosskern_argument* arguments, size_t argument_count);

/** Sends the commands queued so far to the device, and gives an event for their end. */
crosskern_status crosskern_queue_record(crosskern_queue* queue, crosskern_event** event);

/**
 * Makes later commands wait for `event`, which may be of another queue of the same context. The
 * host does not wait.
 */
crosskern_status crosskern_queue_wait_for(crosskern_queue* queue, const crosskern_event* event);

/** Waits until all commands in the queue have finished. */
crosskern_status crosskern_queue_finish(crosskern_queue* queue);

/** Waits until the commands before the event have finished. */
crosskern_status crosskern_event_wait(const crosskern_event* event);

/** Sets `done` to 1 if the commands before the event have finished, and otherwise to 0. */
crosskern_status crosskern_event_done(const crosskern_event* event, int32_t* done);

/** Destroys the handle. */
void crosskern_event_destroy(crosskern_event* event);

/** @} */

/**
 * @defgroup c_hartree The Hartree solver
 * @ingroup c_api
 * @{
 */

/** Solves Poisson's equation on a mesh: a crosskern::HartreeSolver. */
typedef struct crosskern_hartree crosskern_hartree;

/** The type of the values in a density and a potential. */
enum {
  CROSSKERN_DOUBLE = 0, /**< They are `double`. */
  CROSSKERN_SINGLE = 1  /**< They are `float`. */
};

/** The length of an array's rows: see crosskern::Layout. */
enum {
  CROSSKERN_DENSE = 0, /**< A row has N1 values. */
  CROSSKERN_PADDED = 1 /**< A row has 2 floor(N1 / 2) + 2 values. */
};

/** What surrounds the cell: see crosskern::Boundary. */
enum {
  CROSSKERN_PERIODIC = 0, /**< The cell repeats along all three vectors. */
  CROSSKERN_SLAB = 1, /**< The cell repeats along the first two, and the third is normal to them. */
  CROSSKERN_ISOLATED = 2 /**< The box is alone in empty space. */
};

/**
 * The problem and the method: see crosskern::HartreeOptions.
 *
 * With `cutoff` on, and zero for all else but the size, the cell and the mesh, the solver is
 * SIESTA's. With neither `cutoff` nor `no_cutoff`, the cutoff sphere applies where the mesh's steps
 * are within a factor of 1.5 of each other. Setting both is an error.
 */
typedef struct crosskern_hartree_options {
  size_t size;    /**< Set this to the struct's `sizeof`. */
  double cell[9]; /**< The x, y and z of each cell vector in turn, in Bohr. */
  size_t mesh[3]; /**< The points N1, N2 and N3 along the vectors. The first runs fastest. */

  /**
   * The code that does the transforms: "fused", "fused-same", "cufft", "vkfft", "clfft" or "fftw".
   * NULL means "auto".
   */
  const char* fft;

  int32_t precision; /**< The type of the values; by default ::CROSSKERN_DOUBLE. */
  int32_t layout;    /**< The length of the rows; by default ::CROSSKERN_DENSE. */
  int32_t boundary;  /**< What surrounds the cell; by default ::CROSSKERN_PERIODIC. */
  int32_t no_cutoff; /**< Whether to keep the waves outside the cutoff sphere on any mesh. */
  int32_t dipole_correction; /**< Whether to cancel the field between a periodic slab's images. */
  int32_t tune;              /**< Whether to time the available paths, and take the quickest. */
  int32_t cutoff;   /**< Whether to drop the waves outside the cutoff sphere on any mesh. */
  int32_t recentre; /**< Whether to join an isolated molecule that wraps round its box. */
} crosskern_hartree_options;

/** What a solve gives besides the potential: see crosskern::HartreeResult. */
typedef struct crosskern_hartree_result {
  size_t size;      /**< Set this to the struct's `sizeof`. */
  double charge;    /**< The integral of the density, in electrons. */
  double energy;    /**< The Hartree energy, in Ry. */
  double stress[9]; /**< The symmetric stress in Ry/Bohr^3, or NaN unless the cell is periodic. */
  double dipole_moment; /**< The moment in electrons times Bohr, or NaN without the correction. */

  /**
   * Where the potential jumps, as a fraction of the third vector, or NaN without the correction.
   */
  double dipole_jump;

  /** One warning on each line, or "". The solver owns the text, until its next solve. */
  const char* warnings;

  size_t corner[3]; /**< The mesh point at which a slab or a recentred box was taken to begin. */
  int32_t cutoff;   /**< Whether the waves outside the cutoff sphere were dropped. */
  int32_t reserved; /**< This is set to 0. */
} crosskern_hartree_result;

/**
 * Makes a solver. Returns ::CROSSKERN_INPUT_ERROR for a singular cell, an empty mesh or options
 * that conflict, and ::CROSSKERN_UNSUPPORTED if the device or the FFT library cannot take the mesh
 * or the precision.
 */
crosskern_status crosskern_hartree_create(crosskern_context* context,
                                          const crosskern_hartree_options* options,
                                          crosskern_hartree** solver);

/** Releases the solver's plans and work arrays. */
void crosskern_hartree_destroy(crosskern_hartree* solver);

/**
 * Turns a density in electrons/Bohr^3 into its potential in Ry, and waits for it.
 *
 * Each array has crosskern_hartree_bytes() bytes, and the two may be the same array. `result` may
 * be NULL. Returns ::CROSSKERN_INPUT_ERROR for a wrong size, a density that is not finite, or a net
 * charge under the dipole correction.
 */
crosskern_status crosskern_hartree_solve(crosskern_hartree* solver, crosskern_array density,
                                         crosskern_array potential,
                                         crosskern_hartree_result* result);

/**
 * Changes the cell, which is given as in the options. A failure keeps the old cell.
 *
 * This compiles, plans and allocates nothing, unless the box is isolated, or the options leave the
 * cutoff to the mesh and the answer changes.
 */
crosskern_status crosskern_hartree_set_cell(crosskern_hartree* solver, const double cell[9]);

/** Returns the size of a density or a potential, padding included. */
size_t crosskern_hartree_bytes(const crosskern_hartree* solver);

/**
 * Returns the path in use: "fused", "fused-same" or an FFT library's name. The solver owns the
 * text, until its cell is next set.
 */
const char* crosskern_hartree_fft(const crosskern_hartree* solver);

/** @} */

/**
 * @defgroup c_turbulence Turbulence
 * @ingroup c_api
 * The mixing coefficients of the weather model CCATT-BRAMS, whose names are given in brackets. TKE
 * is the turbulent kinetic energy.
 * @{
 */

/** One turbulence routine, or the whole step, prepared for one grid. */
typedef struct crosskern_turbulence crosskern_turbulence;

/** The routines that crosskern_turbulence_create() can make. */
enum {
  CROSSKERN_STEP = 1,    /**< All coefficients in one kernel: crosskern::TurbulenceStep. */
  CROSSKERN_STRAIN = 2,  /**< The wind's deformation: crosskern::Strain. */
  CROSSKERN_BRUVAIS = 3, /**< The air's stability: crosskern::Bruvais. */
  CROSSKERN_MXDEFM = 4,  /**< The coefficients from the deformation: crosskern::Mxdefm. */

  /** MXDEFM for chemical tracers, which writes `horizontal_momentum` (advmnt = 0). */
  CROSSKERN_MXDEFM_TRACER = 5,

  CROSSKERN_MXDEFM_TRACER_MONOTONIC = 6, /**< The same for monotonic advection (advmnt > 0). */
  CROSSKERN_TKEMY = 7,                   /**< The coefficients from the TKE: crosskern::Tkemy. */
  CROSSKERN_KLBND = 8,                   /**< A coefficient's boundary values: crosskern::Klbnd. */
  CROSSKERN_STEP_TRACER = 9,             /**< A step that can also give `horizontal_tracer`. */
  CROSSKERN_STEP_TRACER_MONOTONIC = 10   /**< The same for monotonic advection (advmnt > 0). */
};

/** The closures, which are the choices of formulas for the coefficients (idiffk). */
enum {
  /** MXDEFM gives the horizontal coefficient, and TKEMY the others. */
  CROSSKERN_MELLOR_YAMADA = 1,

  CROSSKERN_ANISOTROPIC = 2,    /**< MXDEFM gives separate horizontal and vertical coefficients. */
  CROSSKERN_ISOTROPIC = 3,      /**< MXDEFM gives one coefficient for all directions. */
  CROSSKERN_NAKANISHI_NIINO = 7 /**< STRAIN and MXDEFM treat this as 1. A step refuses it. */
};

/** The variants of BRUVAIS (ihorgrad). */
enum {
  CROSSKERN_SIMPLE_BUOYANCY = 1, /**< Uses the potential temperature and the vapour alone. */
  CROSSKERN_MOIST_BUOYANCY = 2   /**< Also allows for condensed water and for saturated air. */
};

/** The sides of a grid, as bits of crosskern_mixing_settings::edges (ibcon). */
enum {
  CROSSKERN_WEST = 1,  /**< The side of the lowest x. */
  CROSSKERN_EAST = 2,  /**< The side of the highest x. */
  CROSSKERN_SOUTH = 4, /**< The side of the lowest y. */
  CROSSKERN_NORTH = 8  /**< The side of the highest y. */
};

/**
 * The geometry. crosskern::TurbulenceGrid gives its limits, and says which routine reads what.
 *
 * The arrays are on the host, and are read only during creation. Those that a routine does not read
 * may be NULL. The first six have nz values, and the others nx * ny, with x fastest. The library
 * cannot check their lengths.
 *
 * Indices count from 1, and bounds are included. If all four bounds of the columns to compute are
 * 0, they are all columns but the outermost on each side.
 */
typedef struct crosskern_turbulence_grid {
  size_t size; /**< Set this to the struct's `sizeof`. */
  size_t nz;   /**< The number of levels (m1). */
  size_t nx;   /**< The number of columns along x (m2). */
  size_t ny;   /**< The number of columns along y (m3). */

  size_t first_x; /**< The first column to compute along x (ia). */
  size_t last_x;  /**< The last column to compute along x (iz). */
  size_t first_y; /**< The first column to compute along y (ja). */
  size_t last_y;  /**< The last column to compute along y (jz). */

  const float* centre_heights;    /**< The heights of the levels' centres (zt), in m. */
  const float* face_heights;      /**< The heights of the levels' upper faces (zm), in m. */
  const float* inverse_thickness; /**< The inverse distance between faces (dzt), in 1/m. */
  const float* inverse_spacing_z; /**< The inverse distance between centres (dzm), in 1/m. */
  const float* centre_tilt;       /**< zt divided by the top's height, minus 1 (ht). */
  const float* face_tilt;         /**< zm divided by the top's height, minus 1 (hw). */

  const int32_t* lowest_level;      /**< The first level above the ground (lpw); NULL means 2. */
  const float* floor_factor;        /**< The scale of the coefficient's lower bound (akmin2d). */
  const float* jacobian;            /**< The column's depth over the model's height (rtgt). */
  const float* jacobian_u;          /**< The same on the east faces (rtgu). */
  const float* jacobian_v;          /**< The same on the north faces (rtgv). */
  const float* jacobian_m;          /**< The same on the north-east edges (rtgm). */
  const float* inverse_spacing_x;   /**< The inverse spacing along x (dxt), in 1/m. */
  const float* inverse_spacing_x_u; /**< The same on the east faces (dxu). */
  const float* inverse_spacing_x_m; /**< The same on the north-east edges (dxm). */
  const float* inverse_spacing_y;   /**< The inverse spacing along y (dyt), in 1/m. */
  const float* inverse_spacing_y_v; /**< The same on the north faces (dyv). */
  const float* inverse_spacing_y_m; /**< The same on the north-east edges (dym). */
  const float* slope_x;             /**< The ground's slope along x over the Jacobian (f13t). */
  const float* slope_x_u;           /**< The same on the east faces (f13u). */
  const float* slope_x_m;           /**< The same on the north-east edges (f13m). */
  const float* slope_y;             /**< The ground's slope along y over the Jacobian (f23t). */
  const float* slope_y_v;           /**< The same on the north faces (f23v). */
  const float* slope_y_m;           /**< The same on the north-east edges (f23m). */
} crosskern_turbulence_grid;

/**
 * The settings of all routines: see crosskern::MixingSettings. Zero does not mean the default here,
 * so start from ::CROSSKERN_MIXING_DEFAULTS.
 */
typedef struct crosskern_mixing_settings {
  size_t size;            /**< The struct's `sizeof`, which the defaults set. */
  int32_t closure;        /**< The formulas (idiffk); by default ::CROSSKERN_MELLOR_YAMADA. */
  int32_t buoyancy;       /**< The variant of BRUVAIS; by default ::CROSSKERN_SIMPLE_BUOYANCY. */
  int32_t moisture_level; /**< The water that the model carries (level); by default 3. */
  int32_t ice;            /**< Whether the microphysics has ice; off by default. */
  int32_t grounded;       /**< Whether the grid's bottom is the ground (nstbot); on by default. */
  int32_t edges;          /**< The sides that KLBND takes for the domain's edges; by default all. */
  float horizontal_constant; /**< Smagorinsky's horizontal constant (csx); by default 0.2. */
  float vertical_constant;   /**< Smagorinsky's vertical constant (csz); by default 0.2. */
  float scalar_ratio;   /**< The scalars' coefficient over the momentum's (zkhkm); by default 3. */
  float floor_strength; /**< The scale of the coefficient's lower bound (akmin); by default 1. */
  int32_t boundaries;   /**< Whether a step ends with KLBND; off by default. */
  int32_t scan_inputs;  /**< Whether a run refuses inputs that are not finite; off by default. */
  int32_t use_fill;     /**< Whether uncomputed output cells get `fill`; off by default. */
  float fill;           /**< The value for those cells, which otherwise keep their content. */
  size_t slab_rows;     /**< The rows in each slab of a host array; 0, the default, chooses. */
  size_t device_bytes;  /**< The most device memory to take; 0, the default, is three quarters. */
} crosskern_mixing_settings;

/** The initialiser that gives a crosskern_mixing_settings its size and its defaults. */
#define CROSSKERN_MIXING_DEFAULTS \
  { sizeof(crosskern_mixing_settings), 1, 1, 3, 0, 1, 15, 0.2F, 0.2F, 3, 1, 0, 0, 0, 0, 0, 0 }

/**
 * The fields of all routines. Each has nz * nx * ny floats, with the level fastest and then x.
 *
 * A routine takes the fields that its C++ class has, under the same names, and ignores the rest.
 * STRAIN and BRUVAIS write the deformations and `buoyancy`, and MXDEFM and TKEMY read them. The
 * coefficients are outputs, in kg/(m s).
 */
typedef struct crosskern_turbulence_fields {
  size_t size;                           /**< Set this to the struct's `sizeof`. */
  crosskern_array u;                     /**< The wind along x (up), in m/s. */
  crosskern_array v;                     /**< The wind along y (vp), in m/s. */
  crosskern_array w;                     /**< The vertical wind (wp), in m/s. */
  crosskern_array potential_temperature; /**< The potential temperature (theta), in K. */
  crosskern_array vapour;                /**< The mixing ratio of vapour (rv), in kg/kg. */
  crosskern_array total_water;           /**< The mixing ratio of all water (rtp), in kg/kg. */
  crosskern_array cloud_water;           /**< The mixing ratio of cloud water (rcp), in kg/kg. */
  crosskern_array exner_perturbation;    /**< The Exner perturbation (pp), in J/(kg K). */
  crosskern_array tke;                   /**< The TKE (tkep), in m^2/s^2. */
  crosskern_array density;               /**< The air's density (dn0), in kg/m^3. */
  crosskern_array base_exner;            /**< The base Exner function (pi0), in J/(kg K). */

  crosskern_array horizontal_deformation; /**< The squared horizontal deformation, in 1/s^2. */
  crosskern_array vertical_deformation;   /**< The squared vertical deformation, in 1/s^2. */
  crosskern_array buoyancy;               /**< The squared buoyancy frequency, in 1/s^2. */

  crosskern_array horizontal_momentum; /**< The horizontal coefficient for momentum. */
  crosskern_array vertical_momentum;   /**< The vertical coefficient for momentum. */
  crosskern_array vertical_scalar;     /**< The vertical coefficient for scalars. */
  crosskern_array vertical_tke;        /**< The vertical coefficient for the TKE. */
  crosskern_array tke_tendency;        /**< The TKE's tendency in m^2/s^3, which is added to. */
  crosskern_array richardson;          /**< The Richardson number, an output. */
  crosskern_array coefficient;         /**< The coefficient that KLBND changes in place. */
  crosskern_array horizontal_tracer;   /**< The horizontal coefficient for chemical tracers. */
} crosskern_turbulence_fields;

/**
 * Prepares `routine`, such as ::CROSSKERN_STEP, for one grid. `settings` may be NULL.
 *
 * A step copies `density` and `base_exner` from `base`. The other routines take those in each run,
 * and ignore `base`. Returns ::CROSSKERN_INPUT_ERROR for a wrong setting or array, and
 * ::CROSSKERN_UNSUPPORTED for a grid that is too large.
 */
crosskern_status crosskern_turbulence_create(crosskern_context* context, int32_t routine,
                                             const crosskern_turbulence_grid* grid,
                                             const crosskern_mixing_settings* settings,
                                             const crosskern_turbulence_fields* base,
                                             crosskern_turbulence** turbulence);

/** Waits for a step that was started, and releases the routine. */
void crosskern_turbulence_destroy(crosskern_turbulence* turbulence);

/**
 * Runs the routine. It waits only if a field is on the host; otherwise the work is left on the
 * context's queue. Returns ::CROSSKERN_INPUT_ERROR for a field that is missing or has the wrong
 * size, and has then written nothing.
 */
crosskern_status crosskern_turbulence_run(crosskern_turbulence* turbulence,
                                          const crosskern_turbulence_fields* fields);

/**
 * Checks the fields and returns, while another thread runs the step.
 *
 * Until crosskern_turbulence_wait() returns, do not use the arrays, the context, or anything else
 * that was made from the context. Returns ::CROSSKERN_UNSUPPORTED unless the routine is a step.
 */
crosskern_status crosskern_turbulence_start(crosskern_turbulence* turbulence,
                                            const crosskern_turbulence_fields* fields);

/**
 * Waits for the step that was started, if any, and returns its status. Returns
 * ::CROSSKERN_UNSUPPORTED unless the routine is a step.
 */
crosskern_status crosskern_turbulence_wait(crosskern_turbulence* turbulence);

/** @} */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
