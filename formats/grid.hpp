#pragma once
// Scalar fields on a periodic mesh, from files and to files.

#include <filesystem>
#include <span>
#include <vector>

#include "crosskern/hartree.hpp"

namespace crosskern::formats {

struct Grid {
  Matrix3 cell{};
  Mesh mesh{};
  std::vector<double> values;  ///< Finite, first axis fastest, spin components already added
};

enum class GridPart {
  header,  ///< The cell and the mesh alone, at once for a file of any size
  all,
};

/// Throws InputError, naming the file and the cause.
Grid read_grid(const std::filesystem::path& path, GridPart part = GridPart::all);

/// Whether SIESTA gives this suffix to a potential. Nothing within a file tells.
bool names_a_potential(const std::filesystem::path& path);

/// Throws InputError now if write_grid() would refuse `output`, or if it is `input`.
void check_grid_output(const std::filesystem::path& output, const std::filesystem::path& input);

/// Writes `float` or `double` values in the format that the suffix names. Throws InputError, and
/// then leaves `path` as it was.
template <class Real>
void write_grid(const std::filesystem::path& path, const Matrix3& cell, const Mesh& mesh,
                std::span<const Real> values);

}  // namespace crosskern::formats
