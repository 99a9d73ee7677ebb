// A host program for the tests that need processes of their own.
// Usage: stress-guest DEVICE TASK

#include <dlfcn.h>

#include <cfenv>
#include <clocale>
#include <iostream>
#include <locale>
#include <map>

#include "crosskern/crosskern.hpp"
#include "tests/layer/kernels.hpp"
#include "tests/stress/guest.hpp"
#include "tests/stress/jobs.hpp"

namespace {

using namespace crosskern;

std::map<std::string, std::string> process_state() {
  const auto text = [](auto pointer) {
    return std::to_string(reinterpret_cast<std::uintptr_t>(pointer));
  };
  std::map<std::string, std::string> state{{"locale", std::setlocale(LC_ALL, nullptr)},
                                           {"thread's locale", text(uselocale(nullptr))},
                                           {"C++ locale", std::locale{}.name()},
                                           {"rounding", std::to_string(std::fegetround())},
                                           {"folder", std::filesystem::current_path()}};
  state.merge(test::signal_state());
  void* current = nullptr;
  if (void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"))(&current);
  }
  state["CUDA context"] = text(current);
  return state;
}

/// Runs every job in the environment's locale, and prints what that changed.
int show_manners(const std::string& device) {
  std::locale::global(std::locale{""});
  const auto before = process_state();
  Context context{device};
  for (const auto& job : test::jobs_for(context.device())) {
    if (!(job.prepare(context)() < test::job_tolerance)) return 1;
  }
  for (const auto& [name, value] : process_state()) {
    if (value != before.at(name)) std::cout << name << '\n';
  }
  return 0;
}

/// Leaves kernels and copies queued, for static destructors or for nobody to wait for.
int leave(const std::string& device, bool destroys) {
  struct Work {
    Context context;
    HartreeSolver<float> solver{context,
                                {.cell = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .mesh = {8, 8, 8}}};
    Buffer<float> sum{context, 1U << 22U};
    PinnedBuffer<float> pinned{context, 1U << 22U};
    test::Call step = test::step_job(true).prepare(context);
  };
  static std::unique_ptr<Work> work;  // Made before any driver's own statics, so destroyed after.
  work = std::make_unique<Work>(Work{Context{device}});
  if (!(work->step() < test::job_tolerance)) return 1;  // Its helper thread lives on.
  auto& queue = work->context.queue();
  const auto kernel = Program{work->context, test::sample_source()}.kernel("accumulate");
  for (int round = 0; round < 20; ++round) {
    test::accumulate(queue, kernel, work->sum.view(), work->sum.view(), 0);
    queue.download_async(work->sum, work->pinned);
  }
  static_cast<void>(queue.record());
  static const Work* const kept = destroys ? nullptr : work.release();
  return kept == nullptr || kept->sum.size() > 0 ? 0 : 1;
}

/// Prints the kernel's answer and the number of compiles.
int compile(const std::string& device) {
  Context context{device};
  const int answer = test::answer(context, Program{context, test::constant_source("6 * 7")});
  std::cout << answer << ' ' << context.counters().compiles;
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  test::Tasks tasks{{"manners", show_manners},
                    {"compile", compile},
                    {"exit", [](const auto& device) { return leave(device, true); }},
                    {"leak", [](const auto& device) { return leave(device, false); }}};
  tasks.merge(test::signal_tasks());
  tasks.merge(test::fork_tasks());
  return tasks.at(words.at(2))(words[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
