#pragma once
/// @file
/// The mixing coefficients of the weather model CCATT-BRAMS, in one step or routine by routine.
///
/// BRAMS' routine `diffuse` computes these coefficients, and then mixes the winds and the scalars
/// with them; the mixing stays in the model. MXDEFM is in turbulence.hpp. The names in brackets are
/// those of BRAMS, and TKE is the turbulent kinetic energy. These rules hold for every class here:
///
/// - A field has nz * nx * ny values, with the level fastest and then x. It is on the host or on
///   the device.
/// - An output that is left empty is not written. An output must not overlap another field, unless
///   its struct allows that.
/// - A constructor throws InputError with the name of a wrong setting or array, and Unsupported for
///   a grid that is larger than crosskern::TurbulenceGrid allows.
/// - `run` throws InputError for a field that is missing or has the wrong size, and has then
///   written nothing. It waits only if a field is on the host; otherwise the work is left on the
///   context's queue.
/// - An object keeps the device open, and can be moved but not copied.

#include <memory>
#include <optional>

#include "crosskern/turbulence.hpp"

namespace crosskern {

namespace detail {

class Chain;

/// What every routine here holds.
class CROSSKERN_API ChainOwner {
 public:
  ChainOwner(ChainOwner&&) noexcept;
  ChainOwner& operator=(ChainOwner&&) noexcept;

 protected:
  explicit ChainOwner(std::unique_ptr<Chain> chain);
  ~ChainOwner();

  [[nodiscard]] Chain& chain() const { return *chain_; }

 private:
  std::unique_ptr<Chain> chain_;
};

}  // namespace detail

/// The fields of Strain.
struct StrainFields {
  Array<const float> u{};  ///< The wind along x (up), in m/s.
  Array<const float> v{};  ///< The wind along y (vp), in m/s.

  /// The vertical wind (wp), in m/s. It is read under Closure::isotropic only.
  Array<const float> w{};

  /// Receives the squared horizontal deformation (vt3dh), in 1/s^2.
  Array<float> horizontal_deformation{};

  /// Receives the squared vertical deformation (vt3di), in 1/s^2.
  Array<float> vertical_deformation{};
};

/// Computes the wind's squared deformations, as BRAMS' STRAIN does.
///
/// Closure::isotropic takes the full three-dimensional form, and the other closures split it into a
/// horizontal and a vertical part. The active columns need one inactive column on every side.
class CROSSKERN_API Strain : detail::ChainOwner {
 public:
  /// Prepares the routine for one grid. turbulence_step.hpp says what it throws.
  Strain(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);

  /// Writes levels 2 to nz - 1 of the active columns, by the rules in turbulence_step.hpp.
  void run(const StrainFields& fields);
};

/// The fields of Bruvais. Inputs that the settings do not need are ignored.
struct BuoyancyFields {
  Array<const float> potential_temperature{};  ///< The potential temperature (theta), in K.

  /// The mixing ratio of vapour (rv), in kg/kg. It is read from moisture level 1 on.
  Array<const float> vapour{};

  /// The mixing ratio of all water (rtp), in kg/kg. The moist variant reads it from level 1 on.
  Array<const float> total_water{};

  /// The mixing ratio of cloud water (rcp), in kg/kg. The moist variant reads it at level 3 only.
  Array<const float> cloud_water{};

  /// The perturbation of the Exner function (pp), in J/(kg K). The moist variant reads it from
  /// level 2 on.
  Array<const float> exner_perturbation{};

  /// The base state's Exner function (pi0), in J/(kg K). It is read with `exner_perturbation`.
  Array<const float> base_exner{};

  Array<float> buoyancy{};  ///< Receives the squared buoyancy frequency (en2), in 1/s^2.
};

/// Computes the squared buoyancy frequency, which measures the air's stability, as BRAMS' BRUVAIS
/// does.
class CROSSKERN_API Bruvais : detail::ChainOwner {
 public:
  /// Prepares the routine for one grid. turbulence_step.hpp says what it throws.
  Bruvais(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);

  /// Writes the active cells and one level beyond each end, by the rules in turbulence_step.hpp.
  void run(const BuoyancyFields& fields);
};

/// The fields of Tkemy. A coefficient may be the same array as an input.
struct TkeFields {
  Array<const float> tke{};  ///< The TKE (tkep), in m^2/s^2. It must not be negative.

  /// The squared vertical deformation (vt3di on entry), in 1/s^2. It must not be negative.
  Array<const float> vertical_deformation{};

  Array<const float> buoyancy{};  ///< The squared buoyancy frequency (vt3dj), in 1/s^2.
  Array<const float> density{};   ///< The air's density (dn0), in kg/m^3.

  /// Receives the vertical coefficient for momentum (scr1), in kg/(m s).
  Array<float> vertical_momentum{};

  /// Receives the vertical coefficient for scalars (vt3dh), in kg/(m s).
  Array<float> vertical_scalar{};

  /// Receives the vertical coefficient for the TKE (vt3di on return), in kg/(m s).
  Array<float> vertical_tke{};

