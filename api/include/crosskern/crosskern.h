/* The C API of crosskern, for C99 and later. The C++ headers describe each operation in full.
 *
 * - A function that can fail returns a status, and crosskern_message() then says why.
 * - Every handle that a function gives out is yours to destroy, in any order. Destroying NULL does
 *   nothing, and a handle is NULL after a failure. Other calls refuse a NULL handle; those that
 *   return no status give 0 or NULL for it.
 * - A struct that starts with `size` may grow. Set `size` to its sizeof, and zero what you do not
 *   set: `crosskern_counters counters = {.size = sizeof counters};`.
 * - Sizes and offsets of memory count bytes. Switches are on if they are not 0.
 * - One thread at a time may use a context and the handles made from it.
 */
#ifndef CROSSKERN_CROSSKERN_H
#define CROSSKERN_CROSSKERN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Errors ---- */

typedef enum crosskern_status {
  CROSSKERN_OK = 0,
  CROSSKERN_INPUT_ERROR = 1,   /* An argument is wrong */
  CROSSKERN_UNSUPPORTED = 2,   /* Valid, but not for this device, library or version */
  CROSSKERN_COMPILE_ERROR = 3, /* The message holds the compiler's log */
  CROSSKERN_DEVICE_ERROR = 4,  /* A driver is missing, or a call into it failed */
  CROSSKERN_OUT_OF_MEMORY = 5, /* On the device or on the host */
  CROSSKERN_SYSTEM_ERROR = 6,  /* Anything else, such as a thread that cannot be started */
  CROSSKERN_DEVICE_LOST = 7    /* Every later use of the context gives this too */
} crosskern_status;

/* The cause of this thread's last failure, or "". Only its next failure changes the text. */
const char* crosskern_message(void);

/* For bindings that make checks of their own: sets this thread's message, and returns `status`. */
crosskern_status crosskern_fail(crosskern_status status, const char* message);

/* That of the library, as "0.1.0". */
const char* crosskern_version(void);

/* ---- Devices ---- */

enum { CROSSKERN_GPU = 0, CROSSKERN_ACCELERATOR = 1, CROSSKERN_CPU = 2 };

typedef struct crosskern_device_info {
  size_t size;
  char id[32];      /* "cuda:0", "opencl:1" or "cpu" */
  char backend[32]; /* "cuda", "opencl" or "cpu" */
  char name[256];
  char driver[256];
  char uuid[64];        /* Empty where the driver has none */
  char pci_address[32]; /* The same */
  size_t memory_bytes;
  size_t max_buffer_bytes;
  size_t local_memory_bytes;
  size_t compute_units;
  size_t max_group_size;
  int32_t type;
  int32_t has_double;
  int32_t addresses_host_memory;
  int32_t compiles_at_launch;
} crosskern_device_info;

/* These two start every driver. */
crosskern_status crosskern_device_count(size_t* count);
crosskern_status crosskern_device_at(size_t index, crosskern_device_info* info);

/* `selector` is "cuda:0", "opencl" (that API's best device) or "cpu". NULL and "" mean
 * CROSSKERN_DEVICE, or else the first GPU, or else "cpu". For a backend that is unavailable, the
 * message says what is missing. */
crosskern_status crosskern_device_find(const char* selector, crosskern_device_info* info);

/* ---- Contexts ---- */

typedef struct crosskern_context crosskern_context;

enum { CROSSKERN_TIMING_OFF = 0, CROSSKERN_TIMING_HOST = 1, CROSSKERN_TIMING_DEVICE = 2 };
enum { CROSSKERN_MATH_MATCHED = 0, CROSSKERN_MATH_STRICT = 1, CROSSKERN_MATH_FAST = 2 };
enum {
  CROSSKERN_CACHING_DISK = 0,
  CROSSKERN_CACHING_MEMORY = 1,
  CROSSKERN_CACHING_DRIVER = 2,
  CROSSKERN_CACHING_NONE = 3
};

/* Zero is each member's default. */
typedef struct crosskern_context_options {
  size_t size;
  size_t cpu_threads;
  size_t transfer_threads;
  int32_t timing;
  int32_t math;
  int32_t caching;
  int32_t no_pooling;
  int32_t prebuilt;
  int32_t reserved; /* 0 */
} crosskern_context_options;

