#include "compare/results/page/assets.hpp"

#define INCLUDE(file) ".incbin \"" CROSSKERN_REPORT_FOLDER "/" file "\"\n"
#define EMBED(name, includes)                                                  \
  asm(".pushsection .rodata\n" #name ":\n" includes ".byte 0\n.popsection\n"); \
  extern "C" [[gnu::visibility("hidden")]] const char name[]

EMBED(crosskern_report_page, INCLUDE("page.html"));
EMBED(crosskern_report_style, INCLUDE("style.css"));
EMBED(crosskern_report_script,
      INCLUDE("text.js") INCLUDE("rows.js") INCLUDE("canvas.js") INCLUDE("charts.js")
          INCLUDE("figure.js") INCLUDE("sections.js") INCLUDE("page.js"));

namespace crosskern::report {

std::string page_around(std::string_view data) {
  std::string page = crosskern_report_page;
  const auto fill = [&](std::string_view mark, std::string_view text) {
    page.replace(page.find(mark), mark.size(), text);
  };
  fill("@style@", crosskern_report_style);
  fill("@script@", crosskern_report_script);
  fill("@data@", data);  // Last, so that no mark is looked for in it.
  return page;
}

}  // namespace crosskern::report
