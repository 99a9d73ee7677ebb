#include "bench/profile/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <sstream>

#include "bench/profile/ring_file.hpp"
#include "compare/engine/spawning.hpp"
#include "crosskern/error.hpp"
#include "formats/cleanup.hpp"
#include "runtime/modules.hpp"

namespace crosskern::profile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool is_assignment(const std::string& word) {
  const auto end = word.find_first_not_of(name_letters);
  return end != 0 && end != std::string::npos && word[end] == '=';
}

std::string find_program(const std::string& name, const std::string& search_path) {
  const auto can_run = [](const fs::path& file) {
    std::error_code none;
    return fs::is_regular_file(file, none) && access(file.c_str(), X_OK) == 0;
  };
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path && can_run(name)) return name;
  std::istringstream folders{is_path ? "" : search_path + ':'};
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto file = fs::path{folder.empty() ? "." : folder} / name;
    if (can_run(file)) return file;
  }
  const char* cause = "it is not on PATH; a program in this folder needs ./ before it";
  if (is_path) {
    cause = access(name.c_str(), F_OK) == 0 ? "it is not an executable file" : std::strerror(errno);
  }
  throw InputError{fmt::format("cannot run '{}': {}", name, cause)};
}

std::string quoted_for_shell(const std::string& word) {
  const auto harmless = std::string{name_letters} + "./:=,+-@%";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string{letter};
  return quoted + '\'';
}

/// LD_PRELOAD is split at spaces and colons, and has no way to quote them.
std::string probe_path(const fs::path& folder) {
  const auto is_plain = [](const fs::path& path) {
    return path.string().find_first_of(" :") == std::string::npos;
  };
  const auto probe = fs::absolute(detail::module_folder() / "crosskern-probe.so");
  if (!fs::exists(probe)) throw Unsupported{fmt::format("{} is missing", probe.string())};
  if (is_plain(probe)) return probe;
  const auto link = folder / probe.filename();
  if (!is_plain(link))
    throw InputError{"profile needs a TMPDIR with no space or colon in its path"};
  if (!fs::exists(link)) fs::create_symlink(probe, link);
  return link;
}

/// Returns the APIs that another profiler has taken, each with its reason.
std::map<std::string, std::string> add_probe(detail::Environment& environment,
                                             const fs::path& folder, const fs::path& ring) {
  if (environment.contains(probe::ring_variable)) {
    throw InputError{
        "this command is itself running under `crosskern profile`, which cannot be nested"};
  }
  const auto probe = probe_path(folder);
  const auto put_first = [&](const char* variable, const std::string& value) {
    auto& list = environment[variable];
    list = list ? value + ':' + *list : value;
  };
  put_first("LD_PRELOAD", probe);
  // AddressSanitizer would refuse to start behind another library.
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
  environment[probe::ring_variable] = ring;
  std::map<std::string, std::string> taken;
  for (const auto& backend : seam::catalog()) {
    if (backend.probe_variable.empty()) continue;
    auto& value = environment[backend.probe_variable];
    if (value && !value->empty()) {
      taken[backend.name] =
          fmt::format("its {} calls cannot be watched: another profiler is attached through {}",
                      backend.label, backend.probe_variable);
    } else {
      value = probe;
    }
  }
  return taken;
}

