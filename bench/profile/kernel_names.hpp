#pragma once
// Kernels' names as their source has them.

#include <string>

namespace crosskern::profile {

/// A C++ symbol as "solver::scale<float>", with no return type or parameters. Others stay.
std::string kernel_name(const std::string& symbol);

/// What a name has in common with the same kernel in another language: "scale". Case and an
/// ending such as "_cuda" do not count.
std::string bare_name(std::string name);

}  // namespace crosskern::profile
