// The CPU backend while other programs keep every core busy, against the same work without them.
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "bench/speed/cases.hpp"
#include "compare/engine/clock.hpp"
#include "crosskern/error.hpp"
#include "workloads/hartree/benchmark/synthetic.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::speed {
namespace {

/// Two processes spin on each processor that this one may use, for as long as the object lives.
class BusyProcesses {
 public:
  BusyProcesses() {
    cpu_set_t allowed{};
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) throw Error{"the affinity is unknown"};
    for (int slot = 0; slot < 2 * CPU_SETSIZE; ++slot) {
      if (CPU_ISSET(slot / 2, &allowed)) children_.push_back(start_on(slot / 2));
    }
  }
  BusyProcesses(const BusyProcesses&) = delete;
  BusyProcesses& operator=(const BusyProcesses&) = delete;

 private:
  struct End {
    void operator()(const pid_t* child) const {
      kill(*child, SIGKILL);
      waitpid(*child, nullptr, 0);
      delete child;
    }
  };
  using Child = std::unique_ptr<pid_t, End>;

  static Child start_on(int processor) {
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0) throw Error{"cannot start a busy process"};
    if (child > 0) return Child{new pid_t{child}};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(0);
    cpu_set_t own{};
    CPU_SET(processor, &own);
    sched_setaffinity(0, sizeof own, &own);
    for (;;) benchmark::ClobberMemory();
  }

  std::vector<Child> children_;
};

/// Makes the work in a context. The result owns all that it needs.
using Work = std::function<std::function<void()>(Context&)>;

/// The mean of five runs, each in a new context. A median would hide the stalls.
double mean_ms(const Work& work) {
  constexpr int runs = 5;
  constexpr Milliseconds run_time{200};  // Dozens of the scheduler's slices
  double mean = 0;
  for (int run = 0; run < runs; ++run) {
    Context context{"cpu"};
    const auto call = work(context);
    call();
    Milliseconds total{};
    int calls = 0;
    for (; total < run_time; ++calls) total += engine::time_of(call);
    mean += total.count() / calls / runs;
  }
  return mean;
}

Work solve_of(const Mesh& mesh) {
  return [mesh](Context& context) {
    const auto solver = std::make_shared<HartreeSolver<double>>(
        context, HartreeOptions{.cell = bench::synthetic_cell(mesh), .mesh = mesh});
    std::vector<double> density(solver->size());
    for (std::size_t at = 0; at < density.size(); ++at) density[at] = bench::noise(at);
    return [solver, density, potential = density]() mutable { solver->solve(density, potential); };
  };
}

std::function<void()> small_step(Context& context) {
  const auto input = std::make_shared<formats::TurbulenceCase>(
      bench::synthetic_step(45, 50, 50, Closure::anisotropic));
  const auto step =
      std::make_shared<TurbulenceStep>(context, input->grid(), input->settings, input->base());
  return [input, step, output = std::vector<float>(input->cells())]() mutable {
    auto fields = input->step_inputs();
    fields.vertical_momentum = output;
    step->run(fields);
  };
}

void add_busy_case(const std::string& name, const Work& work) {
  const auto body = [work](benchmark::State& state) {
    const double idle = mean_ms(work);
    const BusyProcesses others;
    const double busy = mean_ms(work);
    while (state.KeepRunning()) state.SetIterationTime(busy / 1000);
    state.counters["idle_ms"] = idle;
    state.counters["busy_ms"] = busy;
    state.counters["of_idle"] = busy / idle;
  };
  add_guarded_case("cpu/busy/" + name, 1, body, benchmark::kMillisecond);
}

}  // namespace

void add_cpu_busy_cases() {
  add_busy_case("hartree/48x48x16", solve_of({48, 48, 16}));
  add_busy_case("hartree/48x67x16", solve_of({48, 67, 16}));  // FFTW does all its axes.
  add_busy_case("turbulence/45x50x50", small_step);
}

}  // namespace crosskern::speed
