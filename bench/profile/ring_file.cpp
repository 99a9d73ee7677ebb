#include "bench/profile/ring_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "crosskern/error.hpp"

namespace crosskern::profile {
namespace {

using probe::Ring;

/// A slot that stays empty for this many looks, a millisecond or more apart, has a dead writer.
constexpr int most_stalls = 1000;

}  // namespace

RingFile::RingFile(std::filesystem::path path, probe::Detail detail) : path_{std::move(path)} {
  const int file = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // A full disk must fail here, and not as a signal in the program.
  int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(Ring));
  void* pages = MAP_FAILED;
  if (error == 0) pages = mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (error == 0 && pages == MAP_FAILED) error = errno;
  if (file >= 0) ::close(file);
  if (error != 0) {
    throw InputError{fmt::format("cannot make {}: {}; set TMPDIR to another folder", path_.string(),
                                 std::strerror(error))};
  }
  // Writing the pages now spares the program the file system's work.
  ring_ = static_cast<Ring*>(std::memset(pages, 0, sizeof(Ring)));
  ring_->detail = detail;
}

RingFile::~RingFile() {
  ring_->closed = true;
  munmap(ring_, sizeof(Ring));
  unlink(path_.c_str());
}

bool RingFile::read(Observer& observer, bool skips_gaps) {
  const auto first = ring_->read.load();
  // Writers may hold tickets for slots that are not free yet.
  const auto last = std::min(ring_->tickets.load(), first + Ring::size);
  auto ticket = first;
  for (; ticket < last; ++ticket) {
    const auto& slot = ring_->slots[ticket % Ring::size];
    if (slot.stamp.load(std::memory_order_acquire) == ticket + 1) {
      observer.take(slot.event);
    } else if (skips_gaps || ++stalls_ > most_stalls) {
      ++lost_events_;
    } else {
      break;
    }
    stalls_ = 0;
    if (ticket % 1024 == 0) ring_->read.store(ticket, std::memory_order_release);
  }
  ring_->read.store(ticket, std::memory_order_release);
  return ticket != first;
}

bool RingFile::drain(Observer& observer) {
  const auto dead = observer.dead_processes();
  const auto written = ring_->tickets.load();
  const bool has_read = read(observer, false);
  if (ring_->read >= written) {
    for (const auto process : dead) observer.forget(process);
  }
  return has_read;
}

void RingFile::close(Observer& observer) {
  if (ring_->closed.exchange(true)) ++lost_events_;
  read(observer, true);
}

}  // namespace crosskern::profile
