#include "bench/profile/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "crosskern/error.hpp"

namespace crosskern::profile {
namespace {

bool becomes_ready(int file, short event) {
  constexpr int pause_ms = 10;
  pollfd watched{file, event, 0};
  return poll(&watched, 1, pause_ms) > 0;
}

[[noreturn]] void fail_to_keep(int error) {
  throw InputError{fmt::format(
      "cannot keep standard input for the next run: {}; give it as a file, or use --runs 1",
      std::strerror(error))};
}

}  // namespace

RepeatedInput::RepeatedInput(const std::filesystem::path& copy, bool has_one_run) {
  struct stat status {};
  if (has_one_run || fstat(STDIN_FILENO, &status) != 0) return;
  if (isatty(STDIN_FILENO) != 0) {
    kind_ = Kind::terminal;
  } else if (S_ISREG(status.st_mode)) {
    kind_ = Kind::file;
    file_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  } else if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
    kind_ = Kind::pipe;
    copy_ = open(copy.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy_ < 0) fail_to_keep(errno);
  }
}

RepeatedInput::~RepeatedInput() {
  feeder_ = {};
  if (given_ >= 0) close(given_);
  if (copy_ >= 0) close(copy_);
}

int RepeatedInput::begin_run() {
  const bool is_first = std::exchange(is_first_run_, false);
  if (kind_ == Kind::file) lseek(STDIN_FILENO, file_start_, SEEK_SET);
  if (kind_ == Kind::terminal && !is_first) given_ = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (kind_ == Kind::pipe) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_keep(errno);
    // We keep the reading end open too, so a program that closes its own raises no SIGPIPE here.
    given_ = ends[0];
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    feeder_ = std::jthread{[this, pipe = ends[1]](const std::stop_token& stop) {
      feed(stop, pipe);
      close(pipe);
    }};
  }
  return given_;
}

void RepeatedInput::end_run() {
  feeder_ = {};
  if (given_ >= 0) close(std::exchange(given_, -1));
  if (error_ != 0) fail_to_keep(error_);
}

void RepeatedInput::feed(const std::stop_token& stop, int pipe) {
  std::vector<char> bytes(1U << 16U);
  for (off_t sent = 0; !stop.stop_requested() && error_ == 0 && (sent < copied_ || !has_ended_);) {
    if (!becomes_ready(pipe, POLLOUT)) continue;
    if (sent < copied_) {
      const auto count = pread(copy_, bytes.data(), bytes.size(), sent);
      if (count <= 0) error_ = EIO;
      if (count > 0) sent += std::max<ssize_t>(write(pipe, bytes.data(), count), 0);
    } else if (becomes_ready(STDIN_FILENO, POLLIN)) {
      const auto count = read(STDIN_FILENO, bytes.data(), bytes.size());
      has_ended_ = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
      if (count <= 0) continue;
      if (pwrite(copy_, bytes.data(), count, copied_) != count) error_ = ENOSPC;
      copied_ += count;
    }
  }
}

}  // namespace crosskern::profile
