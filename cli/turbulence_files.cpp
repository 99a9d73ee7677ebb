// The output folder of `turbulence`.
#include <algorithm>
#include <deque>

#include "cli/output.hpp"
#include "cli/turbulence.hpp"
#include "formats/input_file.hpp"

namespace crosskern::cli {
namespace {

namespace fs = std::filesystem;

bool is_output_name(const fs::path& file) {
  const auto name = formats::upper_case(file.filename());
  return name.starts_with("OUT_") && name.ends_with(".NPY");
}

/// Refuses `output` if `folder` is a case with expected files. They have the names of outputs.
void protect_case(const fs::path& folder, const fs::path& output) {
  const auto files = with_case_files({folder});
  const auto is_parameters = [](const fs::path& file) {
    return formats::upper_case(file.filename()) == "PARAMS.JSON";
  };
  const auto expected = std::find_if(files.begin() + 1, files.end(), is_output_name);
  if (expected == files.end() || std::ranges::none_of(files, is_parameters)) return;
  formats::refuse(output,
                  "would replace the expected files of the case in {}, such as {}; choose an "
                  "output folder with no params.json",
                  folder.string(), expected->filename().string());
}

/// What a run of other routines has left in `folder`. Any other file is the user's.
std::vector<fs::path> stale_outputs(const fs::path& folder, const std::vector<std::string>& fresh) {
  std::vector<fs::path> files;
  for (const auto& name : formats::TurbulenceCase::possible_outputs()) {
    std::error_code absent;
    const auto file = output_file(folder, name);
    if (std::ranges::find(fresh, name) == fresh.end() && fs::is_regular_file(file, absent)) {
      files.push_back(file);
    }
  }
  return files;
}

}  // namespace

fs::path output_file(const fs::path& folder, const std::string& name) {
  return folder / ("out_" + name + ".npy");
}

void check_outputs(const fs::path& folder, const std::vector<std::string>& names,
                   const fs::path& input) {
  if (!formats::check_output_folder(folder)) return;
  const auto inputs = with_case_files({input});
  protect_case(folder, folder);
  for (const auto& name : names) {
    const auto file = output_file(folder, name);
    formats::check_output(file, inputs);
    // A link stays one, and its target is what gets replaced.
    std::error_code absent;
    const auto target = fs::canonical(file, absent);
    if (!absent && is_output_name(target)) protect_case(target.parent_path(), file);
  }
  for (const auto& file : stale_outputs(folder, names)) {
    if (!fs::is_symlink(file)) formats::check_output(file, inputs);
  }
}

void write_outputs(const fs::path& folder, const Fields& outputs, const formats::Shape& shape) {
  const formats::OutputFolder made{folder};
  std::deque<formats::OutputFile> files;
  std::vector<std::string> names;
  for (const auto& [name, values] : outputs) {
    auto& file = files.emplace_back(output_file(folder, names.emplace_back(name)));
    formats::write_npy<float>(file, shape, values);
    file.finish();
  }
  const auto whole_set = formats::delay_cleanups();
  for (const auto& file : stale_outputs(folder, names)) {
    std::error_code error;
    fs::remove(file, error);
    if (!error) continue;
    formats::refuse(file, "is left from an earlier run, and cannot be removed: {}",
                    error.message());
  }
  for (auto& file : files) file.commit();
}

}  // namespace crosskern::cli
