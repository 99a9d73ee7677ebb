// The CPU backend on one thread against plain Fortran loops, on the same arrays.
#include <fmt/format.h>

#include "bench/speed/contest.hpp"
#include "crosskern/error.hpp"
#include "workloads/turbulence/benchmark/reference/case.hpp"
#include "workloads/turbulence/benchmark/reference/check.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

// fortran_loops.f90
extern "C" {
struct FortranSetup {
  int nz, nx, ny, ia, iz, ja, jz, idiffk, nstbot;
  float csx, csz, zkhkm, akmin;
};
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

/// The synthetic step up to its closure. Like the loops, it keeps the cells that it does not write.
TurbulenceCase closure_input(Context& context, Closure closure) {
  auto c = bench::synthetic_step(45, 200, 200, closure);
  auto fields = c.step_inputs();
  for (auto* field : {&c.horizontal_deformation, &c.vertical_deformation, &c.buoyancy}) {
    field->resize(c.cells());
  }
  fields.horizontal_deformation = c.horizontal_deformation;
  fields.vertical_deformation = c.vertical_deformation;
  fields.buoyancy = c.buoyancy;
  TurbulenceStep{context, c.grid(), c.settings, c.base()}.run(fields);
  c.strain = c.bruvais = c.mxdefm = c.tkemy = false;
  c.settings.fill.reset();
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
  for (const int option : {1, 2, 3}) {
    add_guarded_case(
        fmt::format("fortran/mxdefm/option_{}", option), 1,
        [=](benchmark::State& state) { mxdefm(state, static_cast<Closure>(option)); },
        benchmark::kMillisecond);
  }
  add_guarded_case("fortran/tkemy", 1, tkemy, benchmark::kMillisecond);
}

}  // namespace crosskern::speed
