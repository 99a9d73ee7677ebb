#pragma once
// Keeps an output from taking the place of a user's other data.

#include <filesystem>

namespace crosskern::formats {

enum class OutputSort { results, trace, report, planar_average };

/// Throws InputError if `output` exists and holds data of another sort. An empty file holds none.
/// Nor does plain text that is named as JSON or HTML, such as a captured error message.
void check_output_sort(const std::filesystem::path& output, OutputSort sort);

}  // namespace crosskern::formats
