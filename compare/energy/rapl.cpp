#include <fmt/format.h>

#include "compare/energy/sysfs.hpp"
#include "crosskern/error.hpp"

namespace crosskern::energy {
namespace {

namespace fs = std::filesystem;

class RaplMeter final : public seam::Meter {
 public:
  explicit RaplMeter(const fs::path& powercap) {
    // The second control type shows the same packages again, through other registers.
    for (const char* type : {"intel-rapl:", "intel-rapl-mmio:"}) {
      if (packages_ == 0) add_zones(powercap, type);
    }
    if (packages_ == 0) {
      throw Unsupported{fmt::format("{} shows no RAPL package", powercap.string())};
    }
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("RAPL, {} package{}{}", packages_, packages_ == 1 ? "" : "s",
                       zones_.size() > packages_ ? " and memory" : "");
  }

  /// A counter takes minutes to wrap, so it does at most once between the readings of a loop.
  seam::Reading read() override {
    for (auto& zone : zones_) {
      const auto count = number_in(zone.counter);
      if (count < zone.last && zone.last > zone.range) {
        throw Unsupported{
            fmt::format("the energy counter {} went backwards from a value above its stated range",
                        zone.counter.string())};
      }
      microjoules_ += count - zone.last + (count < zone.last ? zone.range : 0);
      zone.last = count;
    }
    return {.joules = static_cast<double>(microjoules_) * micro};
  }

 private:
  struct Zone {
    fs::path counter;
    std::uint64_t range;
    std::uint64_t last;
  };

  /// `core` and `uncore` are parts of a package, and `psys` holds it. `dram` lies outside.
  void add_zones(const fs::path& powercap, const char* type) {
    zones_.clear();
    for (const auto& zone : entries(powercap)) {
      if (!zone.filename().string().starts_with(type)) continue;
      const auto domain = first_line(zone / "name");
      const bool package = domain.starts_with("package");
      if (!package && domain != "dram") continue;
      const auto counter = zone / "energy_uj";
      zones_.push_back({counter, number_in(zone / "max_energy_range_uj"), number_in(counter)});
      if (package) ++packages_;
    }
  }

  std::vector<Zone> zones_;
  std::size_t packages_ = 0;
  std::uint64_t microjoules_ = 0;
};

}  // namespace

std::unique_ptr<seam::Meter> open_rapl(const fs::path& powercap) {
  return std::make_unique<RaplMeter>(powercap);
}

}  // namespace crosskern::energy
