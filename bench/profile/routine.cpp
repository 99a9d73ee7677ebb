// A saved profile as the routine that `advise` asks about.
#include <cmath>

#include "bench/profile/profile.hpp"
#include "compare/results/field.hpp"
#include "compare/results/result_file.hpp"

namespace crosskern::profile {

advice::Routine routine_in(const std::filesystem::path& file, std::size_t calls) {
  const auto saved = report::read_results(file);
  return formats::naming(file, [&] {
    const auto rows = report::Field{*saved.document, ""}["results"].list();
    if (!has_profile(saved.report) || rows.empty()) {
      throw InputError{"is not a profile; make one with profile --save"};
    }
    if (!saved.report.results.records.front().ok()) {
      throw InputError{"is the profile of a program that failed or used no device"};
    }
    const auto each = [&](double all) { return all / static_cast<double>(calls); };
    const auto& row = rows.front();
    const auto traffic = [&](const std::string& direction) {
      double count = 0;
      for (const auto& copies : row["copies"].list()) {
        if (copies["direction"].text() == direction) count += copies["count"].positive();
      }
      return advice::Traffic{
          std::round(each(static_cast<double>(row["bytes_" + direction].whole()))),
          static_cast<std::size_t>(std::clamp(std::round(each(count)), 1.0, 1e15))};
    };
    double device_ms = 0;
    for (const auto& kernel : row["kernels"].list()) device_ms += kernel["device_ms"].number();
    return advice::Routine{
        .up = traffic("up"),
        .down = traffic("down"),
        .device_ms = device_ms > 0 ? std::optional{each(device_ms)} : std::nullopt,
        .calls = calls};
  });
}

}  // namespace crosskern::profile
