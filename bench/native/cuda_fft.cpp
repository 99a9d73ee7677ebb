#include <cufft.h>

#include <bit>

#include "backends/seam/module.hpp"
#include "bench/native/cuda.hpp"

#define VKFFT_BACKEND 1
#include "bench/native/pipeline.hpp"

namespace crosskern::native {
namespace {

using Arrays = Pipeline<CudaBench, CUdeviceptr>;

template <class T>
T* as(CUdeviceptr address) {
  return std::bit_cast<T*>(address);
}

class Cufft {
 public:
  explicit Cufft(Arrays arrays) : arrays_{std::move(arrays)} {
    const auto& shape = arrays_.shape;
    const auto length = [&](std::size_t axis) { return static_cast<int>(shape.mesh.at(axis)); };
    const auto plan = [&](cufftHandle& handle, cufftType type) {
      require(cufftPlan3d(&handle, length(2), length(1), length(0), type), "cuFFT");
      require(cufftSetStream(handle, arrays_.bench->stream()), "cuFFT");
    };
    plan(forward_, shape.is_double ? CUFFT_D2Z : CUFFT_R2C);
    plan(inverse_, shape.is_double ? CUFFT_Z2D : CUFFT_C2R);
  }
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;
  ~Cufft() {
    const auto current = arrays_.bench->enter();
    cufftDestroy(forward_);
    cufftDestroy(inverse_);
  }

  void run() const {
    const auto current = arrays_.bench->enter();
    const auto real = arrays_.real;
    const auto spectrum = arrays_.spectrum;
    const bool is_double = arrays_.shape.is_double;
    require(is_double ? cufftExecD2Z(forward_, as<double>(real), as<cufftDoubleComplex>(spectrum))
                      : cufftExecR2C(forward_, as<float>(real), as<cufftComplex>(spectrum)),
            "cuFFT");
    arrays_.pass();
    require(is_double ? cufftExecZ2D(inverse_, as<cufftDoubleComplex>(spectrum), as<double>(real))
                      : cufftExecC2R(inverse_, as<cufftComplex>(spectrum), as<float>(real)),
            "cuFFT");
    arrays_.bench->finish();
  }

 private:
  Arrays arrays_;
  cufftHandle forward_ = 0;
  cufftHandle inverse_ = 0;
};

class Vkfft {
 public:
  explicit Vkfft(Arrays arrays) : arrays_{std::move(arrays)}, stream_{arrays_.bench->stream()} {
    check(cuCtxGetDevice(&device_), "find its device");
    VkFFTConfiguration configuration{};
    configuration.device = &device_;
    configuration.stream = &stream_;
    configuration.num_streams = 1;
    plan_ = std::make_unique<StockVkfft<void*>>(configuration, arrays_.shape,
                                                as<void>(arrays_.real), as<void>(arrays_.spectrum));
  }
  Vkfft(const Vkfft&) = delete;
  Vkfft& operator=(const Vkfft&) = delete;
  ~Vkfft() {
    const auto current = arrays_.bench->enter();
    plan_.reset();
  }

  void run() const {
    const auto current = arrays_.bench->enter();
    plan_->run(-1, {});
    arrays_.pass();
    plan_->run(1, {});
    arrays_.bench->finish();
  }

 private:
  Arrays arrays_;
  CUstream stream_;
  CUdevice device_ = 0;
  std::unique_ptr<StockVkfft<void*>> plan_;
};

class CudaFft final : public FftBaselines {
 public:
  Run transforms(void* queue, const std::string& library, const seam::FftShape& shape) override {
    const auto bench = std::make_shared<CudaBench>(queue);
    const auto current = bench->enter();
    const Arrays arrays{bench, shape};
    if (library == "cufft") return [plan = std::make_shared<Cufft>(arrays)] { plan->run(); };
    return [plan = std::make_shared<Vkfft>(arrays)] { plan->run(); };
  }
};

}  // namespace
}  // namespace crosskern::native

CROSSKERN_MODULE(crosskern::native::CudaFft)
