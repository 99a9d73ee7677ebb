#pragma once
// Runs `crosskern profile` as a user would.

#include <gmock/gmock.h>

#include "tests/cli/process.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {

using Json = nlohmann::json;

inline std::string built(const std::string& program) { return executable_folder() / program; }

struct Profile {
  Outcome outcome;
  Json document;
  Json row;  ///< The first

  /// The JSON that the program has printed in its first run.
  [[nodiscard]] Json printed() const {
    const auto start = outcome.err.find('{');
    return Json::parse(outcome.err.substr(start, outcome.err.find('}') - start + 1));
  }

  [[nodiscard]] double ms(const std::string& part) const {
    return row.at("phases_ms").contains(part) ? row.at("phases_ms").at(part) : row.at(part + "_ms");
  }

  [[nodiscard]] std::size_t launches() const {
    std::size_t sum = 0;
    for (const auto& kernel : row.at("kernels")) sum += kernel.at("launches").get<std::size_t>();
    return sum;
  }

  /// The count of each kind.
  [[nodiscard]] std::map<std::string, std::size_t> diagnoses() const {
    std::map<std::string, std::size_t> counts;
    for (const auto& each : document.at("diagnoses")) counts[each.at("kind")] = each.at("count");
    return counts;
  }

  [[nodiscard]] std::string findings() const { return document.at("findings").dump(); }
};

inline Profile profile_of(const Words& command, Words options = {"--runs", "1"}, int status = 0) {
  options.insert(options.begin(), {"profile", "--json"});
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  const auto outcome = run_crosskern(options);
  EXPECT_EQ(outcome.status, status) << outcome.err << outcome.out;
  const auto document = outcome.json();
  return {outcome, document, document.at("results").at(0)};
}

}  // namespace crosskern::test