  /// The TKE's tendency (tket), in m^2/s^3, to which the routine adds.
  Array<float> tke_tendency{};
};

/// Computes the vertical coefficients from the TKE by the Mellor-Yamada level 2.5 closure, as
/// BRAMS' TKEMY does.
class CROSSKERN_API Tkemy : detail::ChainOwner {
 public:
  /// Prepares the routine for one grid. turbulence_step.hpp says what it throws.
  Tkemy(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);

  /// Writes the active cells, by the rules in turbulence_step.hpp.
  void run(const TkeFields& fields);
};

/// Sets a coefficient under the ground, above the model's top and on the domain's edges, as BRAMS'
/// KLBND does.
///
/// It works on every column, active or not. It takes the edges from MixingSettings::boundaries, and
/// all four if that is not set. A cell that holds MixingSettings::fill is copied unscaled, so a
/// column that no routine has written stays as it is.
class CROSSKERN_API Klbnd : detail::ChainOwner {
 public:
  /// Prepares the routine for one grid. turbulence_step.hpp says what it throws.
  Klbnd(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);

  /// Changes `coefficient`, in kg/(m s), in place, by the rules in turbulence_step.hpp. `density`
  /// is the air's (dn0), in kg/m^3.
  void run(Array<float> coefficient, Array<const float> density);
};

/// The fields that do not change with time. A TurbulenceStep keeps a copy of them.
struct BaseState {
  Array<const float> density{};  ///< The air's density (dn0), in kg/m^3.

  /// The Exner function (pi0), in J/(kg K). Only the moist variant of BRUVAIS needs it, from
  /// moisture level 2 on.
  Array<const float> exner{};
};

/// The fields of TurbulenceStep. Inputs that the settings do not need are ignored, and an output
/// that the closure does not give is refused.
struct StepFields {
  Array<const float> u{};  ///< The wind along x (up), in m/s.
  Array<const float> v{};  ///< The wind along y (vp), in m/s.

  /// The vertical wind (wp), in m/s. It is read under Closure::isotropic only.
  Array<const float> w{};

  Array<const float> potential_temperature{};  ///< The potential temperature (theta), in K.
  Array<const float> vapour{};  ///< The mixing ratio of vapour: see BuoyancyFields::vapour.

  /// The mixing ratio of all water: see BuoyancyFields::total_water.
  Array<const float> total_water{};

  /// The mixing ratio of cloud water: see BuoyancyFields::cloud_water.
  Array<const float> cloud_water{};

  /// The perturbation of the Exner function: see BuoyancyFields::exner_perturbation.
  Array<const float> exner_perturbation{};

  /// The TKE (tkep), in m^2/s^2. It is read under Closure::mellor_yamada only.
  Array<const float> tke{};

  /// Receives the horizontal coefficient for momentum, in kg/(m s).
  Array<float> horizontal_momentum{};

  /// Receives the vertical coefficient for momentum, in kg/(m s).
  Array<float> vertical_momentum{};

  Array<float> vertical_scalar{};  ///< Receives the vertical coefficient for scalars, in kg/(m s).

  /// Receives the vertical coefficient for the TKE, in kg/(m s), under Closure::mellor_yamada only.
  Array<float> vertical_tke{};

  /// The TKE's tendency, in m^2/s^3, to which the step adds, under Closure::mellor_yamada only.
  Array<float> tke_tendency{};

  Array<float> richardson{};  ///< Receives the Richardson number, under closures 2 and 3 only.

  /// Receives the squared horizontal deformation, in 1/s^2.
  Array<float> horizontal_deformation{};

  Array<float> vertical_deformation{};  ///< Receives the squared vertical deformation, in 1/s^2.
  Array<float> buoyancy{};              ///< Receives the squared buoyancy frequency, in 1/s^2.

  /// Receives the horizontal coefficient for chemical tracers (scr3), in kg/(m s), from a step that
  /// was made with `tracer`.
  Array<float> horizontal_tracer{};
};

/// Computes the mixing coefficients from the wind and the state of the air, in one kernel.
///
/// It joins STRAIN, BRUVAIS, MXDEFM and, under Closure::mellor_yamada, TKEMY. It takes closures 1,
/// 2 and 3. It mixes nothing, and does not give the velocity gradients that BRAMS' DIFFVEL takes
/// from STRAIN.
class CROSSKERN_API TurbulenceStep : detail::ChainOwner {
 public:
  /// Prepares the step for one grid, and copies `base`. turbulence_step.hpp says what it throws.
  ///
  /// With `tracer`, the step can also give StepFields::horizontal_tracer (mxdefm_tracer) in the
  /// active cells. It computes that from the horizontal deformation under every closure. Under
  /// closures 2 and 3, BRAMS has overwritten the deformation by then, and so its result differs.
  TurbulenceStep(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
                 const BaseState& base, std::optional<TracerAdvection> tracer = {});

  /// Writes the outputs that `fields` has, by the rules in turbulence_step.hpp.
  void run(const StepFields& fields);

  /// Checks the fields and returns, while another thread runs the step. Until wait() returns, do
  /// not use the fields, the context, or anything else that was made from the context.
  void start(const StepFields& fields);

  /// Waits for the step that start() began, if any, and throws what that step threw. run() and
  /// start() call this first, and destruction waits too.
  void wait();
};

}  // namespace crosskern
