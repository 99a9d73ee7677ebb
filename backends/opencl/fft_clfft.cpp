#include <clFFT.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <locale>
#include <mutex>

#include "backends/seam/fft.hpp"
#include "backends/seam/module.hpp"

namespace crosskern::opencl {
namespace {

void check(clfftStatus status, const char* action) {
  if (status == CLFFT_SUCCESS) return;
  const auto message =
      fmt::format("clFFT failed to {} (error {})", action, static_cast<int>(status));
  if (status == CLFFT_NOTIMPLEMENTED || status == CLFFT_DEVICE_NO_DOUBLE)
    throw Unsupported{message};
  // Its planning can succeed although the build failed, which the first transform then shows.
  if (status == CLFFT_BUILD_PROGRAM_FAILURE || status == CLFFT_INVALID_PROGRAM ||
      status == CLFFT_INVALID_PROGRAM_EXECUTABLE) {
    throw Unsupported{
        "this driver's compiler rejects the kernels that the library generates; use vkfft"};
  }
  if (status == CLFFT_MEM_OBJECT_ALLOCATION_FAILURE || status == CLFFT_OUT_OF_HOST_MEMORY) {
    throw OutOfMemory{message};
  }
  throw DeviceError{message};
}

/// clFFT's repository of plans and programs is global. It is set up for as long as a plan exists:
/// left standing, it would keep dead contexts' programs and warn at exit.
class Session {
 public:
  Session() {
    const std::scoped_lock lock{mutex()};
    if (users() == 0) {
      clfftSetupData setup{};
      check(clfftInitSetupData(&setup), "start");
      check(clfftSetup(&setup), "start");
    }
    ++users();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    const std::scoped_lock lock{mutex()};
    if (--users() == 0) clfftTeardown();
  }

  static std::mutex& mutex() {
    static std::mutex instance;
    return instance;
  }

 private:
  static std::size_t& users() {
    static std::size_t count = 0;
    return count;
  }
};

/// One direction.
class Transform {
 public:
  Transform(const seam::FftShape& shape, cl_context context) {
    const auto lengths = shape.lengths();
    check(clfftCreateDefaultPlan(&handle_, context, static_cast<clfftDim>(lengths.size()),
                                 lengths.data()),
          "plan");
  }
  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;
  ~Transform() { clfftDestroyPlan(&handle_); }

  /// Returns the bytes of work space needed.
  [[nodiscard]] std::size_t bake(const seam::FftShape& shape, clfftDirection direction,
                                 cl_command_queue queue) const {
    struct Side {
      clfftLayout layout;
      std::array<std::size_t, 3> strides;
      std::size_t distance;
    };
    const auto lengths = shape.lengths();
    const auto side = [&](clfftLayout layout, std::size_t row) {
      return Side{layout, {1, row, row * shape.mesh[1]}, row * shape.rows() / shape.batch()};
    };
    auto in = side(CLFFT_REAL, shape.real_row());
    auto out = side(CLFFT_HERMITIAN_INTERLEAVED, shape.spectrum_row());
    if (direction == CLFFT_BACKWARD) std::swap(in, out);

    const auto rank = static_cast<clfftDim>(lengths.size());
    check(clfftSetPlanPrecision(handle_, shape.is_double ? CLFFT_DOUBLE : CLFFT_SINGLE), "plan");
    check(clfftSetLayout(handle_, in.layout, out.layout), "plan");
    check(clfftSetResultLocation(handle_, shape.in_place() ? CLFFT_INPLACE : CLFFT_OUTOFPLACE),
          "plan");
    check(clfftSetPlanInStride(handle_, rank, in.strides.data()), "plan");
    check(clfftSetPlanOutStride(handle_, rank, out.strides.data()), "plan");
    check(clfftSetPlanDistance(handle_, in.distance, out.distance), "plan");
    check(clfftSetPlanBatchSize(handle_, shape.batch()), "plan");
    check(clfftSetPlanScale(handle_, direction, 1), "plan");
    check(clfftBakePlan(handle_, 1, &queue, nullptr, nullptr), "build its kernels");
    std::size_t work_bytes = 0;
    check(clfftGetTmpBufSize(handle_, &work_bytes), "plan");
    return work_bytes;
  }