/* What a context has asked of its driver so far. */
typedef struct crosskern_counters {
  size_t size;
  size_t device_allocations;
  size_t pinned_allocations;
  size_t compiles;
  size_t binary_loads;
  size_t device_bytes; /* Held now */
  size_t pinned_bytes;
} crosskern_counters;

/* `selector` is as for crosskern_device_find. `options` may be NULL. */
crosskern_status crosskern_context_create(const char* selector,
                                          const crosskern_context_options* options,
                                          crosskern_context** context);

/* Works on your cudaStream_t or CUstream ("cuda") or in-order cl_command_queue ("opencl"), and so
 * in the driver context that owns it. The queue must outlive all that is made from the result. */
crosskern_status crosskern_context_borrow(const char* backend, void* native_queue,
                                          const crosskern_context_options* options,
                                          crosskern_context** context);
void crosskern_context_destroy(crosskern_context* context);

crosskern_status crosskern_context_device(const crosskern_context* context,
                                          crosskern_device_info* info);
crosskern_status crosskern_context_counters(const crosskern_context* context,
                                            crosskern_counters* counters);

/* Gives back the pooled buffers, staging memory, threads and programs that nothing uses. */
crosskern_status crosskern_context_trim(crosskern_context* context);

/* ---- Phase times ---- */

enum {
  CROSSKERN_PHASE_ALLOC = 0,
  CROSSKERN_PHASE_COPY = 1,
  CROSSKERN_PHASE_COMPILE = 2,
  CROSSKERN_PHASE_EXECUTE = 3,
  CROSSKERN_PHASE_READ = 4,
  CROSSKERN_PHASE_FREE = 5
};

typedef struct crosskern_phase_times {
  size_t size;
  double context_ms;   /* Opening the device; in no phase */
  double host_ms[6];   /* By phase */
  double device_ms[6]; /* Under CROSSKERN_TIMING_DEVICE */
} crosskern_phase_times;

crosskern_status crosskern_context_set_timing(crosskern_context* context, int32_t timing);
crosskern_status crosskern_context_reset_phases(crosskern_context* context);
crosskern_status crosskern_context_phases(const crosskern_context* context,
                                          crosskern_phase_times* times);

/* A kernel's time under CROSSKERN_TIMING_DEVICE; 0 if none of that name has run. */
crosskern_status crosskern_context_kernel_time(const crosskern_context* context, const char* name,
                                               double* device_ms);

/* The times as a small table. The handle keeps the text until it is next asked for it. */
crosskern_status crosskern_context_report(crosskern_context* context, const char** text);

/* Counts `work(data)` under `phase`, with one wait at its end. `work` must return. */
crosskern_status crosskern_context_measure(crosskern_context* context, int32_t phase,
                                           void (*work)(void* data), void* data);

/* ---- Memory ---- */

typedef struct crosskern_buffer crosskern_buffer;

/* Uninitialised device memory. It may be destroyed while queued commands use it. */
crosskern_status crosskern_buffer_create(crosskern_context* context, size_t bytes,
                                         crosskern_buffer** buffer);

/* Views your device pointer or cl_mem; on the CPU backend, your host pointer. It stays yours. */
crosskern_status crosskern_buffer_borrow(crosskern_context* context, void* native, size_t bytes,
                                         crosskern_buffer** buffer);
void crosskern_buffer_destroy(crosskern_buffer* buffer);
size_t crosskern_buffer_bytes(const crosskern_buffer* buffer);
void* crosskern_buffer_native(const crosskern_buffer* buffer);

/* Page-locked host memory, which the device copies at the link's full rate. */
typedef struct crosskern_pinned crosskern_pinned;

crosskern_status crosskern_pinned_create(crosskern_context* context, size_t bytes,
                                         crosskern_pinned** pinned);

/* Locks an array of your own, where the device can. The array must outlive the handle. */
crosskern_status crosskern_pinned_borrow(crosskern_context* context, void* host, size_t bytes,
                                         crosskern_pinned** pinned);
