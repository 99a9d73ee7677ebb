// Host programs that fork.

#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "runtime/fork.hpp"
#include "tests/layer/kernels.hpp"
#include "tests/stress/guest.hpp"

namespace crosskern::test {
namespace {

/// Returns true in the child, which an alarm ends if it hangs. The parent waits for it.
bool is_child_of_fork() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);
    return true;
  }
  int status = -1;
  waitpid(child, &status, 0);
  expect(status == 0, "the child's wait status is " + std::to_string(status));
  return false;
}

void expect_refusal(const std::string& name, const std::function<void()>& call) {
  try {
    call();
    expect(false, name + " is not refused");
  } catch (const DeviceError& error) {
    const std::string message = error.what();
    expect(message.starts_with("this process was forked") &&
               message.find("spawn") != std::string::npos,
           name + ": " + message);
  }
}

void expect_start_refused(const std::string& device) {
  expect_refusal("a context", [&] { Context{device}; });
  expect_refusal("finding the device", [&] { find_device(device); });
  expect_refusal("discovery", discover);
}

/// The child goes on through every destructor, and through those of the program's exit.
int fork_after_use(const std::string& device) {
  Context context{device, {.transfer_threads = 2}};
  auto& queue = context.queue();
  std::vector<std::pair<std::string, Call>> calls;
  for (const auto& job : jobs_for(context.device())) {
    calls.emplace_back(job.name, job.prepare(context));
    expect_right(calls.back().second, job.name);
  }
  std::vector<float> values(1U << 21U, 1);  // Enough for the transfer team and for OpenMP's
  Buffer<float> buffer{context, values.size()};
  queue.upload(values, buffer);
  alignas(4096) static std::array<float, 4096> own;  // A driver may keep its pages from a child.
  const PinnedRange pinned{context, own};
  const Program program{context, sample_source()};
  const auto kernel = program.kernel("accumulate");
  accumulate(queue, kernel, buffer.view(), buffer.view(), 1);
  const auto event = queue.record();

  bool is_child = false;
  const auto step = step_job(true, [&] { is_child = is_child_of_fork(); }).prepare(context);
  try {
    expect_right(step, "a step that runs across the fork");
    expect(!is_child, "the wait for a step is not refused");
  } catch (const DeviceError&) {
    if (!is_child) throw;
  }
  if (!is_child) {
    for (const auto& [name, call] : calls) expect_right(call, name);
    queue.download(buffer, values);
    expect(values.back() == 2, "the parent's buffer has changed");
    return 0;
  }

  expect_start_refused(device);
  for (const auto& [name, call] : calls) expect_refusal(name, call);
  expect_refusal("a step", step);
  expect_refusal("borrowing", [&] { Context::borrow(context.device().backend, queue.native()); });
  expect_refusal("a view", [&] { BufferView<float>::borrow(context, buffer.native(), 1); });
  expect_refusal("a buffer", [&] { Buffer<float>{context, 1}; });
  expect_refusal("a queue", [&] { Queue{context}; });
  expect_refusal("a program", [&] { Program{context, sample_source()}; });
  expect_refusal("an upload", [&] { queue.upload(values, buffer); });
  expect_refusal("a download", [&] { queue.download(buffer, values); });
  expect_refusal("a launch", [&] { accumulate(queue, kernel, buffer.view(), buffer.view(), 1); });
  expect_refusal("an event", [&] { event.wait(); });
  expect_refusal("a wait", [&] { queue.finish(); });
  expect_refusal("trimming", [&] { context.trim(); });
  if (is_child_of_fork()) expect_start_refused(device);
  return 0;
}

/// Another thread holds the lock under which the backend starts.
int fork_during_start(const std::string& device) {
  std::promise<void> locked;
  std::promise<void> forked;
  const auto starting = std::async(std::launch::async, [&] {
    const auto lock = detail::BackendStatus::of(device.substr(0, device.find(':'))).lock();
    locked.set_value();
    forked.get_future().wait();
  });
  locked.get_future().wait();
  if (is_child_of_fork()) {
    expect_start_refused(device);
    std::_Exit(0);
  }
  forked.set_value();
  starting.wait();
  return 0;
}

void run_kernel(const std::string& device) {
  Context context{device};
  expect_right(kernel_job().prepare(context), "the kernel");
}

/// First with nothing started, and then with only other backends. Listing starts all but `cpu`.
int fork_before_use(const std::string& device) {
  if (!is_child_of_fork()) {
    device == "cpu" ? static_cast<void>(discover()) : run_kernel("cpu");
    if (!is_child_of_fork()) return 0;
  }
  run_kernel(device);
  return 0;
}

int fork_and_exec(const std::string& device) {
  run_kernel(device);
  if (!is_child_of_fork()) return 0;
  return execl("/proc/self/exe", "stress-guest", device.c_str(), "exit", nullptr);
}

}  // namespace

Tasks fork_tasks() {
  return {{"fork-after-use", fork_after_use},
          {"fork-during-start", fork_during_start},
          {"fork-before-use", fork_before_use},
          {"fork-and-exec", fork_and_exec}};
}

}  // namespace crosskern::test
