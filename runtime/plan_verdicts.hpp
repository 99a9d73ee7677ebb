#pragma once
// Which FFT plans have been checked, and with what outcome. Any thread may call these.

#include <optional>
#include <string>

#include "backends/seam/fft.hpp"
#include "crosskern/context.hpp"

namespace crosskern::detail {

/// The outcome for one plan. It is kept for the life of the process, and under Caching::disk beside
/// the cached binaries.
class PlanVerdict {
 public:
  /// `library` holds a name and a version.
  PlanVerdict(const Context& context, const std::string& library, const seam::FftShape& shape);

  /// Why the plan is refused, or an empty text if it is right. Nothing until it has been checked.
  [[nodiscard]] std::optional<std::string> recall() const;
  void remember(const std::string& fault) const;

 private:
  std::string backend_;
  std::string key_;
  bool uses_disk_;
};

}  // namespace crosskern::detail
