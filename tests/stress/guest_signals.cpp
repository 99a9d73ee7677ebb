// Host programs that care about their signals.

#include <fmt/format.h>

#include <atomic>
#include <csetjmp>
#include <thread>

#include "backends/seam/signals.hpp"
#include "runtime/libraries.hpp"
#include "tests/layer/kernels.hpp"
#include "tests/stress/guest.hpp"

namespace crosskern::test {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

std::array<std::atomic<int>, NSIG> received{};

template <int Step>
void count(int number, siginfo_t* /*details*/, void* /*registers*/) {
  received[number] += Step;
}

void handle(int number, Handler handler) {
  seam::SignalAction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaddset(&action.sa_mask, SIGWINCH);
  sigaction(number, &action, nullptr);
}

/// All that a program may set, but SIGCHLD, without which PoCL cannot wait for its linker.
std::vector<int> settable_signals() {
  std::vector<int> numbers;
  for (int number = 1; number < NSIG; ++number) {
    const bool is_reserved = number > SIGSYS && number < SIGRTMIN;
    if (!is_reserved && number != SIGKILL && number != SIGSTOP && number != SIGCHLD) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

/// Makes each kind of call that reaches a driver's start or compiler, and looks after each.
void expect_signals_kept(const std::string& device) {
  const auto before = signal_state();
  const auto look = [&](const std::string& call, const std::string& exempt = "") {
    for (const auto& [name, value] : signal_state()) {
      expect(name == exempt || value == before.at(name), fmt::format("{} changes {}", call, name));
    }
  };
  discover();
  look("discovery");
  const Context usual;
  look("a default context");
  Context context{device, {.caching = Caching::driver}};
  look("a context");
  if (context.device().dialect != Dialect::host) {
    // No driver has this text in its cache, so the launch compiles too.
    const auto unique = std::chrono::system_clock::now().time_since_epoch().count() % 1000000007;
    const Program program{context, constant_source(std::to_string(unique))};
    look("a compile");
    const auto binary = program.binary();
    look("giving out a binary");
    const auto kernel = Program{context, binary}.kernel("answer");
    look("loading a binary");
    Buffer<int> out{context, 8};  // NOLINT(misc-const-correctness): the kernel writes it
    static_cast<void>(context.queue().native());  // A first launch then does not wait.
    context.queue().launch(kernel, LaunchShape::cover(8, 8), out);
    look("a launch in flight", fmt::format("signal {}", SIGFPE));
    context.queue().record().wait();
    look("a first launch");
  }
  for (const auto& library : detail::fft_libraries(context.device().backend)) {
    if (!library.reason.empty()) continue;
    try {
      hartree_job(library.name).prepare(context)();
    } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): a refusal is a call too
    }
    look(library.name);
  }
}

template <int Step>
void keep_handlers(const std::string& device) {
  for (const int number : settable_signals()) handle(number, count<Step>);
  expect_signals_kept(device);
  for (const int number : settable_signals()) {
    received[number] = 0;
    std::raise(number);
    expect(received[number] == Step, fmt::format("signal {} misses its handler", number));
  }
}

int keep_handled(const std::string& device) {
  static std::array<char, 48U << 10U> room{};  // LLVM replaces a stack below 64 KiB.
  const stack_t stack{.ss_sp = room.data(), .ss_flags = 0, .ss_size = room.size()};
  expect(sigaltstack(&stack, nullptr) == 0, "no alternate stack");
  keep_handlers<1>(device);
  keep_handlers<2>(device);
  return 0;
}

int keep_disposition(const std::string& device, sighandler_t disposition) {
  seam::SignalAction action{};
  action.sa_handler = disposition;
  for (const int number : settable_signals()) sigaction(number, &action, nullptr);
  expect_signals_kept(device);
  return 0;
}

/// Another thread sends each signal as soon as the one before has been handled.
int get_stream(const std::string& device) {
  for (const int number : {SIGUSR1, SIGXCPU}) handle(number, count<1>);
  const auto handled = [] { return received[SIGUSR1] + received[SIGXCPU]; };
  std::atomic<int> sent = 0;
  std::jthread sender{[&, host = pthread_self()](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (handled() == sent) pthread_kill(host, sent++ % 2 == 0 ? SIGUSR1 : SIGXCPU);
      std::this_thread::sleep_for(std::chrono::microseconds{200});
    }
  }};
  while (handled() == 0) std::this_thread::yield();
  Context context{device, {.caching = Caching::none}};
  expect_right(kernel_job().prepare(context), "the kernel");
  sender = {};
  std::this_thread::yield();  // The return from a system call delivers what is pending.
  expect(handled() == sent, "a signal is lost");
  return 0;
}

