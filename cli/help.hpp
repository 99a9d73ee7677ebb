#pragma once
// The text that ends each --help: the terms that its options use, and examples.

#include <CLI/CLI.hpp>

namespace crosskern::cli {

/// Call it once `app` has all its commands.
void add_help_endings(CLI::App& app);

}  // namespace crosskern::cli
