// NVML comes with the driver, and its header with the toolkit. Declaring the few calls here lets a
// build with OpenCL alone meter NVIDIA boards too.
#include "backends/nvml/meter.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdint>

#include "crosskern/error.hpp"

namespace crosskern::nvml {
namespace {

using Status = int;
using Board = struct OpaqueBoard*;
constexpr Status success = 0;

/// nvmlFieldValue_t, asking for NVML_FI_DEV_POWER_INSTANT.
struct InstantPower {
  unsigned field = 186;
  unsigned scope = 0;  ///< The GPU, without the CPU that a module may also hold
  std::int64_t timestamp = 0;
  std::int64_t latency = 0;
  int type = 0;
  Status status = success;
  unsigned milliwatts = 0;  ///< The start of a union of eight bytes
  unsigned rest = 0;
};
static_assert(sizeof(InstantPower) == 40);
constexpr int unsigned_type = 1;

constexpr std::uint64_t power_cap = 0x4;
constexpr std::uint64_t hardware_slowdown = 0x8 | 0x80;
constexpr std::uint64_t temperature = 0x20 | 0x40;

/// One count on NVML's initialisation. The library itself is never unloaded.
class Session {
 public:
  explicit Session(const std::string& library)
      : library_{dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)} {
    if (library_ == nullptr) throw Unsupported{fmt::format("NVML is absent ({})", dlerror())};
    check(call("nvmlInit_v2"), "start");
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { call("nvmlShutdown"); }

  /// The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  Status call(const char* function, Arguments... arguments) const {
    constexpr Status function_not_found = 13;
    const auto entry = reinterpret_cast<Status (*)(Arguments...)>(dlsym(library_, function));
    return entry == nullptr ? function_not_found : entry(arguments...);
  }

  void check(Status status, const std::string& action) const {
    if (status == success) return;
    const auto words =
        reinterpret_cast<const char* (*)(Status)>(dlsym(library_, "nvmlErrorString"));
    throw DeviceError{fmt::format("NVML cannot {}: {} (error {})", action,
                                  words == nullptr ? "no reason given" : words(status), status)};
  }

 private:
  void* library_;
};

Board find_board(const Session& session, const DeviceInfo& device) {
  Board board = nullptr;
  if (const auto& digits = device.uuid; digits.size() == 32) {
    const auto uuid = fmt::format("GPU-{}-{}-{}-{}-{}", digits.substr(0, 8), digits.substr(8, 4),
                                  digits.substr(12, 4), digits.substr(16, 4), digits.substr(20));
    if (session.call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &board) == success) return board;
  }
  // A partition of a board has a UUID of its own, and no meter of its own.
  session.check(
      session.call("nvmlDeviceGetHandleByPciBusId_v2", device.pci_address.c_str(), &board),
      "find a board with the device's UUID or PCI address");
  return board;
}

class BoardMeter final : public seam::Meter {
 public:
  BoardMeter(const DeviceInfo& device, const std::string& library)
      : session_{library}, board_{find_board(session_, device)} {
    double unused = 0;
    has_counter_ = counter(unused) == success;
    has_instant_ = instant_power(unused) == success;
    const auto status = has_instant_ ? success : usual_power(unused);
    has_power_ = status == success;
    if (!has_counter_) session_.check(status, "read this board's energy or power");
  }

  [[nodiscard]] std::string name() const override { return "NVML, the whole board"; }

  /// nvmlDeviceGetPowerUsage averages over a second on most boards from Ampere on.
  [[nodiscard]] Milliseconds lag() const override {
    return Milliseconds{has_power_ && !has_instant_ ? 1000 : 0};
  }

  seam::Reading read() override {
    seam::Reading reading;
    if (has_counter_) session_.check(counter(reading.joules.emplace()), "read the energy counter");
    if (has_power_) {
      auto& watts = reading.watts.emplace();
      session_.check(has_instant_ ? instant_power(watts) : usual_power(watts), "read the power");
    }
    unsigned long long reasons = 0;
    if (session_.call("nvmlDeviceGetCurrentClocksEventReasons", board_, &reasons) == success ||
        session_.call("nvmlDeviceGetCurrentClocksThrottleReasons", board_, &reasons) == success) {
      if (reasons & power_cap) reading.throttling.insert("power cap");
      if (reasons & temperature) reading.throttling.insert("temperature");
      if (reasons & hardware_slowdown) reading.throttling.insert("hardware slowdown");
    }
    return reading;
  }

 private:
  Status counter(double& joules) const {
    unsigned long long millijoules = 0;
    const auto status = session_.call("nvmlDeviceGetTotalEnergyConsumption", board_, &millijoules);
    joules = static_cast<double>(millijoules) / 1000;
    return status;
  }

  Status instant_power(double& watts) const {
    constexpr Status not_supported = 3;
    InstantPower value;
    const auto status = session_.call("nvmlDeviceGetFieldValues", board_, 1, &value);
    if (status != success) return status;
    if (value.status != success) return value.status;
    watts = value.milliwatts / 1000.0;
    return value.type == unsigned_type ? success : not_supported;
  }

  Status usual_power(double& watts) const {
    unsigned milliwatts = 0;
    const auto status = session_.call("nvmlDeviceGetPowerUsage", board_, &milliwatts);
    watts = milliwatts / 1000.0;
    return status;
  }

  Session session_;
  Board board_;
  bool has_counter_ = false;
  bool has_instant_ = false;
  bool has_power_ = false;
};

}  // namespace

std::unique_ptr<seam::Meter> open_meter(const DeviceInfo& device, const std::string& library) {
  return std::make_unique<BoardMeter>(device, library);
}

}  // namespace crosskern::nvml
