#include "backends/probe/recorder.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <string>
#include <unordered_set>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace crosskern::probe {
namespace {

/// A watcher that frees no slot during this many pauses, which take ten seconds or more, has died.
constexpr int most_pauses = 100'000;
constexpr useconds_t pause_us = 100;

// Asking for these takes a system call, which costs more than all the rest of an event.
std::atomic<pid_t> this_process = 0;
thread_local pid_t this_thread = 0;

std::mutex texts_mutex;

/// A watched call must leave errno as the driver left it.
class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { errno = value_; }

 private:
  int value_ = errno;
};

Ring* open_ring() {
  const KeptErrno kept;
  const char* const path = std::getenv(ring_variable);
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  // Page faults would otherwise fall into the calls' times.
  void* const pages =
      mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0);
  close(file);
  if (pages == MAP_FAILED) return nullptr;
  this_process = getpid();
  pthread_atfork([] { texts_mutex.lock(); }, [] { texts_mutex.unlock(); },
                 [] {
                   texts_mutex.unlock();
                   this_process = getpid();
                   this_thread = 0;
                 });
  return static_cast<Ring*>(pages);
}

/// Null where nobody watches.
Ring* ring() {
  static Ring* const shared = open_ring();
  return shared != nullptr && !shared->closed.load(std::memory_order_relaxed) ? shared : nullptr;
}

/// A call begins only once its event has a slot, so that a full ring lengthens no call.
void send(const Event& event) {
  auto* const shared = ring();
  if (shared == nullptr) return;
  const auto ticket = shared->tickets.fetch_add(1, std::memory_order_relaxed);
  for (int pauses = 0; ticket >= shared->read.load(std::memory_order_acquire) + Ring::size;) {
    const KeptErrno kept;
    if (++pauses == most_pauses) shared->closed = true;
    if (shared->closed) return;
    usleep(pause_us);
  }
  if (this_thread == 0) this_thread = gettid();
  auto& slot = shared->slots[ticket % Ring::size];
  slot.event = event;
  slot.event.process = this_process & 0x7fffff;
  slot.event.thread = this_thread;
  if (event.type == EventType::begin) slot.event.time = now();
  slot.stamp.store(ticket + 1, std::memory_order_release);
}

}  // namespace

bool wants(Detail detail) { return ring() != nullptr && ring()->detail >= detail; }

std::uint64_t hash_of(const void* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

TextId text_id(std::string_view text) {
  const auto id = hash_of(text.data(), text.size());
  // Drivers make calls while the process exits, so this is never destroyed.
  static auto& sent = *new std::unordered_set<TextId>;
  if (ring() == nullptr) return id;
  const std::scoped_lock lock{texts_mutex};
  if (!sent.insert(id).second) return id;
  for (TextPiece piece{}; piece.offset < text.size(); piece.offset += piece.size) {
    piece.size = static_cast<std::uint32_t>(
        text.copy(piece.letters.data(), piece.letters.size(), piece.offset));
    send({.type = EventType::text, .name = id, .piece = piece});
  }
  return id;
}

TextId function_id(std::string_view api, std::string_view function) {
  return text_id(std::string{api}.append("\n").append(function));
}

TextId device_id(std::string_view api, std::string_view name, const unsigned char* uuid,
                 std::string_view driver) {
  auto text = std::string{api}.append("\n").append(name).append("\n");
  constexpr std::string_view digits = "0123456789abcdef";
  for (int at = 0; uuid != nullptr && at < 16; ++at) {
    text += {digits[uuid[at] / 16], digits[uuid[at] % 16]};
  }
  return text_id(text.append("\n").append(driver));
}

void begin_call(TextId function, Role role) {
  send({.type = EventType::begin, .name = function, .facts = {.role = role}});
}

void end_call(const Facts& facts, std::int64_t time) {
  send({.type = EventType::end, .time = time, .facts = facts});
}

void add_command(std::int64_t start, const Facts& facts) {
  send({.type = EventType::command, .time = start, .facts = facts});
}

void refuse(std::string_view reason) {
  send({.type = EventType::refusal, .name = text_id(reason), .facts = {}});
}

void hash_upload(Facts& facts, const void* bytes) {
  if (facts.failed || bytes == nullptr || !wants(Detail::contents)) return;
  const OwnWork own;
  facts.content = hash_of(bytes, facts.bytes);
}

}  // namespace crosskern::probe
