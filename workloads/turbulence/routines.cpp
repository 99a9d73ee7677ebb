// The public routines, each as the stages and the fields of a chain.
#include <fmt/format.h>

#include "crosskern/error.hpp"
#include "workloads/turbulence/chain.hpp"
#include "workloads/turbulence/tables.hpp"

namespace crosskern {
namespace {

using namespace cpu_kernels;
using detail::Chain;
using Use = Chain::Use;

void add(Chain::Fields& list, std::initializer_list<Chain::Field> more) {
  for (const auto& field : more) list.push_back(field);
}

Use read_if(bool needed) { return needed ? Use::read : Use::ignored; }

Chain::Field output(Slot slot, const char* name, const Array<float>& array,
                    Use use = Use::written) {
  using Values = Array<const float>;
  return {slot, name, use, array.on_device() ? Values{array.device()} : Values{array.host()}};
}

int strain_stages(const MixingSettings& settings) {
  const bool is_full = turbulence::routine_for(settings.closure) == turbulence::Routine::isotropic;
  return STAGE_STRAIN | (is_full ? STAGE_FULL : 0);
}

int bruvais_stages(const MixingSettings& settings) {
  if (settings.moisture_level < 0) {
    throw InputError{fmt::format("moisture_level (level) must not be negative, but is {}",
                                 settings.moisture_level)};
  }
  if (settings.buoyancy != Buoyancy::simple && settings.buoyancy != Buoyancy::moist) {
    throw InputError{"buoyancy must be simple or moist"};
  }
  // In dry air the variants are the same.
  const bool is_moist = settings.buoyancy == Buoyancy::moist && settings.moisture_level > 0;
  return STAGE_BRUVAIS | (is_moist ? STAGE_MOIST : 0);
}

int step_stages(const MixingSettings& settings) {
  if (settings.closure < Closure::mellor_yamada || settings.closure > Closure::isotropic) {
    throw InputError{fmt::format("the closure (idiffk) of a step must be 1, 2 or 3, not {}",
                                 static_cast<int>(settings.closure))};
  }
  return strain_stages(settings) | bruvais_stages(settings) |
         (settings.closure == Closure::mellor_yamada ? STAGE_HORIZONTAL | STAGE_TKEMY
                                                     : STAGE_MIXING);
}

int tracer_stages(std::optional<TracerAdvection> tracer) {
  if (!tracer) return 0;
  return STAGE_TRACER | (*tracer == TracerAdvection::monotonic ? STAGE_MONOTONIC : 0);
}

bool reads_exner(int stages, int moisture) { return (stages & STAGE_MOIST) != 0 && moisture >= 2; }

template <class Fields>
void add_wind(Chain::Fields& list, const ChainPlan& plan, const Fields& fields) {
  add(list,
      {{slot_u, "u", Use::read, fields.u},
       {slot_v, "v", Use::read, fields.v},
       {slot_w, "w", read_if((plan.stages & STAGE_FULL) != 0), fields.w},
       output(slot_horizontal_deformation, "horizontal_deformation", fields.horizontal_deformation),
       output(slot_vertical_deformation, "vertical_deformation", fields.vertical_deformation)});
}

template <class Fields>
void add_air(Chain::Fields& list, const ChainPlan& plan, const Fields& fields) {
  const bool is_moist = (plan.stages & STAGE_MOIST) != 0;
  add(list, {{slot_theta, "potential_temperature", Use::read, fields.potential_temperature},
             {slot_vapour, "vapour", read_if(plan.moisture > 0), fields.vapour},
             {slot_total_water, "total_water", read_if(is_moist), fields.total_water},
             {slot_cloud_water, "cloud_water", read_if(is_moist && plan.moisture == 3),
              fields.cloud_water},
             {slot_exner, "exner_perturbation", read_if(reads_exner(plan.stages, plan.moisture)),
              fields.exner_perturbation},
             output(slot_buoyancy, "buoyancy", fields.buoyancy)});
}

template <class Fields>
void add_closure(Chain::Fields& list, const ChainPlan& plan, const Fields& fields) {
  const bool has_tke = (plan.stages & STAGE_TKEMY) != 0;
  add(list, {{slot_tke, "tke", read_if(has_tke), fields.tke},
             output(slot_vertical_momentum, "vertical_momentum", fields.vertical_momentum),
             output(slot_vertical_scalar, "vertical_scalar", fields.vertical_scalar),
             output(slot_vertical_tke, "vertical_tke", fields.vertical_tke,
                    has_tke ? Use::written : Use::refused),
             output(slot_tendency, "tke_tendency", fields.tke_tendency,
                    has_tke ? Use::updated : Use::refused)});
}

Chain::Fields step_fields(const ChainPlan& plan, const StepFields& fields) {
  Chain::Fields list;
  add_wind(list, plan, fields);
  add_air(list, plan, fields);
  add_closure(list, plan, fields);
  list.push_back(
      output(slot_horizontal_momentum, "horizontal_momentum", fields.horizontal_momentum));
  list.push_back(output(slot_richardson, "richardson", fields.richardson,
                        (plan.stages & STAGE_MIXING) ? Use::written : Use::refused));
  list.push_back(output(slot_horizontal_tracer, "horizontal_tracer", fields.horizontal_tracer,
                        (plan.stages & STAGE_TRACER) ? Use::written : Use::refused));
  return list;
}

std::unique_ptr<Chain> make_step(Context& context, const TurbulenceGrid& grid,
                                 const MixingSettings& settings, const BaseState& base,
                                 std::optional<TracerAdvection> tracer) {
  const int stages = step_stages(settings) | tracer_stages(tracer);
  const Chain::Fields constants{
      {slot_density, "density", Use::read, base.density},
      {slot_base_exner, "the base state's exner",
       read_if(reads_exner(stages, settings.moisture_level)), base.exner}};
  return std::make_unique<Chain>(context, grid, settings, stages, settings.boundaries.has_value(),
                                 constants);
}

}  // namespace

detail::ChainOwner::ChainOwner(std::unique_ptr<Chain> chain) : chain_{std::move(chain)} {}
detail::ChainOwner::ChainOwner(ChainOwner&&) noexcept = default;
detail::ChainOwner& detail::ChainOwner::operator=(ChainOwner&&) noexcept = default;
detail::ChainOwner::~ChainOwner() = default;

Strain::Strain(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings)
    : ChainOwner{std::make_unique<Chain>(context, grid, settings, strain_stages(settings), false)} {
}

void Strain::run(const StrainFields& fields) {
  Chain::Fields list;
  add_wind(list, chain().plan(), fields);
  chain().run(list);
}

Bruvais::Bruvais(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings)
    : ChainOwner{
          std::make_unique<Chain>(context, grid, settings, bruvais_stages(settings), false)} {}

void Bruvais::run(const BuoyancyFields& fields) {
  const auto& plan = chain().plan();
  Chain::Fields list;
  add_air(list, plan, fields);
  list.push_back({slot_base_exner, "base_exner", read_if(reads_exner(plan.stages, plan.moisture)),
                  fields.base_exner});
  chain().run(list);
}

Tkemy::Tkemy(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings)
    : ChainOwner{std::make_unique<Chain>(context, grid, settings, STAGE_TKEMY, false)} {}

void Tkemy::run(const TkeFields& fields) {
  Chain::Fields list{
      {slot_vertical_deformation, "vertical_deformation", Use::read, fields.vertical_deformation},
      {slot_buoyancy, "buoyancy", Use::read, fields.buoyancy},
      {slot_density, "density", Use::read, fields.density}};
  add_closure(list, chain().plan(), fields);
  chain().run(list);
}

Klbnd::Klbnd(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings)
    : ChainOwner{std::make_unique<Chain>(context, grid, settings, 0, true)} {}

void Klbnd::run(Array<float> coefficient, Array<const float> density) {
  if (coefficient.size() == 0) throw InputError{"the array 'coefficient' is empty"};
  chain().run({output(slot_horizontal_momentum, "coefficient", coefficient, Use::updated),
               {slot_density, "density", Use::read, density}});
}

TurbulenceStep::TurbulenceStep(Context& context, const TurbulenceGrid& grid,
                               const MixingSettings& settings, const BaseState& base,
                               std::optional<TracerAdvection> tracer)
    : ChainOwner{make_step(context, grid, settings, base, tracer)} {}

void TurbulenceStep::run(const StepFields& fields) {
  chain().run(step_fields(chain().plan(), fields));
}

void TurbulenceStep::start(const StepFields& fields) {
  chain().start(step_fields(chain().plan(), fields));
}

void TurbulenceStep::wait() { chain().wait(); }

}  // namespace crosskern
