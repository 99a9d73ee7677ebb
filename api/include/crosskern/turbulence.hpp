#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "crosskern/array.hpp"
#include "crosskern/context.hpp"
#include "crosskern/export.hpp"

namespace crosskern {

/// The columns to work on: 1-based, bounds included.
struct ColumnRange {
  std::size_t first_x = 0;  ///< ia
  std::size_t last_x = 0;   ///< iz
  std::size_t first_y = 0;  ///< ja
  std::size_t last_y = 0;   ///< jz
};

/// What stays the same from one time step to the next. Arrays have the Fortran layout. They are
/// read during construction only, and those that a routine does not read may be empty.
struct TurbulenceGrid {
  std::size_t nz = 0;
  std::size_t nx = 0;
  std::size_t ny = 0;
  std::optional<ColumnRange> active{};  ///< By default all but the outer ring

  std::span<const std::int32_t> lowest_level{};  ///< lpw(nx, ny), 1-based; empty means 2
  std::span<const float> inverse_spacing_x{};    ///< dxt(nx, ny), 1/m
  std::span<const float> jacobian{};             ///< rtgt(nx, ny)
  std::span<const float> floor_factor{};         ///< akmin2d(nx, ny)
  std::span<const float> centre_heights{};       ///< zt(nz), m
  std::span<const float> face_heights{};         ///< zm(nz), m

  // STRAIN alone reads the rest. The suffixes u, v and m name the east face, the north face and
  // the edge between them.
  std::span<const float> inverse_thickness{};    ///< dzt(nz), 1/m
  std::span<const float> inverse_spacing_z{};    ///< dzm(nz), 1/m
  std::span<const float> face_tilt{};            ///< hw(nz): zm over the lid's height, less 1
  std::span<const float> jacobian_u{};           ///< rtgu(nx, ny)
  std::span<const float> jacobian_v{};           ///< rtgv(nx, ny)
  std::span<const float> jacobian_m{};           ///< rtgm(nx, ny)
  std::span<const float> inverse_spacing_x_m{};  ///< dxm(nx, ny), 1/m
  std::span<const float> inverse_spacing_y{};    ///< dyt(nx, ny), 1/m
  std::span<const float> inverse_spacing_y_m{};  ///< dym(nx, ny), 1/m
  std::span<const float> slope_x{};              ///< f13t(nx, ny)
  std::span<const float> slope_x_m{};            ///< f13m(nx, ny)
  std::span<const float> slope_y{};              ///< f23t(nx, ny)
  std::span<const float> slope_y_m{};            ///< f23m(nx, ny)

  // These are for its full form, that of Closure::isotropic.
  std::span<const float> centre_tilt{};          ///< ht(nz)
  std::span<const float> inverse_spacing_x_u{};  ///< dxu(nx, ny), 1/m
  std::span<const float> inverse_spacing_y_v{};  ///< dyv(nx, ny), 1/m
  std::span<const float> slope_x_u{};            ///< f13u(nx, ny)
  std::span<const float> slope_y_v{};            ///< f23v(nx, ny)
};

/// The values are those of idiffk.
enum class Closure {
  mellor_yamada = 1,    ///< MXDEFM gives the horizontal coefficient only
  anisotropic = 2,      ///< Separate horizontal and vertical coefficients
  isotropic = 3,        ///< One coefficient for all directions
  nakanishi_niino = 7,  ///< For MXDEFM, the same as mellor_yamada
};

enum class Buoyancy { simple, moist };  ///< BRUVAIS under ihorgrad = 1, and 2

/// The sides of the grid that are edges of the whole domain: bits 1, 2, 4 and 8 of ibcon.
struct DomainEdges {
  bool west = true;
  bool east = true;
  bool south = true;
  bool north = true;
};

/// One set serves all routines. Each checks and reads only what concerns it.
struct MixingSettings {
  Closure closure = Closure::mellor_yamada;
  float horizontal_constant = 0.2F;  ///< csx
  float vertical_constant = 0.2F;    ///< csz
  float scalar_ratio = 3;            ///< zkhkm
  float floor_strength = 1;          ///< akmin; if negative, closures 1 and 7 apply `floor_factor`

  /// If set, output cells that a routine does not compute get this value instead of keeping their
  /// content, which spares host arrays a merge or an upload. It never applies to the TKE's
  /// tendency.
  std::optional<float> fill{};

  Buoyancy buoyancy = Buoyancy::simple;
  int moisture_level = 3;  ///< level: 0 dry, 1 vapour, 2 cloud, 3 and up microphysics
  bool ice = false;        ///< Whether any of ipris, isnow, iaggr, igraup and ihail is on
  bool grounded = true;    ///< nstbot = 1

  /// If set, TurbulenceStep ends with KLBND on every coefficient but the TKE's, as BRAMS does.
  std::optional<DomainEdges> boundaries{};

  /// Whether each run first refuses non-finite values, anywhere in its inputs. This is slow.
  bool scan_inputs = false;

  /// Host arrays pass through the device in slabs of so many rows of columns; 0 chooses. Mxdefm
  /// and the CPU backend ignore this and the next.
  std::size_t slab_rows = 0;
  std::size_t device_bytes = 0;  ///< The most device memory to take; 0 is three quarters of all
};

/// Fields of nz * nx * ny values, level fastest, each on the host or on the device. Closures 1 and
/// 7 use the first two inputs and the first output. An output may be the same array as an input.
struct MixingFields {
  Array<const float> horizontal_deformation{};  ///< vt3dh on entry, 1/s^2, not negative
  Array<const float> density{};                 ///< dn0, kg/m^3
  Array<const float> vertical_deformation{};    ///< vt3di, 1/s^2, not negative
  Array<const float> buoyancy{};                ///< vt3dj: the squared buoyancy frequency, 1/s^2

  Array<float> horizontal_momentum{};  ///< scr2, kg/(m s)
  Array<float> vertical_momentum{};    ///< scr1, kg/(m s)
  Array<float> vertical_scalar{};      ///< vt3dh on return, kg/(m s)
  Array<float> richardson{};           ///< vt3dk
};

enum class TracerAdvection { standard, monotonic };  ///< advmnt = 0, and advmnt > 0

/// The Smagorinsky mixing coefficients of CCATT-BRAMS (MXDEFM).
class CROSSKERN_API Mxdefm {
 public:
  /// Throws InputError, naming the setting or the field, and Unsupported for a grid that the
  /// device cannot hold.
  Mxdefm(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings);

  /// The horizontal coefficient for chemical tracers (mxdefm_tracer). It covers every column,
  /// ignores `settings.closure` and goes to `horizontal_momentum`.
  Mxdefm(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
         TracerAdvection advection);

  Mxdefm(Mxdefm&&) noexcept;
  Mxdefm& operator=(Mxdefm&&) noexcept;
  ~Mxdefm();

  /// Waits only if a field is on the host; otherwise the work is left on the context's queue.
  /// Throws InputError for a field of the wrong size.
  void run(const MixingFields& fields);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace crosskern
