#include "runtime/trace/recorder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/output_sort.hpp"
#include "runtime/environment.hpp"

namespace crosskern::detail {
namespace {

constexpr std::size_t bytes_per_mb = 1U << 20U;
constexpr std::size_t spill_bytes = bytes_per_mb / 4;
constexpr std::size_t usual_limit_mb = 256;

/// A queue's track poses as a thread, with a number above Linux's largest.
constexpr int first_track = 1 << 22;

std::size_t limit_bytes() {
  const auto stated = whole_number_in("CROSSKERN_TRACE_MAX_MB").value_or(usual_limit_mb);
  return std::min(stated, SIZE_MAX / bytes_per_mb) * bytes_per_mb;
}

std::string as_json(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string microseconds(seam::Nanoseconds time) {
  return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& file)
    : limit_bytes_{limit_bytes()}, process_{getpid()} {
  if (file.empty()) throw InputError{"the trace's path is empty"};
  formats::check_output(file, {});
  formats::check_output_sort(file, formats::OutputSort::trace);
  path_ = std::filesystem::absolute(file);
  std::error_code unknown;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", unknown).filename();
  unwritten_ = fmt::format(
      "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
      R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})",
      process_, as_json(program.string()));
}

bool Recorder::is_recording() const { return recording_ && is_ours(); }

bool Recorder::is_ours() const { return getpid() == process_; }

int Recorder::new_track(std::string_view name) {
  const int track = first_track + ++tracks_;
  name_track(track, name);
  return track;
}

void Recorder::add_to_track(int track, const Slice& slice) { add_slice(track, slice, "flow_in"); }

void Recorder::add_to_thread(const Slice& slice) {
  thread_local seam::Nanoseconds named_in{};  // Its start tells one recorder from the next.
  thread_local int thread = 0;
  if (std::exchange(named_in, began_) != began_) {
    thread = gettid();
    name_track(thread, "host");
  }
  add_slice(thread, slice, "flow_out");
}

void Recorder::merge(const std::filesystem::path& file) {
  std::ifstream stream{file};
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with(',')) line.pop_back();
    if (line.starts_with(R"({"ph")")) add(line);
  }
}

void Recorder::close() {
  if (!is_ours()) return;
  const std::scoped_lock lock{mutex_};
  recording_ = false;
  if (std::exchange(closed_, true)) return;
  if (failure_) std::rethrow_exception(failure_);
  // Results may have been saved under that name since the start.
  formats::check_output_sort(path_, formats::OutputSort::trace);
  formats::OutputFile file{path_};
  if (spilled_) std::exchange(spilled_, nullptr)->copy_to(file);
  file.write(std::exchange(unwritten_, {}) + "\n]}\n");
  file.commit();
}

void Recorder::discard() {
  const std::scoped_lock lock{mutex_};
  recording_ = false;
  closed_ = true;
  spilled_.reset();
}

void Recorder::name_track(int track, std::string_view name) {
  add(fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                  process_, track, as_json(name)));
}

void Recorder::add_slice(int track, const Slice& slice, const char* link_end) {
  if (!recording_) return;
  auto event = fmt::format(R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{})",
                           as_json(slice.name), slice.category, process_, track,
                           microseconds(slice.start), microseconds(slice.end - slice.start));
  if (slice.bytes > 0) event += fmt::format(R"(,"args":{{"bytes":{}}})", slice.bytes);
  if (slice.link > 0) {
    event += fmt::format(R"(,"bind_id":"0x{:x}{:08x}","{}":true)", process_, slice.link, link_end);
  }
  add(event += '}');
}

void Recorder::add(std::string_view event) {
  if (!is_ours()) return;
  const std::scoped_lock lock{mutex_};
  if (!recording_) return;
  unwritten_ += ",\n";
  bytes_ += event.size() + 2;
  if (bytes_ > limit_bytes_) {
    recording_ = false;
    unwritten_ += fmt::format(
        R"({{"ph":"i","name":"full: raise CROSSKERN_TRACE_MAX_MB","s":"g","pid":{},"ts":{}}})",
        process_, microseconds(host_now()));
    return;
  }
  unwritten_ += event;
  if (unwritten_.size() >= spill_bytes) spill();
}

/// A failure ends the recording, and never the work that is being recorded.
void Recorder::spill() {
  try {
    if (!spilled_) spilled_ = std::make_unique<formats::NamelessFile>(path_);
    spilled_->write(unwritten_);
  } catch (const InputError&) {
    failure_ = std::current_exception();
    recording_ = false;
    spilled_.reset();
  }
  unwritten_.clear();
}

}  // namespace crosskern::detail
