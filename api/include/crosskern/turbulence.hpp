#pragma once
/// @file
/// The grid and the settings of all turbulence routines, and the routine MXDEFM.
///
/// The names in brackets are those of the weather model CCATT-BRAMS, and indices count from 1.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "crosskern/array.hpp"
#include "crosskern/context.hpp"
#include "crosskern/export.hpp"

namespace crosskern {

/// A rectangle of columns. Its bounds count from 1, and are included.
struct ColumnRange {
  std::size_t first_x = 0;  ///< The first column along x (ia).
  std::size_t last_x = 0;   ///< The last column along x (iz).
  std::size_t first_y = 0;  ///< The first column along y (ja).
  std::size_t last_y = 0;   ///< The last column along y (jz).
};

/// The geometry, which stays the same from one time step to the next. TerrainMetrics can make it.
///
/// A *profile* has nz values, and a *map* has nx * ny, with x fastest. The arrays are on the host,
/// and are read only during a routine's construction. Those that a routine does not read may be
/// empty. Only STRAIN reads the members from `inverse_thickness` on, and it reads those from
/// `centre_tilt` on only under Closure::isotropic.
///
/// The suffixes u, v and m name a cell's east face, its north face and the edge between them. A
/// slope is the ground's rise per metre, divided by the Jacobian. The names in brackets are BRAMS'.
struct TurbulenceGrid {
  std::size_t nz = 0;  ///< The number of levels (m1): from 4 to 1024, or to 65536 for Mxdefm.

  /// The number of columns along x (m2). Except for Mxdefm, nz * nx is at most 2^24.
  std::size_t nx = 0;

  std::size_t ny = 0;  ///< The number of columns along y (m3). nx * ny is at most 2^30.

  /// The columns to compute; by default, all but the outermost on each side. The *active cells* are
  /// their levels from `lowest_level` to nz - 1.
  std::optional<ColumnRange> active{};

  /// A map of the first level above the ground (lpw), from 2 to nz - 2. Empty means 2.
  std::span<const std::int32_t> lowest_level{};

  /// A map of the inverse spacing along x (dxt), in 1/m. STRAIN reads it, and so does MXDEFM under
  /// closures 1, 2 and 7 and for tracers.
  std::span<const float> inverse_spacing_x{};

  /// A map of each column's depth as a fraction of the model's height (rtgt). STRAIN, BRUVAIS and
  /// TKEMY read it, and so does MXDEFM under closures 2 and 3.
  std::span<const float> jacobian{};

  /// A map that scales the horizontal coefficient's lower bound (akmin2d). MXDEFM reads it under
  /// closures 1 and 7, if MixingSettings::floor_strength is negative.
  std::span<const float> floor_factor{};

  /// A profile of the heights of the levels' centres (zt), in m. BRUVAIS and TKEMY read it, and so
  /// does MXDEFM under closure 2.
  std::span<const float> centre_heights{};

  /// A profile of the heights of the levels' upper faces (zm), in m. TKEMY reads it, and so does
  /// MXDEFM under closures 2 and 3.
  std::span<const float> face_heights{};

  /// A profile of the inverse distance between a level's two faces (dzt), in 1/m.
  std::span<const float> inverse_thickness{};

  /// A profile of the inverse distance from a level's centre to the next (dzm), in 1/m.
  std::span<const float> inverse_spacing_z{};

  /// A profile of `face_heights` divided by the height of the model's top, minus 1 (hw).
  std::span<const float> face_tilt{};

  std::span<const float> jacobian_u{};  ///< A map of the Jacobian on the east faces (rtgu).
  std::span<const float> jacobian_v{};  ///< A map of the Jacobian on the north faces (rtgv).
  std::span<const float> jacobian_m{};  ///< A map of the Jacobian on the edges (rtgm).

  /// A map of the inverse spacing along x on the edges (dxm), in 1/m.
  std::span<const float> inverse_spacing_x_m{};

