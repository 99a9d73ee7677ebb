#pragma once
// A real 3-D transform pair on a context's queue, by whichever library can do it.

#include <memory>
#include <string>

#include "backends/seam/fft.hpp"
#include "crosskern/context.hpp"

namespace crosskern::detail {

class Fft {
 public:
  /// `library` may be "auto". Throws InputError for an unknown name, and Unsupported with each
  /// library's reason.
  Fft(Context& context, const seam::FftShape& shape, const std::string& library);
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;
  ~Fft();

  void forward(const RawView& real, const RawView& spectrum);
  void inverse(const RawView& spectrum, const RawView& real);

  [[nodiscard]] const std::string& library() const { return library_; }

 private:
  void plan(const seam::FftShape& shape, const std::string& library);
  void prime(const seam::FftShape& shape);

  Context context_;
  std::unique_ptr<seam::FftServices> services_;
  std::unique_ptr<seam::FftPlan> plan_;
  std::string library_;
};

}  // namespace crosskern::detail
