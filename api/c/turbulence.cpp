// The turbulence routines, behind one handle and one struct of fields.
#include <variant>

#include "api/c/edge.hpp"
#include "crosskern/turbulence_step.hpp"

using namespace crosskern;
using namespace crosskern::edge;

struct crosskern_turbulence {  // NOLINT(readability-identifier-naming): the C header's name
  std::variant<TurbulenceStep, Strain, Bruvais, Mxdefm, Tkemy, Klbnd> value;
};

namespace {

template <class T>
std::span<const T> values(const T* first, std::size_t count) {
  return {first, first == nullptr ? 0 : count};
}

TurbulenceGrid to_grid(const crosskern_turbulence_grid& given) {
  TurbulenceGrid grid{.nz = given.nz, .nx = given.nx, .ny = given.ny};
  if ((given.first_x | given.last_x | given.first_y | given.last_y) != 0) {
    grid.active = {given.first_x, given.last_x, given.first_y, given.last_y};
  }
  grid.centre_heights = values(given.centre_heights, given.nz);
  grid.face_heights = values(given.face_heights, given.nz);
  grid.inverse_thickness = values(given.inverse_thickness, given.nz);
  grid.inverse_spacing_z = values(given.inverse_spacing_z, given.nz);
  grid.centre_tilt = values(given.centre_tilt, given.nz);
  grid.face_tilt = values(given.face_tilt, given.nz);

  // Routines refuse sizes whose product wraps round before they read an array.
  const std::size_t columns = given.nx * given.ny;
  grid.lowest_level = values(given.lowest_level, columns);
  grid.floor_factor = values(given.floor_factor, columns);
  grid.jacobian = values(given.jacobian, columns);
  grid.jacobian_u = values(given.jacobian_u, columns);
  grid.jacobian_v = values(given.jacobian_v, columns);
  grid.jacobian_m = values(given.jacobian_m, columns);
  grid.inverse_spacing_x = values(given.inverse_spacing_x, columns);
  grid.inverse_spacing_x_u = values(given.inverse_spacing_x_u, columns);
  grid.inverse_spacing_x_m = values(given.inverse_spacing_x_m, columns);
  grid.inverse_spacing_y = values(given.inverse_spacing_y, columns);
  grid.inverse_spacing_y_v = values(given.inverse_spacing_y_v, columns);
  grid.inverse_spacing_y_m = values(given.inverse_spacing_y_m, columns);
  grid.slope_x = values(given.slope_x, columns);
  grid.slope_x_u = values(given.slope_x_u, columns);
  grid.slope_x_m = values(given.slope_x_m, columns);
  grid.slope_y = values(given.slope_y, columns);
  grid.slope_y_v = values(given.slope_y_v, columns);
  grid.slope_y_m = values(given.slope_y_m, columns);
  return grid;
}

MixingSettings to_settings(const crosskern_mixing_settings* pointer, std::int32_t routine) {
  crosskern_mixing_settings given = CROSSKERN_MIXING_DEFAULTS;
  if (pointer != nullptr) given = read(pointer, "the settings", given);
  if (given.buoyancy != CROSSKERN_SIMPLE_BUOYANCY && given.buoyancy != CROSSKERN_MOIST_BUOYANCY) {
    throw InputError{fmt::format(
        "buoyancy (ihorgrad) must be 1 or 2, not {}; in C, start from CROSSKERN_MIXING_DEFAULTS",
        given.buoyancy)};
  }
  if (given.edges < 0 || given.edges > 15) {
    throw InputError{fmt::format("edges (ibcon) must be from 0 to 15, not {}", given.edges)};
  }
  MixingSettings settings{
      .closure = static_cast<Closure>(given.closure),
      .horizontal_constant = given.horizontal_constant,
      .vertical_constant = given.vertical_constant,
      .scalar_ratio = given.scalar_ratio,
      .floor_strength = given.floor_strength,
      .buoyancy = given.buoyancy == CROSSKERN_MOIST_BUOYANCY ? Buoyancy::moist : Buoyancy::simple,
      .moisture_level = given.moisture_level,
      .ice = given.ice != 0,
      .grounded = given.grounded != 0,
      .scan_inputs = given.scan_inputs != 0,
      .slab_rows = given.slab_rows,
      .device_bytes = given.device_bytes};
  if (given.use_fill != 0) settings.fill = given.fill;
  if (given.boundaries != 0 || routine == CROSSKERN_KLBND) {
    const auto has = [&](int side) { return (given.edges & side) != 0; };
    settings.boundaries = {has(CROSSKERN_WEST), has(CROSSKERN_EAST), has(CROSSKERN_SOUTH),
                           has(CROSSKERN_NORTH)};
  }
  return settings;
}

using Fields = crosskern_turbulence_fields;

template <class T>
void set(Array<T>& field, const crosskern_array& given, const char* name) {
  field = array<T>(given, name);
}

/// The C++ structs name their fields as the C struct does. Each gets those that it has.
template <class Target>
Target pick(const Fields& given) {
  Target target;
#define CROSSKERN_PICK(name) \
  if constexpr (requires { target.name; }) set(target.name, given.name, #name)
  CROSSKERN_PICK(u);
  CROSSKERN_PICK(v);
  CROSSKERN_PICK(w);
  CROSSKERN_PICK(potential_temperature);
  CROSSKERN_PICK(vapour);
  CROSSKERN_PICK(total_water);
  CROSSKERN_PICK(cloud_water);
  CROSSKERN_PICK(exner_perturbation);
  CROSSKERN_PICK(tke);
  CROSSKERN_PICK(density);
  CROSSKERN_PICK(base_exner);
  CROSSKERN_PICK(horizontal_deformation);
  CROSSKERN_PICK(vertical_deformation);
  CROSSKERN_PICK(buoyancy);
  CROSSKERN_PICK(horizontal_momentum);
  CROSSKERN_PICK(vertical_momentum);
  CROSSKERN_PICK(vertical_scalar);
  CROSSKERN_PICK(vertical_tke);
  CROSSKERN_PICK(tke_tendency);
  CROSSKERN_PICK(richardson);
  CROSSKERN_PICK(horizontal_tracer);
#undef CROSSKERN_PICK
  return target;
}

void run(TurbulenceStep& routine, const Fields& fields) { routine.run(pick<StepFields>(fields)); }
void run(Strain& routine, const Fields& fields) { routine.run(pick<StrainFields>(fields)); }
void run(Bruvais& routine, const Fields& fields) { routine.run(pick<BuoyancyFields>(fields)); }
void run(Mxdefm& routine, const Fields& fields) { routine.run(pick<MixingFields>(fields)); }
void run(Tkemy& routine, const Fields& fields) { routine.run(pick<TkeFields>(fields)); }
void run(Klbnd& routine, const Fields& fields) {
  routine.run(array<float>(fields.coefficient, "coefficient"),
              array<const float>(fields.density, "density"));
}

BaseState to_base(const Fields& given) {
  return {.density = array<const float>(given.density, "density"),
          .exner = array<const float>(given.base_exner, "base_exner")};
}

TurbulenceStep& step_of(crosskern_turbulence* handle) {
  auto* const step = std::get_if<TurbulenceStep>(&require(handle, "the routine").value);
  if (step == nullptr) throw Unsupported{"only the whole step runs in the background"};
  return *step;
}

}  // namespace

crosskern_status crosskern_turbulence_create(crosskern_context* context, int32_t routine,
                                             const crosskern_turbulence_grid* grid,
                                             const crosskern_mixing_settings* settings,
                                             const crosskern_turbulence_fields* base,
                                             crosskern_turbulence** turbulence) {
  return create(turbulence, [&]() -> crosskern_turbulence {
    auto& owner = require(context, "the context").value;
    const auto cells = to_grid(read(grid, "the grid"));
    const auto mixing = to_settings(settings, routine);
    const auto step = [&](std::optional<TracerAdvection> tracer) {
      return TurbulenceStep{owner, cells, mixing, to_base(read(base, "the base state")), tracer};
    };
    switch (routine) {
      case CROSSKERN_STEP:
        return {step(std::nullopt)};
      case CROSSKERN_STEP_TRACER:
        return {step(TracerAdvection::standard)};
      case CROSSKERN_STEP_TRACER_MONOTONIC:
        return {step(TracerAdvection::monotonic)};
      case CROSSKERN_STRAIN:
        return {Strain{owner, cells, mixing}};
      case CROSSKERN_BRUVAIS:
        return {Bruvais{owner, cells, mixing}};
      case CROSSKERN_MXDEFM:
        return {Mxdefm{owner, cells, mixing}};
      case CROSSKERN_MXDEFM_TRACER:
        return {Mxdefm{owner, cells, mixing, TracerAdvection::standard}};
      case CROSSKERN_MXDEFM_TRACER_MONOTONIC:
        return {Mxdefm{owner, cells, mixing, TracerAdvection::monotonic}};
      case CROSSKERN_TKEMY:
        return {Tkemy{owner, cells, mixing}};
      case CROSSKERN_KLBND:
        return {Klbnd{owner, cells, mixing}};
      default:
        throw InputError{fmt::format("there is no turbulence routine {}", routine)};
    }
  });
}

void crosskern_turbulence_destroy(crosskern_turbulence* turbulence) { delete turbulence; }

crosskern_status crosskern_turbulence_run(crosskern_turbulence* turbulence,
                                          const crosskern_turbulence_fields* fields) {
  return guard([&] {
    std::visit([&](auto& routine) { run(routine, read(fields, "the fields")); },
               require(turbulence, "the routine").value);
  });
}

crosskern_status crosskern_turbulence_start(crosskern_turbulence* turbulence,
                                            const crosskern_turbulence_fields* fields) {
  return guard([&] { step_of(turbulence).start(pick<StepFields>(read(fields, "the fields"))); });
}

crosskern_status crosskern_turbulence_wait(crosskern_turbulence* turbulence) {
  return guard([&] { step_of(turbulence).wait(); });
}