void crosskern_pinned_destroy(crosskern_pinned* pinned);
void* crosskern_pinned_data(const crosskern_pinned* pinned);

/* A workload's argument: a host array, or a whole buffer, or all zero for none. */
typedef struct crosskern_array {
  const void* host; /* An output is written through it */
  size_t bytes;     /* Of `host` */
  const crosskern_buffer* buffer;
} crosskern_array;

static inline crosskern_array crosskern_on_host(const void* host, size_t bytes) {
  const crosskern_array array = {host, bytes, NULL};
  return array;
}

static inline crosskern_array crosskern_on_device(const crosskern_buffer* buffer) {
  const crosskern_array array = {NULL, 0, buffer};
  return array;
}

/* ---- Programs ---- */

typedef struct crosskern_program crosskern_program;
typedef struct crosskern_kernel crosskern_kernel;

/* A table that kernels only read. Where a kernel's program has a `__constant__` variable of this
 * name, the table is copied there and is no parameter. Anywhere else it is a buffer. */
typedef struct crosskern_constant crosskern_constant;

/* Both copy the values at once. A table keeps its size. */
crosskern_status crosskern_constant_create(crosskern_context* context, const char* name,
                                           const void* values, size_t bytes,
                                           crosskern_constant** constant);
crosskern_status crosskern_constant_set(crosskern_constant* constant, const void* values,
                                        size_t bytes);
void crosskern_constant_destroy(crosskern_constant* constant);

enum {
  CROSSKERN_BUFFER = 1,
  CROSSKERN_INTEGER = 2,
  CROSSKERN_REAL = 3,
  CROSSKERN_STRUCT = 4,
  CROSSKERN_LOCAL = 5, /* Memory for each group. On CUDA it is `extern __shared__`, no parameter */
  CROSSKERN_CONSTANT = 6
};

/* As `{CROSSKERN_BUFFER, 0, buffer}`, `{CROSSKERN_REAL, sizeof factor, &factor}`,
 * `{CROSSKERN_LOCAL, 1024, NULL}` or `{CROSSKERN_CONSTANT, 0, constant}`. */
typedef struct crosskern_argument {
  int32_t kind;
  uint32_t bytes;    /* Of the value or the local memory; ignored for a buffer and a constant */
  const void* value; /* Its address, or the crosskern_buffer or crosskern_constant */
} crosskern_argument;

typedef struct crosskern_work_group {
  size_t index[3];
  size_t groups[3];
  size_t group_size[3];
} crosskern_work_group;

/* A kernel of the CPU backend. One call does all the items of a group, and groups run in parallel.
 * `arguments` holds the memory of each buffer, constant and local argument, and each other
 * argument's address, for reading. */
typedef struct crosskern_host_kernel {
  const char* name;
  void (*function)(const crosskern_work_group* group, void* const* arguments);
  const crosskern_argument* parameters; /* Each one's `kind` and `bytes` */
  size_t parameter_count;               /* At most 32 */
} crosskern_host_kernel;

/* The same kernels in up to three dialects. A device takes its own, and the rest may be NULL. */
typedef struct crosskern_source {
  size_t size;
  const char* name;   /* Names the text in compiler messages */
  const char* cuda;   /* CUDA C++, with no host code */
  const char* opencl; /* OpenCL C 1.2 */
  const crosskern_host_kernel* host;
  size_t host_count;
  const char* const* defines; /* "NAME=VALUE", or "NAME" for the value 1 */
  size_t define_count;
  const char* const* include_folders; /* Searched for #include, in order */
  size_t include_folder_count;
  const char* const* instances; /* Of CUDA templates, such as "scale<float, 4>" */
  size_t instance_count;
  const char* const* cuda_flags; /* One option in each. They follow those of the context */
  size_t cuda_flag_count;
  const char* const* opencl_flags;
  size_t opencl_flag_count;
  int32_t own_math; /* Leaves out the flags for the context's `math` */
  int32_t reserved; /* 0 */
} crosskern_source;

/* Compiles `source`, or takes it from the cache. It keeps no pointer but the host functions. */
crosskern_status crosskern_program_create(crosskern_context* context,
                                          const crosskern_source* source,
                                          crosskern_program** program);

