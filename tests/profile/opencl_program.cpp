// A plain OpenCL program for the tests to profile. Its first argument picks what it does, and its
// second is a count. With OPENS_LOADER it links no loader, and opens one as it runs.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#ifdef OPENS_LOADER
#define CALL(name) \
  reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #name))
#else
#define CALL(name) name
#endif

namespace {

const char* source = R"(
kernel void spin(global float* out, int turns) {
  local float tile[64];
  float value = get_global_id(0);
  for (int turn = 0; turn < turns; ++turn) value = value * 0.999f + 1;
  tile[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[63 - get_local_id(0)];
})";

constexpr std::size_t items = 256;
constexpr std::size_t group = 64;
constexpr std::size_t bytes = 1U << 20U;

void require(bool is_so) {
  if (!is_so) std::exit(99);
}

void check(cl_int status) { require(status == CL_SUCCESS); }

double now_ms() {
  return std::chrono::duration<double, std::milli>{
      std::chrono::steady_clock::now().time_since_epoch()}
      .count();
}

struct Device {
  Device() {
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    check(CALL(clGetPlatformIDs)(platforms.size(), platforms.data(), &count));
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
      for (cl_uint at = 0; at < count && id == nullptr; ++at) {
        CALL(clGetDeviceIDs)(platform = platforms.at(at), type, 1, &id, nullptr);
      }
    }
    context = CALL(clCreateContext)(nullptr, 1, &id, nullptr, nullptr, nullptr);
    queue = new_queue();
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
    check(CALL(clBuildProgram)(program, 0, nullptr, nullptr, nullptr, nullptr));
    kernel = CALL(clCreateKernel)(program, "spin", nullptr);
    use(buffer = new_buffer(0), 1);
  }

  [[nodiscard]] cl_command_queue new_queue(cl_command_queue_properties bits = 0) const {
    return CALL(clCreateCommandQueue)(context, id, bits, nullptr);
  }

  cl_mem new_buffer(cl_mem_flags flags, void* data = nullptr) const {
    return CALL(clCreateBuffer)(context, flags, bytes, data, nullptr);
  }

  void use(cl_mem out, int turns) const {
    check(CALL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&out)));
    check(CALL(clSetKernelArg)(kernel, 1, sizeof turns, &turns));
  }

  void launch(cl_command_queue on, cl_event* event = nullptr) const {
    check(CALL(clEnqueueNDRangeKernel)(on, kernel, 1, nullptr, &items, &group, 0, nullptr, event));
  }

  void finish() const { check(CALL(clFinish)(queue)); }

  void read(cl_mem from) {
    check(CALL(clEnqueueReadBuffer)(queue, from, CL_TRUE, 0, bytes, host.data(), 0, nullptr,
                                    nullptr));
  }

  [[nodiscard]] void* map(cl_mem which, cl_map_flags access) const {
    return CALL(clEnqueueMapBuffer)(queue, which, CL_TRUE, access, 0, bytes, 0, nullptr, nullptr,
                                    nullptr);
  }

  void unmap(cl_mem which, void* address) const {
    check(CALL(clEnqueueUnmapMemObject)(queue, which, address, 0, nullptr, nullptr));
  }

  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  cl_mem buffer = nullptr;
  std::vector<char> host = std::vector<char>(bytes, 1);
};

void launches(int count) {
  const Device device;
  device.launch(device.queue);
  device.finish();
  const double began = now_ms();
  for (int done = 1; done < count; ++done) device.launch(device.queue);
  device.finish();
  std::printf("{\"launches_ms\": %f}\n", now_ms() - began);
}

/// Only the blocking read waits for the kernel.
void long_kernel(int turns) {
  Device device;
  cl_command_queue plain = device.queue;
  device.queue = device.new_queue(CL_QUEUE_PROFILING_ENABLE);
  device.use(device.buffer, turns);
  cl_event event = nullptr;
  device.launch(device.queue, &event);
  device.read(device.buffer);
  std::array<cl_ulong, 2> times{};
  CALL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, 8, times.data(), nullptr);
  CALL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, 8, &times[1], nullptr);
  check(CALL(clReleaseEvent)(event));
  cl_command_queue_properties bits = 1;
  CALL(clGetCommandQueueInfo)(plain, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr);
  require(bits == 0);
  std::printf("{\"kernel_ms\": %f}\n", 1e-6 * static_cast<double>(times[1] - times[0]));
}

/// The host sleeps for twice as long as the kernel runs.
void overlap(int turns) {
  const Device device;
  device.launch(device.queue);
  device.finish();
  device.use(device.buffer, turns);
  const double began = now_ms();
  device.launch(device.queue);
  device.finish();
  const std::chrono::duration<double, std::milli> pause{2 * (now_ms() - began)};
  device.launch(device.queue);
  check(CALL(clFlush)(device.queue));
  std::this_thread::sleep_for(pause);
  device.finish();
  std::printf("{\"sleep_ms\": %f}\n", pause.count());
}

