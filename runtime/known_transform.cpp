#include "runtime/known_transform.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>

#include "crosskern/error.hpp"

namespace crosskern::detail {
namespace {

using Complex = std::complex<double>;
using FillRow = std::function<void(std::size_t row, double* values)>;

/// exp(i pi steps / length), with no loss for a large count of steps.
Complex turned(std::int64_t steps, std::int64_t length) {
  return std::polar(1.0, std::numbers::pi * static_cast<double>(steps % (2 * length)) /
                             static_cast<double>(length));
}

double real_product(Complex a, Complex b) { return a.real() * b.real() - a.imag() * b.imag(); }
double imaginary_product(Complex a, Complex b) { return a.real() * b.imag() + a.imag() * b.real(); }

/// A device that fails here too touches no more memory, and the first failure is the one to report.
void wait_after_failure(seam::Queue& queue) try { queue.finish(); } catch (const DeviceError&) {
  return;
}

/// An array on the device, as rows of which the first `used` values count.
struct DeviceRows {
  seam::Queue& queue;
  seam::Handle handle;
  const seam::FftShape& shape;
  std::size_t pitch;
  std::size_t used;

  /// Calls `work(first row, row count, host values)` for each batch of about 4 MiB.
  template <class Work>
  void in_batches(Work work) const {
    const auto run = [&]<class Real>(Real nan) {
      const std::size_t batch =
          std::clamp<std::size_t>((4U << 20U) / sizeof(Real) / pitch, 1, shape.rows());
      std::vector<Real> host(batch * pitch, nan);
      try {
        for (std::size_t first = 0; first < shape.rows(); first += batch) {
          const std::size_t count = std::min(batch, shape.rows() - first);
          work(first, count, std::span{host}.first(count * pitch));
        }
      } catch (...) {
        wait_after_failure(queue);  // A copy may still be using `host`.
        throw;
      }
    };
    shape.is_double ? run(std::numeric_limits<double>::quiet_NaN())
                    : run(std::numeric_limits<float>::quiet_NaN());
  }

  /// The padding gets NaN, and so does every value if `fill` is empty.
  void upload(const FillRow& fill) const {
    std::vector<double> values(used);
    in_batches([&]<class Real>(std::size_t first, std::size_t count, std::span<Real> host) {
      for (std::size_t row = 0; fill && row < count; ++row) {
        fill(first + row, values.data());
        std::ranges::transform(values, &host[row * pitch],
                               [](double value) { return static_cast<Real>(value); });
      }
      queue.upload_and_wait(std::as_bytes(host), handle, first * pitch * sizeof(Real));
    });
  }

  [[nodiscard]] double largest_difference(const FillRow& fill) const {
    std::vector<double> truth(used);
    double largest = 0;
    in_batches([&]<class Real>(std::size_t first, std::size_t count, std::span<Real> host) {
      queue.download_and_wait(handle, first * pitch * sizeof(Real), std::as_writable_bytes(host));
      for (std::size_t row = 0; row < count; ++row) {
        fill(first + row, truth.data());
        for (std::size_t at = 0; at < used; ++at) {
          const double difference = std::abs(host[row * pitch + at] - truth[at]);
          if (difference <= largest) continue;
          largest = std::isnan(difference) ? HUGE_VAL : difference;
        }
      }
    });
    return largest;
  }
};

}  // namespace

// With p as even or odd as N, the chirp exp(i pi j (j + p) / N) has the period N. Completing the
// square gives its transform: its own sum, times exp(i pi k (p - k) / N).
KnownTransform::KnownTransform(const seam::FftShape& shape) : shape_{shape} {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<std::int64_t>(shape.mesh.at(axis));
    // Each axis has a p of its own, so that a mirrored or an exchanged axis shows.
    const auto p = length % 2 + 2 * static_cast<std::int64_t>(axis + 1);
    const Complex phase = std::polar(1.0, 0.3);
    auto& chirp = chirps_.at(axis);
    for (std::int64_t j = 0; j < length; ++j) chirp.push_back(phase * turned(j * (j + p), length));
    if (axis == 2 && shape.planes_only) continue;
    const Complex sum = std::accumulate(chirp.begin(), chirp.end(), Complex{});
    for (std::int64_t k = 0; k < length; ++k) {
      spectra_.at(axis).push_back(sum * turned(k * (p - k), length));
    }
    gain_ *= static_cast<double>(length);
  }
}

void KnownTransform::values_row(std::size_t row, double scale, double* values) const {
  const Complex across =
      scale * chirps_[1][row % shape_.mesh[1]] * chirps_[2][row / shape_.mesh[1]];
  for (const Complex along : chirps_[0]) *values++ = real_product(along, across);
}

// The real part of an array has the mean of its spectrum and of that at -k, conjugated.
void KnownTransform::spectrum_row(std::size_t row, double* values) const {
  const auto opposite = [&](std::size_t axis, std::size_t k) {
    return spectra_[axis][k == 0 ? 0 : shape_.mesh[axis] - k];
  };
  const std::size_t k2 = row % shape_.mesh[1];
  const std::size_t k3 = row / shape_.mesh[1];
  const bool planes = shape_.planes_only;
  const Complex across = 0.5 * spectra_[1][k2] * (planes ? chirps_[2][k3] : spectra_[2][k3]);
  const Complex mirrored = 0.5 * opposite(1, k2) * (planes ? chirps_[2][k3] : opposite(2, k3));
  for (std::size_t k1 = 0; k1 < shape_.spectrum_row(); ++k1) {
    const Complex along = spectra_[0][k1];
    *values++ = real_product(along, across) + real_product(opposite(0, k1), mirrored);
    *values++ = imaginary_product(along, across) - imaginary_product(opposite(0, k1), mirrored);
  }
}

double KnownTransform::error_of(seam::FftPlan& plan, seam::Queue& queue, seam::Handle real,
                                seam::Handle spectrum) const {
  const DeviceRows values{queue, real, shape_, shape_.real_row(), shape_.mesh[0]};
  const DeviceRows slots{queue, spectrum, shape_, 2 * shape_.spectrum_row(),
                         2 * shape_.spectrum_row()};
  // The memory may hold the right spectrum already, from another plan.
  if (!shape_.in_place()) slots.upload({});
  values.upload([&](std::size_t row, double* input) { values_row(row, 1, input); });

  plan.forward(real, spectrum);
  const double forward =
      slots.largest_difference([&](std::size_t row, double* truth) { spectrum_row(row, truth); });
  plan.inverse(spectrum, real);
  const double inverse = values.largest_difference(
      [&](std::size_t row, double* truth) { values_row(row, gain_, truth); });
  return std::max(forward / std::sqrt(gain_), inverse / gain_);
}

}  // namespace crosskern::detail
