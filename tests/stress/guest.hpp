#pragma once
// The tasks of stress-guest. Each prints what it finds wrong, and returns the program's exit
// status.

#include <functional>
#include <iostream>
#include <map>
#include <string>

#include "tests/stress/jobs.hpp"

namespace crosskern::test {

using Tasks = std::map<std::string, std::function<int(const std::string& device)>>;

Tasks signal_tasks();
Tasks fork_tasks();

/// Each signal's action and whether it is blocked, and the alternate stack, as text by name.
std::map<std::string, std::string> signal_state();

inline void expect(bool holds, const std::string& complaint) {
  if (!holds) std::cout << complaint << '\n' << std::flush;
}

inline void expect_right(const Call& call, const std::string& name) {
  expect(call() < job_tolerance, "a wrong result of " + name);
}

}  // namespace crosskern::test
