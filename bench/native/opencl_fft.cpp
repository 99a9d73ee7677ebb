#include <clFFT.h>

#include <array>

#include "backends/seam/module.hpp"
#include "bench/native/opencl.hpp"

#define VKFFT_BACKEND 3
#include "bench/native/pipeline.hpp"

namespace crosskern::native {
namespace {

using Arrays = Pipeline<OpenclBench, cl_mem>;

/// The adapter's plan, which must outlive this, has set clFFT up and will tear it down.
class Clfft {
 public:
  explicit Clfft(Arrays arrays)
      : arrays_{std::move(arrays)}, forward_{bake(CLFFT_FORWARD)}, inverse_{bake(CLFFT_BACKWARD)} {}
  Clfft(const Clfft&) = delete;
  Clfft& operator=(const Clfft&) = delete;
  ~Clfft() {
    clfftDestroyPlan(&forward_);
    clfftDestroyPlan(&inverse_);
  }

  void run() {
    transform(forward_, CLFFT_FORWARD, arrays_.real, arrays_.spectrum);
    arrays_.pass();
    transform(inverse_, CLFFT_BACKWARD, arrays_.spectrum, arrays_.real);
    arrays_.bench->finish();
  }

 private:
  [[nodiscard]] clfftPlanHandle bake(clfftDirection direction) const {
    const auto& shape = arrays_.shape;
    const auto ok = [](clfftStatus status) { require(status, "clFFT"); };
    std::array layouts{CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED};
    std::array rows{shape.real_row(), shape.spectrum_row()};
    if (direction == CLFFT_BACKWARD) {
      std::swap(layouts[0], layouts[1]);
      std::swap(rows[0], rows[1]);
    }
    const auto strides = [&](std::size_t row) { return Mesh{1, row, row * shape.mesh[1]}; };
    clfftPlanHandle plan = 0;
    ok(clfftCreateDefaultPlan(&plan, arrays_.bench->context(), CLFFT_3D, shape.mesh.data()));
    ok(clfftSetPlanPrecision(plan, shape.is_double ? CLFFT_DOUBLE : CLFFT_SINGLE));
    ok(clfftSetLayout(plan, layouts[0], layouts[1]));
    ok(clfftSetResultLocation(plan, shape.in_place() ? CLFFT_INPLACE : CLFFT_OUTOFPLACE));
    ok(clfftSetPlanInStride(plan, CLFFT_3D, strides(rows[0]).data()));
    ok(clfftSetPlanOutStride(plan, CLFFT_3D, strides(rows[1]).data()));
    ok(clfftSetPlanDistance(plan, rows[0] * shape.rows(), rows[1] * shape.rows()));
    ok(clfftSetPlanScale(plan, direction, 1));
    ok(clfftBakePlan(plan, 1, &arrays_.bench->queue(), nullptr, nullptr));
    return plan;
  }

  void transform(clfftPlanHandle plan, clfftDirection direction, cl_mem from, cl_mem to) const {
    require(clfftEnqueueTransform(plan, direction, 1, &arrays_.bench->queue(), 0, nullptr, nullptr,
                                  &from, from == to ? nullptr : &to, nullptr),
            "clFFT");
  }

  Arrays arrays_;
  clfftPlanHandle forward_;
  clfftPlanHandle inverse_;
};

class Vkfft {
 public:
  explicit Vkfft(Arrays arrays)
      : arrays_{std::move(arrays)},
        plan_{naming(*arrays_.bench), arrays_.shape, arrays_.real, arrays_.spectrum} {}

  void run() {
    VkFFTLaunchParams parameters{};
    parameters.commandQueue = &arrays_.bench->queue();
    plan_.run(-1, parameters);
    arrays_.pass();
    plan_.run(1, parameters);
    arrays_.bench->finish();
  }

 private:
  static VkFFTConfiguration naming(OpenclBench& bench) {
    VkFFTConfiguration configuration{};
    configuration.context = &bench.context();
    configuration.device = &bench.device();
    return configuration;
  }

  Arrays arrays_;
  StockVkfft<cl_mem> plan_;
};

class OpenclFft final : public FftBaselines {
 public:
  Run transforms(void* queue, const std::string& library, const seam::FftShape& shape) override {
    const Arrays arrays{std::make_shared<OpenclBench>(queue), shape};
    if (library == "clfft") return [plan = std::make_shared<Clfft>(arrays)] { plan->run(); };
    return [plan = std::make_shared<Vkfft>(arrays)] { plan->run(); };
  }
};

}  // namespace
}  // namespace crosskern::native

CROSSKERN_MODULE(crosskern::native::OpenclFft)
