#include "bench/kernel/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cstring>

#include "compare/engine/failure.hpp"
#include "bench/kernel/channel.hpp"
#include "crosskern/error.hpp"

namespace crosskern::user {

Worker::Worker(const bench::Launcher& launcher, const std::string& name) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw DeviceError{fmt::format("cannot make a socket for a worker: {}", std::strerror(errno))};
  }
  socket_ = ends[0];
  fcntl(ends[1], F_SETFD, 0);
  auto command = launcher.command;
  command.push_back(std::to_string(ends[1]));
  try {
    process_ = std::make_unique<bench::Process>(command, launcher.folder / (name + ".log"));
  } catch (...) {
    for (const int end : ends) close(end);
    throw;
  }
  close(ends[1]);
}

Worker::~Worker() {
  // One that is idle ends by itself, and so finishes its trace. Closing its contexts takes seconds
  // on a busy GPU. Any other is killed.
  shutdown(socket_, SHUT_WR);
  pollfd gone{socket_, POLLIN, 0};
  if (process_ && poll(&gone, 1, 30'000) > 0) process_->wait();
  close(socket_);
}

Message Worker::ask(const Message& request, Milliseconds limit,
                    const std::function<void()>& waiting) {
  auto process = std::move(process_);  // Killed, unless it answers well
  send(socket_, request);
  const auto end = bench::steady_now() + limit;
  for (pollfd ready{socket_, POLLIN, 0}; poll(&ready, 1, 100) <= 0;) {
    waiting();
    if (bench::steady_now() < end) continue;
    throw bench::ChildFailure{
        {.reason =
             fmt::format("it did not finish within the time limit of {:g} s", limit.count() / 1000),
         .crashed = true}};
  }
  const auto reply = receive(socket_);
  if (!reply) {
    throw bench::ChildFailure{
        {.reason = "its process ended with " + process->wait().value_or("no reply"),
         .crashed = true}};
  }
  if (reply->contains("outcome")) {
    bench::Failure failure{reply->at("outcome"), reply->at("reason")};
    if (reply->contains("error")) failure.max_error = reply->at("error");
    failure.is_input = reply->at("is_input");
    throw bench::ChildFailure{failure};
  }
  process_ = std::move(process);
  return *reply;
}

}  // namespace crosskern::user
