#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <vector>

#include "backends/seam/module.hpp"
#include "bench/native/cufftdx.hpp"
#include "bench/native/cufftdx_kernels.cuh"

namespace crosskern::native::dx {
namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess)
    throw DeviceError{std::string{"cuFFTDx's baseline: "} + cudaGetErrorString(status)};
}

template <class Value>
std::shared_ptr<Value> allocate(std::size_t count) {
  Value* address = nullptr;
  require(cudaMalloc(&address, count * sizeof(Value)));
  return {address, cudaFree};
}

template <class Real>
struct Launch {
  void (*kernel)(Arrays<Real>);
  dim3 groups, threads;
  std::size_t shared_bytes;
  bool starts_early;
};

/// The candidates for each of the five passes.
template <class Real>
using Menu = std::array<std::vector<Launch<Real>>, 5>;

template <class Real, bool IsIsolated, int Length>
struct MenuFor {
  Menu<Real> menu;

  template <int Points, int Lines>
  MenuFor& with_rows() {
    using S = Shape<Real, IsIsolated, Length, Points, Lines>;
    add<S>(0, rows_forward<S>, {S::box / 2 / Lines, S::box}, Length / 2);
    add<S>(4, rows_inverse<S>, {S::box / 2 / Lines, S::box}, Length / 2);
    return *this;
  }

  template <int Points, int Lines>
  MenuFor& with_strided() {
    using S = Shape<Real, IsIsolated, Length, Points, Lines>;
    constexpr int tiles = (S::columns + Lines - 1) / Lines;
    add<S>(1, columns<S, false>, {tiles, S::box}, S::tile_line);
    add<S>(2, lines<S>, {tiles, Length}, S::tile_line);
    add<S>(3, columns<S, true>, {tiles, S::box}, S::tile_line);
    return *this;
  }

  template <class S>
  void add(int pass, void (*kernel)(Arrays<Real>), dim3 groups, std::size_t tile_line) {
    const auto bytes =
        std::max<std::size_t>(2 * sizeof(Real) * S::lines * tile_line, S::Fft::shared_memory_size);
    require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    menu[pass].push_back({kernel, groups, {S::threads, S::lines}, bytes, false});
    if (pass > 0) menu[pass].push_back({kernel, groups, {S::threads, S::lines}, bytes, true});
  }
};

#define ROWS template with_rows
#define STRIDED template with_strided

/// A strided tile is 64 or 128 bytes wide.
template <class Real, bool IsIsolated>
Menu<Real> menu_for(std::size_t length) {
  constexpr int wide = 64 / sizeof(Real);
  constexpr int most = 128 / sizeof(Real);  // Points that cuFFTDx gives a thread at a length of 512
  if constexpr (!IsIsolated) {
    if (length == 128) {
      return MenuFor<Real, false, 128>{}
          .ROWS<8, 8>()
          .ROWS<16, 16>()
          .STRIDED<16, wide>()
          .STRIDED<8, wide>()
          .menu;
    }
    if (length == 480) {
      return MenuFor<Real, false, 480>{}
          .ROWS<30, 4>()
          .ROWS<30, 8>()
          .STRIDED<30, wide>()
          .STRIDED<30, wide / 2>()
          .menu;
    }
  }
  if (length == 256) {
    return MenuFor<Real, IsIsolated, 256>{}
        .ROWS<16, 8>()
        .ROWS<8, 4>()
        .STRIDED<16, wide>()
        .STRIDED<16, wide / 2>()
        .STRIDED<8, 8>()
        .menu;
  }
  if (length == 512) {
    return MenuFor<Real, IsIsolated, 512>{}
        .ROWS<8, 2>()
        .ROWS<most, 4>()
        .STRIDED<most, wide / 2>()
        .STRIDED<16, wide>()
        .STRIDED<8, 8>()
        .STRIDED<8, wide / 2>()
        .menu;
  }
  throw Unsupported{"the cuFFTDx baseline is not built for a length of " + std::to_string(length)};
}

template <class Real>
class Solver {
 public:
  Solver(cudaStream_t stream, const DxProblem& problem) : stream_{stream} {
    const bool is_isolated = !problem.factors.empty();
    const std::size_t length = problem.length * (is_isolated ? 2 : 1);
    const std::size_t slots =
        (length / 2 + (is_isolated ? 64 / sizeof(Real) : 0)) * length * problem.length;
    std::vector<Real> factors;
    for (const double factor : problem.factors)
      factors.push_back(factor / (2.0 * length * length * length));
    spectrum_ = allocate<Complex<Real>>(slots);
    factors_ = allocate<Real>(factors.size());
    require(cudaMemcpy(factors_.get(), factors.data(), factors.size() * sizeof(Real),
                       cudaMemcpyHostToDevice));
    arrays_ = {static_cast<Real*>(problem.array), spectrum_.get(), factors_.get()};
    bytes_ = (2 * slots + factors.size()) * sizeof(Real);
    tune(is_isolated ? menu_for<Real, true>(length) : menu_for<Real, false>(length));
  }

  void run() const {
    for (const auto& pass : passes_) {
      cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
      early.val.programmaticStreamSerializationAllowed = 1;
      const cudaLaunchConfig_t config{pass.groups, pass.threads, pass.shared_bytes,
                                      stream_,     &early,       pass.starts_early};
      require(cudaLaunchKernelEx(&config, pass.kernel, arrays_));
    }
    require(cudaStreamSynchronize(stream_));
  }

  static DxSolve make(cudaStream_t stream, const DxProblem& problem) {
    const auto solver = std::make_shared<Solver>(stream, problem);
    std::string shapes;
    for (const auto& pass : solver->passes_) {
      shapes += std::to_string(pass.threads.x) + 'x' + std::to_string(pass.threads.y) +
                (pass.starts_early ? " early; " : "; ");
    }
    return {[solver] { solver->run(); }, solver->bytes_, shapes};
  }

 private:
  /// Whole solves are timed, since each pass inherits the cache from the one before.
  void tune(const Menu<Real>& menu) {
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) passes_[pass] = menu[pass].front();
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      auto least = std::chrono::steady_clock::duration::max();
      auto best = passes_[pass];
      for (int round = 0; round < 7; ++round) {
        for (const auto& candidate : menu[pass]) {
          passes_[pass] = candidate;
          const auto began = std::chrono::steady_clock::now();
          run();
          const auto time = std::chrono::steady_clock::now() - began;
          if (time < least) best = candidate;
          least = std::min(least, time);
        }
      }
      passes_[pass] = best;
    }
  }

  cudaStream_t stream_;
  std::shared_ptr<Complex<Real>> spectrum_;
  std::shared_ptr<Real> factors_;
  Arrays<Real> arrays_;
  std::size_t bytes_;
  std::array<Launch<Real>, 5> passes_;
};

class Baselines final : public DxBaselines {
 public:
  DxSolve solve(void* queue, const DxProblem& problem) override {
    const auto stream = static_cast<cudaStream_t>(queue);
    return problem.is_double ? Solver<double>::make(stream, problem)
                             : Solver<float>::make(stream, problem);
  }
};

}  // namespace
}  // namespace crosskern::native::dx

CROSSKERN_MODULE(crosskern::native::dx::Baselines)
