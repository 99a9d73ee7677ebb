#pragma once
// Scalar fields on a periodic mesh, from files and to files. Lengths are in Bohr.

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crosskern/hartree.hpp"

namespace crosskern::formats {

using Vector3 = std::array<double, 3>;

struct Atom {
  int number = 0;     ///< 0 for an unknown element
  double charge = 0;  ///< Only cube files have one
  Vector3 position{};
};

enum class GridFormat { siesta, cube, vasp, xsf, numpy };

struct Grid {
  Matrix3 cell{};
  Mesh mesh{};
  std::vector<double> values{};  ///< Finite, first axis fastest, spin components already added
  Vector3 origin{};
  std::vector<Atom> atoms{};
  std::vector<std::string> warnings{};  ///< Reasons to doubt that this is a periodic density
  std::vector<std::string> notes{};     ///< What the reader decided, where the file left a choice
  GridFormat format = GridFormat::siesta;
};

enum class GridPart {
  /// Without the values, and so at once for a file of any size. The values may yet show that each
  /// axis has one plane more or fewer, and a later ionic step may have another cell.
  header,
  all,
};

/// Electrons per cubic Bohr, per cubic Angstrom, or per cell, which is the density times the
/// volume.
enum class DensityUnit { bohr, angstrom, cell };

/// What to do with the last plane of each axis.
enum class EndPlanes { keep, drop };

/// What a file leaves unsaid. Where a field is empty, the reader decides from the file.
struct ReadOptions {
  std::optional<DensityUnit> density_unit{};  ///< Only for a cube or an XSF file
  std::optional<EndPlanes> end_planes{};      ///< Only for a cube or an XSF file
  std::vector<std::size_t> grids{};           ///< The grids to add, or one ionic step, from 1
  std::optional<Matrix3> cell{};              ///< For a .npy file, and for no other
  std::optional<AxisOrder> axis_order{};      ///< Only for a .npy file; by default zyx
  std::function<void(double)> progress{};     ///< Hears what fraction of a long file is read
};

/// Gives electrons/Bohr^3. Throws InputError, naming the file and the cause.
Grid read_grid(const std::filesystem::path& path, GridPart part = GridPart::all,
               const ReadOptions& options = {});

/// Throws InputError now if write_potential() would refuse `output`, if it is `input`, or if it
/// holds a grid that is not known to be a potential.
void check_grid_output(const std::filesystem::path& output, const std::filesystem::path& input);

/// The unit in which write_potential() fills a file of this name.
std::string_view potential_unit(const std::filesystem::path& path);

/// Writes `float` or `double` values, given in Ry on the mesh of `header`, in the format that the
/// name implies. The values have the first axis fastest, and a .npy file gets them in `npy_order`.
/// Throws InputError, and then leaves `path` as it was.
template <class Real>
void write_potential(const std::filesystem::path& path, const Grid& header,
                     std::span<const Real> values, AxisOrder npy_order = AxisOrder::zyx);

}  // namespace crosskern::formats
