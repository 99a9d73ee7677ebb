#include "workloads/cache_sweep.hpp"

#include "cpu_kernels/sweep.hpp"
#include "workloads/kernels.hpp"

namespace crosskern {

CacheSweep::CacheSweep(Context& context)
    : context_{context},
      kernel_{kernels::load(context, "sweep", "PLAIN", {{"sweep", cpu_kernels::sweep}})
                  .kernel("sweep")},
      words_{context, std::size_t{32} << 20U} {}

void CacheSweep::run() {
  const auto shape = LaunchShape::cover(words_.size() / 4, kernels::group_size(context_.device()));
  context_.queue().launch(kernel_, shape, words_);
  context_.queue().finish();
}

}  // namespace crosskern
