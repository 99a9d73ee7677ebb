#include "bench/profile/kernel_names.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/core/demangle.hpp>

namespace crosskern::profile {
namespace {

/// Removes the brackets at the end of `text`, with what they hold.
void drop_last_brackets(std::string& text, char opening, char closing) {
  if (!text.ends_with(closing)) return;
  int depth = 0;
  for (auto at = text.size(); at-- > 0;) {
    if (text[at] == closing) ++depth;
    if (text[at] == opening && --depth == 0) return text.resize(at);
  }
}

}  // namespace

std::string kernel_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  auto name = boost::core::demangle(symbol.c_str());
  drop_last_brackets(name, '(', ')');
  constexpr std::string_view returned = "void ";
  return name.starts_with(returned) ? name.substr(returned.size()) : name;
}

std::string bare_name(std::string name) {
  drop_last_brackets(name, '<', '>');
  name = boost::to_lower_copy(name.substr(name.rfind(':') + 1), std::locale::classic());
  for (const std::string_view ending : {"_cuda", "_opencl", "_ocl", "_cl"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return name;
}

}  // namespace crosskern::profile
