// The spelling of text and figures that table.hpp declares.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <initializer_list>

#include "compare/results/table.hpp"

namespace crosskern::report {
namespace {

/// `value` is in the first of the units, each of which is `step` times the one before.
std::string with_unit(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && std::abs(value) >= 0.9995 * step; ++unit) value /= step;
  return number_text(value) + ' ' + *unit;
}

}  // namespace

std::string printable(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
  const auto valid = is_ascii ? std::string{text} : valid_utf8(text);
  std::string line;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto within = [&](std::string_view first, std::string_view last) {
      const auto start = rest.substr(0, last.size());
      return start >= first && start <= last ? last.size() : 0;
    };
    // The C0 and C1 controls; the separators, embeddings and overrides; the isolates.
    const auto control = within("", "\x1F") + within("\x7F", "\x7F") + within("\u0080", "\u009F") +
                         within("\xE2\x80\xA8", "\xE2\x80\xAF") +
                         within("\xE2\x81\xA5", "\xE2\x81\xA9");
    line += control == 0 ? rest.front() : ' ';
    rest.remove_prefix(std::max<std::size_t>(control, 1));
  }
  return line;
}

std::string markdown_text(std::string_view text) {
  const auto plain = printable(text);
  const auto in_word = [&](std::size_t at) {
    return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
  };
  std::string line;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char letter = plain[at];
    const bool marks = std::string_view{"\\`*[]<>|&~#!$@"}.find(letter) != std::string_view::npos;
    const bool stresses = letter == '_' && !(in_word(at - 1) && in_word(at + 1));
    const bool links =
        (letter == ':' && plain[at + 1] == '/') || (letter == '.' && line.ends_with("www"));
    if (marks || stresses || links) line += '\\';
    line += letter;
  }
  return line;
}

std::string five_figures(double value) {
  if (value == 0) return "-";
  for (int decimals = 3; decimals > 0; --decimals) {
    auto text = fmt::format("{:.{}f}", value, decimals);
    if (text.size() <= 5) return text;
  }
  return fmt::format("{:.0f}", value);
}

std::string figures(double value) {
  return value < 0.1 ? fmt::format("{:.3g}", value) : five_figures(value);
}

std::string number_text(double value) {
  const double size = std::abs(value);
  if (!(size >= 999.5 && size < 1e7)) return fmt::format("{:.3g}", value);
  const double unit = std::pow(10, std::floor(std::log10(size)) - 2);
  return fmt::format("{:.0f}", std::round(value / unit) * unit);
}

std::string duration_text(double ms) { return with_unit(ms * 1e6, 1000, {"ns", "us", "ms", "s"}); }

std::string bytes_text(double bytes) {
  return with_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

}  // namespace crosskern::report
