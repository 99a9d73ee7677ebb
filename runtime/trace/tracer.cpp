#include "runtime/trace/tracer.hpp"

#include <fmt/format.h>

#include <deque>
#include <utility>

#include "runtime/trace/recorder.hpp"

namespace crosskern::detail {
namespace {

/// A program that never waits through us has its finished commands collected this often.
constexpr std::size_t commands_between_collections = 256;

/// Of a queue. Each holds driver events, so any more appear on the host's track alone.
constexpr std::size_t most_pending = 16384;

/// Records its own life on the calling thread's track.
class HostSlice {
 public:
  HostSlice(Recorder& recorder, const Slice& what) : slice{what}, recorder_{recorder} {
    slice.start = host_now();
  }
  HostSlice(const HostSlice&) = delete;
  HostSlice& operator=(const HostSlice&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the recorder replaces invalid UTF-8
  ~HostSlice() {
    slice.end = host_now();
    recorder_.add_to_thread(slice);
  }

  Slice slice;

 private:
  Recorder& recorder_;
};

}  // namespace

struct Tracer::Command {
  std::string name;
  const char* category = nullptr;
  std::size_t bytes = 0;
  std::uint32_t link = 0;
  seam::Nanoseconds queued{};
  std::unique_ptr<seam::Span> span{};
  seam::Interval ran{};
};

/// A later queue takes over that of a released one, or a solver made anew for each call would add
/// tracks without end.
struct Tracer::Track {
  int id = 0;
  bool taken = false;
  std::deque<Command> pending{};
  seam::Nanoseconds last_end{};
};

class Tracer::Event final : public seam::Event {
 public:
  Event(Tracer& tracer, std::unique_ptr<seam::Event> event)
      : tracer_{tracer}, event_{std::move(event)} {}

  void wait() override {
    tracer_.wait([&] { event_->wait(); });
  }
  bool done() override {
    const bool passed = event_->done();
    if (passed) tracer_.collect();
    return passed;
  }
  [[nodiscard]] seam::Event& inner() const { return *event_; }

 private:
  Tracer& tracer_;
  std::unique_ptr<seam::Event> event_;
};

class Tracer::Queue final : public seam::Queue {
 public:
  Queue(Tracer& tracer, Track& track, std::unique_ptr<seam::Queue> queue)
      : tracer_{tracer}, track_{track}, queue_{std::move(queue)} {
    track_.taken = true;
  }
  ~Queue() override {
    track_.pending.clear();
    track_.taken = false;
  }

  void add(Command command, const Work& enqueue) {
    tracer_.command(track_, *queue_, std::move(command), enqueue);
  }

  void upload(std::span<const std::byte> host, seam::Handle device, std::size_t offset) override {
    add({"upload", "copy", host.size()}, [&] { queue_->upload(host, device, offset); });
  }
  void download(seam::Handle device, std::size_t offset, std::span<std::byte> host) override {
    add({"download", "read", host.size()}, [&] { queue_->download(device, offset, host); });
  }
  void copy(seam::Position from, seam::Position to, std::size_t bytes) override {
    add({"device copy", "execute", bytes}, [&] { queue_->copy(from, to, bytes); });
  }

  /// The runtime knows the kernel's name, and records it through Tracer::kernel().
  void launch(seam::Kernel& kernel, const LaunchShape& shape,
              std::span<const Argument> arguments) override {
    queue_->launch(kernel, shape, arguments);
  }

  std::unique_ptr<seam::Event> record() override {
    return std::make_unique<Tracer::Event>(tracer_, queue_->record());
  }
  void wait_for(seam::Event& event) override {
    queue_->wait_for(static_cast<Tracer::Event&>(event).inner());
  }
  void finish() override {
    tracer_.wait([&] { queue_->finish(); });
  }

  void start_timer() override { queue_->start_timer(); }
  Milliseconds stop_timer() override {
    Milliseconds time{};
    tracer_.wait([&] { time = queue_->stop_timer(); });
    return time;
  }
  void mark() override { queue_->mark(); }
  std::unique_ptr<seam::Span> span(const Work& enqueue) override { return queue_->span(enqueue); }
  [[nodiscard]] void* native() const override { return queue_->native(); }

 private:
  Tracer& tracer_;
  Track& track_;
  std::unique_ptr<seam::Queue> queue_;
};

Tracer::Tracer(std::shared_ptr<Recorder> recorder, const std::string& device,
               seam::Nanoseconds opened)
    : recorder_{std::move(recorder)},
      name_{fmt::format("{} context {}", device, recorder_->new_context())} {
  recorder_->add_to_thread({name_, "context", opened, host_now()});
}

Tracer::~Tracer() = default;

std::unique_ptr<seam::Queue> Tracer::wrap(std::unique_ptr<seam::Queue> queue) {
  const auto vacant = std::ranges::find(tracks_, false, &Track::taken) - tracks_.begin();
  if (vacant == std::ssize(tracks_)) {
    const int id = recorder_->new_track(fmt::format("{} queue {}", name_, vacant + 1));
    tracks_.push_back(std::make_unique<Track>(Track{id}));
  }
  return std::make_unique<Queue>(*this, *tracks_[vacant], std::move(queue));
}

void Tracer::phase(Phase phase, const Work& work) {
  if (phase_ == phase) return work();
  const HostSlice host{*recorder_, {name(phase), "phase"}};
  const auto outer = std::exchange(phase_, phase);
  try {
    work();
  } catch (...) {
    phase_ = outer;
    throw;
  }
  phase_ = outer;
}

void Tracer::kernel(seam::Queue& queue, std::string_view name, const Work& enqueue) {
  static_cast<Queue&>(queue).add({std::string{name}, "execute"}, enqueue);
}

void Tracer::command(Track& track, seam::Queue& queue, Command command, const Work& enqueue) {
  if (!recorder_->is_recording()) return enqueue();
  {
    HostSlice host{*recorder_, {command.name, command.category, {}, {}, command.bytes}};
    command.queued = host.slice.start;
    if (track.pending.size() < most_pending) {
      command.span = queue.span(enqueue);
      if (!command.span) return;  // The driver may not be asked about earlier ones now either.
      host.slice.link = command.link = recorder_->new_link();
    } else {
      enqueue();
    }
  }
  if (command.span) track.pending.push_back(std::move(command));
  if (++commands_ % commands_between_collections == 0) collect();
}

void Tracer::wait(const Work& work) {
  {
    const HostSlice host{*recorder_, {"wait", "wait"}};
    work();
  }
  collect();
}

/// Moves the commands that are done to their tracks, all by one offset between the clocks.
void Tracer::collect() {
  std::vector<std::pair<Track*, Command>> done;
  for (const auto& track : tracks_) {
    for (auto& pending = track->pending; !pending.empty(); pending.pop_front()) {
      auto& command = pending.front();
      try {
        const auto ran = command.span->read();
        if (!ran) break;
        command.ran = *ran;
      } catch (const DeviceError&) {
        continue;  // A failed device shows in the program's own next call.
      }
      clocks_.learn(command.ran, command.queued, host_now());
      done.emplace_back(track.get(), std::move(command));
    }
  }
  for (const auto& [track, command] : done) {
    // Viewers drop slices of one track that overlap, as a change of the offset could make them.
    const auto start =
        std::max({clocks_.on_host(command.ran.start), command.queued, track->last_end});
    track->last_end = std::max(clocks_.on_host(command.ran.end), start);
    recorder_->add_to_track(track->id, {command.name, command.category, start, track->last_end,
                                        command.bytes, command.link});
  }
}

}  // namespace crosskern::detail