/* Loads a cubin, a fatbin, PTX or an OpenCL binary, which must be whole: drivers trust it. */
crosskern_status crosskern_program_load(crosskern_context* context, const void* binary,
                                        size_t bytes, crosskern_program** program);
void crosskern_program_destroy(crosskern_program* program);

/* What crosskern_program_load takes. It lasts as long as the handle. */
crosskern_status crosskern_program_binary(crosskern_program* program, const void** binary,
                                          size_t* bytes);

/* `name` is as the source has it, such as "filter::blur", "scale<float, 4>" or "sum(float*)". */
crosskern_status crosskern_kernel_create(const crosskern_program* program, const char* name,
                                         crosskern_kernel** kernel);
void crosskern_kernel_destroy(crosskern_kernel* kernel);
size_t crosskern_kernel_max_group_size(const crosskern_kernel* kernel);

/* ---- Queues ---- */

typedef struct crosskern_queue crosskern_queue;
typedef struct crosskern_event crosskern_event;

/* A new handle to the queue on which the context's workloads run. */
crosskern_status crosskern_context_queue(crosskern_context* context, crosskern_queue** queue);

/* A further queue, whose work may overlap with that of the others. */
crosskern_status crosskern_queue_create(crosskern_context* context, crosskern_queue** queue);

/* Your stream or in-order queue, of the same driver context. It must outlive the handle. */
crosskern_status crosskern_queue_borrow(crosskern_context* context, void* native_queue,
                                        crosskern_queue** queue);
void crosskern_queue_destroy(crosskern_queue* queue);

/* The CUstream or cl_command_queue; NULL on the CPU backend. */
void* crosskern_queue_native(const crosskern_queue* queue);

/* Unless `wait` is on, leave `host` alone until the queue has passed the copy. */
crosskern_status crosskern_queue_upload(crosskern_queue* queue, const void* host, size_t bytes,
                                        crosskern_buffer* buffer, size_t offset, int32_t wait);
crosskern_status crosskern_queue_download(crosskern_queue* queue, void* host, size_t bytes,
                                          const crosskern_buffer* buffer, size_t offset,
                                          int32_t wait);

/* Copies all of `from` to the start of `to`. */
crosskern_status crosskern_queue_copy(crosskern_queue* queue, const crosskern_buffer* from,
                                      crosskern_buffer* to);

/* `groups` and `group_size` each hold 1 to 3 `dimensions`. The arguments are read at once. */
crosskern_status crosskern_queue_launch(crosskern_queue* queue, const crosskern_kernel* kernel,
                                        size_t dimensions, const size_t* groups,
                                        const size_t* group_size,
                                        const crosskern_argument* arguments, size_t argument_count);

/* Marks the work queued so far, and sends it to the device. */
crosskern_status crosskern_queue_record(crosskern_queue* queue, crosskern_event** event);

/* Holds later commands until `event`, which may be of another queue. The host goes on. */
crosskern_status crosskern_queue_wait_for(crosskern_queue* queue, const crosskern_event* event);
crosskern_status crosskern_queue_finish(crosskern_queue* queue);

crosskern_status crosskern_event_wait(const crosskern_event* event);
crosskern_status crosskern_event_done(const crosskern_event* event, int32_t* done);
void crosskern_event_destroy(crosskern_event* event);

/* ---- The Hartree solver ---- */

typedef struct crosskern_hartree crosskern_hartree;

enum { CROSSKERN_DOUBLE = 0, CROSSKERN_SINGLE = 1 };
enum { CROSSKERN_DENSE = 0, CROSSKERN_PADDED = 1 }; /* Rows of N1 values, or of 2 (N1 / 2) + 2 */
enum { CROSSKERN_PERIODIC = 0, CROSSKERN_SLAB = 1, CROSSKERN_ISOLATED = 2 };

/* With `cutoff` on, and zero for all else but the cell and the mesh, the solver is SIESTA's. With
 * neither `cutoff` nor `no_cutoff`, the sphere applies where the mesh's steps are even. */
