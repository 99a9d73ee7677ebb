// The turbulence step and its routines on the operational grid: resident against a device copy of
// as many bytes, and from pinned arrays against moving those alone.
#include <algorithm>
#include <deque>

#include "bench/speed/contest.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::speed {
namespace {

const formats::TurbulenceCase& weather() {
  static const auto input = [] {
    auto result = bench::synthetic_step(45, 1360, 1480, Closure::mellor_yamada);
    result.w = bench::synthetic_step(45, 1360, 1480, Closure::isotropic).w;
    return result;
  }();
  return input;
}

MixingSettings settings_for(Closure closure, bool fills) {
  auto settings = weather().settings;
  settings.closure = closure;
  settings.fill = fills ? std::optional{0.0F} : std::nullopt;
  return settings;
}

/// Every field on the device, and the separate routines.
class Resident {
 public:
  Resident(Context& context, const MixingSettings& settings)
      : context_{context},
        has_tke_{settings.closure == Closure::mellor_yamada},
        strain_{context, weather().grid(), settings},
        bruvais_{context, weather().grid(), settings},
        mxdefm_{context, weather().grid(), settings},
        tkemy_{context, weather().grid(), settings},
        step_{context, weather().grid(), settings, {.density = density_}} {
    strain();
    bruvais();
  }

  void strain() { strain_.run({u_, v_, w_, dh_, dv_}); }
  void bruvais() {
    bruvais_.run({.potential_temperature = theta_, .vapour = vapour_, .buoyancy = n2_});
  }
  void tkemy() { tkemy_.run({tke_, dv_, n2_, density_, kmv_, khv_, fourth_, tendency_}); }

  void separately() {
    strain();
    bruvais();
    mxdefm_.run({dh_, density_, dv_, n2_, kmh_, kmv_, khv_, fourth_});
    if (has_tke_) tkemy();
  }

  void step() {
    StepFields fields{.u = u_,
                      .v = v_,
                      .w = w_,
                      .potential_temperature = theta_,
                      .vapour = vapour_,
                      .tke = tke_,
                      .horizontal_momentum = kmh_,
                      .vertical_momentum = kmv_,
                      .vertical_scalar = khv_};
    (has_tke_ ? fields.vertical_tke : fields.richardson) = fourth_;
    if (has_tke_) fields.tke_tendency = tendency_;
    step_.run(fields);
  }

 private:
  Buffer<float> field(const std::vector<float>& values = {}) {
    Buffer<float> buffer{context_, weather().cells()};
    context_.queue().upload(values, buffer);
    return buffer;
  }