  [[nodiscard]] clfftPlanHandle get() const { return handle_; }

 private:
  clfftPlanHandle handle_ = 0;
};

class Plan final : public seam::FftPlan {
 public:
  Plan(const seam::FftShape& shape, seam::FftServices& services)
      : queue_{services.queue()},
        in_place_{shape.in_place()},
        forward_{shape, static_cast<cl_context>(services.device().native().context)},
        inverse_{shape, static_cast<cl_context>(services.device().native().context)} {
    const std::scoped_lock lock{Session::mutex()};
    auto* const queue = static_cast<cl_command_queue>(queue_.native());
    work_ = services.allocate(std::max(forward_.bake(shape, CLFFT_FORWARD, queue),
                                       inverse_.bake(shape, CLFFT_BACKWARD, queue)));
  }

  void forward(seam::Handle real, seam::Handle spectrum) override {
    run(forward_, CLFFT_FORWARD, real, spectrum);
  }
  void inverse(seam::Handle spectrum, seam::Handle real) override {
    run(inverse_, CLFFT_BACKWARD, spectrum, real);
  }

 private:
  void run(const Transform& transform, clfftDirection direction, seam::Handle from,
           seam::Handle to) {
    auto* queue = static_cast<cl_command_queue>(queue_.native());
    auto* in = static_cast<cl_mem>(from);
    auto* out = static_cast<cl_mem>(to);
    queue_.mark();
    check(clfftEnqueueTransform(transform.get(), direction, 1, &queue, 0, nullptr, nullptr, &in,
                                in_place_ ? nullptr : &out, static_cast<cl_mem>(work_.get())),
          "transform");
    queue_.mark();
  }

  Session session_;
  seam::Queue& queue_;
  bool in_place_;
  std::shared_ptr<void> work_;
  Transform forward_;
  Transform inverse_;
};

class Clfft final : public seam::FftLibrary {
 public:
  [[nodiscard]] std::string version() const override {
    cl_uint major = 0;
    cl_uint minor = 0;
    cl_uint patch = 0;
    check(clfftGetVersion(&major, &minor, &patch), "give its version");
    return fmt::format("{}.{}.{}", major, minor, patch);
  }

  std::unique_ptr<seam::FftPlan> plan(const seam::FftShape& shape,
                                      seam::FftServices& services) override {
    for (const auto length : shape.lengths()) {
      auto rest = length;
      for (const std::size_t prime : {2U, 3U, 5U, 7U, 11U, 13U}) {
        while (rest % prime == 0) rest /= prime;
      }
      if (rest > 1) {
        throw Unsupported{fmt::format(
            "it takes only lengths made of 2, 3, 5, 7, 11 and 13, and {} is not", length)};
      }
    }
    // On a lesser device it aborts while planning, or fails at the first transform.
    if (const auto most = services.device().info().max_group_size; most < 256) {
      throw Unsupported{
          fmt::format("it needs work-groups of 256, and the device's have at most {}", most)};
    }
    if (shape.spectrum_bytes() / shape.value_bytes() > UINT32_MAX) {
      throw Unsupported{"the mesh is too large for its kernels' 32-bit indices"};
    }
    if (shape.is_double && shape.mesh[0] > std::size_t{1} << 22U) {
      throw Unsupported{"its real transforms have at most 2^22 points in double precision"};
    }
    // It would write a stride of 1024 as "1,024". No thread has a C++ locale of its own,
    // so this cannot be contained.
    if (!std::use_facet<std::numpunct<char>>(std::locale{}).grouping().empty()) {
      throw Unsupported{"it writes its kernels in the global C++ locale, which groups digits"};
    }
    return std::make_unique<Plan>(shape, services);
  }
};

}  // namespace
}  // namespace crosskern::opencl

CROSSKERN_MODULE(crosskern::opencl::Clfft)