/// Each way moves `bytes`: three up, and two down.
void memory_kinds(int /*count*/) {
  Device device;
  cl_mem staging = device.new_buffer(CL_MEM_ALLOC_HOST_PTR);
  void* const pinned = device.map(staging, CL_MAP_READ | CL_MAP_WRITE);
  check(CALL(clEnqueueWriteBuffer)(device.queue, device.buffer, CL_FALSE, 0, bytes, pinned, 0,
                                   nullptr, nullptr));
  device.unmap(staging, pinned);
  cl_mem mapped = device.new_buffer(0);
  device.unmap(mapped, device.map(mapped, CL_MAP_WRITE));
  device.use(mapped, 1);
  device.launch(device.queue);
  device.unmap(mapped, device.map(mapped, CL_MAP_READ));
  device.read(device.new_buffer(CL_MEM_COPY_HOST_PTR, device.host.data()));
}

void image(int /*count*/) {
  Device device;
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 64;
  shape.image_height = 32;
  cl_mem made =
      CALL(clCreateImage)(device.context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr);
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> whole{64, 32, 1};
  const std::array<std::size_t, 3> half{64, 16, 1};
  check(CALL(clEnqueueWriteImage)(device.queue, made, CL_TRUE, origin.data(), whole.data(), 0, 0,
                                  device.host.data(), 0, nullptr, nullptr));
  check(CALL(clEnqueueReadImage)(device.queue, made, CL_TRUE, origin.data(), half.data(), 0, 0,
                                 device.host.data(), 0, nullptr, nullptr));
}

void threads(int count) {
  const Device device;
  device.use(device.buffer, 10000);
  std::array<std::jthread, 3> team;
  for (auto& thread : team) {
    thread = std::jthread{[&] {
      cl_command_queue own = device.new_queue();
      for (int done = 0; done < count; ++done) device.launch(own);
      check(CALL(clFinish)(own));
    }};
  }
}

/// The child skips the handlers of exit, as those of Python's multiprocessing do.
void forks(int count) {
  const pid_t child = fork();
  launches(count);
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
}

void extension(int count) {
  const Device device;
  using Query = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
  const auto query = reinterpret_cast<Query>(
      CALL(clGetExtensionFunctionAddressForPlatform)(device.platform, "clIcdGetPlatformIDsKHR"));
  require(query != nullptr);
  for (int done = 0; done < count; ++done) {
    cl_uint platforms = 0;
    check(query(0, nullptr, &platforms));
    require(platforms > 0);
  }
}

/// Well written, though it may look otherwise: a relay of new data, and a kernel on a sub-buffer.
void relay(int count) {
  Device device;
  cl_mem whole = device.new_buffer(0);
  const cl_buffer_region region{0, bytes / 2};
  cl_mem part = CALL(clCreateSubBuffer)(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  cl_event gate = CALL(clCreateUserEvent)(device.context, nullptr);
  check(CALL(clEnqueueBarrierWithWaitList)(device.queue, 1, &gate, nullptr));
  cl_event event = nullptr;
  for (int done = 0; done < count; ++done) {
    device.use(part, done);
    device.launch(device.queue, &event);
    check(CALL(clEnqueueReadBuffer)(device.queue, whole, CL_FALSE, 0, bytes, device.host.data(), 0,
                                    nullptr, nullptr));
    check(CALL(clEnqueueWriteBuffer)(device.queue, device.buffer, CL_FALSE, 0, bytes,
                                     device.host.data(), 0, nullptr, nullptr));
  }
  check(CALL(clSetUserEventStatus)(gate, CL_COMPLETE));
  device.finish();
  cl_ulong time = 0;
  require(CALL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, 8, &time, nullptr) ==
          CL_PROFILING_INFO_NOT_AVAILABLE);
}

/// Sends the same bytes through a map each time, to a kernel that sees them as a sub-buffer.
void remap(int count) {
  const Device device;
  const cl_buffer_region region{0, bytes / 2};
  device.use(
      CALL(clCreateSubBuffer)(device.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr), 1);
  for (int done = 0; done < count; ++done) {
    device.unmap(device.buffer, std::memset(device.map(device.buffer, CL_MAP_WRITE), 1, bytes));
    device.launch(device.queue);
  }
  device.unmap(device.buffer, device.map(device.buffer, CL_MAP_READ));
}

void many_calls(int count) {
  const Device device;
  for (int done = 0; done < count; ++done)
    CALL(clSetKernelArg)(device.kernel, 1, sizeof done, &done);
}

void contexts(int count) {
  const Device device;
  for (int done = 0; done < count; ++done) {
    cl_context context = CALL(clCreateContext)(nullptr, 1, &device.id, nullptr, nullptr, nullptr);
    check(CALL(clRetainContext)(context));
    check(CALL(clReleaseContext)(context));
    check(CALL(clReleaseContext)(context));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, std::function<void(int)>> modes{
      {"launches", launches},
      {"long", long_kernel},
      {"overlap", overlap},
      {"memory", memory_kinds},
      {"image", image},
      {"relay", relay},
      {"remap", remap},
      {"threads", threads},
      {"forks", forks},
      {"extension", extension},
      {"calls", many_calls},
      {"contexts", contexts},
      {"aborts", [](int count) { launches(count), std::abort(); }},
      {"sleeps", [](int count) { launches(count), std::fflush(stdout), sleep(60); }}};
  require(argc == 3);
  modes.at(argv[1])(std::stoi(argv[2]));
  return 0;
} catch (const std::exception&) {
  return 98;
}