typedef struct crosskern_hartree_options {
  size_t size;
  double cell[9]; /* x, y and z of the first vector, then the others', in Bohr */
  size_t mesh[3]; /* The first axis runs fastest in memory */
  const char*
      fft; /* NULL for "auto", or "fused", "fused-same", "cufft", "vkfft", "clfft" or "fftw" */
  int32_t precision;
  int32_t layout;
  int32_t boundary;
  int32_t no_cutoff;
  int32_t dipole_correction;
  int32_t tune;
  int32_t cutoff;
  int32_t recentre; /* Join an isolated molecule that wraps round the faces of its box */
} crosskern_hartree_options;

typedef struct crosskern_hartree_result {
  size_t size;
  double charge;        /* Electrons */
  double energy;        /* Ry */
  double stress[9];     /* Ry/Bohr^3, symmetric; NaN unless the boundary is periodic */
  double dipole_moment; /* Electrons times Bohr; NaN without the dipole correction */
  double dipole_jump;   /* As a fraction of the third vector; the same */
  const char* warnings; /* One in each line, or "". The solver keeps it until its next solve */
  size_t corner[3];     /* The mesh point at which a slab's or a recentred box was taken to begin */
  int32_t cutoff;       /* Whether the waves outside the sphere were dropped */
  int32_t reserved;
} crosskern_hartree_result;

crosskern_status crosskern_hartree_create(crosskern_context* context,
                                          const crosskern_hartree_options* options,
                                          crosskern_hartree** solver);
void crosskern_hartree_destroy(crosskern_hartree* solver);

/* Turns a density in electrons/Bohr^3 into its potential in Ry, and waits for it. The two may be
 * the same array. `result` may be NULL. */
crosskern_status crosskern_hartree_solve(crosskern_hartree* solver, crosskern_array density,
                                         crosskern_array potential,
                                         crosskern_hartree_result* result);

/* Compiles, plans and allocates nothing, unless an isolated box's padding or an unstated cutoff
 * changes. A failure keeps the old cell. */
crosskern_status crosskern_hartree_set_cell(crosskern_hartree* solver, const double cell[9]);

/* Of a density or a potential, padding included. */
size_t crosskern_hartree_bytes(const crosskern_hartree* solver);

/* The path in use: "fused", "fused-same" or the FFT library's name. It lasts until the cell is next
 * set. */
const char* crosskern_hartree_fft(const crosskern_hartree* solver);

/* ---- Turbulence ---- */

typedef struct crosskern_turbulence crosskern_turbulence;

/* The routines for BRAMS' mixing coefficients, which are about a sixth of its `diffuse`. */
enum {
  CROSSKERN_STEP = 1, /* STRAIN, BRUVAIS, MXDEFM and, under closure 1, TKEMY, in one kernel */
  CROSSKERN_STRAIN = 2,
  CROSSKERN_BRUVAIS = 3,
  CROSSKERN_MXDEFM = 4,
  CROSSKERN_MXDEFM_TRACER = 5,
  CROSSKERN_MXDEFM_TRACER_MONOTONIC = 6,
  CROSSKERN_TKEMY = 7,
  CROSSKERN_KLBND = 8,
  CROSSKERN_STEP_TRACER = 9,           /* A step that can also give `horizontal_tracer` */
  CROSSKERN_STEP_TRACER_MONOTONIC = 10 /* The same, for advmnt > 0 */
};

/* The values of idiffk, of ihorgrad, and the bits of ibcon. */
enum {
  CROSSKERN_MELLOR_YAMADA = 1,
  CROSSKERN_ANISOTROPIC = 2,
  CROSSKERN_ISOTROPIC = 3,
  CROSSKERN_NAKANISHI_NIINO = 7
};
enum { CROSSKERN_SIMPLE_BUOYANCY = 1, CROSSKERN_MOIST_BUOYANCY = 2 };
enum { CROSSKERN_WEST = 1, CROSSKERN_EAST = 2, CROSSKERN_SOUTH = 4, CROSSKERN_NORTH = 8 };

/* TurbulenceGrid. Its arrays are on the host and are read during creation only. Those that a
 * routine does not read may be NULL. */
