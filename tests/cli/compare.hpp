#pragma once
// `crosskern compare`, with one turn for each row.

#include <gtest/gtest.h>

#include "tests/cli/process.hpp"

namespace crosskern::test {

inline Outcome compare(Words arguments) {
  arguments.insert(arguments.begin(), {"compare", "--seconds", "0"});
  return run_crosskern(std::move(arguments));
}

/// The rows of a run that must succeed.
inline nlohmann::json results(Words arguments) {
  arguments.emplace_back("--json");
  const auto outcome = compare(std::move(arguments));
  EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  EXPECT_EQ(outcome.err, "");
  return outcome.json().at("results");
}

}  // namespace crosskern::test
