// The FFT libraries on a real cube, forward and back.
#include "runtime/fft.hpp"

#include "backends/seam/catalog.hpp"
#include "compare/engine/trial.hpp"
#include "bench/micro/experiments.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"
#include "crosskern/error.hpp"
#include "runtime/modules.hpp"

namespace crosskern::micro {
namespace {

/// Out of place, so that the input stays as it is from one call to the next.
template <class T>
class Transforms {
 public:
  Transforms(Station& station, const seam::FftShape& shape, const std::string& library)
      : station_{station},
        fft_{station.context(), shape, library},
        input_{station.context(), shape.real_bytes() / sizeof(T)},
        spectrum_{station.context(), shape.spectrum_bytes() / sizeof(T)},
        output_{station.context(), input_.size()} {
    std::vector<T> host(input_.size());
    for (std::size_t at = 0; at < host.size(); ++at) host[at] = bench::noise(at);
    station.queue().upload(host, input_);
  }

  void run() {
    fft_.forward(input_.raw(), spectrum_.raw());
    fft_.inverse(spectrum_.raw(), output_.raw());
    station_.queue().finish();
  }

  double check() {
    const double error = fft_.error(output_.raw(), spectrum_.raw());
    if (error > (std::is_same_v<T, float> ? 2e-5 : 1e-12)) throw bench::WrongResult{error};
    return error;
  }

 private:
  Station& station_;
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
