#include "backends/seam/module.hpp"

#include "backends/cpu/device.hpp"

namespace crosskern::cpu {
namespace {

class Backend final : public seam::Backend {
 public:
  std::vector<DeviceInfo> devices() override { return {describe_device(0)}; }

  std::unique_ptr<seam::Device> open(std::size_t /*index*/,
                                     const ContextOptions& options) override {
    return open_device(options.cpu_threads);
  }

  std::unique_ptr<seam::Device> adopt(void* /*native_queue*/) override { return open_device(0); }
};

}  // namespace
}  // namespace crosskern::cpu

CROSSKERN_MODULE(crosskern::cpu::Backend)
