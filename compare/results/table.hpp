#pragma once
// Aligned columns for a terminal.

#include <string>
#include <string_view>
#include <vector>

namespace crosskern::bench {

using Cells = std::vector<std::string>;

/// One line for each row. The first `text_columns` are aligned left and the
/// rest right. A row may be short. Cells are ASCII.
std::vector<std::string> align(const std::vector<Cells>& rows, std::size_t text_columns = 1);

/// `text` as UTF-8 on one line, with nothing that steers a terminal or the direction of writing.
std::string printable(std::string_view text);

/// At most five characters for what is under 100000, and "-" for zero.
std::string five_figures(double value);

/// Three significant figures or more, so that nothing small reads as zero.
std::string figures(double value);

}  // namespace crosskern::bench
