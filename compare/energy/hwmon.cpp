#include <fmt/format.h>

#include "compare/energy/sysfs.hpp"
#include "crosskern/error.hpp"

namespace crosskern::energy {
namespace {

namespace fs = std::filesystem;

class HwmonMeter final : public seam::Meter {
 public:
  explicit HwmonMeter(const fs::path& hwmon) {
    for (const auto& chip : entries(hwmon)) {
      driver_ = first_line(chip / "name");
      // i915 lists each tile beside the whole card.
      if (driver_.starts_with("i915_gt")) continue;
      // Channel 1 is the card. Where xe has none, channel 2 is the card's package.
      counter_ = first_readable(chip, {"energy1_input", "energy2_input"});
      power_ = first_readable(chip, {"power1_input", "power1_average"});
      if (!counter_.empty() || !power_.empty()) return;
    }
    throw Unsupported{refusal_.empty() ? fmt::format("{} has no energy or power", hwmon.string())
                                       : refusal_};
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("hwmon, {} of {}",
                       (counter_.empty() ? power_ : counter_).filename().string(), driver_);
  }

  /// Drivers seldom say over what span they average, so this allows a second.
  [[nodiscard]] Milliseconds lag() const override {
    return Milliseconds{power_.filename() == "power1_average" ? 1000 : 0};
  }

  seam::Reading read() override {
    seam::Reading reading;
    if (!counter_.empty()) reading.joules = static_cast<double>(number_in(counter_)) * micro;
    if (!power_.empty()) reading.watts = static_cast<double>(number_in(power_)) * micro;
    return reading;
  }

 private:
  /// A driver may list a file that its hardware cannot fill.
  fs::path first_readable(const fs::path& chip, std::initializer_list<const char*> names) {
    for (const auto* file : names) {
      if (std::error_code ignored; !fs::exists(chip / file, ignored)) continue;
      try {
        number_in(chip / file);
        return chip / file;
      } catch (const Unsupported& error) {
        refusal_ = error.what();
      }
    }
    return {};
  }

  std::string driver_;
  fs::path counter_;
  fs::path power_;
  std::string refusal_;
};

}  // namespace

std::unique_ptr<seam::Meter> open_hwmon(const fs::path& hwmon) {
  return std::make_unique<HwmonMeter>(hwmon);
}

}  // namespace crosskern::energy
