#include "compare/engine/serving.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <typeindex>

#include "compare/engine/server.hpp"
#include "runtime/environment.hpp"
#include "runtime/trace/session.hpp"

namespace crosskern {
namespace engine {
namespace {

using Make = std::function<Benchmark(const std::string&)>;

/// As much as can be compared of a benchmark, with none of its functions kept alive.
struct Identity {
  explicit Identity(const Benchmark& benchmark)
      : name{benchmark.name},
        parameters{benchmark.parameters},
        setup{benchmark.setup.target_type()},
        variants{benchmark.variants.target_type()} {
    if (const auto* const function = benchmark.setup.target<Job (*)(Context&, Scenario)>()) {
      plain_setup = *function;
    }
  }

  bool operator==(const Identity&) const = default;

  std::string name;
  Parameters parameters;
  std::type_index setup;
  std::type_index variants;
  Job (*plain_setup)(Context&, Scenario) = nullptr;
};

struct Served {
  Launch launch{};
  bool is_noted = false;
  bool takes_recipes = false;
  std::vector<Identity> listed{};
};

Served& served() {
  static Served noted;
  return noted;
}

/// It ends without the program's own exit handlers, which belong to the first process.
[[noreturn]] void be_worker(int socket, const Make& make) {
  unsetenv(worker_variable);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  {
    Server server{[&](const Request& request) { return make(request.recipe); }};
    const Waiting patiently = [] {};
    while (const auto request = receive_message<Request>(socket, patiently)) {
      send_message(socket, server.answer(*request), patiently);
    }
  }
  detail::close_recorders();
  _exit(0);
}

void serve(const Make& make) {
  if (const auto socket = detail::whole_number_in(worker_variable)) {
    be_worker(static_cast<int>(*socket), make);
  }
  // A worker would stop at the first call, and take its benchmarks for those of the second.
  if (std::exchange(served().is_noted, true)) {
    throw InputError{"serve_workers() may be called only once; give it all benchmarks together"};
  }
  served().launch = Launch::of_this_process();
}

}  // namespace

std::optional<std::string> recipe_for(const Benchmark& benchmark) {
  if (served().takes_recipes && !benchmark.recipe.empty()) return benchmark.recipe;
  const auto& listed = served().listed;
  const auto found = std::ranges::find(listed, Identity{benchmark});
  if (found == listed.end()) return std::nullopt;
  return std::to_string(found - listed.begin());
}

const Launch& worker_launch() { return served().launch; }

}  // namespace engine

void serve_workers(const std::vector<Benchmark>& benchmarks) {
  std::vector<engine::Identity> listed;
  for (const auto& benchmark : benchmarks) {
    if (std::ranges::any_of(listed, [&](const auto& other) {
          return other.name == benchmark.name && other.parameters == benchmark.parameters;
        })) {
      throw InputError{fmt::format(
          "two benchmarks are named {}; give them other names or parameters", benchmark.name)};
    }
    listed.emplace_back(benchmark);
  }
  engine::serve([&](const std::string& place) { return benchmarks.at(std::stoul(place)); });
  engine::served().listed = std::move(listed);
}

void serve_workers(const std::function<Benchmark(const std::string& recipe)>& make) {
  engine::serve(make);
  engine::served().takes_recipes = true;
}

}  // namespace crosskern