/// Queues a kernel that divides by zero, and leaves 7 in `values[2]` once it is past that.
void launch_division(Context& context, Buffer<int>& values) {
  const Source source{.name = "divide",
                      .opencl =
                          "kernel void divide(global volatile int* x) {"
                          "  x[0] = x[0] / x[1]; x[2] = 7; }"};
  context.queue().upload(std::vector{1, 0, 0}, values);
  static_cast<void>(context.queue().native());  // A first launch then does not wait.
  context.queue().launch(Program{context, source}.kernel("divide"), {}, values);
}

[[gnu::no_sanitize("undefined")]] void divide_on_host() {
  volatile int value = 7;
  const volatile int zero = 0;
  value = value / zero;  // NOLINT(clang-analyzer-core.DivideZero)
}

sigjmp_buf after_fault;

bool host_division_reaches_handler() {
  if (sigsetjmp(after_fault, 1) != 0) return true;
  divide_on_host();
  return false;
}

int divide(const std::string& device) {
  Context context{device};
  Buffer<int> values{context, 3};
  handle(SIGFPE, [](int number, siginfo_t* details, void*) {
    ++received[number];
    if (details->si_code == FPE_INTDIV) siglongjmp(after_fault, 1);
  });
  const auto before = signal_state();
  launch_division(context, values);
  expect(host_division_reaches_handler(), "the host's division is skipped beside a kernel");
  std::raise(SIGFPE);
  std::vector<int> found(3);
  context.queue().download(values, found);
  expect(found[2] == 7, "the kernel has not gone on");
  expect(received[SIGFPE] == 2, "the handler has not run for the host's two signals alone");
  expect(signal_state() == before, "the handler is not back");
  expect(host_division_reaches_handler(), "the host's division is skipped");

  context.queue().launch(Program{context, constant_source("1")}.kernel("answer"), {}, values);
  handle(SIGFPE, count<1>);
  const auto later = signal_state();
  context.queue().finish();
  expect(signal_state() == later, "a handler that was set beside a kernel is lost");
  return 0;
}

int divide_fatally(const std::string& device) {
  std::signal(SIGFPE, SIG_DFL);  // A sanitizer has set its own.
  Context context{device};
  Buffer<int> values{context, 3};
  launch_division(context, values);
  context.queue().finish();
  std::cout << "the kernel is done\n" << std::flush;
  launch_division(context, values);
  divide_on_host();
  return 0;
}

}  // namespace

std::map<std::string, std::string> signal_state() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  std::map<std::string, std::string> state{
      {"the alternate stack", fmt::format("{} {} {}", stack.ss_sp, stack.ss_size, stack.ss_flags)}};
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = 1; number < NSIG; ++number) {
    constexpr unsigned restorer =
        0x04000000;  // The C library adds this flag to any action it sets.
    const auto action = seam::action_of(number);
    auto& text = state[fmt::format("signal {}", number)];
    text = fmt::format("{} {} {}", reinterpret_cast<void*>(action.sa_handler),
                       action.sa_flags & ~restorer, sigismember(&blocked, number));
    for (int other = 1; other < NSIG; ++other) {
      text += sigismember(&action.sa_mask, other) == 1 ? '+' : '-';
    }
  }
  return state;
}

Tasks signal_tasks() {
  return {{"handled-signals", keep_handled},
          {"ignored-signals", [](const auto& device) { return keep_disposition(device, SIG_IGN); }},
          {"default-signals", [](const auto& device) { return keep_disposition(device, SIG_DFL); }},
          {"stream-of-signals", get_stream},
          {"divisions", divide},
          {"fatal-division", divide_fatally}};
}

}  // namespace crosskern::test
