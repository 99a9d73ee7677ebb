#pragma once
// A file in Chrome's Trace Event Format, with one event on each line. Any thread may add to it.

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "backends/seam/backend.hpp"
#include "formats/output_file.hpp"

namespace crosskern::detail {

/// The host's steady clock, which all processes of a machine share.
inline seam::Nanoseconds host_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

struct Slice {
  std::string_view name;
  std::string_view category;
  seam::Nanoseconds start{};
  seam::Nanoseconds end{};
  std::size_t bytes = 0;
  std::uint32_t link = 0;  ///< Unless 0, an arrow joins the host's slice to the device's
};

class Recorder {
 public:
  /// Throws InputError if `file` cannot be written or holds other data, or for a bad
  /// `CROSSKERN_TRACE_MAX_MB`.
  explicit Recorder(const std::filesystem::path& file);

  /// False once closed, full or failed, and in the child of a fork.
  [[nodiscard]] bool is_recording() const;
  [[nodiscard]] bool is_ours() const;

  /// Each counts from 1.
  int new_context() { return ++contexts_; }
  std::uint32_t new_link() { return ++links_; }

  int new_track(std::string_view name);
  void add_to_track(int track, const Slice& slice);
  void add_to_thread(const Slice& slice);

  /// Copies the events of another recorder's file, if there is one.
  void merge(const std::filesystem::path& file);

  /// Writes the file, the first time only. Throws InputError for any failure since the start.
  void close();

  /// Closes it and leaves any older file as it is.
  void discard();

 private:
  void name_track(int track, std::string_view name);
  void add_slice(int track, const Slice& slice, const char* link_end);
  void add(std::string_view event);
  void spill();

  std::filesystem::path path_;
  std::size_t limit_bytes_;
  pid_t process_;
  seam::Nanoseconds began_ = host_now();
  std::atomic<bool> recording_ = true;
  std::atomic<int> contexts_ = 0;
  std::atomic<int> tracks_ = 0;
  std::atomic<std::uint32_t> links_ = 0;

  std::mutex mutex_;  // For all below
  std::string unwritten_;
  std::size_t bytes_ = 0;
  std::unique_ptr<formats::NamelessFile> spilled_;  ///< Null while all events fit in `unwritten_`
  std::exception_ptr failure_;
  bool closed_ = false;
};

}  // namespace crosskern::detail
