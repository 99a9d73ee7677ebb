#pragma once
// The turbulence routines once more, as plain loops in double precision over one column at a time.
// Nothing here checks its input: the library must have accepted the same problem.

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "crosskern/turbulence.hpp"
#include "workloads/turbulence/benchmark/reference/estimate.hpp"

namespace crosskern::reference {

/// In the order of StepFields.
enum Output : std::size_t {
  horizontal_momentum,
  vertical_momentum,
  vertical_scalar,
  vertical_tke,
  tke_tendency,
  richardson,
  horizontal_deformation,
  vertical_deformation,
  buoyancy,
};
inline constexpr std::size_t output_count = 9;

/// Host arrays, by Output. Any may be empty.
using Outputs = std::array<std::span<const float>, output_count>;

/// Those that the routines do not read may be empty.
struct Inputs {
  std::span<const float> u{};
  std::span<const float> v{};
  std::span<const float> w{};
  std::span<const float> potential_temperature{};
  std::span<const float> vapour{};
  std::span<const float> total_water{};
  std::span<const float> cloud_water{};
  std::span<const float> exner_perturbation{};
  std::span<const float> base_exner{};
  std::span<const float> density{};
  std::span<const float> tke{};
  std::span<const float> horizontal_deformation{};  ///< Unless STRAIN runs
  std::span<const float> vertical_deformation{};    ///< Unless STRAIN runs
  std::span<const float> buoyancy{};                ///< Unless BRUVAIS runs
};

/// They run in this order, each feeding the next.
struct Routines {
  bool strain = false;
  bool bruvais = false;
  bool mxdefm = false;
  std::optional<TracerAdvection> tracer{};  ///< Runs in the place of MXDEFM
  bool tkemy = false;
  bool klbnd = false;  ///< On the first three outputs

  /// What TurbulenceStep runs.
  static Routines of_step(const MixingSettings& settings) {
    return {.strain = true,
            .bruvais = true,
            .mxdefm = true,
            .tkemy = settings.closure == Closure::mellor_yamada,
            .klbnd = settings.boundaries.has_value()};
  }
};

struct Problem {
  TurbulenceGrid grid{};
  MixingSettings settings{};
  Routines routines{};
  Inputs inputs{};

  /// What the outputs held before; an empty one held zeros. The tendency is added to it, and KLBND
  /// alone works on it.
  Outputs before{};

  /// What a cell holds if nothing computes it.
  [[nodiscard]] float unwritten(Output output, std::size_t cell) const;
};

/// One output in one column: nz cells, of which those that nothing computes have no value.
using Profile = std::vector<std::optional<Estimate>>;
using Profiles = std::array<Profile, output_count>;

/// Column i + nx * j, counted from 0. Any number of threads may call this at once.
Profiles evaluate(const Problem& problem, std::size_t column);

}  // namespace crosskern::reference
