#pragma once
// The parts of `turbulence`: running a case, judging its results, and writing them.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "formats/turbulence_case.hpp"

namespace crosskern::cli {

/// By the name in out_<name>.npy.
using Fields = std::map<std::string, std::vector<float>>;

/// Gives each of `input.outputs()`.
Fields run_routines(Context& context, const formats::TurbulenceCase& input);

struct Agreement {
  double max_error = 0;  ///< Relative to the largest expected magnitude
  std::size_t wrong_cells = 0;
  std::string first_wrong;  ///< A sentence on the first of them
};

using Agreements = std::map<std::string, Agreement>;

/// One for each of `expected`, which is empty or whole. A cell agrees if both its values lie in the
/// range that the reference in double precision gives it.
Agreements compare_outputs(const formats::TurbulenceCase& input, const Fields& actual,
                           const Fields& expected);

/// `folder`/out_<name>.npy.
std::filesystem::path output_file(const std::filesystem::path& folder, const std::string& name);

/// Fails now, before the work, if write_outputs() could not write these outputs into `folder`, or
/// would replace or remove a file of the case in `input` or the expected files of any other.
void check_outputs(const std::filesystem::path& folder, const std::vector<std::string>& names,
                   const std::filesystem::path& input);

/// No file gets its name until all are written. An earlier run's other outputs are removed.
void write_outputs(const std::filesystem::path& folder, const Fields& outputs,
                   const formats::Shape& shape);

}  // namespace crosskern::cli
