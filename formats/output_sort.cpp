#include "formats/output_sort.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <string>

#include "formats/input_file.hpp"

namespace crosskern::formats {
namespace {

/// In the order of the enumerators.
constexpr std::array sort_names{"a result file", "a trace", "a report", "a planar average"};

const char* name(OutputSort sort) { return sort_names.at(static_cast<std::size_t>(sort)); }

/// The first MiB, less leading space and a byte-order mark. Dropping zeros makes ASCII of UTF-16.
std::string start_of(const std::filesystem::path& path) {
  std::string text(std::size_t{1} << 20U, '\0');
  std::ifstream stream{path, std::ios::binary};
  if (!stream) refuse(path, "cannot be read, so it is not known what would be replaced");
  stream.read(text.data(), std::ssize(text));
  text.resize(static_cast<std::size_t>(stream.gcount()));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) std::erase(text, '\0');
  return text.erase(0, text.find_first_not_of(" \t\r\n\xEF\xBB\xBF\xFE\xFF"));
}

std::optional<OutputSort> sort_of(std::string_view start) {
  const auto has = [&](std::string_view words) {
    return start.find(words) != std::string_view::npos;
  };
  if (start.starts_with('<') && has("<title>crosskern report")) return OutputSort::report;
  if (start.starts_with("distance_bohr,")) return OutputSort::planar_average;
  if (!start.starts_with('{')) return std::nullopt;
  if (has(R"("traceEvents")")) return OutputSort::trace;
  // A tool that sorts the keys puts the rows first, and may push `system` out of the start.
  const bool has_rows = has(R"("experiment")") && has(R"("contender")");
  if (has(R"("results")") && (has(R"("crosskern")") || has_rows)) return OutputSort::results;
  return std::nullopt;
}

/// Neither JSON nor markup, nor binary.
bool is_plain_text(std::string_view start) {
  const auto is_control = [](char each) { return each >= '\0' && each < '\t'; };
  return start.find_first_of("{[<") != 0 && std::ranges::none_of(start, is_control);
}

}  // namespace

void check_output_sort(const std::filesystem::path& output, OutputSort sort) {
  if (std::error_code missing; !is_regular_file(output, missing)) return;
  const auto start = start_of(output);
  const auto found = sort_of(start);
  const bool has_suffix = sort != OutputSort::planar_average &&
                          output.extension() == (sort == OutputSort::report ? ".html" : ".json");
  if (start.empty() || found == sort || (has_suffix && is_plain_text(start))) return;
  refuse(output, "is {}, which {} would replace; choose another name, or remove it first",
         found ? name(*found) : "another sort of file", name(sort));
}

}  // namespace crosskern::formats
