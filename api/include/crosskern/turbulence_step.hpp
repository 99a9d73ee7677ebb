#pragma once
// The mixing coefficients of CCATT-BRAMS, in one step or routine by routine. They are about a sixth
// of the time of its `diffuse`, which goes on to mix the winds and the scalars with them. For
// MXDEFM see turbulence.hpp.
//
// Every field has nz * nx * ny values, level fastest, and is on the host or on the device. An empty
// output is neither written nor returned. Outputs overlap no other field, unless stated.
//
// Constructors throw InputError, naming the setting or the array. `run` throws it for a field that
// is missing or of the wrong size, and then has written nothing. It waits only if a field is on the
// host; otherwise the work is left on the context's queue.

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

struct StrainFields {
  Array<const float> u{};  ///< up, m/s
  Array<const float> v{};  ///< vp
  Array<const float> w{};  ///< wp, for the full form

  Array<float> horizontal_deformation{};  ///< vt3dh, 1/s^2
  Array<float> vertical_deformation{};    ///< vt3di, 1/s^2
};

/// The squared deformations (STRAIN): in the full form under Closure::isotropic, and else split.
/// The active columns need a ring of neighbours.
class CROSSKERN_API Strain : detail::ChainOwner {
 public:
  Strain(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);
  void run(const StrainFields& fields);
};

/// The simple variant reads the first two inputs. The moist one reads the third too, and from
/// moisture level 2 the Exner function. Level 0 reads the first alone.
struct BuoyancyFields {
  Array<const float> potential_temperature{};  ///< theta, K
  Array<const float> vapour{};                 ///< rv, kg/kg
  Array<const float> total_water{};            ///< rtp, kg/kg
  Array<const float> cloud_water{};            ///< rcp, kg/kg; at moisture level 3 only
  Array<const float> exner_perturbation{};     ///< pp, J/(kg K)
  Array<const float> base_exner{};             ///< pi0, J/(kg K)

  Array<float> buoyancy{};  ///< en2, 1/s^2
};

/// The squared buoyancy frequency (BRUVAIS).
class CROSSKERN_API Bruvais : detail::ChainOwner {
 public:
  Bruvais(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);
  void run(const BuoyancyFields& fields);
};

/// A coefficient may be the same array as an input.
struct TkeFields {
  Array<const float> tke{};                   ///< tkep, m^2/s^2, not negative
  Array<const float> vertical_deformation{};  ///< vt3di on entry, 1/s^2, not negative
  Array<const float> buoyancy{};              ///< vt3dj, 1/s^2
  Array<const float> density{};               ///< dn0, kg/m^3

  Array<float> vertical_momentum{};  ///< scr1, kg/(m s)
  Array<float> vertical_scalar{};    ///< vt3dh, kg/(m s)
  Array<float> vertical_tke{};       ///< vt3di on return, kg/(m s)
  Array<float> tke_tendency{};       ///< tket, m^2/s^3; added to
};

/// The Mellor-Yamada level 2.5 closure (TKEMY).
class CROSSKERN_API Tkemy : detail::ChainOwner {
 public:
  Tkemy(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);
  void run(const TkeFields& fields);
};

/// The boundary values of a coefficient (KLBND), in every column, active or not. It takes the
/// edges from `settings.boundaries`, and all four if that is not set. A cell that holds
/// `settings.fill` is copied unscaled, so a column that no routine has written stays as it is.
class CROSSKERN_API Klbnd : detail::ChainOwner {
 public:
  Klbnd(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);
  void run(Array<float> coefficient, Array<const float> density);
};

/// The fields that do not change with time. A step keeps a copy.
struct BaseState {
  Array<const float> density{};  ///< dn0, kg/m^3
  Array<const float> exner{};    ///< pi0, J/(kg K); for the moist variant from moisture level 2
};

/// Each member is as in the routine that takes it. Inputs that the settings do not need are
/// ignored, and an output that the closure does not give is refused.
struct StepFields {
  Array<const float> u{};
  Array<const float> v{};
  Array<const float> w{};
  Array<const float> potential_temperature{};
  Array<const float> vapour{};
  Array<const float> total_water{};
  Array<const float> cloud_water{};
  Array<const float> exner_perturbation{};
  Array<const float> tke{};

  Array<float> horizontal_momentum{};
  Array<float> vertical_momentum{};
  Array<float> vertical_scalar{};
  Array<float> vertical_tke{};  ///< From Closure::mellor_yamada
  Array<float> tke_tendency{};  ///< From Closure::mellor_yamada; added to
  Array<float> richardson{};    ///< From the other closures
  Array<float> horizontal_deformation{};
  Array<float> vertical_deformation{};
  Array<float> buoyancy{};
  Array<float> horizontal_tracer{};  ///< scr3, kg/(m s); from a step that was made with `tracer`
};

/// The mixing coefficients from the wind and the air: STRAIN, BRUVAIS, MXDEFM and, under
/// Closure::mellor_yamada, TKEMY, in one kernel. It takes closures 1, 2 and 3. It mixes nothing,
/// and does not give the velocity gradients that BRAMS' DIFFVEL takes from STRAIN.
class CROSSKERN_API TurbulenceStep : detail::ChainOwner {
 public:
  /// With `tracer`, the step can also give the horizontal coefficient for chemical tracers
  /// (mxdefm_tracer), in the active cells. It is made from the horizontal deformation under every
  /// closure. BRAMS has overwritten that by then under closures 2 and 3, and so differs there.
  TurbulenceStep(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
                 const BaseState& base, std::optional<TracerAdvection> tracer = {});

  void run(const StepFields& fields);

  /// Checks the fields and returns, while another thread runs the step. Until `wait` returns, leave
  /// the fields, the context and all else that was made from it alone.
  void start(const StepFields& fields);

  /// Waits for what `start` began, if anything, and throws what that threw. `run` and `start` call
  /// this first, and destruction waits too.
  void wait();
};

}  // namespace crosskern
