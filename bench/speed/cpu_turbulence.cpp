// The CPU backend on one thread against plain Fortran loops, on the same arrays.
#include <fmt/format.h>

#include <cmath>

#include "bench/speed/contest.hpp"
#include "crosskern/error.hpp"
#include "workloads/benchmark/noise.hpp"
#include "workloads/turbulence/benchmark/reference/case.hpp"
#include "workloads/turbulence/benchmark/reference/check.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

// fortran_loops.f90
extern "C" {
struct FortranSetup {
  int nz, nx, ny, ia, iz, ja, jz, idiffk, nstbot, level, ice;
  float csx, csz, zkhkm, akmin;
};
void fortran_strain(const FortranSetup* setup, const float* dzt, const float* dzm, const float* ht,
                    const float* hw, const float* rtgt, const float* rtgu, const float* rtgv,
                    const float* rtgm, const float* dxt, const float* dxu, const float* dxm,
                    const float* dyt, const float* dyv, const float* dym, const float* f13t,
                    const float* f13u, const float* f13m, const float* f23t, const float* f23v,
                    const float* f23m, const float* u, const float* v, const float* w, float* def_h,
                    float* def_v);
void fortran_bruvais(const FortranSetup* setup, const int* lpw, const float* rtgt, const float* zt,
                     const float* theta, const float* rv, const float* rtp, const float* rcp,
                     const float* pp, const float* pi0, float* n2);
void fortran_mxdefm(const FortranSetup* setup, const int* lpw, const float* dxt, const float* rtgt,
                    const float* akmin2d, const float* zt, const float* zm, const float* def_h,
                    const float* dn0, const float* def_v, const float* n2, float* km_h, float* km_v,
                    float* kh_v, float* ri);
void fortran_tkemy(const FortranSetup* setup, const int* lpw, const float* rtgt, const float* zt,
                   const float* zm, const float* tke, const float* def_v, const float* n2,
                   const float* dn0, float* km_v, float* kh_v, float* ke_v, float* tket);
}