  Context& context_;
  bool has_tke_;
  Buffer<float> u_ = field(weather().u), v_ = field(weather().v), w_ = field(weather().w);
  Buffer<float> theta_ = field(weather().potential_temperature), vapour_ = field(weather().vapour);
  Buffer<float> density_ = field(weather().density), tke_ = field(weather().tke);
  Buffer<float> tendency_ = field(weather().tke_tendency);
  Buffer<float> dh_ = field(), dv_ = field(), n2_ = field();
  Buffer<float> kmh_ = field(), kmv_ = field(), khv_ = field(), fourth_ = field();
  Strain strain_;
  Bruvais bruvais_;
  Mxdefm mxdefm_;
  Tkemy tkemy_;
  TurbulenceStep step_;
};

struct Part {
  const char* name;
  Closure closure;
  std::size_t bytes_per_cell;
  void (Resident::*run)();
};

void resident(benchmark::State& state, OpenDevice& open, const Part& part, bool fills) {
  Resident fields{open.context(), settings_for(part.closure, fills)};
  const auto contestant = [&](void (Resident::*run)()) {
    return Contestant{[&, run] {
                        (fields.*run)();
                        open.context().queue().finish();
                      },
                      [&] { open.sweep(); }};
  };
  const std::size_t bytes = weather().cells() * part.bytes_per_cell;
  const bool is_step = part.run == &Resident::step;
  auto contestants = copies(open, bytes);
  contestants.insert(contestants.begin(), contestant(part.run));
  if (is_step) contestants.push_back(contestant(&Resident::separately));
  const auto ms = median_times(state, open.context(), contestants);
  state.counters["ours_ms"] = ms[0];
  state.counters["of_copy"] = std::min(ms[1], ms[2]) / ms[0];
  if (is_step) state.counters["separate_ms"] = ms[3];
}

/// The baseline moves the six fields that go up and the five that come down, whole and at once.
void pinned(benchmark::State& state, OpenDevice& open) {
  auto& context = open.context();
  const auto& input = weather();
  std::deque<PinnedBuffer<float>> host;
  std::deque<Buffer<float>> device;
  for (const auto* const values : {&input.u, &input.v, &input.potential_temperature, &input.vapour,
                                   &input.tke, &input.tke_tendency}) {
    auto& array = host.emplace_back(context, input.cells());
    std::copy(values->begin(), values->end(), array.begin());
  }
  while (host.size() < 11) host.emplace_back(context, input.cells());
  while (device.size() < 11) device.emplace_back(context, input.cells());
  const StepFields fields{.u = host[0],
                          .v = host[1],
                          .potential_temperature = host[2],
                          .vapour = host[3],
                          .tke = host[4],
                          .horizontal_momentum = host[6],
                          .vertical_momentum = host[7],
                          .vertical_scalar = host[8],
                          .vertical_tke = host[9],
                          .tke_tendency = host[5]};
  TurbulenceStep filling{context, input.grid(), settings_for(Closure::mellor_yamada, true),
                         input.base()};
  TurbulenceStep keeping{context, input.grid(), settings_for(Closure::mellor_yamada, false),
                         input.base()};

  Queue up{context};
  Queue down{context};
  const auto move = [&] {
    for (std::size_t at = 0; at < 6; ++at) {
      up.upload_async(host[at], device[at]);
      if (at < 5) down.download_async(device[6 + at], host[6 + at]);
    }
    // Recording sends both queues' work to the device before either is waited for.
    const std::array sent{up.record(), down.record()};
    up.finish();
    down.finish();
  };
  const auto ms = median_times(
      state, context, {{[&] { filling.run(fields); }}, {[&] { keeping.run(fields); }}, {move}},
      1);  // A run takes 70 to 100 ms on an H100.
  state.counters["fill_ms"] = ms[0];
  state.counters["keep_ms"] = ms[1];
  state.counters["moving_ms"] = ms[2];
  state.counters["moving_GBps"] =
      11.0 * sizeof(float) * static_cast<double>(input.cells()) / ms[2] / 1e6;
  state.counters["fill_ratio"] = ms[0] / ms[2];
  state.counters["keep_ratio"] = ms[1] / ms[2];
}

}  // namespace

void add_turbulence_cases(const DeviceInfo& device) {
  static constexpr std::array parts{
      Part{"step_1", Closure::mellor_yamada, 48, &Resident::step},
      Part{"step_2", Closure::anisotropic, 36, &Resident::step},
      Part{"step_3", Closure::isotropic, 40, &Resident::step},
      Part{"strain_split", Closure::mellor_yamada, 16, &Resident::strain},
      Part{"strain_full", Closure::isotropic, 20, &Resident::strain},
      Part{"bruvais", Closure::mellor_yamada, 12, &Resident::bruvais},
      Part{"tkemy", Closure::mellor_yamada, 36, &Resident::tkemy}};
  for (const auto& part : parts) {
    for (const bool fills : {false, true}) {
      add_contest(std::string{"turbulence/"} + part.name + (fills ? "/fill" : "/keep"), device,
                  [&part, fills](benchmark::State& state, OpenDevice& open) {
                    resident(state, open, part, fills);
                  });
    }
  }
  add_contest("turbulence/pinned", device, pinned);
}

}  // namespace crosskern::speed