  /// A map of the inverse spacing along y at the centres (dyt), in 1/m.
  std::span<const float> inverse_spacing_y{};

  /// A map of the inverse spacing along y on the edges (dym), in 1/m.
  std::span<const float> inverse_spacing_y_m{};

  std::span<const float> slope_x{};    ///< A map of the slope along x at the centres (f13t).
  std::span<const float> slope_x_m{};  ///< A map of the slope along x on the edges (f13m).
  std::span<const float> slope_y{};    ///< A map of the slope along y at the centres (f23t).
  std::span<const float> slope_y_m{};  ///< A map of the slope along y on the edges (f23m).

  /// A profile of `centre_heights` divided by the height of the model's top, minus 1 (ht).
  std::span<const float> centre_tilt{};

  /// A map of the inverse spacing along x on the east faces (dxu), in 1/m.
  std::span<const float> inverse_spacing_x_u{};

  /// A map of the inverse spacing along y on the north faces (dyv), in 1/m.
  std::span<const float> inverse_spacing_y_v{};

  std::span<const float> slope_x_u{};  ///< A map of the slope along x on the east faces (f13u).
  std::span<const float> slope_y_v{};  ///< A map of the slope along y on the north faces (f23v).
};

/// The choice of formulas for the mixing coefficients. The values are those of BRAMS' idiffk.
enum class Closure {
  mellor_yamada = 1,  ///< MXDEFM gives the horizontal coefficient, and TKEMY the others.
  anisotropic = 2,    ///< MXDEFM gives separate horizontal and vertical coefficients.
  isotropic = 3,      ///< MXDEFM gives one coefficient for all directions.

  /// STRAIN and MXDEFM treat this as `mellor_yamada`. TurbulenceStep refuses it.
  nakanishi_niino = 7,
};

/// The variant of BRUVAIS, which BRAMS chooses by ihorgrad.
enum class Buoyancy {
  simple,  ///< Uses the potential temperature and the vapour alone (ihorgrad = 1).
  moist    ///< Also allows for condensed water and for saturated air (ihorgrad = 2).
};

/// The sides of the grid that are edges of the whole domain, and not borders with another rank.
struct DomainEdges {
  bool west = true;   ///< Whether the side of the lowest x is an edge (1 in ibcon).
  bool east = true;   ///< Whether the side of the highest x is an edge (2 in ibcon).
  bool south = true;  ///< Whether the side of the lowest y is an edge (4 in ibcon).
  bool north = true;  ///< Whether the side of the highest y is an edge (8 in ibcon).
};

/// The settings of all turbulence routines. Each routine checks and reads only those it needs.
struct MixingSettings {
  Closure closure = Closure::mellor_yamada;  ///< The formulas to use (idiffk).

  /// Smagorinsky's constant for horizontal mixing (csx). It must not be negative.
  float horizontal_constant = 0.2F;

  /// Smagorinsky's constant for vertical mixing (csz). It must not be negative.
  float vertical_constant = 0.2F;

  /// The ratio of the coefficient for scalars to that for momentum (zkhkm). It must be positive.
  float scalar_ratio = 3;

  /// The scale of the horizontal coefficient's lower bound (akmin). If it is negative, closures 1
  /// and 7 apply TurbulenceGrid::floor_factor.
  float floor_strength = 1;

  /// A value for the output cells that a routine does not compute.
  ///
  /// If it is not set, those cells keep their content. Setting it is faster on a GPU, and spares
  /// host arrays a merge or an upload. It never applies to `tke_tendency`.
  std::optional<float> fill{};

  Buoyancy buoyancy = Buoyancy::simple;  ///< The variant of BRUVAIS.

  /// The water that the model carries (level): 0 is dry air, 1 adds vapour, 2 adds cloud, and 3 or
  /// more means full microphysics.
  int moisture_level = 3;

