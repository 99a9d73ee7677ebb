#pragma once
// Gives every run of a program the same standard input.

#include <sys/types.h>

#include <filesystem>
#include <thread>

namespace crosskern::profile {

/// A file is rewound, and a pipe is recorded as far as it is read. A terminal goes to the first run
/// alone.
class RepeatedInput {
 public:
  /// `copy` is where a pipe's bytes are kept. With one run, the input is left as it is.
  RepeatedInput(const std::filesystem::path& copy, bool has_one_run);
  RepeatedInput(const RepeatedInput&) = delete;
  RepeatedInput& operator=(const RepeatedInput&) = delete;
  ~RepeatedInput();

  /// The descriptor for the next run, or -1 for our own input.
  int begin_run();

  /// Throws InputError if the run did not get all of its input.
  void end_run();

 private:
  enum class Kind { as_it_is, file, pipe, terminal };

  void feed(const std::stop_token& stop, int pipe);

  Kind kind_ = Kind::as_it_is;
  off_t file_start_ = 0;
  int copy_ = -1;
  off_t copied_ = 0;
  bool has_ended_ = false;
  int error_ = 0;
  bool is_first_run_ = true;
  int given_ = -1;
  std::jthread feeder_;
};

}  // namespace crosskern::profile
