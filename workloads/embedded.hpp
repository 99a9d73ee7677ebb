#pragma once
// What the build embeds: see crosskern_embed_kernels in cmake/kernels.cmake.

#include <map>
#include <string_view>
#include <vector>

namespace crosskern::kernels {

/// One kernel file with one macro defined, or several joined by `+`.
struct Variant {
  std::string_view name;
  std::string_view define;
  std::string_view prebuilt;  ///< nvcc's binary; empty in a build without it
};

const std::vector<Variant>& variants();

/// Kernel files and their headers, by their paths in the repository.
const std::map<std::string_view, std::string_view>& texts();

}  // namespace crosskern::kernels