  /// Whether the microphysics has ice (any of ipris, isnow, iaggr, igraup and ihail). Only the
  /// moist variant of BRUVAIS uses it, at moisture level 3.
  bool ice = false;

  /// Whether the grid's bottom is the ground (nstbot = 1). TKEMY then gives a column's lowest level
  /// the production of the level above.
  bool grounded = true;

  /// The domain's edges, for KLBND. If this is set, TurbulenceStep ends with KLBND on every
  /// coefficient but `vertical_tke`, as BRAMS does.
  std::optional<DomainEdges> boundaries{};

  /// Whether each run first looks for input values that are not finite, and throws InputError with
  /// the field and the cell. This is for debugging: it reads device fields back, and is slow.
  bool scan_inputs = false;

  /// The number of rows along y in each of the slabs in which host arrays pass through the device;
  /// 0 leaves it to the library. Mxdefm and the CPU backend ignore it.
  std::size_t slab_rows = 0;

  /// The most device memory to take; 0 means three quarters of it. Mxdefm and the CPU backend
  /// ignore it.
  std::size_t device_bytes = 0;
};

/// The fields of Mxdefm. Each has nz * nx * ny values, with the level fastest and then x, and is on
/// the host or on the device.
///
/// Closures 1 and 7 use only `horizontal_deformation`, `density` and `horizontal_momentum`.
/// Closures 2 and 3 need every field. An output may be the same array as an input.
struct MixingFields {
  /// The squared horizontal deformation (vt3dh on entry), in 1/s^2. It must not be negative.
  Array<const float> horizontal_deformation{};

  Array<const float> density{};  ///< The air's density (dn0), in kg/m^3.

  /// The squared vertical deformation (vt3di), in 1/s^2. It must not be negative.
  Array<const float> vertical_deformation{};

  Array<const float> buoyancy{};  ///< The squared buoyancy frequency (vt3dj), in 1/s^2.

  /// Receives the horizontal coefficient for momentum (scr2), in kg/(m s).
  Array<float> horizontal_momentum{};

  /// Receives the vertical coefficient for momentum (scr1), in kg/(m s).
  Array<float> vertical_momentum{};

  /// Receives the vertical coefficient for scalars (vt3dh on return), in kg/(m s).
  Array<float> vertical_scalar{};

  Array<float> richardson{};  ///< Receives the Richardson number (vt3dk).
};

/// How the model advects chemical tracers, which sets the lower bound of their coefficient.
enum class TracerAdvection {
  standard,  ///< The bound is a tenth of that for momentum (advmnt = 0).
  monotonic  ///< The bound is a hundredth of that for momentum (advmnt > 0).
};

/// Computes Smagorinsky's mixing coefficients from the deformation, as BRAMS' MXDEFM does.
///
/// It keeps the device open, and can be moved but not copied.
class CROSSKERN_API Mxdefm {
 public:
  /// Prepares the routine for one grid. Throws InputError with the name of a wrong setting or
  /// array, and Unsupported for a grid that the device cannot hold.
  Mxdefm(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);

  /// Prepares the routine to give the horizontal coefficient for chemical tracers (mxdefm_tracer).
  /// That coefficient covers every column, ignores `settings.closure`, and is written to
  /// MixingFields::horizontal_momentum. Throws as the other constructor does.
  Mxdefm(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
         TracerAdvection advection);

  /// Takes over the other routine, which may then only be assigned to or destroyed.
  Mxdefm(Mxdefm&&) noexcept;

  /// Releases this routine's resources, and takes over the other's.
  Mxdefm& operator=(Mxdefm&&) noexcept;

  /// Releases the routine's kernels and device memory.
  ~Mxdefm();

  /// Computes the coefficients in the active cells.
  ///
  /// It waits only if a field is on the host; otherwise the work is left on the context's queue.
  /// Throws InputError for a field that is missing or has the wrong size, and has then written
  /// nothing.
  void run(const MixingFields& fields);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace crosskern
