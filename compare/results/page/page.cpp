#include "compare/results/page/page.hpp"

#include <algorithm>

#include "compare/results/page/assets.hpp"

namespace crosskern::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_samples = 101;

/// Its `samples_ms` are sorted. Of more than a chart can show, they are the percentiles.
Json row_of(Record record) {
  std::vector<double> all;
  for (const auto& turn : record.samples_ms) all.insert(all.end(), turn.begin(), turn.end());
  std::sort(all.begin(), all.end());
  auto shown = all;
  if (all.size() > most_samples) {
    shown.resize(most_samples);
    for (std::size_t at = 0; at < most_samples; ++at) {
      shown[at] = all[at * (all.size() - 1) / (most_samples - 1)];
    }
  }
  record.samples_ms = {shown};
  auto row = to_json(record);
  row.erase("turn_sizes");
  row["samples"] = all.size();
  return row;
}

/// The scripts rely on the kinds of what the reader has checked, and show the rest as text.
Json content_of(const ResultFile& file, const std::string& name) {
  Json content{{"name", name},
               {"interrupted", file.interrupted},
               {"other_load", file.other_load.value_or(0)},
               {"results", Json::array()}};
  for (const char* key :
       {"system", "command", "time", "unavailable", "reproduction", "advice", "findings", "fits"}) {
    content[key] = file.document.value(key, Json{});
  }
  for (const auto& record : file.records) content["results"].push_back(row_of(record));
  return content;
}

}  // namespace

std::string report_page(const std::vector<ResultFile>& files) {
  auto contents = Json::array();
  for (const auto& file : files) {
    const auto name = file.path.filename();
    const auto shares_name = [&](const auto& other) { return other.path.filename() == name; };
    const bool needs_folder = std::count_if(files.begin(), files.end(), shares_name) > 1;
    contents.push_back(
        content_of(file, needs_folder ? file.path.parent_path().filename() / name : name));
  }
  std::string data;  // With no "<", so that no name ends the element that holds it.
  for (const char letter : contents.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    if (letter == '<') {
      data += "\\u003c";
    } else {
      data += letter;
    }
  }
  return page_around(data);
}

}  // namespace crosskern::bench
