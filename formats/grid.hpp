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

/// Throws InputError, naming the file and the cause.
Grid read_grid(const std::filesystem::path& path);

}  // namespace crosskern::formats
