// The FFT libraries on a real cube, forward and back.
#include "runtime/fft.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <numbers>

#include "backends/seam/catalog.hpp"
#include "bench/compare/trial.hpp"
#include "bench/micro/experiments.hpp"
#include "bench/synthetic.hpp"
#include "crosskern/error.hpp"
#include "runtime/modules.hpp"

namespace crosskern::micro {
namespace {

using Complex = std::complex<double>;

/// A sum of two products of noise along each axis. It is rough and has no symmetry, and yet its
/// whole spectrum follows from six direct transforms of one line each.
class Signal {
 public:
  explicit Signal(std::size_t edge) : edge_{edge} {
    for (std::size_t line = 0; line < 6; ++line) {
      auto& values = lines_.at(line);
      for (std::size_t at = 0; at < edge; ++at) values.push_back(bench::noise(line * edge + at));
      for (std::size_t wave = 0; wave < edge; ++wave) {
        Complex sum;
        for (std::size_t at = 0; at < edge; ++at) {
          const double turns = static_cast<double>(wave * at % edge) / static_cast<double>(edge);
          sum += values[at] * std::polar(1.0, -2 * std::numbers::pi * turns);
        }
        spectra_.at(line).push_back(sum);
      }
    }
  }

  /// Both call `visit(index, value)` in memory order.
  template <class Visit>
  void values(Visit visit) const {
    expand(lines_, edge_, visit);
  }
  template <class Visit>
  void spectrum(Visit visit) const {
    expand(spectra_, edge_ / 2 + 1, visit);
  }

 private:
  template <class Lines, class Visit>
  void expand(const Lines& lines, std::size_t row_length, Visit visit) const {
    for (std::size_t row = 0; row < edge_ * edge_; ++row) {
      const auto first = lines[1][row % edge_] * lines[2][row / edge_];
      const auto second = lines[4][row % edge_] * lines[5][row / edge_];
      for (std::size_t at = 0; at < row_length; ++at) {
        visit(row * row_length + at, lines[0][at] * first + lines[3][at] * second);
      }
    }
  }

  std::size_t edge_;
  std::array<std::vector<double>, 6> lines_;
  std::array<std::vector<Complex>, 6> spectra_;
};

/// The largest difference, over the largest true value.
class Discrepancy {
 public:
  void add(Complex found, Complex truth) {
    const double difference = std::norm(found - truth);
    difference_ = std::isnan(difference) ? HUGE_VAL : std::max(difference_, difference);
    largest_ = std::max(largest_, std::norm(truth));
  }
  [[nodiscard]] double value() const { return std::sqrt(difference_ / largest_); }

 private:
  double difference_ = 0;
  double largest_ = 0;
};

/// Out of place, so that the input stays as it is from one call to the next.
template <class T>
class Transforms {
 public:
  Transforms(Station& station, const seam::FftShape& shape, const std::string& library)
      : station_{station},
        signal_{shape.mesh[0]},
        fft_{station.context(), shape, library},
        input_{station.context(), shape.real_bytes() / sizeof(T)},
        spectrum_{station.context(), shape.spectrum_bytes() / sizeof(T)},
        output_{station.context(), input_.size()} {
    std::vector<T> host(input_.size());
    signal_.values([&](std::size_t at, double value) { host[at] = static_cast<T>(value); });
    station.queue().upload(host, input_);
  }

  void run() {
    fft_.forward(input_.raw(), spectrum_.raw());
    fft_.inverse(spectrum_.raw(), output_.raw());
    station_.queue().finish();
  }

  /// Each direction is held against the truth, since a round trip misses errors that cancel.
  double check() {
    auto& queue = station_.queue();
    std::vector<T> host(spectrum_.size(), std::numeric_limits<T>::quiet_NaN());
    const auto real = std::span{host}.first(output_.size());
    queue.upload(host, spectrum_);
    queue.upload(real, output_);

    Discrepancy forward;
    fft_.forward(input_.raw(), spectrum_.raw());
    queue.download(spectrum_, host);
    signal_.spectrum([&](std::size_t at, Complex truth) {
      forward.add({host[2 * at], host[2 * at + 1]}, truth);
    });

    Discrepancy inverse;
    fft_.inverse(spectrum_.raw(), output_.raw());
    queue.download(output_, real);
    const auto points = static_cast<double>(real.size());
    signal_.values([&](std::size_t at, double truth) { inverse.add(real[at], truth * points); });

    const double error = std::max(forward.value(), inverse.value());
    if (error > (std::is_same_v<T, float> ? 2e-5 : 1e-12)) throw bench::WrongResult{error};
    return error;
  }

 private:
  Station& station_;
  Signal signal_;
  detail::Fft fft_;
  Buffer<T> input_;
  Buffer<T> spectrum_;
  Buffer<T> output_;
};

template <class T>
Probe open(Station& station, std::size_t edge, const std::string& library) {
  const seam::FftShape shape{.mesh = {edge, edge, edge}, .is_double = std::is_same_v<T, double>};
  const auto& device = station.context().device();
  if (shape.is_double && !device.has_double) throw Unsupported{"it has no double precision"};
  require_host_room(shape.spectrum_bytes() * (device.type == DeviceType::cpu ? 4 : 1));
  station.require_room(shape.spectrum_bytes());
  const auto transforms = std::make_shared<Transforms<T>>(station, shape, library);
  return {[&station, transforms] {
            station.sweep();
            return Times{timed([&] { transforms->run(); })};
          },
          [transforms] { return transforms->check(); },
          {{"cache", "swept"}}};
}

template <class T>
Round plan_round(Lab& lab, const char* precision, std::size_t edge) {
  const auto& settings = lab.settings();
  auto devices = settings.devices;
  if (settings.host) devices.push_back(*settings.host);
  Round round{"fft", {precision}, edge};
  for (const auto& device : devices) {
    for (const auto& entry : detail::find_backend(device.backend)->ffts) {
      // One clFFT plan takes 8 to 19 s to compile on PoCL.
      if (entry.name == "clfft" && device.type == DeviceType::cpu && !settings.thorough) continue;
      round.entries.push_back({device, entry.name,
                               [&lab, device, edge, library = entry.name] {
                                 return open<T>(lab.station(device), edge, library);
                               },
                               "vkfft"});
    }
  }
  return round;
}

std::vector<Round> plan_transforms(Lab& lab) {
  std::vector<Round> rounds;
  for (const auto edge : lab.has_gpu() ? lab.sizes({256}, {64, 96, 128, 256, 300, 512})
                                       : lab.sizes({64}, {32, 60, 128})) {
    rounds.push_back(plan_round<float>(lab, "single", edge));
    rounds.push_back(plan_round<double>(lab, "double", edge));
  }
  return rounds;
}

}  // namespace

Experiment fft_experiment() {
  return {"fft",
          "a real 3-D transform and its inverse, on resident data",
          {"single", "double"},
          {"vkfft", "cufft", "clfft", "fftw"},
          Sizes::edges,
          plan_transforms};
}

}  // namespace crosskern::micro
