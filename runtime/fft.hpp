#pragma once
// A real 3-D transform pair on a context's queue, by whichever library can do it.

#include <memory>
#include <optional>
#include <string>

#include "backends/seam/fft.hpp"
#include "crosskern/context.hpp"

namespace crosskern::detail {

class Fft {
 public:
  /// `library` may be "auto". A plan that is new to this device must give a known answer, since
  /// drivers miscompile libraries. Throws InputError for an unknown name, and Unsupported with each
  /// library's reason.
  Fft(Context& context, const seam::FftShape& shape, const std::string& library);
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;
  ~Fft();

  void forward(const RawView& real, const RawView& spectrum);
  void inverse(const RawView& spectrum, const RawView& real);

  /// That of KnownTransform::error_of, on these arrays.
  double error(const RawView& real, const RawView& spectrum);

  [[nodiscard]] const std::string& library() const { return library_; }

 private:
  void choose(const std::string& library);
  void plan(const std::string& name, seam::FftLibrary& library);
  std::string find_fault();
  void prime();

  Context context_;
  seam::FftShape shape_;
  std::unique_ptr<seam::FftServices> services_;
  std::unique_ptr<seam::FftPlan> plan_;
  std::string library_;
};

struct NamedRowFft {
  std::string library;
  std::shared_ptr<const seam::RowFft> plan;
};

/// The row transform of `library`, or under "auto" of the first library that has one. Empty if
/// there is none; an Fft then gives the reason.
std::optional<NamedRowFft> plan_row_fft(Context& context, const seam::FftShape& shape,
                                        const std::string& library);

/// While one lives, this thread's new plans are not checked. It is for timing a first call whose
/// result is checked afterwards.
class UncheckedPlans {
 public:
  UncheckedPlans();
  UncheckedPlans(const UncheckedPlans&) = delete;
  UncheckedPlans& operator=(const UncheckedPlans&) = delete;
  ~UncheckedPlans();
};

}  // namespace crosskern::detail
