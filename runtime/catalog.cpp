// Adds to the built-in backends those that a file <name>.backend describes. CONTRIBUTING.md gives
// the format. This runs as the library loads, so a bad file throws nothing: its backend is listed
// as unavailable, with the fault.

#include "backends/seam/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "runtime/modules.hpp"

namespace crosskern::seam {
namespace {

namespace fs = std::filesystem;

std::string trimmed(const std::string& text) {
  constexpr const char* blanks = " \t\r";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// The text before and after the first `separator`.
std::pair<std::string, std::string> split(const std::string& text, char separator) {
  const auto at = text.find(separator);
  return {trimmed(text.substr(0, at)), at == std::string::npos ? "" : trimmed(text.substr(at + 1))};
}

/// Names become parts of device ids, lists on a command line and file names.
bool is_name(const std::string& text) {
  return !text.empty() &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

/// Returns false for a line that means nothing.
bool read_line(const std::string& line, BackendEntry& entry) {
  const auto [key, value] = split(line, '=');
  const auto [word, rest] = split(value, ' ');
  if (value.empty()) return false;
  if (key == "label") {
    entry.label = value;
  } else if (key == "compiler") {
    entry.compiler = value;
  } else if (key == "prebuilt_compiler") {
    entry.prebuilt_compiler = value;
  } else if (key == "remedy") {
    entry.load_remedy = value;
  } else if (key == "fft" && is_name(word) && !rest.empty()) {
    entry.ffts.push_back({.name = word, .label = rest, .remedy = "install " + rest});
  } else if (key == "cache_folder" && rest.empty()) {
    entry.caches.folders[word] = entry.name;
  } else if (key == "cache_off" && !rest.empty()) {
    entry.caches.off[word] = rest;
  } else {
    return false;
  }
  return true;
}

BackendEntry read_description(const fs::path& file) {
  const std::string name = file.stem();
  BackendEntry entry{
      .name = name,
      .label = name,
      .modules = {name},
      .build_remedy = fmt::format("put crosskern-{}.so beside {}", name, file.string()),
      .load_remedy = "install what that module needs",
      .folder = file.parent_path()};
  std::ifstream lines{file};
  if (!lines) entry.fault = "cannot read " + file.string();
  if (!is_name(name)) {
    entry.fault = fmt::format("name {} with small letters, digits and _ only", file.string());
  }
  std::size_t number = 1;
  for (std::string line; entry.fault.empty() && std::getline(lines, line); ++number) {
    line = trimmed(line);
    if (line.empty() || line.starts_with('#') || read_line(line, entry)) continue;
    entry.fault = fmt::format(
        "{}:{}: expected 'key = value', with the key label, compiler, prebuilt_compiler, remedy, "
        "fft (a name and a label), cache_folder (a variable) or cache_off (a variable and a value)",
        file.string(), number);
  }
  return entry;
}

/// A relative entry is skipped, since it would load code from wherever the program is run.
std::vector<fs::path> description_folders() {
  std::vector<fs::path> folders;
  const char* const stated = secure_getenv("CROSSKERN_BACKEND_PATH");
  std::istringstream list{stated == nullptr ? "" : stated};
  for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  folders.push_back(detail::module_folder());
  std::erase_if(folders, [](const fs::path& folder) { return folder.is_relative(); });
  return folders;
}

/// Sorted, so that every process has the same catalog.
std::set<fs::path> descriptions_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator each{folder, error}, end; !error && each != end;
       each.increment(error)) {
    if (each->path().extension() == ".backend") files.insert(each->path());
  }
  return files;
}

std::unique_ptr<std::vector<BackendEntry>> make_catalog() {
  auto entries = std::make_unique<std::vector<BackendEntry>>(built_in_backends());
  for (const auto& folder : description_folders()) {
    for (const auto& file : descriptions_in(folder)) {
      if (std::ranges::count(*entries, file.stem().string(), &BackendEntry::name) > 0) continue;
      entries->insert(entries->end() - 1, read_description(file));
    }
  }
  return entries;
}

}  // namespace

const std::vector<BackendEntry>& catalog() {
  // Never destroyed, since contexts may outlive any static object.
  static const auto* const entries = make_catalog().release();
  return *entries;
}

}  // namespace crosskern::seam
