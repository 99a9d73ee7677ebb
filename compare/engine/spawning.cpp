#include "compare/engine/spawning.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace crosskern::engine {

detail::Environment current_environment() {
  detail::Environment environment;
  for (char* const* each = environ; *each != nullptr; ++each) {
    const std::string text{*each};
    const auto equals = text.find('=');
    if (equals != std::string::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::vector<std::string> variables_of(const detail::Environment& environment) {
  std::vector<std::string> variables;
  for (const auto& [variable, value] : environment) {
    if (value) variables.push_back(variable + '=' + *value);
  }
  return variables;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string ending_text(int status, const std::filesystem::path& log) {
  const auto ending = WIFSIGNALED(status) ? fmt::format("signal {} ({})", WTERMSIG(status),
                                                        strsignal(WTERMSIG(status)))
                                          : fmt::format("exit status {}", WEXITSTATUS(status));
  std::ifstream stream{log};
  std::string last;
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) last = line;
  }
  return last.empty() ? ending : ending + ": " + last;
}

}  // namespace crosskern::engine