namespace crosskern::speed {
namespace {

using formats::TurbulenceCase;
using reference::Output;
using Outputs = std::array<std::vector<float>, reference::output_count>;

Context one_thread() { return Context{"cpu", {.cpu_threads = 1}}; }

/// With no routine chosen yet. Like the loops, it keeps the cells that it does not write.
TurbulenceCase step_input(Closure closure) {
  auto c = bench::synthetic_step(45, 200, 200, closure);
  c.strain = c.bruvais = c.mxdefm = c.tkemy = false;
  c.settings.fill.reset();
  return c;
}

/// Adds a hydrostatic pressure, and a layer of cloud in `cover` of the columns. The layer's air is
/// saturated, and reaches from the warm levels into the ice.
void add_clouds(TurbulenceCase& c, float cover) {
  c.total_water = c.cloud_water = c.exner_perturbation = c.base_exner = c.vapour;
  for (std::size_t cell = 0; cell < c.cells(); ++cell) {
    const std::size_t column = cell / c.nz;
    const std::size_t diagonal = column % c.nx + column / c.nx;
    const float z = c.centre_heights[cell % c.nz];
    const float patch = std::fmod(0.05F * static_cast<float>(diagonal), 1.0F);
    const bool is_cloudy = patch < cover && z > 1500 && z < 9000;
    c.base_exner[cell] = 1004 * std::exp(-z / 28000);
    c.exner_perturbation[cell] = 0.5F * bench::noise(cell);
    c.vapour[cell] *= is_cloudy ? 3.0F : 0.1F;
    c.cloud_water[cell] = is_cloudy ? 2e-4F * (1.5F + bench::noise(cell)) : 0;
    c.total_water[cell] = c.vapour[cell] + c.cloud_water[cell];
  }
}

/// The synthetic step up to its closure.
TurbulenceCase closure_input(Context& context, Closure closure) {
  auto c = step_input(closure);
  auto fields = c.step_inputs();
  for (auto* field : {&c.horizontal_deformation, &c.vertical_deformation, &c.buoyancy}) {
    field->resize(c.cells());
  }
  fields.horizontal_deformation = c.horizontal_deformation;
  fields.vertical_deformation = c.vertical_deformation;
  fields.buoyancy = c.buoyancy;
  TurbulenceStep{context, c.grid(), c.settings, c.base()}.run(fields);
  c.tke_tendency.assign(c.cells(), 0);
  return c;
}

FortranSetup setup_of(const TurbulenceCase& c) {
  const auto n = [](auto value) { return static_cast<int>(value); };
  const auto& s = c.settings;
  return {n(c.nz),
          n(c.nx),
          n(c.ny),
          n(c.active.first_x),
          n(c.active.last_x),
          n(c.active.first_y),
          n(c.active.last_y),
          n(s.closure),
          n(s.grounded),
          s.moisture_level,
          n(s.ice),
          s.horizontal_constant,
          s.vertical_constant,
          s.scalar_ratio,
          s.floor_strength};
}

/// Both must first agree with the reference, in every cell.
void contest(benchmark::State& state, const Context& context, const TurbulenceCase& input,
             Outputs& outputs, const Contestant& ours, const Contestant& fortran) {
  reference::Outputs views;
  std::copy(outputs.begin(), outputs.end(), views.begin());
  for (const auto* contestant : {&ours, &fortran}) {
    for (auto& output : outputs) std::fill(output.begin(), output.end(), 0.F);
    contestant->run();
    for (const auto& verdict : reference::check(reference::problem_of(input), views)) {
      if (const auto& wrong = verdict.mismatch) {
        throw Error{fmt::format("{} gives {} in cell {}, not {}",
                                contestant == &ours ? "the CPU backend" : "Fortran", wrong->found,
                                wrong->cell, wrong->expected.value)};
      }
    }
  }
  const auto ms = median_times(state, context, {ours, fortran}, 0.5);
  state.counters["ours_ms"] = ms[0];
  state.counters["fortran_ms"] = ms[1];
  state.counters["of_fortran"] = ms[0] / ms[1];
}

void strain(benchmark::State& state, Closure closure) {
  auto context = one_thread();
  auto c = step_input(closure);
  c.strain = true;
  Outputs out;
  auto& def_h = out[Output::horizontal_deformation];
  auto& def_v = out[Output::vertical_deformation];
  def_h = def_v = c.u;

  Strain routine{context, c.grid(), c.settings};
  const auto ours = [&] { routine.run({c.u, c.v, c.w, def_h, def_v}); };
  const auto fortran = [&, setup = setup_of(c)] {
    fortran_strain(&setup, c.inverse_thickness.data(), c.inverse_spacing_z.data(),
                   c.centre_tilt.data(), c.face_tilt.data(), c.jacobian.data(), c.jacobian_u.data(),
                   c.jacobian_v.data(), c.jacobian_m.data(), c.inverse_spacing_x.data(),
                   c.inverse_spacing_x_u.data(), c.inverse_spacing_x_m.data(),
                   c.inverse_spacing_y.data(), c.inverse_spacing_y_v.data(),
                   c.inverse_spacing_y_m.data(), c.slope_x.data(), c.slope_x_u.data(),
                   c.slope_x_m.data(), c.slope_y.data(), c.slope_y_v.data(), c.slope_y_m.data(),
                   c.u.data(), c.v.data(), c.w.data(), def_h.data(), def_v.data());
  };
  contest(state, context, c, out, {ours}, {fortran});
}

void moist_bruvais(benchmark::State& state, int moisture_level, float cover) {
  auto context = one_thread();
  auto c = step_input(Closure::mellor_yamada);
  c.bruvais = true;
  c.settings.buoyancy = Buoyancy::moist;
  c.settings.moisture_level = moisture_level;
  c.settings.ice = true;
  add_clouds(c, cover);
  Outputs out;
  auto& n2 = out[Output::buoyancy];
  n2.resize(c.cells());

  Bruvais routine{context, c.grid(), c.settings};
  const auto ours = [&] {
    routine.run({c.potential_temperature, c.vapour, c.total_water, c.cloud_water,
                 c.exner_perturbation, c.base_exner, n2});
  };
  const auto fortran = [&, setup = setup_of(c)] {
    fortran_bruvais(&setup, c.lowest_level.data(), c.jacobian.data(), c.centre_heights.data(),
                    c.potential_temperature.data(), c.vapour.data(), c.total_water.data(),
                    c.cloud_water.data(), c.exner_perturbation.data(), c.base_exner.data(),
                    n2.data());
  };
  contest(state, context, c, out, {ours}, {fortran});
}

void mxdefm(benchmark::State& state, Closure closure) {
  auto context = one_thread();
  auto c = closure_input(context, closure);
  c.mxdefm = true;
  Outputs out;
  auto& km_h = out[Output::horizontal_momentum];
  auto& km_v = out[Output::vertical_momentum];
  auto& kh_v = out[Output::vertical_scalar];
  auto& ri = out[Output::richardson];
  km_h.resize(c.cells());
  if (c.vertical()) km_v = kh_v = ri = km_h;

  Mxdefm routine{context, c.grid(), c.settings};
  const auto ours = [&] {
    routine.run({c.horizontal_deformation, c.density, c.vertical_deformation, c.buoyancy, km_h,
                 km_v, kh_v, ri});
  };
  const auto fortran = [&, setup = setup_of(c)] {
    fortran_mxdefm(&setup, c.lowest_level.data(), c.inverse_spacing_x.data(), c.jacobian.data(),
                   c.floor_factor.data(), c.centre_heights.data(), c.face_heights.data(),
                   c.horizontal_deformation.data(), c.density.data(), c.vertical_deformation.data(),
                   c.buoyancy.data(), km_h.data(), km_v.data(), kh_v.data(), ri.data());
  };
  contest(state, context, c, out, {ours}, {fortran});
}

void tkemy(benchmark::State& state) {
  auto context = one_thread();
  auto c = closure_input(context, Closure::mellor_yamada);
  c.tkemy = true;
  Outputs out;
  auto& km_v = out[Output::vertical_momentum];
  auto& kh_v = out[Output::vertical_scalar];
  auto& ke_v = out[Output::vertical_tke];
  auto& tket = out[Output::tke_tendency];
  km_v = kh_v = ke_v = tket = c.tke_tendency;

  Tkemy routine{context, c.grid(), c.settings};
  const auto ours = [&] {
    routine.run({c.tke, c.vertical_deformation, c.buoyancy, c.density, km_v, kh_v, ke_v, tket});
  };
  const auto fortran = [&, setup = setup_of(c)] {
    fortran_tkemy(&setup, c.lowest_level.data(), c.jacobian.data(), c.centre_heights.data(),
                  c.face_heights.data(), c.tke.data(), c.vertical_deformation.data(),
                  c.buoyancy.data(), c.density.data(), km_v.data(), kh_v.data(), ke_v.data(),
                  tket.data());
  };
  contest(state, context, c, out, {ours}, {fortran});
}

}  // namespace

void add_fortran_cases() {
  const auto add = [](const std::string& name, auto routine, auto... arguments) {
    add_guarded_case(
        "fortran/" + name, 1, [=](benchmark::State& state) { routine(state, arguments...); },
        benchmark::kMillisecond);
  };
  add("strain/split", strain, Closure::anisotropic);
  add("strain/full", strain, Closure::isotropic);
  add("bruvais/level_2", moist_bruvais, 2, 0.3F);
  add("bruvais/level_3/clear", moist_bruvais, 3, 0.0F);
  add("bruvais/level_3/broken", moist_bruvais, 3, 0.3F);
  add("bruvais/level_3/overcast", moist_bruvais, 3, 1.0F);
  for (const int option : {1, 2, 3}) {
    add(fmt::format("mxdefm/option_{}", option), mxdefm, static_cast<Closure>(option));
  }
  add("tkemy", tkemy);
}

}  // namespace crosskern::speed