typedef struct crosskern_turbulence_grid {
  size_t size;
  size_t nz, nx, ny;

  /* The active columns: 1-based, bounds included. Four zeros mean all but the outer ring. */
  size_t first_x, last_x, first_y, last_y;

  /* Of nz values. */
  const float* centre_heights;
  const float* face_heights;
  const float* inverse_thickness;
  const float* inverse_spacing_z;
  const float* centre_tilt;
  const float* face_tilt;

  /* Of nx * ny values, x fastest. */
  const int32_t* lowest_level; /* 1-based; NULL means 2 */
  const float* floor_factor;
  const float* jacobian;
  const float* jacobian_u;
  const float* jacobian_v;
  const float* jacobian_m;
  const float* inverse_spacing_x;
  const float* inverse_spacing_x_u;
  const float* inverse_spacing_x_m;
  const float* inverse_spacing_y;
  const float* inverse_spacing_y_v;
  const float* inverse_spacing_y_m;
  const float* slope_x;
  const float* slope_x_u;
  const float* slope_x_m;
  const float* slope_y;
  const float* slope_y_v;
  const float* slope_y_m;
} crosskern_turbulence_grid;

/* MixingSettings. Zero is a value here, so start from CROSSKERN_MIXING_DEFAULTS. */
typedef struct crosskern_mixing_settings {
  size_t size;
  int32_t closure;
  int32_t buoyancy;
  int32_t moisture_level;
  int32_t ice;
  int32_t grounded;
  int32_t edges; /* The sides that KLBND takes for edges of the whole domain */
  float horizontal_constant;
  float vertical_constant;
  float scalar_ratio;
  float floor_strength;
  int32_t boundaries; /* Whether a step ends with KLBND */
  int32_t scan_inputs;
  int32_t use_fill; /* Whether output cells that a routine does not compute get `fill` */
  float fill;
  size_t slab_rows;
  size_t device_bytes;
} crosskern_mixing_settings;

#define CROSSKERN_MIXING_DEFAULTS \
  { sizeof(crosskern_mixing_settings), 1, 1, 3, 0, 1, 15, 0.2F, 0.2F, 3, 1, 0, 0, 0, 0, 0, 0 }

/* Fields of nz * nx * ny floats, level fastest. A routine takes those that its C++ class has, and
 * ignores the rest. */
typedef struct crosskern_turbulence_fields {
  size_t size;
  crosskern_array u, v, w;
  crosskern_array potential_temperature;
  crosskern_array vapour;
  crosskern_array total_water;
  crosskern_array cloud_water;
  crosskern_array exner_perturbation;
  crosskern_array tke;
  crosskern_array density;
  crosskern_array base_exner;

  /* STRAIN and BRUVAIS write these, and MXDEFM and TKEMY read them. */
  crosskern_array horizontal_deformation;
  crosskern_array vertical_deformation;
  crosskern_array buoyancy;

  crosskern_array horizontal_momentum;
  crosskern_array vertical_momentum;
  crosskern_array vertical_scalar;
  crosskern_array vertical_tke;
  crosskern_array tke_tendency; /* Added to */
  crosskern_array richardson;
  crosskern_array coefficient; /* KLBND's, in place */
  crosskern_array horizontal_tracer;
} crosskern_turbulence_fields;

/* `settings` may be NULL. A step copies `density` and `base_exner` from `base`, and the other
 * routines, which take them in each run, ignore `base`. */
crosskern_status crosskern_turbulence_create(crosskern_context* context, int32_t routine,
                                             const crosskern_turbulence_grid* grid,
                                             const crosskern_mixing_settings* settings,
                                             const crosskern_turbulence_fields* base,
                                             crosskern_turbulence** turbulence);
void crosskern_turbulence_destroy(crosskern_turbulence* turbulence);

/* Waits only if a field is on the host; otherwise the work is left on the context's queue. */
crosskern_status crosskern_turbulence_run(crosskern_turbulence* turbulence,
                                          const crosskern_turbulence_fields* fields);

/* For a step: checks the fields and returns, while another thread runs it. Until the wait, which
 * reports its failure, leave the arrays, the context and all that was made from it alone. */
crosskern_status crosskern_turbulence_start(crosskern_turbulence* turbulence,
                                            const crosskern_turbulence_fields* fields);
crosskern_status crosskern_turbulence_wait(crosskern_turbulence* turbulence);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