/// It stays in our process group, so the terminal's input and signals reach it as they would.
pid_t spawn(const Command& command, const detail::Environment& environment, int input,
            Output output, const fs::path& log) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (input >= 0) posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  if (output == Output::to_standard_error) {
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  } else if (output == Output::hidden) {
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  // We block the signals that stop a run, and ignore one.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const auto variables = engine::variables_of(environment);
  const int error =
      posix_spawn(&id, command.program.c_str(), &files, &attributes,
                  engine::pointers_to(command.words).data(), engine::pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return id;
  const bool lacks_interpreter = error == ENOENT && access(command.program.c_str(), F_OK) == 0;
  throw InputError{fmt::format("cannot run '{}': {}", command.words[0],
                               lacks_interpreter
                                   ? "the interpreter that it names does not exist; in a script, "
                                     "check the #! line, and save it without Windows line endings"
                                   : std::strerror(error))};
}

/// Calls `look` until the process has ended, at once again while it returns true. Returns the time
/// of the end. The process is left to be reaped, so its number is not given to another meanwhile.
std::int64_t watch_until_end(pid_t id, SignalRelay* signals, const std::function<bool()>& look) {
  auto ending = std::async(std::launch::async, [id] {
    siginfo_t state{};
    while (waitid(P_PID, id, &state, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
    return probe::now();
  });
  try {
    while (ending.wait_for(std::chrono::milliseconds{look() ? 1 : 4}) !=
           std::future_status::ready) {
      if (signals != nullptr) signals->pass_to(id);
    }
  } catch (...) {
    kill(id, SIGKILL);
    throw;
  }
  return ending.get();
}

}  // namespace

Command::Command(std::vector<std::string> given) : environment{engine::current_environment()} {
  for (auto& word : given) {
    text += (text.empty() ? "" : " ") + quoted_for_shell(word);
    if (words.empty() && is_assignment(word)) {
      environment[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    } else {
      words.push_back(std::move(word));
    }
  }
  if (words.empty()) throw InputError{"profile needs a program to run, as in: profile -- ./app"};
  program = find_program(words[0], environment["PATH"].value_or("/usr/bin:/bin"));
}

Command Command::parse(const std::string& line) {
  wordexp_t expanded{};
  if (wordexp(line.c_str(), &expanded, WRDE_NOCMD) != 0) {
    throw InputError{
        fmt::format("--vs takes one program and its arguments, with closed quotes, and not `{}`. "
                    "For pipes, redirections or cd, give both sides as sh -c '...'",
                    line)};
  }
  std::vector<std::string> given{expanded.we_wordv, expanded.we_wordv + expanded.we_wordc};
  wordfree(&expanded);
  return Command{std::move(given)};
}

Run run_once(const Command& command, RepeatedInput& input, const RunSettings& settings) {
  auto environment = command.environment;
  std::optional<RingFile> ring;
  std::optional<detail::Recorder> trace;
  std::optional<Observer> observer;
  std::map<std::string, std::string> taken;
  if (settings.detail) {
    // A process that outlives its run must not find the next run's ring.
    const auto path = settings.folder / fmt::format("ring-{}", probe::now());
    taken = add_probe(environment, settings.folder, path);
    ring.emplace(path, *settings.detail);
    if (!settings.trace.empty()) trace.emplace(settings.trace);
    observer.emplace(*settings.detail, trace ? &*trace : nullptr);
  }

  const auto log = settings.folder / "errors";
  const int given_input = input.begin_run();
  auto lock = formats::delay_cleanups();
  const auto start = probe::now();
  const pid_t id = spawn(command, environment, given_input, settings.output, log);
  std::optional<formats::Cleanup> cleanup{[id] { kill(id, SIGKILL); }};
  lock.unlock();
  const auto end =
      watch_until_end(id, settings.signals, [&] { return ring && ring->drain(*observer); });
  cleanup.reset();
  int status = 0;
  waitpid(id, &status, 0);
  input.end_run();

  Run run{1e-6 * static_cast<double>(end - start),
          WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};
  if (run.exit_status != 0) {
    run.failure = engine::ending_text(status, settings.output == Output::hidden ? log : fs::path{});
  }
  if (!ring) return run;
  ring->close(*observer);
  const bool goes_on = observer->has_live_process();
  auto& seen = run.seen.emplace(std::move(*observer).finish(start, end));
  seen.goes_on = goes_on;
  seen.entered = ring->was_entered();
  seen.lost_events = ring->lost_events();
  for (const auto& [call, totals] : seen.calls) {
    const auto found = taken.find(seen.line(call.function));
    if (found != taken.end()) seen.refusals.insert(found->second);
  }
  if (trace) trace->close();
  return run;
}

}  // namespace crosskern::profile
